import { create } from 'zustand';
import { call, queryClient } from '#renderer/api/connection.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';

/** Rises when the editor's script is replaced from outside, so that an open editor starts afresh. */
export const useScratchVersion = create(() => ({ version: 0 }));

async function setScratch(script: string | null): Promise<void> {
  await call('draft.save', { project: null, script });
  queryClient.removeQueries({ queryKey: ['draft'] });
  useScratchVersion.setState(({ version }) => ({ version: version + 1 }));
}

export async function openInEditor(script: string): Promise<void> {
  const earlier = await call('draft.get', { project: null });
  await setScratch(script);
  navigate({ section: 'queries' });
  if (earlier && earlier !== script) offerUndo('Replaced the script in the editor', () => setScratch(earlier));
}

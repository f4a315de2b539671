import { replaceDraft } from '#renderer/components/editor/use-draft.ts';
import { navigate } from '#renderer/navigation/route.ts';

export async function openInEditor(script: string): Promise<void> {
  await replaceDraft({}, script, 'Replaced the script in the editor');
  navigate({ section: 'queries' });
}

import { useQueries, useQuery, type UseQueryOptions, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useState } from 'react';
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import { call, queryClient, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { hasRights, storageKey } from '#renderer/api/rights.ts';
import { offerUndo, showFailure } from '#renderer/ui/toasts.ts';
import { changedSince } from '#shared/errors.ts';

const SAVE_DELAY = 250;

/** Without a project, the scratch query. */
export type DraftAddress = Readonly<{ project?: Readonly<{ id: number; name: string }>; inputScript?: number }>;

/** `text` is null once it is the saved script again. `sent` is the text that the workspace has from this window. */
type OwnDraft = Readonly<{ text: string | null; sent: string | null }>;

/** What was typed in this window. It survives a reload, and no other window can change it. */
const useOwnDrafts = create(
  persist<Record<string, OwnDraft | undefined>>(() => ({}), {
    name: 'drafts',
    storage: createJSONStorage(() => sessionStorage),
  }),
);

const keyOf = ({ project, inputScript }: DraftAddress): string => storageKey(project?.id, inputScript);
const inputOf = ({ project, inputScript }: DraftAddress): { project: string | null; inputScript?: number } => ({
  project: project?.name ?? null,
  inputScript,
});
const ownDraft = (address: DraftAddress): OwnDraft | undefined => useOwnDrafts.getState()[keyOf(address)];

/** `shown` is the workspace's draft, which this window takes over if it has none of its own yet. */
function setText(address: DraftAddress, text: string | null, shown: string | null): void {
  useOwnDrafts.setState({ [keyOf(address)]: { sent: shown, ...ownDraft(address), text } });
}

/** Saves even text that was saved before, because another window may have replaced that draft since. */
async function store(address: DraftAddress): Promise<void> {
  const own = ownDraft(address);
  // An analyst may try out a change to a project's script, but the workspace does not keep it.
  if (!own || (own.text ?? own.sent) === null || (address.project && !hasRights('curator'))) return;
  const setSent = (sent: string | null): void =>
    void useOwnDrafts.setState({ [keyOf(address)]: { ...own, ...ownDraft(address), sent } });
  setSent(own.text);
  await call('draft.save', { ...inputOf(address), script: own.text, replaces: own.sent }).catch((error: unknown) => {
    setSent(own.sent);
    throw error;
  });
}

/** The draft that this window would show: its own, or else the workspace's newest. */
async function readDraft(address: DraftAddress): Promise<string | null> {
  const own = ownDraft(address);
  return own ? own.text : call('draft.get', inputOf(address));
}

/** Puts other text in the editor, or with null the saved script, and offers to undo that. */
export async function replaceDraft(address: DraftAddress, text: string | null, message: string): Promise<void> {
  const before = await readDraft(address);
  setText(address, text, before);
  if (before && before !== text)
    offerUndo(message, async () => {
      if (ownDraft(address)?.text !== text) throw changedSince('The script');
      setText(address, before, null);
      await store(address);
    });
  await store(address);
}

/** Changes the draft that this window would show, if there is one. */
export async function changeDraft(address: DraftAddress, change: (text: string) => string): Promise<void> {
  const before = await readDraft(address);
  if (before === null || change(before) === before) return;
  setText(address, change(before), before);
  await store(address);
}

/** Makes this window's draft, if there is one, the project's saved script. */
export async function saveDraft({
  project,
  inputScript: id,
}: Required<Pick<DraftAddress, 'project'>> & DraftAddress): Promise<void> {
  const address = { project, inputScript: id };
  const script = await readDraft(address);
  if (script === null) return;
  await store(address);
  const input = { project: project.name, script };
  await (id === undefined ? call('project.saveScript', input) : call('project.saveInputScript', { ...input, id }));
  // The editor must have the new saved script to show before the draft goes.
  await queryClient.refetchQueries({ queryKey: [WORKSPACE_KEY, 'project.describe'], type: 'active' });
  if ((ownDraft(address)?.text ?? script) === script) setText(address, null, null);
}

function draftQuery(address: DraftAddress): UseQueryOptions<string | null> {
  return { queryKey: ['draft', keyOf(address)], queryFn: () => call('draft.get', inputOf(address)), gcTime: 0 };
}

export type Draft = Readonly<{
  /** The workspace's draft when the screen opened. */
  stored: UseQueryResult<string | null>;
  script: string;
  /** Whether the script differs from the saved one. */
  dirty: boolean;
  /** Whether what was typed is still on its way to the disk. */
  storing: boolean;
  edit: (script: string) => void;
  /** Stores what was typed now, without waiting for a pause. */
  flush: () => Promise<void>;
}>;

/** The text in the editor, kept across restarts. Without a draft it follows `saved`. */
export function useDraft(address: DraftAddress, saved: string): Draft {
  const key = keyOf(address);
  const stored = useQuery(draftQuery(address));
  const own = useOwnDrafts((drafts) => drafts[key]);
  const [lastStored, setLastStored] = useState<string | null>();
  // The editor reads every line end as a line feed, and offsets must agree with it.
  const savedText = saved.replace(/\r\n?/g, '\n');
  const draft = own ? own.text : stored.data;
  const edit = (text: string | null): void =>
    setText(address, address.project && text === savedText ? null : text, stored.data ?? null);

  async function flush(): Promise<void> {
    const text = ownDraft(address)?.text;
    await store(address);
    setLastStored(text);
  }

  const settle = useEffectEvent(() => {
    if (draft === savedText) edit(savedText);
    // Leaving a project that was just renamed or deleted is no failure.
    flush().catch((error: unknown) => failureOf(error).code === 'not-found' || showFailure(error));
  });
  // A new saved script may come from another window that started from this draft, and so removed it.
  useEffect(() => {
    const timer = setTimeout(() => settle(), SAVE_DELAY);
    return () => clearTimeout(timer);
  }, [draft, savedText]);
  useEffect(() => {
    const onLeave = (): void => settle();
    window.addEventListener('pagehide', onLeave);
    return () => {
      window.removeEventListener('pagehide', onLeave);
      onLeave();
    };
  }, []);

  const script = draft ?? savedText;
  return { stored, script, dirty: script !== savedText, storing: own?.text !== lastStored, edit, flush };
}

/** The drafts of input scripts that Run would save. Undefined until they are known. */
export function useInputDrafts(
  project: NonNullable<DraftAddress['project']>,
  ids: readonly number[],
): { id: number; script: string }[] | undefined {
  const own = useOwnDrafts();
  const stored = useQueries({ queries: ids.map((inputScript) => draftQuery({ project, inputScript })) });
  if (stored.some(({ isPending }) => isPending)) return undefined;
  return ids.flatMap((id, index) => {
    const mine = own[keyOf({ project, inputScript: id })];
    const script = mine ? mine.text : stored[index]?.data;
    return typeof script === 'string' ? { id, script } : [];
  });
}

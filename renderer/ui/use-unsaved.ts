import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useCommand } from '#renderer/api/use-command.ts';

const useTexts = create(
  persist((): { texts: Record<string, string | undefined> } => ({ texts: {} }), { name: 'unsaved' }),
);

type Update = string | undefined | ((now: string | undefined) => string);

/** The user's work that has not been saved yet. It outlives its screen, and a restart. Undefined clears it. */
export function useUnsaved(what: string): [string | undefined, (update: Update) => void] {
  const workspace = useCommand('workspace.info', {}).data;
  const key = JSON.stringify([workspace?.folder, workspace?.user, what]);
  const set = (update: Update): void =>
    void useTexts.setState(({ texts }) => ({
      texts: { ...texts, [key]: typeof update === 'function' ? update(texts[key]) : update },
    }));
  return [useTexts(({ texts }) => texts[key]), set];
}

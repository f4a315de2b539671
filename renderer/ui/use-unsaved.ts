import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useCommand } from '#renderer/api/use-command.ts';

const useTexts = create(
  persist((): { texts: Record<string, string | undefined> } => ({ texts: {} }), { name: 'unsaved' }),
);

type Update = string | undefined | ((now: string | undefined) => string);

/** Work that has not been saved yet. It outlives its screen, and a restart. Undefined clears it. */
export function useUnsaved(what: string): [string | undefined, (update: Update) => void] {
  const key = JSON.stringify([useCommand('workspace.info', {}).data?.folder, what]);
  const set = (update: Update): void =>
    void useTexts.setState(({ texts }) => ({
      texts: { ...texts, [key]: typeof update === 'function' ? update(texts[key]) : update },
    }));
  return [useTexts(({ texts }) => texts[key]), set];
}

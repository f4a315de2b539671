import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { storageKey } from '#renderer/api/rights.ts';
import { changedSince } from '#shared/errors.ts';
import { offerUndo } from './toasts.ts';

const useTexts = create(
  persist((): { texts: Record<string, string | undefined> } => ({ texts: {} }), { name: 'unsaved' }),
);
// Each change rewrites the whole store, so changes from other windows must be loaded first.
window.addEventListener('storage', ({ key }) => key === 'unsaved' && void useTexts.persist.rehydrate());

type Update = string | undefined | ((now: string | undefined) => string | undefined);

/** Undefined clears the text. With a message, a toast offers to undo the change. */
export type SetUnsaved = (update: Update, undoMessage?: string) => void;

/**
 * The user's work that has not been saved yet. It outlives its screen, and a restart.
 * The third member clears it after a save, unless it was changed while the save ran.
 */
export function useUnsaved(what: string): [string | undefined, SetUnsaved, () => void] {
  const key = storageKey(what);
  const current = (): string | undefined => useTexts.getState().texts[key];
  const set: SetUnsaved = (update, undoMessage) => {
    const before = current();
    const after = typeof update === 'function' ? update(before) : update;
    useTexts.setState(({ texts }) => ({ texts: { ...texts, [key]: after } }));
    if (undoMessage === undefined) return;
    offerUndo(undoMessage, async () => {
      if (current() !== after) throw changedSince('What you were editing');
      set(before);
    });
  };
  const text = useTexts(({ texts }) => texts[key]);
  return [text, set, () => set((now) => (now === text ? undefined : now))];
}

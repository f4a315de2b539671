import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { useCommand } from '#renderer/api/use-command.ts';

const useTexts = create(
  persist((): { texts: Record<string, string | undefined> } => ({ texts: {} }), { name: 'unsaved' }),
);

/** Work that has not been saved yet. It outlives its screen, and a restart. Undefined clears it. */
export function useUnsaved(what: string): [string | undefined, (text: string | undefined) => void] {
  const key = JSON.stringify([useCommand('workspace.info', {}).data?.folder, what]);
  return [
    useTexts(({ texts }) => texts[key]),
    (text) => useTexts.setState(({ texts }) => ({ texts: { ...texts, [key]: text } })),
  ];
}

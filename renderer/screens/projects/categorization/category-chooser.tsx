import { Plus, Tag } from 'lucide-react';
import type { ReactNode } from 'react';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { pathOf, tiersOf } from '#shared/features/categorization.ts';

import styles from './categorization.module.css';

const MAX_LISTED = 100;

type ChooserProps = Readonly<{
  /** The row's text, which the dialog would otherwise cover. */
  subject: string;
  paths: readonly string[];
  onChoose: (path: string, isNew: boolean) => void;
  onClose: () => void;
}>;

/** Each word that is typed must occur in the path. Categories whose own name is what was typed come first. */
export function CategoryChooser({ subject, paths, onChoose, onClose }: ChooserProps): ReactNode {
  const choose = (path: string, isNew: boolean): void => {
    onClose();
    onChoose(path, isNew);
  };
  return (
    <Dialog title="Choose a category" shape="palette" onClose={onClose}>
      {subject && <p className={styles.subject}>{subject}</p>}
      <SearchList label="Find a category, or name a new one">
        {(search) => {
          const typed = pathOf(tiersOf(search));
          const words = typed.split(' ');
          const found = paths.filter((path) => words.every((word) => containsText(path, word)));
          const isTyped = (path: string): boolean => `> ${path.toLowerCase()}`.endsWith(`> ${typed.toLowerCase()}`);
          const exact = found.filter(isTyped);
          return (
            <>
              {[...exact, ...found.filter((path) => !isTyped(path))].slice(0, MAX_LISTED).map((path) => (
                <SearchItem key={path} id={path} icon={Tag} onSelect={() => choose(path, false)}>
                  {path}
                </SearchItem>
              ))}
              {typed !== '' && exact.length === 0 && (
                <SearchItem id="> new" icon={Plus} detail="New category" onSelect={() => choose(typed, true)}>
                  {typed}
                </SearchItem>
              )}
            </>
          );
        }}
      </SearchList>
    </Dialog>
  );
}

import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { showFailure } from '#renderer/ui/toasts.ts';
import { toggled } from '#renderer/ui/toggled.ts';
import styles from './import.module.css';
import { partOf, type Files, type PlannedFile } from './request/use-files.ts';

/** The sheets, tables, members or arrays of a file. Each that is ticked is imported as a file of its own would be. */
export function PartList({ files, shown }: { files: Files; shown: PlannedFile }): ReactNode {
  const { file, parts } = shown;
  if (parts === undefined || parts.names.length < 2) return null;
  const ticked = files.all.flatMap((one) => (one.file === file ? (partOf(one) ?? []) : []));
  const tick = (names: readonly string[]): void => files.setParts(file, names);
  const tickAll = async (): Promise<void> => {
    if (parts.option === 'records') return tick(parts.names);
    // Empty sheets would only stand in the way.
    const filled = await call('import.sheets', { file, options: { sheets: 'all' } });
    tick(filled.filter((name) => name !== null));
  };
  return (
    <div role="group" aria-label={parts.label} className={styles.parts}>
      <header>
        {parts.label}
        <Button variant="ghost" onClick={() => void tickAll().catch(showFailure)}>
          Tick all
        </Button>
      </header>
      <div>
        {parts.names.map((name) => (
          <Checkbox
            key={name}
            checked={ticked.includes(name)}
            disabled={ticked.length === 1 && ticked[0] === name}
            onChange={() => tick(toggled(ticked, name))}
          >
            {name}
          </Checkbox>
        ))}
      </div>
    </div>
  );
}

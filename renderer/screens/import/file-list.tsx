import { useVirtualizer } from '@tanstack/react-virtual';
import { CircleAlert, FileText, TriangleAlert, X } from 'lucide-react';
import { useRef, type KeyboardEvent, type ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { Spinner } from '#renderer/ui/feedback.tsx';
import { dateReadingOf } from './date-reading.ts';
import styles from './import.module.css';
import type { Files, PlannedFile } from './request/use-files.ts';

const ROW_HEIGHT = 30;

export function FileList({ files: { all, shown, show, remove } }: { files: Files }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- The build does not use React Compiler.
  const rows = useVirtualizer({
    count: all.length,
    getScrollElement: () => frame.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const drawn = rows.getVirtualItems();
  const first = drawn[0]?.index ?? 0;

  /** The list is one stop for Tab, however many files it has. */
  function moveOnArrow(event: KeyboardEvent<HTMLElement>): void {
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    const { nextElementSibling, previousElementSibling } = event.currentTarget;
    const next = (event.key === 'ArrowDown' ? nextElementSibling : previousElementSibling)?.querySelector('button');
    next?.focus();
    next?.click();
  }

  const inSight = all.slice(first, first + drawn.length);
  const stop = inSight.find((file) => file === shown) ?? inSight[0];
  return (
    <div ref={frame} className={styles.files}>
      <ul aria-label="Files" style={{ height: rows.getTotalSize(), paddingTop: drawn[0]?.start }}>
        {inSight.map((file) => (
          <li key={file.id} aria-current={file === shown} onKeyDown={moveOnArrow}>
            <button type="button" title={file.name} tabIndex={file === stop ? 0 : -1} onClick={() => show(file.id)}>
              <FileState file={file} />
              <span>{file.name}</span>
            </button>
            <IconButton
              icon={X}
              label={`Remove ${file.name}`}
              tabIndex={file === stop ? 0 : -1}
              onClick={() => remove(file.id)}
            />
          </li>
        ))}
      </ul>
    </div>
  );
}

function FileState({ file }: { file: PlannedFile }): ReactNode {
  if (file.loading) return <Spinner />;
  if (file.failure) return <CircleAlert role="img" aria-label="Cannot be read:" color="var(--bad)" />;
  if (file.ambiguousDates.length > 0 && !dateReadingOf(file))
    return <TriangleAlert role="img" aria-label="Has ambiguous dates:" color="var(--warn)" />;
  return <FileText />;
}

import { Upload } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { host } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { asCurator, importFiles } from '#renderer/navigation/actions.ts';
import { readFolder } from '#renderer/navigation/dropped-folder.ts';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { isDialogOpen } from '#renderer/ui/shortcut.ts';
import type { Opened } from '#shared/protocol/electron-bridge.ts';
import styles from './shell.module.css';

function hasFiles({ dataTransfer }: DragEvent): boolean {
  return dataTransfer?.types.includes('Files') ?? false;
}

function open(opened: Opened): void {
  asCurator(() => ('folder' in opened ? readFolder(opened.folder) : importFiles(Promise.resolve(opened.files))))();
}

/** Lets files be dropped anywhere, and covers the window while they are dragged, unless the page has its own targets. */
export function DropTarget(): ReactNode {
  const [dragging, setDragging] = useState(false);
  useEffect(() => host().onOpen(open), []);
  useEffect(() => {
    const controller = new AbortController();
    const on = (type: 'dragenter' | 'dragover' | 'drop', listener: (event: DragEvent) => void): void =>
      window.addEventListener(type, (event) => hasFiles(event) && listener(event), { signal: controller.signal });
    on('dragenter', () =>
      setDragging(hasRights('curator') && !isDialogOpen() && document.querySelector('[data-takes-drops]') === null),
    );
    on('dragover', (event) => {
      event.preventDefault();
      // A drop would replace the dialog, and what was typed into it.
      if (event.dataTransfer && isDialogOpen()) event.dataTransfer.dropEffect = 'none';
    });
    on('drop', (event) => {
      setDragging(false);
      if (event.defaultPrevented) return;
      event.preventDefault();
      const files = [...(event.dataTransfer?.files ?? [])];
      const isFolder = files.length === 1 && event.dataTransfer?.items[0]?.webkitGetAsEntry()?.isDirectory;
      asCurator(() => {
        if (isFolder && files[0]) readFolder({ name: files[0].name, path: host().pathOf?.(files[0]) ?? '' });
        else importFiles(host().adoptFiles(files));
      })();
    });
    return () => controller.abort();
  }, []);
  if (!dragging) return null;
  return (
    <div className={styles.drop} onDragLeave={() => setDragging(false)} onPointerMove={() => setDragging(false)}>
      <EmptyState icon={Upload} tone="accent" title="Drop to import" text="You will see a preview first." />
    </div>
  );
}

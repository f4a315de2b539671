import { Upload } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { host } from '#renderer/api/connection.ts';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { importFiles } from './actions.ts';
import styles from './shell.module.css';

/** Covers the window while files are dragged over it, so that they can be dropped anywhere. */
export function DropTarget(): ReactNode {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const onEnter = (event: DragEvent): void => setDragging(event.dataTransfer?.types.includes('Files') ?? false);
    window.addEventListener('dragenter', onEnter);
    return () => window.removeEventListener('dragenter', onEnter);
  }, []);
  if (!dragging) return null;
  return (
    <div
      className={styles.drop}
      onDragOver={(event) => event.preventDefault()}
      onDragLeave={() => setDragging(false)}
      onPointerMove={() => setDragging(false)}
      onDrop={(event) => {
        event.preventDefault();
        setDragging(false);
        importFiles(host().adoptFiles([...event.dataTransfer.files]));
      }}
    >
      <EmptyState icon={Upload} tone="accent" title="Drop to import" text="You will see a preview first." />
    </div>
  );
}

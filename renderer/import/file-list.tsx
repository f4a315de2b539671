import { CircleAlert, FileText, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { Spinner } from '#renderer/ui/feedback.tsx';
import type { PlannedFile } from './import-plan.ts';
import styles from './import.module.css';

type FileListProps = Readonly<{
  files: readonly PlannedFile[];
  shownId: number;
  onShow: (id: number) => void;
  onRemove: (id: number) => void;
}>;

export function FileList({ files, shownId, onShow, onRemove }: FileListProps): ReactNode {
  return (
    <ul className={styles.files} aria-label="Files">
      {files.map((file) => (
        <li key={file.id} aria-current={file.id === shownId}>
          <button type="button" title={file.failure?.message ?? file.name} onClick={() => onShow(file.id)}>
            <FileState file={file} />
            <span>{file.name}</span>
          </button>
          <IconButton icon={X} label={`Remove ${file.name}`} onClick={() => onRemove(file.id)} />
        </li>
      ))}
    </ul>
  );
}

function FileState({ file }: { file: PlannedFile }): ReactNode {
  if (file.loading) return <Spinner />;
  if (file.failure) return <CircleAlert role="img" aria-label="Cannot be read:" color="var(--bad)" />;
  if (file.needsDateOrder) return <TriangleAlert role="img" aria-label="Has ambiguous dates:" color="var(--warn)" />;
  return <FileText />;
}

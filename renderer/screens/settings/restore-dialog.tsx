import { FileArchive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { useUploads } from '#renderer/host/uploads.ts';
import { FolderField } from '#renderer/screens/sources/read-components/folder-field.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog, DialogFooter, FormDialog } from '#renderer/ui/dialog.tsx';
import { Note, ProgressBar } from '#renderer/ui/feedback.tsx';
import { Field } from '#renderer/ui/fields.tsx';
import { baseName, formatTime, plural, typedPath } from '#renderer/ui/format.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import type { BackupSummary } from '#shared/features/backup.ts';
import type { FileRef } from '#shared/features/import.ts';
import styles from './settings.module.css';

export function RestoreDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [file, setFile] = useState<FileRef>();
  const [folder, setFolder] = useState('');
  const [restored, setRestored] = useState<BackupSummary>();
  const task = useTask();
  const upload = useUploads(({ uploads }) => uploads.at(-1));

  async function chooseFile(): Promise<void> {
    const [chosen] = await host().pickFiles();
    setFile(chosen ?? file);
  }

  if (restored) return <Restored {...restored} onClose={onClose} />;
  return (
    <FormDialog
      title="Restore a backup"
      submitLabel="Restore"
      canSubmit={file !== undefined && typedPath(folder) !== ''}
      onSubmit={async () => {
        if (!file) return;
        setRestored(await task.run((options) => call('backup.restore', { file, folder: typedPath(folder) }, options)));
      }}
      staysOpen
      onClose={() => {
        task.cancel();
        onClose();
      }}
    >
      <Note tone="neutral">It becomes a new workspace. This one stays as it is.</Note>
      <Field label="Backup">
        {(id) => (
          <div>
            <Button id={id} icon={FileArchive} onClick={() => attempt(chooseFile())}>
              {file ? baseName(file.path) : 'Choose a file…'}
            </Button>
          </div>
        )}
      </Field>
      <FolderField label="New or empty folder" value={folder} onChange={setFolder} />
      {upload && <ProgressBar progress={{ stage: 'Uploading', fraction: upload.fraction }} onCancel={upload.cancel} />}
      {task.progress && <ProgressBar progress={task.progress} />}
    </FormDialog>
  );
}

function Restored({ path, datasets, savedAt, onClose }: BackupSummary & { onClose: () => void }): ReactNode {
  return (
    <Dialog title="The backup is restored" onClose={onClose}>
      <div className={styles.restored}>
        <p>
          The new workspace has {plural(datasets, 'dataset')}, as of {formatTime(savedAt)}.{' '}
          {host().kind === 'electron'
            ? 'To use it, choose File › Open Workspace and this folder:'
            : 'To use it, start Colophon with -w and this folder:'}
        </p>
        <code>{path}</code>
      </div>
      <DialogFooter>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ProgressBar } from '#renderer/ui/feedback.tsx';
import { formatBytes, plural } from '#renderer/ui/format.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { RestoreDialog } from './restore-dialog.tsx';

export function BackupButtons(): ReactNode {
  const task = useTask();

  async function backUp(): Promise<void> {
    const time = new Date().toISOString().slice(0, 19).replaceAll(':', '');
    const target = await host().pickExportTarget(`colophon-backup-${time}.zip`);
    if (!target) return;
    const { datasets, bytes } = await task.run((options) => call('backup.create', { path: target.path }, options));
    await target.deliver();
    showToast(`Backed up ${plural(datasets, 'dataset')}, ${formatBytes(bytes)}`);
  }

  if (task.progress) return <ProgressBar progress={task.progress} onCancel={task.cancel} />;
  return (
    <>
      <Button needs="admin" onClick={() => attempt(backUp())}>
        Back up…
      </Button>
      <RestoreBackupButton />
    </>
  );
}

export function RestoreBackupButton(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button needs="admin" onClick={() => setOpen(true)}>
        Restore a backup…
      </Button>
      {isOpen && <RestoreDialog onClose={() => setOpen(false)} />}
    </>
  );
}

import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note, ProgressBar } from '#renderer/ui/feedback.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { showToast } from '#renderer/ui/toasts.ts';
import styles from './history.module.css';

export function EraseDialog({ dataset, onClose }: { dataset: string; onClose: () => void }): ReactNode {
  const [understood, setUnderstood] = useState(false);
  const task = useTask();
  async function erase(): Promise<void> {
    await task.run((options) => call('history.erase', { dataset }, options));
    showToast(`Erased the history of ${dataset}`);
  }
  return (
    <FormDialog
      title={`Erase the history of ${dataset}`}
      submitLabel="Erase history"
      canSubmit={understood}
      isDangerous
      onSubmit={erase}
      onClose={onClose}
    >
      <Note tone="warn">This removes every deleted and replaced value from the disk. It cannot be undone.</Note>
      <ul className={styles.consequences}>
        <li>The rows stay as they are now. Earlier states can no longer be viewed, compared or restored.</li>
        <li>Rows that were edited by hand lose their raw source record.</li>
        <li>Project outputs, exports and your source files keep their own copies.</li>
      </ul>
      <Checkbox checked={understood} onChange={setUnderstood}>
        I understand that this is permanent
      </Checkbox>
      {task.progress && <ProgressBar progress={task.progress} />}
    </FormDialog>
  );
}

import { useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog, DialogFooter } from '#renderer/ui/dialog.tsx';
import { FailureNote } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import type { Failure } from '#shared/errors.ts';
import type { ScriptSource } from '#shared/view.ts';
import { writeRecode } from '#shared/steps/cleaning-steps.ts';
import { Choices } from './choices.ts';
import styles from './cleanup.module.css';
import { ClusterPane } from './cluster-pane.tsx';
import { ValuePane } from './value-pane.tsx';

type CleanupDialogProps = Readonly<{
  source: ScriptSource;
  column: Readonly<{ name: string }>;
  onAdd: (statement: string) => Promise<void>;
  onClose: () => void;
}>;

export function CleanupDialog({ source, column: { name }, onAdd, onClose }: CleanupDialogProps): ReactNode {
  const [choices, setChoices] = useState(() => new Choices());
  const [failure, setFailure] = useState<Failure | null>(null);
  const [state, setState] = useState<'editing' | 'adding' | 'leaving'>('editing');
  const { changes } = choices;
  const recodings = new Map(changes.map(({ value, to }) => [value, to]));
  const rowCount = changes.reduce((sum, { count }) => sum + count, 0);
  const subject = { view: { source }, column: name };

  function add(): void {
    setState('adding');
    onAdd(writeRecode(name, recodings)).then(onClose, (error: unknown) => {
      setFailure(failureOf(error));
      setState('editing');
    });
  }

  return (
    <Dialog
      title={`Clean up the values of ${name}`}
      shape="wide"
      // A stray Escape must not throw away a long review.
      onClose={() => (recodings.size === 0 ? onClose() : setState('leaving'))}
    >
      <div className={styles.panes}>
        <ValuePane subject={subject} choices={choices} onChange={setChoices} />
        <ClusterPane subject={subject} choices={choices} onChange={setChoices} />
      </div>
      <DialogFooter>
        {failure ? (
          <FailureNote failure={failure} />
        ) : (
          <span role="status" className={styles.remark}>
            {recodings.size === 0
              ? 'Type a new value or merge a cluster. Your changes become one step, which also applies to new data.'
              : `${plural(recodings.size, 'value')} in ${plural(rowCount, 'row')} will change.`}
            {state === 'leaving' && recodings.size > 0 && <b> Add the step, or discard these changes.</b>}
          </span>
        )}
        <Spacer />
        <Button onClick={onClose}>{recodings.size === 0 ? 'Cancel' : 'Discard'}</Button>
        <Button
          type="submit"
          variant="primary"
          title={shortcutLabel('Enter')}
          disabled={recodings.size === 0 || state === 'adding'}
          onClick={add}
        >
          Add step
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

import { useMutation } from '@tanstack/react-query';
import { LifeBuoy } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, FailureNote, FailureState, Loading, Note } from '#renderer/ui/feedback.tsx';
import { formatTime, plural } from '#renderer/ui/format.ts';
import { Toaster } from '#renderer/ui/toaster.tsx';
import type { RecoveryPlan } from '#shared/features/backup.ts';
import type { Failure } from '#shared/errors.ts';
import { RestoreBackupButton } from './backup-buttons.tsx';
import styles from './settings.module.css';

/** Stands in for the whole app while the workspace cannot be opened. */
export function RecoveryScreen({ failure }: { failure: Failure }): ReactNode {
  const plan = useCommand('recovery.plan', {});
  if (plan.isPending) return <Loading />;
  return (
    <main className={styles.recovery}>
      {plan.data ? (
        <Offer {...plan.data} />
      ) : (
        <FailureState failure={failure}>
          <Button onClick={() => location.reload()}>Try again</Button>
        </FailureState>
      )}
      <Toaster />
    </main>
  );
}

function Offer({ problem, copy }: RecoveryPlan): ReactNode {
  const recover = useMutation({ mutationFn: () => call('recovery.run', {}), networkMode: 'always' });
  const prospect = copy
    ? `Its last good copy has ${plural(copy.datasets, 'dataset')} and every change up to ${formatTime(copy.savedAt)}.`
    : 'There is no good copy of it, so a backup is the way back. Nothing in the folder has been changed.';
  return (
    <div>
      <EmptyState
        icon={LifeBuoy}
        tone="bad"
        title="This workspace needs to be recovered"
        text={`${problem} ${prospect}`}
      />
      {copy?.lost.length === 0 && (
        <Note tone="neutral">The logs show no later change. Recovering overwrites no file.</Note>
      )}
      {copy && copy.lost.length > 0 && (
        <Note tone="warn">
          This would be lost:
          <ul>
            {copy.lost.map((what, index) => (
              <li key={index}>{what}</li>
            ))}
          </ul>
        </Note>
      )}
      {recover.error && <FailureNote failure={failureOf(recover.error)} />}
      <footer>
        <RestoreBackupButton />
        {copy && (
          <Button variant="primary" disabled={recover.isPending} onClick={() => recover.mutate()}>
            Use the last good copy
          </Button>
        )}
      </footer>
    </div>
  );
}

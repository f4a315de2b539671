import { CircleHelp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import styles from './mastering.module.css';
import { PairView } from './pair-view.tsx';

export function ReasonsDialog({
  project,
  cluster,
  onClose,
}: {
  project: string;
  cluster: number;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog title={`Scored pairs in cluster ${cluster}, the weakest first`} shape="wide" onClose={onClose}>
      <div className={styles.sections} role="group" aria-label="Pairs" tabIndex={0}>
        <Loaded query={useCommand('mastering.pairs', { project, cluster })}>
          {(review) =>
            review.pairs.length === 0 ? (
              <EmptyState
                icon={CircleHelp}
                title="The model scored no pair here"
                text="A decision put these records together."
              />
            ) : (
              review.pairs.map((pair, index) => <PairView key={index} review={review} pair={pair} />)
            )
          }
        </Loaded>
      </div>
    </Dialog>
  );
}

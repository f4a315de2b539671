import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog, DialogFooter } from '#renderer/ui/dialog.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { describeSource, describeStep, type LevelStep } from '#shared/features/privacy.ts';
import type { View } from '#shared/view.ts';
import { LevelBadge } from './level-badge.tsx';
import { LevelMenu } from './level-menu.tsx';
import styles from './level.module.css';

type LevelPathDialogProps = Readonly<{ view: View; column: string; onClose: () => void }>;

const openings: Partial<Record<LevelStep['because'], string>> = {
  rows: 'Which rows are here depends on the first attribute below, so no column is less strict than it.',
  order: 'The order of these rows depends on the first attribute below, so no column is less strict than it.',
};

/** Answers "why is this P3?", from the column back to where the level was set. */
export function LevelPathDialog({ view, column, onClose }: LevelPathDialogProps): ReactNode {
  const query = useCommand('privacy.explain', { ...view, column });
  return (
    <Dialog title={query.data ? `Why is ${column} ${query.data.level}?` : `The level of ${column}`} onClose={onClose}>
      <div className={styles.explanation}>
        <Loaded query={query}>
          {({ level, because, steps }) =>
            steps.length === 0 ? (
              <p>It is made from no attribute. Constants, properties and row metadata are P1.</p>
            ) : (
              <>
                {(because in openings || steps.length > 1 || steps[0]?.attribute !== column) && (
                  <p>{openings[because] ?? 'A column takes the strictest level among what it is made from.'}</p>
                )}
                <ol className={styles.path} aria-label="Path">
                  {steps.map((step, index) => (
                    <Step key={index} step={step} />
                  ))}
                </ol>
                {level === 'Unclassified' && <p>Until it is classified, it is withheld wherever P4 would be.</p>}
              </>
            )
          }
        </Loaded>
      </div>
      <DialogFooter>
        <Button onClick={onClose}>Done</Button>
      </DialogFooter>
    </Dialog>
  );
}

function Step({ step }: { step: LevelStep }): ReactNode {
  return (
    <li>
      <LevelBadge level={step.level} />
      <span>{describeStep(step)}</span>
      {!step.deleted && step.because !== 'key' && (
        <LevelMenu
          target={step}
          level={step.level}
          trigger={<Button aria-label={`Set level of ${describeSource(step)}`}>Set level</Button>}
        />
      )}
    </li>
  );
}

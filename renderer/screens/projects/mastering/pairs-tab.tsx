import { Check, CheckCheck, GitCompareArrows, SkipForward, Undo2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { KeyButton } from '#renderer/ui/key-button.tsx';
import { Spacer, StatusBar, Toolbar, WideLabel } from '#renderer/ui/layout.tsx';
import { describeAccuracy } from '#shared/features/mastering.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import { WithDecisions } from './decisions-drawer.tsx';
import styles from './mastering.module.css';
import { PairView } from './pair-view.tsx';
import { lastRunOf, NotRunYet, RunButton } from './parts.tsx';
import { useReview, type Verdict } from './use-review.ts';

const verdictLabels: Readonly<Record<Verdict, string>> = { match: 'Match', 'not-match': 'Not a match', skip: 'Skip' };

const verdictButtons = [
  { verdict: 'match', letter: 'M', icon: Check },
  { verdict: 'not-match', letter: 'N', icon: X },
  { verdict: 'skip', letter: 'S', icon: SkipForward },
] as const;

export function PairsTab(props: KindTabProps): ReactNode {
  const lastRun = lastRunOf(props.project);
  if (lastRun === undefined) return <NotRunYet icon={GitCompareArrows} title="No pairs to review yet" {...props} />;
  return <Reviewing {...props} lastRun={lastRun} />;
}

function Reviewing({ project: { name }, run, isRunning, lastRun }: KindTabProps & { lastRun: string }): ReactNode {
  const review = useReview(name, lastRun);
  const { round, open, last } = review;
  const overview = useCommand('mastering.overview', { project: name }).data;
  const accuracy = useCommand('mastering.accuracy', { project: name }).data;
  const waiting = overview?.waitingCount ?? 0;
  const [pair] = round.isSuccess ? open : [];
  return (
    <WithDecisions project={name}>
      {(decisionsButton) => (
        <>
          <Toolbar>
            {verdictButtons.map(({ verdict, ...button }) => (
              <KeyButton
                key={verdict}
                {...button}
                needs={verdict === 'skip' ? undefined : 'curator'}
                disabled={pair === undefined}
                onClick={() => review.answer(verdict)}
              >
                {verdict === 'skip' ? <WideLabel>Skip</WideLabel> : verdictLabels[verdict]}
              </KeyButton>
            ))}
            <KeyButton letter="U" variant="ghost" icon={Undo2} disabled={last === undefined} onClick={review.undo}>
              <WideLabel>Undo</WideLabel>
            </KeyButton>
            <Spacer />
            <RunButton run={() => void review.saved().then(run)} isRunning={isRunning} primary={!pair && waiting > 0}>
              Learn
            </RunButton>
            {decisionsButton}
          </Toolbar>
          <Loaded query={round}>
            {(found) =>
              pair ? (
                <section className={styles.sections} aria-label="Pair" aria-live="polite" tabIndex={0}>
                  <PairView review={found} pair={pair} />
                </section>
              ) : (
                <EmptyState
                  icon={CheckCheck}
                  title={found.pairs.length > 0 ? 'That was the last pair of this round' : 'No pair is left to review'}
                  text={waiting > 0 && 'Choose Learn to update the model and the clusters with your answers.'}
                >
                  {found.pairs.length > 0 && (
                    <Button autoFocus onClick={review.nextRound}>
                      Show more pairs
                    </Button>
                  )}
                </EmptyState>
              )
            }
          </Loaded>
          {accuracy && (
            <section className={styles.accuracy} aria-label="Accuracy">
              {describeAccuracy(accuracy).join(' ')}
            </section>
          )}
          {overview && (
            <StatusBar>
              {pair && <span>{open.length} left in this round</span>}
              <span role="status">{last && `Last: ${verdictLabels[last.verdict]}`}</span>
              <Spacer />
              <span>
                Learnt from {plural(overview.model.labelCount, 'answer')}
                {waiting > 0 && `; ${waiting} waiting`}
              </span>
            </StatusBar>
          )}
        </>
      )}
    </WithDecisions>
  );
}

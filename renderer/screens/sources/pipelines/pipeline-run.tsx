import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useTask, type Task } from '#renderer/api/use-task.ts';
import { countsText } from '#renderer/components/history/write-text.tsx';
import { navigate } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FailureNote, Note, ProgressBar } from '#renderer/ui/feedback.tsx';
import { showFailure, showToast } from '#renderer/ui/toasts.ts';
import { useIsMounted } from '#renderer/ui/use-is-mounted.ts';
import { isCancellation, type Failure } from '#shared/errors.ts';
import type { UploadResult } from '#shared/features/dataflows.ts';
import styles from '../sources.module.css';

export type PipelineRun = Readonly<{
  task: Task;
  outcome: UploadResult | Failure | null;
  start: (skipInvalid?: boolean) => void;
  dismiss: () => void;
}>;

function resultText(result: UploadResult): string {
  return `Wrote to ${result.dataset}: ${countsText(result) || 'no rows'}.`;
}

/** `prepare` gives the name of the pipeline, once it is ready to run. */
export function usePipelineRun(prepare: () => Promise<string>): PipelineRun {
  const task = useTask();
  const isMounted = useIsMounted();
  const [outcome, setOutcome] = useState<PipelineRun['outcome']>(null);

  async function run(skipInvalid: boolean): Promise<void> {
    setOutcome(null);
    try {
      const result = await task.run(async (options) =>
        call('pipeline.run', { pipeline: await prepare(), skipInvalid }, options),
      );
      if (isMounted()) setOutcome(result);
      else showToast(resultText(result), { details: result.notes });
    } catch (error) {
      if (!isMounted()) showFailure(error);
      else if (!isCancellation(error)) setOutcome(failureOf(error));
    }
  }

  return {
    task,
    outcome,
    start: (skipInvalid = false) => void (task.progress || run(skipInvalid)),
    dismiss: () => setOutcome(null),
  };
}

/** A run's progress, and then its result or what stopped it. */
export function RunStatus({ run: { task, outcome, start, dismiss } }: { run: PipelineRun }): ReactNode {
  if (task.progress) {
    return (
      <div className={styles.run}>
        <ProgressBar progress={task.progress} onCancel={task.cancel} />
      </div>
    );
  }
  if (!outcome) return null;
  const failed = 'code' in outcome;
  return (
    <div className={styles.run}>
      <div role="group" aria-label="Result of the run" aria-live="polite" tabIndex={0}>
        {failed ? (
          <FailureNote failure={outcome} />
        ) : (
          <Note tone={outcome.notes.length > 0 ? 'warn' : 'neutral'}>
            {[resultText(outcome), ...outcome.notes].join('\n')}
          </Note>
        )}
      </div>
      {failed && outcome.issueCount !== undefined && (
        <Button onClick={() => start(true)}>Run and skip these records</Button>
      )}
      {!failed && <Button onClick={() => navigate({ section: 'datasets', name: outcome.dataset })}>View</Button>}
      <IconButton icon={X} label="Dismiss the result" onClick={dismiss} />
    </div>
  );
}

import type { RefreshEntry, RefreshReport, TaskRef } from '#shared/features/refresh.ts';
import { keepingFailure, withLine } from '#main/features/jobs/failures.ts';
import { within, type RunningJob } from '#main/features/jobs/jobs.ts';
import { explainError } from '#main/features/to-user-error.ts';
import type { Task, TaskGraph } from '#main/store/catalog/dependencies.ts';
import { blockedBy, refOf } from './status.ts';
import { taskKinds, type Worker } from './tasks.ts';

/**
 * Runs each of the tasks that is out of date when its turn comes. Each is a write of its own, so a refresh that is
 * stopped leaves only whole results, and the next one finds what is left.
 */
export async function runTasks(
  graph: TaskGraph,
  tasks: readonly Task[],
  worker: Worker,
  job: RunningJob,
): Promise<RefreshReport> {
  const { workspace, signal } = worker;
  // A second refresh waits, and then finds nothing to do.
  await using _lock = tasks.length > 0 ? await workspace.lock(['refresh'], signal) : null;
  const entries: RefreshEntry[] = [];
  const causes = new Map<Task, TaskRef>();
  for (const [index, task] of tasks.entries()) {
    signal.throwIfAborted();
    const cause = graph
      .before(task)
      .map((other) => causes.get(other))
      .find(Boolean);
    if (cause) {
      causes.set(task, cause);
      if (task.kind !== 'rules')
        entries.push({ ...refOf(task), outcome: 'blocked', message: blockedBy(cause).message, notes: [] });
      continue;
    }
    const { changes, run } = taskKinds[task.kind];
    const part = within(job, index / tasks.length, (index + 1) / tasks.length, `${task.name}: `);
    try {
      // Rules keep their own results.
      const done = await keepingFailure(task.kind === 'rules' ? undefined : task, worker, async () =>
        (await changes(task, worker)).length === 0 ? null : run(task, worker, part),
      );
      if (done) entries.push({ ...refOf(task), outcome: 'refreshed', ...done });
    } catch (thrown) {
      signal.throwIfAborted();
      const { failure } = await explainError(thrown, workspace, signal);
      const [message, hint] = [withLine(failure), failure.hint];
      causes.set(task, refOf(task));
      entries.push({ ...refOf(task), outcome: 'failed', message, notes: hint === undefined ? [] : [hint] });
    }
  }
  return { entries };
}

import { UserError } from '#shared/errors.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { workerPath } from '#main/system/install-paths.ts';
import { taskRunner, type TaskRunner } from '#main/system/workers/task-runner.ts';
import { perform, type TaskInput, type TaskOutput } from '#main/system/workers/tasks.ts';
import { tasks } from './tasks.ts';

type IngestTasks = typeof tasks;

/** Text of this size is read in less time than a worker takes to start. */
const SMALL_TEXT_BYTES = 64 * 1024;

const run = taskRunner<IngestTasks>(workerPath('ingest'));

export const runInWorker: TaskRunner<IngestTasks> = (name, input, options) =>
  run(name, input, options).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    const { code, message, hint } = error.failure;
    if (code === 'not-found') throw new EmptyFile(message);
    throw code === 'bad-file' ? new FileProblem(message, hint) : error;
  });

export async function runOnText<N extends 'prepareCsv' | 'prepareJson'>(
  name: N,
  input: TaskInput<IngestTasks, N> & Readonly<{ size: number }>,
  options: QueryOptions,
): Promise<TaskOutput<IngestTasks, N>> {
  if (input.size > SMALL_TEXT_BYTES) return runInWorker(name, input, options);
  return (await perform(tasks, { name, input }, () => {})) as TaskOutput<IngestTasks, N>;
}

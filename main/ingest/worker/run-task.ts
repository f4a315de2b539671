import { UserError } from '#shared/errors.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { workerPath } from '#main/system/install-paths.ts';
import { taskRunner, type TaskRunner } from '#main/system/workers/task-runner.ts';
import type { TaskInput } from '#main/system/workers/tasks.ts';
import { tasks } from './tasks.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';

type IngestTasks = typeof tasks;

/** Text of this size is read in less time than a worker takes to start. */
const SMALL_TEXT_BYTES = 64 * 1024;

/** A file that needs more is refused, where it would otherwise take the machine's memory. */
const HEAP_MEGABYTES = 1536;

const run = taskRunner<IngestTasks>(workerPath('ingest'), { maxOldGenerationSizeMb: HEAP_MEGABYTES });

export const runInWorker: TaskRunner<IngestTasks> = (name, input, options) =>
  run(name, input, options).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    const { code, message, hint } = error.failure;
    if (code === 'not-found') throw new EmptyFile(message);
    throw code === 'bad-file' ? new FileProblem(message, hint) : error;
  });

/** Gives the cells of a file, from a worker unless it is small text. */
export function cellsInWorker(input: TaskInput<IngestTasks, 'writeCells'>, options: QueryOptions): Promise<CellTable> {
  const isSmallText = input.size <= SMALL_TEXT_BYTES && ['csv', 'json', 'jsonl'].includes(input.format);
  if (!isSmallText) return runInWorker('writeCells', input, options);
  return tasks.writeCells().then((writeCells) => writeCells(input, () => {}));
}

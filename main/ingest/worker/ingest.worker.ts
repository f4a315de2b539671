import { UserError } from '#shared/errors.ts';
import { EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { serveTasks } from '#main/system/workers/serve-tasks.ts';
import { tasks } from './tasks.ts';

// Errors cross threads as plain data, so `runInWorker` tells the two kinds apart by their codes.
await serveTasks(tasks, (error) =>
  error instanceof FileProblem
    ? new UserError(error instanceof EmptyFile ? 'not-found' : 'bad-file', error.message, { hint: error.hint })
    : error,
);

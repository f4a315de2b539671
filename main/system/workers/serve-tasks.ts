import { on } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { UserError } from '#shared/errors.ts';
import { perform, type TaskMessage, type TaskOrder, type Tasks } from './tasks.ts';

const PROGRESS_MILLISECONDS = 100;

function send(message: TaskMessage): void {
  parentPort?.postMessage(message);
}

/** The whole body of a `*.worker.ts` file. A UserError, or what `translate` turns into one, reaches the caller as such. */
export async function serveTasks(tasks: Tasks, translate = (error: unknown): unknown => error): Promise<void> {
  if (parentPort === null) throw new Error('Tasks are served in a worker.');
  let reportedAt = 0;
  const report = (fraction: number): void => {
    if (Date.now() - reportedAt < PROGRESS_MILLISECONDS) return;
    reportedAt = Date.now();
    send({ kind: 'progress', fraction });
  };
  for await (const [order] of on(parentPort, 'message') as AsyncIterable<[TaskOrder]>) {
    try {
      const output = await perform(tasks, order, report);
      const { heapTotal, external } = process.memoryUsage();
      send({ kind: 'done', output, heldBytes: heapTotal + external });
    } catch (error) {
      const translated = translate(error);
      if (!(translated instanceof UserError)) throw error;
      send({ kind: 'failed', failure: translated.failure });
    }
  }
}

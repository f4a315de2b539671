import { parentPort, workerData } from 'node:worker_threads';
import { FileProblem } from './file-problem.ts';
import { perform, type TaskMessage, type TaskOrder } from './tasks.ts';

const PROGRESS_MILLISECONDS = 100;

function send(message: TaskMessage): void {
  parentPort?.postMessage(message);
}

let reportedAt = 0;
function report(fraction: number): void {
  if (Date.now() - reportedAt < PROGRESS_MILLISECONDS) return;
  reportedAt = Date.now();
  send({ kind: 'progress', fraction });
}

try {
  send({ kind: 'done', output: await perform(workerData as TaskOrder, report) });
} catch (error) {
  if (!(error instanceof FileProblem)) throw error;
  send({ kind: 'problem', cause: error.message, hint: error.hint });
}

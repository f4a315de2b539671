import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { QueryOptions } from '#main/engine/engine.ts';
import { workerPath } from '#main/install-paths.ts';
import { FileProblem } from './file-problem.ts';
import { perform, type TaskInput, type TaskMessage, type TaskName, type TaskOutput } from './tasks.ts';

/** Text of this size is read in less time than a worker takes to start. */
const SMALL_TEXT_BYTES = 64 * 1024;

/** Runs a task in a thread of its own, whose memory goes with it. */
export async function runInWorker<N extends TaskName>(
  name: N,
  input: TaskInput<N>,
  { signal, onProgress }: QueryOptions,
): Promise<TaskOutput<N>> {
  signal?.throwIfAborted();
  const worker = new Worker(workerPath('ingest'), { workerData: { name, input } });
  try {
    for await (const [message] of on(worker, 'message', { signal, close: ['exit'] }) as AsyncIterable<[TaskMessage]>) {
      if (message.kind === 'done') return message.output as TaskOutput<N>;
      if (message.kind === 'problem') throw new FileProblem(message.cause, message.hint);
      onProgress?.(message.fraction);
    }
    throw new Error(`The ${name} task ended without a result.`);
  } finally {
    await worker.terminate();
  }
}

export async function runOnText<N extends 'prepareCsv' | 'prepareJson'>(
  name: N,
  input: TaskInput<N> & Readonly<{ size: number }>,
  options: QueryOptions,
): Promise<TaskOutput<N>> {
  if (input.size > SMALL_TEXT_BYTES) return runInWorker(name, input, options);
  return (await perform({ name, input }, () => {})) as TaskOutput<N>;
}

import { on } from 'node:events';
import { Worker, type ResourceLimits } from 'node:worker_threads';
import { OUT_OF_MEMORY, UserError } from '#shared/errors.ts';
import { errorCode } from '../files.ts';
import type { TaskInput, TaskMessage, TaskOutput, Tasks } from './tasks.ts';

const IDLE_MILLISECONDS = 5_000;

/** Threads of one file that wait a moment for another task, as starting one takes longer than reading a small file. */
class IdleWorkers {
  readonly #file: string;
  readonly #limits: ResourceLimits | undefined;
  readonly #waiting = new Map<Worker, NodeJS.Timeout>();

  constructor(file: string, limits?: ResourceLimits) {
    this.#file = file;
    this.#limits = limits;
  }

  take(): Worker {
    const worker = [...this.#waiting.keys()].at(-1) ?? this.#start();
    this.#forget(worker);
    worker.ref();
    return worker;
  }

  /** It does not keep the process alive. */
  keep(worker: Worker): void {
    const dismiss = (): void => {
      this.#forget(worker);
      void worker.terminate();
    };
    this.#waiting.set(worker, setTimeout(dismiss, IDLE_MILLISECONDS).unref());
    worker.unref();
  }

  #start(): Worker {
    const worker = new Worker(this.#file, { resourceLimits: this.#limits });
    const forget = (): void => this.#forget(worker);
    return worker.on('error', forget).on('exit', forget);
  }

  #forget(worker: Worker): void {
    clearTimeout(this.#waiting.get(worker));
    this.#waiting.delete(worker);
  }
}

export type TaskRunner<T extends Tasks> = <N extends keyof T & string>(
  name: N,
  input: TaskInput<T, N>,
  options: Readonly<{ signal?: AbortSignal; onProgress?: (fraction: number) => void }>,
) => Promise<TaskOutput<T, N>>;

/** An idle thread that holds more than this is ended, as nothing else frees its memory. */
const MAX_IDLE_BYTES = 64 << 20;

function isOutOfMemory(error: unknown): boolean {
  if (errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY') return true;
  return error instanceof RangeError && error.message.includes('allocation failed');
}

/**
 * Runs each task in a thread that has no other. `file` is the `workerPath` of a file that calls
 * `serveTasks`. Input and output are copied, except for arrays over a SharedArrayBuffer.
 */
export function taskRunner<T extends Tasks>(file: string, limits?: ResourceLimits): TaskRunner<T> {
  const idle = new IdleWorkers(file, limits);
  return async (name, input, { signal, onProgress }) => {
    signal?.throwIfAborted();
    const worker = idle.take();
    let isReusable = false;
    try {
      const messages = on(worker, 'message', { signal, close: ['exit'] }) as AsyncIterable<[TaskMessage]>;
      worker.postMessage({ name, input });
      for await (const [message] of messages) {
        isReusable = message.kind === 'done' && message.heldBytes <= MAX_IDLE_BYTES;
        if (message.kind === 'done') return message.output as TaskOutput<T, typeof name>;
        if (message.kind === 'failed')
          throw new UserError(message.failure.code, message.failure.message, message.failure);
        onProgress?.(message.fraction);
      }
      throw new UserError('internal', 'A background task stopped before it had a result. Nothing was changed.');
    } catch (error) {
      throw isOutOfMemory(error) ? new UserError('refused', OUT_OF_MEMORY) : error;
    } finally {
      if (isReusable) idle.keep(worker);
      else await worker.terminate();
    }
  };
}

import { Worker } from 'node:worker_threads';

const IDLE_MILLISECONDS = 5_000;

/** Threads of one file that wait a moment for another task, as starting one takes longer than reading a small file. */
export class IdleWorkers {
  readonly #file: string;
  readonly #waiting = new Map<Worker, NodeJS.Timeout>();

  constructor(file: string) {
    this.#file = file;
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
    const worker = new Worker(this.#file);
    const forget = (): void => this.#forget(worker);
    return worker.on('error', forget).on('exit', forget);
  }

  #forget(worker: Worker): void {
    clearTimeout(this.#waiting.get(worker));
    this.#waiting.delete(worker);
  }
}

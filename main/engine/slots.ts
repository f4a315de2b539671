import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';

/** A running query holds one of Node's four pool threads; file I/O needs one too. */
const SLOTS = 3;
const PATIENCE_MILLISECONDS = 400;

type Request = Readonly<{
  /** Also identifies the caller, whose queries never preempt one another. */
  signal: AbortSignal | undefined;
  /** Makes the work fail soon. Null for work that cannot be restarted. */
  interrupt: (() => void) | null;
}>;

type Running = Request & { startedAt: number; isPreempted: boolean };

/**
 * Limits how many queries run at once. When long ones hold every slot, the newest is interrupted for a waiting caller
 * and restarted later, so that a preview never waits for a long job.
 */
export class Slots {
  readonly #limit = pLimit(SLOTS);
  /** Oldest first. */
  readonly #running = new Set<Running>();
  #lastArrival = 0;

  async run<Result>(request: Request, work: () => Promise<Result>): Promise<Result> {
    const { signal } = request;
    this.#lastArrival = performance.now();
    const waiting = setInterval(() => this.#preemptFor(request), PATIENCE_MILLISECONDS / 4);
    for (;;) {
      const query: Running = { ...request, startedAt: 0, isPreempted: false };
      try {
        return await this.#limit(async () => {
          clearInterval(waiting);
          signal?.throwIfAborted();
          query.startedAt = performance.now();
          this.#running.add(query);
          return await work().finally(() => this.#running.delete(query));
        });
      } catch (error) {
        if (!query.isPreempted) throw error;
      }
      // The caller that took the slot may have more queries, so the restart waits for a pause.
      do await sleep(PATIENCE_MILLISECONDS, undefined, { signal });
      while (this.#limit.activeCount >= SLOTS - 1 && isRecent(this.#lastArrival));
    }
  }

  #preemptFor({ signal }: Request): void {
    const queries = [...this.#running];
    if (signal?.aborted || queries.length < SLOTS) return;
    if (queries.some((query) => isRecent(query.startedAt) || (signal && query.signal === signal))) return;
    const newest = queries.findLast(({ interrupt }) => interrupt !== null);
    if (newest === undefined || newest.isPreempted) return;
    newest.isPreempted = true;
    newest.interrupt?.();
  }
}

function isRecent(time: number): boolean {
  return performance.now() - time < PATIENCE_MILLISECONDS;
}

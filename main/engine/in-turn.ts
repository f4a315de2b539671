import type { QueryOptions } from './engine.ts';

/** A query uses one core while it is planned and for its last rows. A second query keeps the other cores busy. */
const AT_ONCE = 2;

/**
 * Runs the queries of a result, and gives their outcomes in order. It runs only a little ahead of its reader. When
 * it ends, early or not, no query is still running. `sizeOf` is an item's share of the progress.
 */
export async function* inTurn<Item, Outcome>(
  items: readonly Item[],
  run: (item: Item, index: number, options: QueryOptions) => Promise<Outcome>,
  { signal: outer, onProgress }: QueryOptions,
  sizeOf: (item: Item) => number = () => 1,
): AsyncGenerator<Outcome> {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, ...(outer ? [outer] : [])]);
  const total = items.reduce((sum, item) => sum + sizeOf(item), 0);
  let done = 0;
  const start = async (item: Item, index: number): Promise<Outcome> => {
    signal.throwIfAborted();
    let reached = 0;
    const advance = (fraction: number): void => {
      done += (fraction - reached) * sizeOf(item);
      reached = fraction;
      onProgress?.(Math.min(1, done / Math.max(1, total)));
    };
    const outcome = await run(item, index, { signal, onProgress: onProgress && advance });
    advance(1);
    return outcome;
  };
  const waiting = items.entries();
  const running: Promise<Outcome>[] = [];
  const startNext = (): void => {
    const next = waiting.next();
    if (next.done) return;
    const started = start(next.value[1], next.value[0]);
    // Its failure is thrown when its turn comes.
    started.catch(() => {});
    running.push(started);
  };
  try {
    for (let count = 0; count < AT_ONCE; count += 1) startNext();
    for (let oldest; (oldest = running.shift());) {
      const outcome = await oldest;
      startNext();
      yield outcome;
    }
  } finally {
    controller.abort();
    await Promise.allSettled(running);
  }
}

/** Stops waiting once the signal is aborted and the work has had `grace` milliseconds to end by itself. */
export function untilAborted<Result>(work: Promise<Result>, signal?: AbortSignal, grace = 0): Promise<Result> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const abort = (): void => {
      timer = setTimeout(() => reject(signal.reason as Error), grace);
    };
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => {
      signal.removeEventListener('abort', abort);
      clearTimeout(timer);
    });
  });
}

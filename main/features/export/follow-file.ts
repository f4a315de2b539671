import { open, type FileHandle } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isInUse, nullIfMissing } from '#main/system/files.ts';

const CHUNK_BYTES = 1 << 20;
const POLL_MILLISECONDS = 20;

/** The bytes of a file as `write` produces them, and then its result. Stopping early stops the writing. */
export async function* followFile<Result>(
  path: string,
  write: (signal: AbortSignal) => Promise<Result>,
  outer: AbortSignal | undefined,
): AsyncGenerator<Uint8Array, Result> {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, ...(outer ? [outer] : [])]);
  const writing = write(signal);
  try {
    for await (const bytes of growingFile(path, writing)) {
      signal.throwIfAborted();
      yield bytes;
    }
    return await writing;
  } finally {
    controller.abort();
    await Promise.allSettled([writing]);
  }
}

/** It ends when the writing has, for whatever reason. */
async function* growingFile(path: string, writing: Promise<unknown>): AsyncGenerator<Uint8Array> {
  let isWritten = false;
  const settled = Promise.allSettled([writing]).then(() => (isWritten = true));
  let file: FileHandle | null = null;
  try {
    for (;;) {
      const wasWritten = isWritten;
      // On Windows the engine shares a text file with nobody until it has closed it.
      file ??= await open(path).catch((error: unknown) =>
        isInUse(error) && !wasWritten ? null : nullIfMissing(error),
      );
      const chunk = await file?.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES);
      if (chunk && chunk.bytesRead > 0) yield chunk.buffer.subarray(0, chunk.bytesRead);
      else if (wasWritten) return;
      else await Promise.race([settled, sleep(POLL_MILLISECONDS, undefined, { ref: false })]);
    }
  } finally {
    await file?.close();
  }
}

import { open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';

/** A lock of the operating system, which releases it when its process dies. */
export type FileLock = AsyncDisposable;

const RETRY_MILLISECONDS = 4;

/** Null when another holder is in the way, in this process or any other. */
export async function tryFileLock(path: string, mode: 'shared' | 'exclusive'): Promise<FileLock | null> {
  const file = await open(path, 'a+');
  if (tryLock(file.fd, { shared: mode === 'shared' })) return file;
  await file.close();
  return null;
}

/** It polls, because a blocking wait could not be cancelled. */
export async function waitForFileLock(
  path: string,
  mode: 'shared' | 'exclusive',
  signal?: AbortSignal,
): Promise<FileLock> {
  for (;;) {
    const lock = await tryFileLock(path, mode);
    if (lock !== null) return lock;
    await sleep(RETRY_MILLISECONDS, undefined, { signal });
  }
}

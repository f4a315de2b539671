import { statSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { chmod, mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const IN_USE_WAITS_MILLISECONDS = [10, 20, 40, 80, 160, 320, 640, 1280];

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** For `.catch`: a missing file gives null, and any other error stands. */
export function nullIfMissing(error: unknown): null {
  if (errorCode(error) === 'ENOENT') return null;
  throw error;
}

/** Changes whenever the file is written or replaced, and is empty while there is none. */
export function versionOf(path: string): string {
  const file = statSync(path, { bigint: true, throwIfNoEntry: false });
  return file === undefined ? '' : `${file.ino} ${file.size} ${file.mtimeNs} ${file.ctimeNs}`;
}

export function isReadOnly(error: unknown): boolean {
  return ['EACCES', 'EROFS', 'EPERM'].includes(errorCode(error) ?? '');
}

/** Windows refuses to move, replace or remove what any program has open, such as a reader or a virus scanner. */
export function isInUse(error: unknown): boolean {
  return process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY', 'ENOTEMPTY'].includes(errorCode(error) ?? '');
}

export async function onceUnused(change: () => Promise<void>): Promise<void> {
  for (const wait of IN_USE_WAITS_MILLISECONDS) {
    try {
      return await change();
    } catch (error) {
      if (!isInUse(error)) throw error;
      await sleep(wait);
    }
  }
  return change();
}

export function move(from: string, to: string): Promise<void> {
  return onceUnused(() => rename(from, to));
}

/** Removes a file or a whole folder, if it is there. */
export function remove(path: string): Promise<void> {
  return onceUnused(() => rm(path, { recursive: true, force: true, maxRetries: 3 }));
}

export async function makeFolder(path: string): Promise<void> {
  // Node's recursive mkdir reports a read-only or full disk as a missing file. The plain one tells the cause.
  await mkdir(path, { recursive: true, mode: 0o700 }).catch(async (error: unknown) => {
    if (errorCode(error) !== 'ENOENT' || dirname(path) === path) throw error;
    await makeFolder(dirname(path));
    await mkdir(path, { mode: 0o700 });
  });
}

export async function syncFile(path: string): Promise<void> {
  await using file = await open(path, 'r+');
  await file.sync();
}

/** A line that a crash or a full disk cut short is ended first, so that it spoils no other. */
export async function appendLines(path: string, lines: string): Promise<void> {
  await using file = await open(path, 'a+', 0o600);
  const { size } = await file.stat();
  const { buffer: last } = await file.read(Buffer.from('\n'), 0, 1, Math.max(0, size - 1));
  await file.appendFile(last.toString() === '\n' ? lines : `\n${lines}`);
}

/** Makes a rename in the folder durable. Windows cannot open a folder, and journals renames itself. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  await using folder = await open(path, 'r');
  await folder.sync().catch((error: unknown) => {
    // Some shares and removable disks cannot, and the rename has happened by now.
    if (!['EINVAL', 'ENOTSUP'].includes(errorCode(error) ?? '')) throw error;
  });
}

/** Has `fill` write a temporary file, which then takes the place of `path`. A crash leaves the old file or the new. */
export async function replaceFile<Result>(
  path: string,
  fill: (temporary: string) => Promise<Result>,
  temporaryFolder: string = dirname(path),
): Promise<Result> {
  const temporary = join(temporaryFolder, `.${basename(path).slice(0, 40)}.${randomUUID()}.tmp`);
  try {
    const result = await fill(temporary);
    await syncFile(temporary);
    // A file that its owner made private stays so.
    const old = await stat(path).catch(nullIfMissing);
    if (old && old.mode !== (await stat(temporary)).mode) await chmod(temporary, old.mode & 0o777);
    await move(temporary, path);
    await syncFolder(dirname(path));
    return result;
  } finally {
    await remove(temporary);
  }
}

export function parseJsonLines<Entry>(text: string): Entry[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line) as Entry];
    } catch {
      // The end of the file, or a line that a crash cut short.
      return [];
    }
  });
}

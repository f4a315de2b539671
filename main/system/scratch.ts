import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { unescape } from 'node:querystring';
import { tryFileLock, type FileLock } from './file-lock.ts';
import { appendLines, isInUse, isReadOnly, makeFolder, nullIfMissing, remove, replaceFile } from './files.ts';

export type TemporaryFolder = AsyncDisposable & Readonly<{ path: string }>;

const LOCK_SUFFIX = '.lock';
const SCRATCH_NAME = /^colophon-[0-9a-f-]{36}(?=$|\.lock$)/;
/** A file that lists the temporary folders made outside the workspace, so that they can be removed after a crash. */
const ELSEWHERE = 'elsewhere.txt';

/**
 * This process's own folder for staged segments, cached results and the engine's spill. It lies in the workspace,
 * so that a segment is moved and not copied, and so that no row is left anywhere else.
 */
export class Scratch implements AsyncDisposable {
  readonly #parent: string;
  #own: Promise<Readonly<{ path: string; lock: FileLock }>> | undefined;
  readonly #claimed = new Set<string>();

  constructor(parent: string) {
    this.#parent = parent;
  }

  async path(): Promise<string> {
    this.#own ??= this.#claim(this.#parent).catch((error: unknown) => {
      // A read-only workspace can still be queried.
      if (isReadOnly(error)) return this.#claim(tmpdir());
      this.#own = undefined;
      throw error;
    });
    return (await this.#own).path;
  }

  async newFolder(): Promise<TemporaryFolder> {
    return temporary(await mkdtemp(join(await this.path(), 'work-')));
  }

  /** For a file that is to be renamed into a folder outside the workspace. It too is removed if this process dies. */
  async newFolderIn(parent: string): Promise<TemporaryFolder> {
    const own = await this.path();
    const path = join(parent, `.${basename(own)}-${randomUUID().slice(0, 8)}`);
    // A full workspace must not stop an export to another disk.
    await appendLines(join(own, ELSEWHERE), `${encodeURIComponent(path)}\n`).catch(() => undefined);
    await mkdir(path, { mode: 0o700 }).catch((error: unknown) => {
      throw Object.assign(error as Error, { path: parent });
    });
    return temporary(path);
  }

  /** `replaceFile` for a file outside the workspace. */
  async replaceOutside<Result>(path: string, fill: (temporary: string) => Promise<Result>): Promise<Result> {
    await using folder = await this.newFolderIn(dirname(path));
    return await replaceFile(path, fill, folder.path);
  }

  /** Removes what dead processes left, and says whether there was any. A folder is made only after its lock is held. */
  async removeAbandoned(): Promise<boolean> {
    const entries = (await readdir(this.#parent).catch(nullIfMissing)) ?? [];
    let hasFound = false;
    for (const name of new Set(entries.flatMap((entry) => SCRATCH_NAME.exec(entry)?.[0] ?? []))) {
      const path = join(this.#parent, name);
      if (this.#claimed.has(path)) continue;
      // Another account's cannot be opened.
      const lock = await tryFileLock(path + LOCK_SUFFIX, 'exclusive').catch(() => null);
      if (lock === null) continue;
      await removeClaimed(path, lock);
      hasFound = true;
    }
    return hasFound;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const own = await this.#own?.catch(() => undefined);
    this.#own = undefined;
    if (own !== undefined) await removeClaimed(own.path, own.lock);
  }

  async #claim(parent: string): Promise<Readonly<{ path: string; lock: FileLock }>> {
    for (;;) {
      const path = join(parent, `colophon-${randomUUID()}`);
      this.#claimed.add(path);
      await makeFolder(parent);
      // Another process may remove the empty parent as it exits, or take the lock file for abandoned before it is held.
      const lock = await tryFileLock(path + LOCK_SUFFIX, 'exclusive').catch(nullIfMissing);
      if (lock === null || !existsSync(path + LOCK_SUFFIX)) {
        await lock?.[Symbol.asyncDispose]();
        continue;
      }
      await mkdir(path, { mode: 0o700 }).catch(async (error: unknown) => {
        await removeClaimed(path, lock);
        throw error;
      });
      return { path, lock };
    }
  }
}

function temporary(path: string): TemporaryFolder {
  // A file that Windows still has open is removed later with the scratch folder, and must not fail finished work.
  const dispose = (): Promise<void> =>
    remove(path).catch((error: unknown) => (isInUse(error) ? undefined : Promise.reject(error)));
  return { path, [Symbol.asyncDispose]: dispose };
}

async function removeClaimed(path: string, lock: FileLock): Promise<void> {
  await using _held = lock;
  const listed = await readFile(join(path, ELSEWHERE), 'utf8').catch(() => '');
  for (const folder of listed.split('\n').map((line) => unescape(line))) {
    // A workspace may come from anyone, so its list cannot name just any folder.
    if (basename(folder).startsWith(`.${basename(path)}-`)) await remove(folder).catch(() => undefined);
  }
  await remove(path);
  await remove(path + LOCK_SUFFIX);
}

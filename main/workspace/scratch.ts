import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tryFileLock, waitForFileLock, type FileLock } from './file-lock.ts';
import { isReadOnly, nullIfMissing } from './files.ts';

export type TemporaryFolder = AsyncDisposable & Readonly<{ path: string }>;

const LOCK_SUFFIX = '.lock';

/**
 * This process's own folder for staged segments, cached results and the engine's spill. It lies in the workspace,
 * so that a segment is moved and not copied, and so that no row is left anywhere else.
 */
export class Scratch {
  readonly #parent: string;
  #own: Promise<Readonly<{ path: string; lock: FileLock }>> | undefined;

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
    const path = await mkdtemp(join(await this.path(), 'work-'));
    return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true }) };
  }

  /** Removes what dead processes left. A folder is made only after its lock is held. */
  async removeAbandoned(): Promise<void> {
    for (const name of (await readdir(this.#parent).catch(nullIfMissing)) ?? []) {
      const path = join(this.#parent, name);
      if (!name.startsWith('colophon-') || name.endsWith(LOCK_SUFFIX) || !existsSync(path)) continue;
      const lock = await tryFileLock(path + LOCK_SUFFIX, 'exclusive');
      if (lock !== null) await remove(path, lock);
    }
  }

  async close(): Promise<void> {
    const own = await this.#own?.catch(() => undefined);
    this.#own = undefined;
    if (own !== undefined) await remove(own.path, own.lock);
  }

  async #claim(parent: string): Promise<Readonly<{ path: string; lock: FileLock }>> {
    const path = join(parent, `colophon-${randomUUID()}`);
    for (;;) {
      await mkdir(parent, { recursive: true, mode: 0o700 });
      // Another process may remove the empty parent as it exits.
      const lock = await waitForFileLock(path + LOCK_SUFFIX, 'exclusive').catch(nullIfMissing);
      if (lock === null) continue;
      await mkdir(path, { mode: 0o700 });
      return { path, lock };
    }
  }
}

async function remove(path: string, lock: FileLock): Promise<void> {
  await rm(path, { recursive: true, force: true });
  await lock[Symbol.asyncDispose]();
  await rm(path + LOCK_SUFFIX, { force: true });
}

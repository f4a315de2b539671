import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { UserError } from '#shared/errors.ts';
import { Catalog } from './catalog.ts';
import { releaseDeletedRows } from './datasets.ts';
import { tryFileLock, waitForFileLock, type FileLock } from './file-lock.ts';
import { errorCode, isReadOnly, nullIfMissing, replaceFile, syncFile, syncFolder } from './files.ts';
import { Scratch } from './scratch.ts';

/** Makes a staged file a segment of this write, and returns the name by which the catalog refers to it. */
export type AdoptSegment = (stagedPath: string) => string;

/** Runs a write's change inside its transaction, and may refuse it by throwing. */
export type Overseer = <Result>(
  catalog: Catalog,
  change: () => Result,
) => Readonly<{ result: Result; afterSave: () => Promise<void> }>;

const unseen: Overseer = (_, change) => ({ result: change(), afterSave: () => Promise.resolve() });

const SEGMENT_NAME = /^[0-9a-f-]{36}\.parquet$/;

/** How many segments the catalog has ever let go of. */
function releasedSegments(catalog: Catalog): number {
  const query = "SELECT seq - (SELECT count(*) FROM segments) AS released FROM sqlite_sequence WHERE name = 'segments'";
  return catalog.first<{ released: number }>(query)?.released ?? 0;
}

/** A workspace folder: its catalog, its segments, and the locks that let several processes share them. */
export class Workspace {
  readonly folder: string;
  readonly scratch: Scratch;
  /** Drafts are saved in the order in which they were typed. */
  readonly draftTurn = pLimit(1);
  readonly #existedAtStart: boolean;
  readonly #migrations: readonly string[] | undefined;
  /** Loading and saving take turns, so that no reader sees a change that is not on disk yet. */
  readonly #turn = pLimit(1);
  readonly #overseer = new AsyncLocalStorage<Overseer>();
  #catalog: Catalog | undefined;
  /** `releasedSegments` at this process's last sweep. Its first sweep also finds what a crash left. */
  #sweptAt: number | undefined;
  #loaded: Readonly<{ stamp: string; bytes: Uint8Array | null }> | undefined;

  constructor(folder: string, migrations?: readonly string[]) {
    this.folder = resolve(folder);
    this.scratch = new Scratch(this.path('tmp'));
    this.#existedAtStart = existsSync(this.folder);
    this.#migrations = migrations;
  }

  path(...segments: string[]): string {
    return join(this.folder, ...segments);
  }

  segmentPath(file: string): string {
    return this.path('segments', file);
  }

  /** False until the first write. */
  get exists(): boolean {
    return existsSync(this.#catalogPath);
  }

  get #catalogPath(): string {
    return this.path('workspace.sqlite');
  }

  /** Changes whenever the catalog is saved. */
  async stamp(): Promise<string> {
    const file = await stat(this.#catalogPath, { bigint: true }).catch((error: unknown) => {
      if (errorCode(error) === 'ENOTDIR')
        throw new UserError('bad-workspace', `The workspace ${this.folder} is not a folder.`);
      return nullIfMissing(error);
    });
    return file === null ? '' : `${file.ino} ${file.size} ${file.mtimeNs}`;
  }

  /** Runs `query` on the catalog as it was last saved, by any process. */
  read<Result>(query: (catalog: Catalog) => Result): Promise<Result> {
    return this.#turn(async () => query(await this.#current(false)));
  }

  /** Like `read`, but certain to miss no write, as what a write is prepared from must be. */
  readLatest<Result>(query: (catalog: Catalog) => Result): Promise<Result> {
    return this.#turn(async () => query(await this.#current(true)));
  }

  /** Keeps other writers off these datasets' rows. The locks are taken in one order, so two holders cannot deadlock. */
  async lockDatasets(ids: readonly number[], signal: AbortSignal): Promise<FileLock> {
    const locks: FileLock[] = [];
    const release = async (): Promise<void> => {
      for (const lock of locks) await lock[Symbol.asyncDispose]();
    };
    try {
      if (ids.length > 0) await mkdir(this.path('locks'), { recursive: true });
      for (const id of ids.toSorted((a, b) => a - b))
        locks.push(await waitForFileLock(this.path('locks', `dataset-${id}`), 'exclusive', signal));
    } catch (error) {
      await release();
      throw error;
    }
    return { [Symbol.asyncDispose]: release };
  }

  /** Every write that `work` makes, however deep inside it, passes the overseer. */
  overseen<Result>(overseer: Overseer, work: () => Result): Result {
    return this.#overseer.run(overseer, work);
  }

  /** One atomic write: if `change` throws or the save fails, nothing has changed. */
  async write<Result>(
    change: (catalog: Catalog, adopt: AdoptSegment) => Result,
    signal?: AbortSignal,
  ): Promise<Result> {
    const oversee = this.#overseer.getStore() ?? unseen;
    // The scratch folder comes first: it keeps an exiting process from removing a new, still empty workspace.
    const scratch = await this.scratch.path();
    await using _lock = await this.#lockForWriting(change, signal);
    return await this.#turn(async () => {
      const catalog = await this.#current(true);
      signal?.throwIfAborted();
      const adopted: (readonly [staged: string, segment: string])[] = [];
      const adopt: AdoptSegment = (staged) => {
        const file = `${randomUUID()}.parquet`;
        adopted.push([staged, this.segmentPath(file)]);
        return file;
      };
      const { result, afterSave } = catalog.transaction(() => {
        releaseDeletedRows(catalog);
        return oversee(catalog, () => change(catalog, adopt));
      });
      const previous = this.#loaded?.bytes;
      this.#loaded = undefined;
      const sweptAt = this.#sweptAt;
      // If the save fails, the segments that were placed must be swept.
      this.#sweptAt = undefined;
      await this.#place(adopted);
      if (previous && catalog.wasMigrated) {
        await replaceFile(
          this.path(`workspace.format-${catalog.loadedFormat}.sqlite`),
          (path) => writeFile(path, previous),
          scratch,
        );
      }
      const bytes = catalog.export();
      await replaceFile(this.#catalogPath, (path) => writeFile(path, bytes, { mode: 0o600 }), scratch);
      catalog.markSaved();
      this.#sweptAt = sweptAt;
      this.#loaded = { stamp: await this.stamp(), bytes };
      await afterSave();
      return result;
    });
  }

  /** While it is held, no segment is removed. Take it before reading the catalog. */
  async lease(): Promise<FileLock | null> {
    return waitForFileLock(this.path('locks', 'read'), 'shared').catch((error: unknown) => {
      if (isReadOnly(error) || ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return null;
      throw error;
    });
  }

  /** Removes segments that the catalog no longer names. Returns false, and removes none, while anyone is reading. */
  async sweep(): Promise<boolean> {
    if (!this.exists || (await this.read(releasedSegments)) === this.#sweptAt) return true;
    await using writing = await tryFileLock(this.path('locks', 'write'), 'exclusive');
    await using reading = writing && (await tryFileLock(this.path('locks', 'read'), 'exclusive'));
    if (reading === null) return false;
    const { named, released } = await this.readLatest((catalog) => ({
      named: new Set(catalog.all<{ file: string }>('SELECT file FROM segments').map(({ file }) => file)),
      released: releasedSegments(catalog),
    }));
    for (const file of (await readdir(this.path('segments')).catch(nullIfMissing)) ?? []) {
      if (SEGMENT_NAME.test(file) && !named.has(file)) await rm(this.segmentPath(file));
    }
    await this.scratch.removeAbandoned();
    this.#sweptAt = released;
    return true;
  }

  async close(): Promise<void> {
    await this.#turn(() => this.#catalog?.close());
    await this.scratch.close();
    // Each goes only if it is empty, so a workspace that was never written to leaves no trace.
    for (const path of [this.path('tmp'), ...(this.#existedAtStart ? [] : [this.folder])])
      await rmdir(path).catch(() => undefined);
  }

  async #lockForWriting(
    change: (catalog: Catalog, adopt: AdoptSegment) => unknown,
    signal?: AbortSignal,
  ): Promise<FileLock> {
    // A first write that is refused must not create the workspace, so it is tried in memory.
    if (!this.exists) await this.read((catalog) => catalog.rehearse(() => change(catalog, (staged) => staged)));
    await mkdir(this.path('locks'), { recursive: true });
    return waitForFileLock(this.path('locks', 'write'), 'exclusive', signal);
  }

  /** Before a write the bytes themselves are compared, because a file system's clock can be coarse. */
  async #current(compareBytes: boolean): Promise<Catalog> {
    const catalog = (this.#catalog ??= await Catalog.create(this.#migrations));
    const stamp = await this.stamp();
    if (this.#loaded?.stamp === stamp && !compareBytes) return catalog;
    const bytes = await readFile(this.#catalogPath).catch(nullIfMissing);
    if (bytes === null) await this.#refuseOrphanedSegments();
    const known = this.#loaded?.bytes;
    if (known === undefined || (known && bytes ? !bytes.equals(known) : known !== bytes)) catalog.load(bytes);
    this.#loaded = { stamp, bytes };
    return catalog;
  }

  /** An empty catalog in place of a lost one would have every segment swept away. */
  async #refuseOrphanedSegments(): Promise<void> {
    const segments = (await readdir(this.path('segments')).catch(nullIfMissing)) ?? [];
    if (!segments.some((file) => SEGMENT_NAME.test(file)) || this.exists) return;
    const hint = 'Put the file back, or choose another folder.';
    throw new UserError(
      'bad-workspace',
      `The workspace ${this.folder} has data, but its workspace.sqlite is missing.`,
      { hint },
    );
  }

  async #place(adopted: readonly (readonly [staged: string, segment: string])[]): Promise<void> {
    if (adopted.length === 0) return;
    // Segments never exist without a catalog, even after a crash in the first write.
    if (!this.exists) await this.#saveEmptyCatalog();
    await mkdir(this.path('segments'), { recursive: true });
    for (const [staged, segment] of adopted) {
      await syncFile(staged);
      await rename(staged, segment);
    }
    await syncFolder(this.path('segments'));
  }

  async #saveEmptyCatalog(): Promise<void> {
    const empty = await Catalog.create(this.#migrations);
    empty.load(null);
    const bytes = empty.export();
    empty.close();
    await replaceFile(this.#catalogPath, (path) => writeFile(path, bytes, { mode: 0o600 }), await this.scratch.path());
  }
}

import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { UserError } from '#shared/errors.ts';
import { RollingLog } from '#main/system/rolling-log.ts';
import type { Job } from '#shared/model.ts';
import { AUDIT_FILE, AuditFile } from './audit-file.ts';
import { CATALOG_FILE, CatalogFiles } from './catalog-files.ts';
import { Catalog } from '#main/store/catalog/catalog.ts';
import { purgeExpired } from '#main/store/catalog/deleted.ts';
import { tryFileLock, waitForFileLock, type FileLock } from '#main/system/file-lock.ts';
import { errorCode, isReadOnly, makeFolder, remove } from '#main/system/files.ts';
import { Scratch } from '#main/system/scratch.ts';
import { DamagedCatalog, sealOf, timeOfSave } from '#main/store/catalog/seal.ts';
import { SegmentChecks } from './segment-checks.ts';
import { releaseCount, SegmentFolder, type Adopted } from './segment-folder.ts';

/** Makes a staged file a segment of this write, and returns the name by which the catalog refers to it. */
export type AdoptSegment = (stagedPath: string) => string;

/** Runs a write's change inside its transaction, and may refuse it by throwing. */
export type WriteHook = <Result>(
  catalog: Catalog,
  change: () => Result,
) => Readonly<{ result: Result; auditLines: string }>;

/** One save of the catalog. It is logged outside the catalog, so that a recovery can say what its copy lacks. */
type Save = Readonly<{
  at: string;
  /** What it wrote to datasets. */
  writes: readonly Readonly<{ dataset: string; summary: string }>[];
  isAudited: boolean;
  /** A later entry with this set withdraws the first. */
  hasFailed?: true;
}>;

const WRITES_AFTER = `SELECT name AS dataset, summary FROM writes JOIN datasets ON id = dataset_id
  WHERE write_index > ? ORDER BY write_index`;

const noHook: WriteHook = (_, change) => ({ result: change(), auditLines: '' });

/** A workspace folder: its catalog, its segments, and the locks that let several processes share them. */
export class Workspace {
  readonly folder: string;
  readonly scratch: Scratch;
  readonly files: CatalogFiles;
  readonly auditFile: AuditFile;
  readonly jobLog: RollingLog<Job>;
  readonly saveLog: RollingLog<Save>;
  readonly segmentChecks: SegmentChecks = new SegmentChecks(this);
  /** Drafts are saved in the order in which they were typed. */
  readonly draftTurn = pLimit(1);
  readonly #segments: SegmentFolder;
  readonly #existedAtStart: boolean;
  readonly #migrations: readonly string[] | undefined;
  /** Loading and saving take turns, so that no reader sees a change that is not on disk yet. */
  readonly #turn = pLimit(1);
  readonly #writeHook = new AsyncLocalStorage<WriteHook>();
  #catalog: Catalog | undefined;
  /** `releaseCount` at this process's last sweep. Its first sweep also finds what a crash left. */
  #sweptAt: number | undefined;
  #loaded: Readonly<{ stamp: string; bytes: Buffer | null }> | undefined;

  constructor(folder: string, migrations?: readonly string[]) {
    this.folder = resolve(folder);
    this.scratch = new Scratch(this.path('tmp'));
    this.files = new CatalogFiles(this.folder, this.scratch);
    this.auditFile = new AuditFile(this.path(AUDIT_FILE));
    this.jobLog = new RollingLog(this.path('jobs'), this.scratch);
    this.saveLog = new RollingLog(this.path('saves'), this.scratch);
    this.#segments = new SegmentFolder(this.path('segments'));
    this.#existedAtStart = existsSync(this.folder);
    this.#migrations = migrations;
  }

  path(...segments: string[]): string {
    return join(this.folder, ...segments);
  }

  segmentPath(file: string): string {
    return join(this.#segments.path, file);
  }

  /** False until the first write. */
  get exists(): boolean {
    return this.files.exists;
  }

  /** Runs `query` on the catalog as it was last saved, by any process. */
  read<Result>(query: (catalog: Catalog) => Result): Promise<Result> {
    return this.#turn(async () => query(await this.#current(false)));
  }

  /** Like `read`, but compares the file's bytes, so that no write is missed. Use it to prepare a write. */
  readLatest<Result>(query: (catalog: Catalog) => Result): Promise<Result> {
    return this.#turn(async () => query(await this.#current(true)));
  }

  /** Keeps everyone else, in any process, from holding these locks. They are taken in one order, so two holders cannot deadlock. */
  async lock(names: readonly string[], signal?: AbortSignal): Promise<FileLock> {
    const locks: FileLock[] = [];
    const release = async (): Promise<void> => {
      for (const lock of locks) await lock[Symbol.asyncDispose]();
    };
    try {
      if (names.length > 0) await makeFolder(this.path('locks'));
      for (const name of new Set(names.toSorted()))
        locks.push(await waitForFileLock(this.path('locks', name), 'exclusive', signal));
    } catch (error) {
      await release();
      throw error;
    }
    return { [Symbol.asyncDispose]: release };
  }

  /** Every write that `work` makes, however deep inside it, passes the write hook. */
  withWriteHook<Result>(writeHook: WriteHook, work: () => Result): Result {
    return this.#writeHook.run(writeHook, work);
  }

  /** One atomic write: if `change` throws or the save fails, nothing has changed. */
  async write<Result>(
    change: (catalog: Catalog, adopt: AdoptSegment) => Result,
    signal?: AbortSignal,
  ): Promise<Result> {
    const hook = this.#writeHook.getStore() ?? noHook;
    // The scratch folder comes first: it keeps an exiting process from removing a new, still empty workspace.
    await this.scratch.path();
    // A first write that is refused must not create the workspace, so it is tried in memory.
    if (!this.exists) await this.read((catalog) => catalog.dryRun(() => change(catalog, (staged) => staged)));
    await using _lock = await this.lock(['write'], signal);
    return await this.#turn(async () => {
      const catalog = await this.#current(true);
      signal?.throwIfAborted();
      const previous = this.#loaded?.bytes;
      await this.auditFile.settle(previous ? sealOf(previous) : '');
      await this.#segments.settle(catalog);
      const lastWrite = catalog.first<{ id: number | null }>('SELECT max(write_index) AS id FROM writes')?.id ?? 0;
      const adopted: Adopted[] = [];
      const adopt: AdoptSegment = (staged) => {
        const file = `${randomUUID()}.parquet`;
        adopted.push({ staged, file });
        return file;
      };
      const { result, auditLines } = catalog.transaction(() => {
        purgeExpired(catalog);
        return hook(catalog, () => change(catalog, adopt));
      });
      this.#loaded = undefined;
      const sweptAt = this.#sweptAt;
      // If the save fails, the segments that were placed must be swept.
      this.#sweptAt = undefined;
      if (adopted.length > 0) await this.#place(catalog, adopted);
      if (previous && catalog.wasMigrated)
        await this.files.replace(`workspace.format-${catalog.loadedFormat}.sqlite`, previous);
      const bytes = catalog.export();
      const save: Save = {
        at: timeOfSave(bytes),
        writes: catalog.all(WRITES_AFTER, lastWrite),
        isAudited: auditLines !== '',
      };
      // Only compaction writes outside a command, and to lose that is to lose nothing.
      await this.#save(bytes, auditLines, hook === noHook ? null : save);
      catalog.markSaved();
      this.#sweptAt = sweptAt;
      this.#loaded = { stamp: await this.files.stamp(), bytes };
      // The write stands whatever happens here, and the next one tries again.
      await this.#segments.settle(catalog).catch(() => undefined);
      if (auditLines !== '') await this.auditFile.settle(sealOf(bytes)).catch(() => undefined);
      return result;
    });
  }

  /** Completes the audit log, if a process died between a save and its entries. */
  async settleAudit(): Promise<void> {
    if (!existsSync(this.auditFile.pendingPath)) return;
    await using _lock = await waitForFileLock(this.path('locks', 'write'), 'exclusive');
    const bytes = await this.files.read();
    if (bytes) await this.auditFile.settle(sealOf(bytes));
  }

  /** The catalog's file, with what `query` finds in that same save. */
  snapshot<Result>(query: (catalog: Catalog) => Result): Promise<readonly [Buffer | null, Result]> {
    return this.readLatest((catalog) => [this.#loaded?.bytes ?? null, query(catalog)]);
  }

  /** What is wrong with the catalog, if anything. */
  damage(): Promise<DamagedCatalog | null> {
    return this.readLatest(() => null).catch((error: unknown) => {
      if (error instanceof DamagedCatalog) return error;
      throw error;
    });
  }

  /** Runs `query` on a catalog that is not this workspace's own, or with null on an empty one. */
  async readOther<Result>(
    bytes: Buffer | null,
    query: (catalog: Catalog) => Result | Promise<Result>,
  ): Promise<Result> {
    const catalog = await Catalog.create(this.#migrations);
    try {
      catalog.load(bytes);
      return await query(catalog);
    } finally {
      catalog.close();
    }
  }

  /** Puts a copy in the place of a damaged catalog. Returns the name under which that is kept, if there was one. */
  async recover(copy: Buffer, auditLines: string): Promise<string | null> {
    await using _lock = await this.lock(['write']);
    if ((await this.damage()) === null) throw new UserError('refused', 'The catalog is not damaged.');
    await this.auditFile.settle(sealOf(copy));
    await this.auditFile.append(auditLines);
    const kept = await this.files.setAside();
    await this.files.replace(CATALOG_FILE, copy);
    this.#sweptAt = undefined;
    return kept;
  }

  /** A reader's shared lock: while it is held, no segment is removed. Take it before reading the catalog. */
  async lease(): Promise<FileLock | null> {
    return waitForFileLock(this.path('locks', 'read'), 'shared').catch((error: unknown) => {
      if (isReadOnly(error) || ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return null;
      throw error;
    });
  }

  /** Removes the segments that are no longer needed. Returns false, and removes none, while anyone is reading. */
  async sweep(): Promise<boolean> {
    if (!this.exists) return true;
    // A process that died may have placed segments too.
    if (await this.scratch.removeAbandoned()) this.#sweptAt = undefined;
    if ((await this.read(releaseCount)) === this.#sweptAt) return true;
    await using writing = await tryFileLock(this.path('locks', 'write'), 'exclusive');
    await using reading = writing && (await tryFileLock(this.path('locks', 'read'), 'exclusive'));
    if (reading === null) return false;
    const { bytes, unused, released } = await this.#turn(async () => {
      const catalog = await this.#current(true);
      await this.#segments.settle(catalog);
      return {
        bytes: this.#loaded?.bytes,
        unused: await this.#segments.removable(catalog),
        released: releaseCount(catalog),
      };
    });
    if (bytes && unused.length > 0) {
      // An old copy may still name them.
      await this.files.catchUpCopy(bytes);
      for (const file of unused) await remove(this.segmentPath(file));
    }
    this.#sweptAt = released;
    return true;
  }

  /** For an erase, since nothing says whose rows they hold. Returns how many there were. */
  async removeUnknownSegments(signal: AbortSignal): Promise<number> {
    await using _lock = await this.lock(['write'], signal);
    const unknown = await this.#turn(async () => this.#segments.unknown(await this.#current(true)));
    for (const file of unknown) await remove(this.segmentPath(file));
    return unknown.length;
  }

  async close(): Promise<void> {
    this.segmentChecks.close();
    await this.#turn(() => this.#catalog?.close());
    await this.scratch[Symbol.asyncDispose]();
    // Each goes only if it is empty, so a workspace that was never written to leaves no trace.
    for (const path of [this.path('tmp'), ...(this.#existedAtStart ? [] : [this.folder])])
      await rmdir(path).catch(() => undefined);
  }

  /** Before a write the bytes themselves are compared, because a file system's clock can be coarse. */
  async #current(compareBytes: boolean): Promise<Catalog> {
    const catalog = (this.#catalog ??= await Catalog.create(this.#migrations));
    const stamp = await this.files.stamp();
    if (this.#loaded?.stamp === stamp && !compareBytes) return catalog;
    const bytes = await this.files.read();
    const known = this.#loaded?.bytes;
    this.#loaded = undefined;
    if (bytes === null) await this.#refuseLostCatalog();
    if (known === undefined || (known && bytes ? !bytes.equals(known) : known !== bytes)) catalog.load(bytes);
    this.#loaded = { stamp, bytes };
    return catalog;
  }

  /** An empty catalog in place of a lost one would have every segment swept away. */
  async #refuseLostCatalog(): Promise<void> {
    const hasData = (await this.#segments.list()).length > 0 || this.files.hasCopy;
    if (hasData && !this.exists)
      throw new DamagedCatalog(`The workspace ${this.folder} has data, but its ${CATALOG_FILE} is missing.`);
  }

  async #place(catalog: Catalog, adopted: readonly Adopted[]): Promise<void> {
    // Segments never exist without a catalog, even after a crash in the first write.
    if (!this.exists) await this.files.replace(CATALOG_FILE, await this.readOther(null, (empty) => empty.export()));
    await this.#segments.add(catalog, adopted);
    for (const { file } of adopted) this.segmentChecks.markSound(this.segmentPath(file));
  }

  async #save(bytes: Buffer, auditLines: string, save: Save | null): Promise<void> {
    // First, because a copy falls behind when a process dies just after the save.
    if (save) await this.saveLog.add(save);
    try {
      if (auditLines !== '') await this.auditFile.setAside(auditLines, sealOf(bytes));
      await this.files.save(bytes);
    } catch (error) {
      // A failure after the rename leaves the write standing, and its entries with it.
      if ((await this.files.read())?.equals(bytes)) throw error;
      await remove(this.auditFile.pendingPath);
      if (save) await this.saveLog.add({ ...save, hasFailed: true });
      throw error;
    }
  }
}

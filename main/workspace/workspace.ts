import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { UserError } from '#shared/errors.ts';
import { AUDIT_FILE, AuditFile } from './audit-file.ts';
import { Catalog } from './catalog.ts';
import { releaseDeletedRows } from './datasets.ts';
import { tryFileLock, waitForFileLock, type FileLock } from './file-lock.ts';
import {
  errorCode,
  isReadOnly,
  makeFolder,
  move,
  nullIfMissing,
  remove,
  replaceFile,
  versionOf,
  syncFile,
  syncFolder,
} from './files.ts';
import { Scratch } from './scratch.ts';
import { DamagedCatalog, isIntact, sealOf } from './seal.ts';
import { SegmentChecks } from './segment-checks.ts';
import { checksumOf, isSegmentName, recordChecksums } from './segment-files.ts';

/** Makes a staged file a segment of this write, and returns the name by which the catalog refers to it. */
export type AdoptSegment = (stagedPath: string) => string;

/** Runs a write's change inside its transaction, and may refuse it by throwing. */
export type Overseer = <Result>(
  catalog: Catalog,
  change: () => Result,
) => Readonly<{ result: Result; auditLines: string }>;

const unseen: Overseer = (_, change) => ({ result: change(), auditLines: '' });

type Adopted = Readonly<{ staged: string; file: string }>;

export const CATALOG_FILE = 'workspace.sqlite';
export const COPY_FILE = 'workspace.copy.sqlite';

/** How many segments the catalog has ever let go of. */
function releasedSegments(catalog: Catalog): number {
  const query = `SELECT sum(seq) - (SELECT count(*) FROM segments) - (SELECT count(*) FROM project_files) AS released
    FROM sqlite_sequence WHERE name IN ('segments', 'project_files')`;
  return catalog.first<{ released: number }>(query)?.released ?? 0;
}

/** A workspace folder: its catalog, its segments, and the locks that let several processes share them. */
export class Workspace {
  readonly folder: string;
  readonly scratch: Scratch;
  readonly auditFile: AuditFile;
  readonly segmentChecks: SegmentChecks = new SegmentChecks(this);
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
  #loaded: Readonly<{ stamp: string; bytes: Buffer | null }> | undefined;

  constructor(folder: string, migrations?: readonly string[]) {
    this.folder = resolve(folder);
    this.scratch = new Scratch(this.path('tmp'));
    this.auditFile = new AuditFile(this.path(AUDIT_FILE));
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
    return this.path(CATALOG_FILE);
  }

  /** Changes whenever the catalog is saved. */
  stamp(): Promise<string> {
    return versionOf(this.#catalogPath).catch((error: unknown) => {
      if (errorCode(error) !== 'ENOTDIR') throw error;
      throw new UserError('bad-workspace', `The workspace ${this.folder} is not a folder.`);
    });
  }

  /** Runs `query` on the catalog as it was last saved, by any process. */
  read<Result>(query: (catalog: Catalog) => Result): Promise<Result> {
    return this.#turn(async () => query(await this.#current(false)));
  }

  /** Like `read`, but certain to miss no write, as what a write is prepared from must be. */
  readLatest<Result>(query: (catalog: Catalog) => Result): Promise<Result> {
    return this.#turn(async () => query(await this.#current(true)));
  }

  /** Keeps everyone else, in any process, from holding the lock of that name. */
  async lock(name: string, signal?: AbortSignal): Promise<FileLock> {
    await makeFolder(this.path('locks'));
    return waitForFileLock(this.path('locks', name), 'exclusive', signal);
  }

  /** Keeps other writers off these datasets' rows. The locks are taken in one order, so two holders cannot deadlock. */
  async lockDatasets(ids: readonly number[], signal: AbortSignal): Promise<FileLock> {
    const locks: FileLock[] = [];
    const release = async (): Promise<void> => {
      for (const lock of locks) await lock[Symbol.asyncDispose]();
    };
    try {
      for (const id of ids.toSorted((a, b) => a - b)) locks.push(await this.lock(`dataset-${id}`, signal));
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
    await this.scratch.path();
    // A first write that is refused must not create the workspace, so it is tried in memory.
    if (!this.exists) await this.read((catalog) => catalog.rehearse(() => change(catalog, (staged) => staged)));
    await using _lock = await this.lock('write', signal);
    return await this.#turn(async () => {
      const catalog = await this.#current(true);
      signal?.throwIfAborted();
      const previous = this.#loaded?.bytes;
      await this.auditFile.settle(previous ? sealOf(previous) : '');
      const adopted: Adopted[] = [];
      const adopt: AdoptSegment = (staged) => {
        const file = `${randomUUID()}.parquet`;
        adopted.push({ staged, file });
        return file;
      };
      const { result, auditLines } = catalog.transaction(() => {
        releaseDeletedRows(catalog);
        return oversee(catalog, () => change(catalog, adopt));
      });
      this.#loaded = undefined;
      const sweptAt = this.#sweptAt;
      // If the save fails, the segments that were placed must be swept.
      this.#sweptAt = undefined;
      if (adopted.length > 0) recordChecksums(catalog, await this.#place(adopted));
      if (previous && catalog.wasMigrated)
        await this.#replace(`workspace.format-${catalog.loadedFormat}.sqlite`, previous);
      const bytes = catalog.export();
      await this.#save(bytes, auditLines);
      catalog.markSaved();
      this.#sweptAt = sweptAt;
      this.#loaded = { stamp: await this.stamp(), bytes };
      // The write stands whatever happens here, and the next one tries again.
      if (auditLines !== '') await this.auditFile.settle(sealOf(bytes)).catch(() => undefined);
      return result;
    });
  }

  /** Completes the audit log, if a process died between a save and its entries. */
  async settleAudit(): Promise<void> {
    if (!existsSync(this.auditFile.pendingPath)) return;
    await using _lock = await waitForFileLock(this.path('locks', 'write'), 'exclusive');
    await this.auditFile.settle(sealOf(await readFile(this.#catalogPath)));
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

  /** The copy that each save leaves of the catalog, unless it is missing or damaged. */
  async goodCopy(): Promise<Buffer | null> {
    const bytes = await readFile(this.path(COPY_FILE)).catch(nullIfMissing);
    return bytes && isIntact(bytes) ? bytes : null;
  }

  /** Runs `query` on a catalog that is not this workspace's own, or with null on an empty one. */
  async readOther<Result>(bytes: Buffer | null, query: (catalog: Catalog) => Result): Promise<Result> {
    const catalog = await Catalog.create(this.#migrations);
    try {
      catalog.load(bytes);
      return query(catalog);
    } finally {
      catalog.close();
    }
  }

  /** Puts a copy in the place of a damaged catalog. Returns the name under which that is kept, if there was one. */
  async recover(copy: Buffer, auditLines: string): Promise<string | null> {
    await using _lock = await this.lock('write');
    if ((await this.damage()) === null) throw new UserError('refused', 'The catalog is not damaged.');
    const kept = this.exists ? `workspace.damaged-${new Date().toISOString().replaceAll(':', '')}.sqlite` : null;
    await this.auditFile.settle(sealOf(copy));
    await this.auditFile.append(auditLines);
    if (kept !== null) await move(this.#catalogPath, this.path(kept));
    await this.#replace(CATALOG_FILE, copy);
    this.#sweptAt = undefined;
    return kept;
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
    if (!this.exists) return true;
    // A process that died may have placed segments too.
    if (await this.scratch.removeAbandoned()) this.#sweptAt = undefined;
    if ((await this.read(releasedSegments)) === this.#sweptAt) return true;
    await using writing = await tryFileLock(this.path('locks', 'write'), 'exclusive');
    await using reading = writing && (await tryFileLock(this.path('locks', 'read'), 'exclusive'));
    if (reading === null) return false;
    const [bytes, { named, released }] = await this.snapshot((catalog) => ({
      named: new Set(catalog.all<{ file: string }>('SELECT file FROM kept_files').map(({ file }) => file)),
      released: releasedSegments(catalog),
    }));
    const files = (await readdir(this.path('segments')).catch(nullIfMissing)) ?? [];
    const unused = files.filter((file) => isSegmentName(file) && !named.has(file));
    if (bytes && unused.length > 0) {
      // A copy that has fallen behind may still name them.
      const copy = await readFile(this.path(COPY_FILE)).catch(nullIfMissing);
      if (copy && !copy.equals(bytes)) await this.#replace(COPY_FILE, bytes);
      for (const file of unused) await remove(this.segmentPath(file));
    }
    this.#sweptAt = released;
    return true;
  }

  async close(): Promise<void> {
    await this.#turn(() => this.#catalog?.close());
    await this.scratch[Symbol.asyncDispose]();
    // Each goes only if it is empty, so a workspace that was never written to leaves no trace.
    for (const path of [this.path('tmp'), ...(this.#existedAtStart ? [] : [this.folder])])
      await rmdir(path).catch(() => undefined);
  }

  /** Before a write the bytes themselves are compared, because a file system's clock can be coarse. */
  async #current(compareBytes: boolean): Promise<Catalog> {
    const catalog = (this.#catalog ??= await Catalog.create(this.#migrations));
    const stamp = await this.stamp();
    if (this.#loaded?.stamp === stamp && !compareBytes) return catalog;
    const bytes = await readFile(this.#catalogPath).catch(nullIfMissing);
    const known = this.#loaded?.bytes;
    this.#loaded = undefined;
    if (bytes === null) await this.#refuseLostCatalog();
    if (known === undefined || (known && bytes ? !bytes.equals(known) : known !== bytes)) catalog.load(bytes);
    this.#loaded = { stamp, bytes };
    return catalog;
  }

  /** An empty catalog in place of a lost one would have every segment swept away. */
  async #refuseLostCatalog(): Promise<void> {
    const segments = (await readdir(this.path('segments')).catch(nullIfMissing)) ?? [];
    if ((segments.some(isSegmentName) || existsSync(this.path(COPY_FILE))) && !this.exists)
      throw new DamagedCatalog(`The workspace ${this.folder} has data, but its ${CATALOG_FILE} is missing.`);
  }

  /** Returns the checksum of each file. */
  async #place(adopted: readonly Adopted[]): Promise<Map<string, number>> {
    // Segments never exist without a catalog, even after a crash in the first write.
    if (!this.exists) await this.#replace(CATALOG_FILE, await this.readOther(null, (empty) => empty.export()));
    await makeFolder(this.path('segments'));
    const checksums = new Map<string, number>();
    for (const { staged, file } of adopted) {
      const [checksum] = await Promise.all([checksumOf(staged), syncFile(staged)]);
      checksums.set(file, checksum);
      await move(staged, this.segmentPath(file));
    }
    await syncFolder(this.path('segments'));
    return checksums;
  }

  /** The copy is written while the disk syncs the catalog. It needs no sync of its own, as its seal shows a torn one. */
  async #save(bytes: Buffer, auditLines: string): Promise<void> {
    const copy = join(await this.scratch.path(), COPY_FILE);
    const copying = writeFile(copy, bytes, { mode: 0o600 }).then(
      () => true,
      () => false,
    );
    try {
      if (auditLines !== '') await this.auditFile.setAside(auditLines, sealOf(bytes));
      await this.#replace(CATALOG_FILE, bytes);
    } catch (error) {
      await copying;
      await rm(copy, { force: true });
      if ((await this.stamp()) === '' || sealOf(await readFile(this.#catalogPath)) !== sealOf(bytes))
        await rm(this.auditFile.pendingPath, { force: true });
      throw error;
    }
    // Without room for it the earlier copy stays, and with it the segments that it names.
    if (await copying) await move(copy, this.path(COPY_FILE)).catch(() => undefined);
    else await rm(copy, { force: true });
  }

  async #replace(name: string, bytes: Buffer): Promise<void> {
    await replaceFile(this.path(name), (path) => writeFile(path, bytes, { mode: 0o600 }), await this.scratch.path());
  }
}

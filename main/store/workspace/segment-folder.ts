import { existsSync, statSync } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { makeFolder, move, nullIfMissing, remove, syncFile, syncFolder } from '#main/system/files.ts';
import { checksumOf, isSegmentName, storedChecksum } from './segment-files.ts';

/** A staged file, and the name that a write has given it. */
export type Adopted = Readonly<{ staged: string; file: string }>;

const UNKNOWN_KEPT_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

/** Files that the catalog once used. They keep their checksums until they have left the disk. */
const RELEASED = 'SELECT file FROM checksums EXCEPT SELECT file FROM kept_files';

/** How many segments the catalog has ever released. */
export function releaseCount(catalog: Catalog): number {
  const query = `SELECT sum(seq) - (SELECT count(*) FROM kept_files) AS released
    FROM sqlite_sequence WHERE name IN ('segments', 'project_files', 'refused_rows')`;
  return catalog.first<{ released: number }>(query)?.released ?? 0;
}

/**
 * Adds files to `segments/`, and decides which may go. A file that the catalog does not know may have come through a
 * sync client ahead of the catalog that names it, so it is removed at once only if an unsaved write here placed it.
 * Every change needs the workspace's write lock.
 */
export class SegmentFolder {
  readonly path: string;
  /** Lists the files of the write in progress, after a line that says where that runs. */
  readonly #pendingPath: string;
  readonly #place: string;

  constructor(path: string) {
    this.path = path;
    this.#pendingPath = `${path}.pending`;
    this.#place = JSON.stringify([hostname(), path]);
  }

  async list(): Promise<string[]> {
    return ((await readdir(this.path).catch(nullIfMissing)) ?? []).filter(isSegmentName);
  }

  /** Moves the files in, durably, and records their checksums. Call `settle` once the catalog is saved. */
  async add(catalog: Catalog, adopted: readonly Adopted[]): Promise<void> {
    await makeFolder(this.path);
    await writeFile(this.#pendingPath, [this.#place, ...adopted.map(({ file }) => file)].join('\n'), { mode: 0o600 });
    for (const { staged, file } of adopted) {
      const [checksum] = await Promise.all([checksumOf(staged), syncFile(staged)]);
      catalog.run('INSERT INTO checksums VALUES (?, ?)', file, checksum);
      await move(staged, join(this.path, file));
    }
    await syncFolder(this.path);
    // Counting is much quicker than comparing.
    if (!catalog.first('SELECT 1 WHERE (SELECT count(*) FROM checksums) > (SELECT count(*) FROM segments)')) return;
    for (const { file } of catalog.all<{ file: string }>(RELEASED))
      if (!existsSync(join(this.path, file))) catalog.run('DELETE FROM checksums WHERE file = ?', file);
  }

  /** Removes the files of the last write, if it failed or its process died. `saved` is the catalog as it is on disk. */
  async settle(saved: Catalog): Promise<void> {
    if (!existsSync(this.#pendingPath)) return;
    const [place, ...files] = (await readFile(this.#pendingPath, 'utf8')).split('\n');
    for (const file of place === this.#place ? files.filter(isSegmentName) : [])
      if (storedChecksum(saved, file) === undefined) await remove(join(this.path, file));
    await remove(this.#pendingPath);
  }

  /** The files that the catalog has released, and those that it has not known for a week. */
  async removable(catalog: Catalog): Promise<string[]> {
    return (await this.#unused(catalog)).filter(
      (file) => storedChecksum(catalog, file) !== undefined || this.#isLongUnknown(file),
    );
  }

  async unknown(catalog: Catalog): Promise<string[]> {
    return (await this.#unused(catalog)).filter((file) => storedChecksum(catalog, file) === undefined);
  }

  async #unused(catalog: Catalog): Promise<string[]> {
    const used = new Set(catalog.all<{ file: string }>('SELECT file FROM kept_files').map(({ file }) => file));
    return (await this.list()).filter((file) => !used.has(file));
  }

  #isLongUnknown(file: string): boolean {
    // A sync client keeps a file's modification time, so the change time is what tells when it arrived.
    const arrivedAt = statSync(join(this.path, file), { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
    return Date.now() - arrivedAt > UNKNOWN_KEPT_MILLISECONDS;
  }
}

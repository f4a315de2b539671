import { existsSync, statSync } from 'node:fs';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { move, nullIfMissing, replaceFile, versionOf } from '#main/system/files.ts';
import type { Scratch } from '#main/system/scratch.ts';
import { isIntact } from '#main/store/catalog/seal.ts';

export const CATALOG_FILE = 'workspace.sqlite';
export const COPY_FILE = 'workspace.copy.sqlite';

/** The catalog on disk, and the copy that each save leaves of it. */
export class CatalogFiles {
  readonly #folder: string;
  readonly #path: string;
  readonly #copyPath: string;
  readonly #scratch: Scratch;

  constructor(folder: string, scratch: Scratch) {
    this.#folder = folder;
    this.#path = join(folder, CATALOG_FILE);
    this.#copyPath = join(folder, COPY_FILE);
    this.#scratch = scratch;
  }

  get exists(): boolean {
    return existsSync(this.#path);
  }

  get hasCopy(): boolean {
    return existsSync(this.#copyPath);
  }

  /** Changes whenever the catalog is saved. */
  async stamp(): Promise<string> {
    const version = versionOf(this.#path);
    if (version !== '' || statSync(this.#folder, { throwIfNoEntry: false })?.isDirectory() !== false) return version;
    throw new UserError('bad-workspace', `The workspace ${this.#folder} is not a folder.`);
  }

  read(): Promise<Buffer | null> {
    return readFile(this.#path).catch(nullIfMissing);
  }

  /** Null if the copy is missing or damaged. */
  async goodCopy(): Promise<Buffer | null> {
    const bytes = await readFile(this.#copyPath).catch(nullIfMissing);
    return bytes && isIntact(bytes) ? bytes : null;
  }

  /**
   * The copy is written while the catalog is synced. It needs no fsync of its own, as its checksum reveals a torn
   * write.
   */
  async save(bytes: Buffer): Promise<void> {
    const copy = join(await this.#scratch.path(), COPY_FILE);
    const copying = writeFile(copy, bytes, { mode: 0o600 }).then(
      () => true,
      () => false,
    );
    try {
      await this.replace(CATALOG_FILE, bytes);
    } catch (error) {
      await copying;
      await rm(copy, { force: true });
      throw error;
    }
    // If the disk had no room for the new copy, the old one stays.
    if (await copying) await move(copy, this.#copyPath).catch(() => undefined);
    else await rm(copy, { force: true });
  }

  /** For a copy that has fallen behind the catalog, whose bytes these are. */
  async catchUpCopy(bytes: Buffer): Promise<void> {
    const copy = await readFile(this.#copyPath).catch(nullIfMissing);
    if (copy && !copy.equals(bytes)) await this.replace(COPY_FILE, bytes);
  }

  /** Moves a damaged catalog out of the way. Returns its new name, or null if there was none. */
  async setAside(): Promise<string | null> {
    if (!this.exists) return null;
    const name = `workspace.damaged-${new Date().toISOString().replaceAll(':', '')}.sqlite`;
    await move(this.#path, join(this.#folder, name));
    return name;
  }

  /** Removes the catalogs that an upgrade or a recovery set aside. */
  async removeEarlier(): Promise<void> {
    for (const name of await readdir(this.#folder))
      if (/^workspace\.(?:format|damaged)-.*\.sqlite$/.test(name)) await rm(join(this.#folder, name), { force: true });
  }

  async replace(name: string, bytes: Buffer): Promise<void> {
    const write = (path: string): Promise<void> => writeFile(path, bytes, { mode: 0o600 });
    await replaceFile(join(this.#folder, name), write, await this.#scratch.path());
  }
}

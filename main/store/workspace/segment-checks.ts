import { AsyncLocalStorage } from 'node:async_hooks';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import { UserError } from '#shared/errors.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { nullIfMissing, versionOf } from '#main/system/files.ts';
import { untilAborted } from '#main/system/until-aborted.ts';
import { checksumOf, faultOf, segmentFiles, storedChecksum } from './segment-files.ts';

type Store = Readonly<{
  read<Result>(query: (catalog: Catalog) => Result): Promise<Result>;
  segmentPath(file: string): string;
}>;

/** One version of one file. `fault` is set once `done` has resolved: null if the file is sound. */
type Check = { readonly version: string; readonly done: Promise<void>; fault?: string | null };

const FILES_AT_ONCE = 2;

/** Finds damage in the segments that queries read, which the engine would pass on as other values. */
export class SegmentChecks {
  readonly #store: Store;
  readonly #checks = new Map<string, Check>();
  readonly #limit = pLimit(FILES_AT_ONCE);
  readonly #closing = new AbortController();
  readonly #onLateDamage = new AsyncLocalStorage<() => void>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** The engine calls this before every query. A file is read once, and again only when it has changed. */
  async refuseDamage(paths: Iterable<string>, signal?: AbortSignal): Promise<void> {
    const checks = [...paths]
      .filter((path) => path === this.#store.segmentPath(basename(path)))
      .map((path) => this.#checkOf(path));
    const refuse = (): void => {
      const fault = checks.find((check) => check.fault)?.fault;
      const hint =
        'Other datasets are not affected. Put the file back from a backup, or import the dataset again with Replace.';
      if (fault) throw new UserError('bad-workspace', fault, { hint });
    };
    refuse();
    const verified = Promise.all(checks.map(({ done }) => done)).then(refuse);
    const onLateDamage = this.#onLateDamage.getStore();
    if (onLateDamage === undefined) return untilAborted(verified, signal);
    verified.catch((error: unknown) => error instanceof UserError && onLateDamage());
  }

  /** Lets `work` read segments while they are still being verified, as a grid does to show its first rows at once. */
  withoutWaiting<Result>(onLateDamage: () => void, work: () => Result): Result {
    return this.#onLateDamage.run(onLateDamage, work);
  }

  /** For a file whose checksum has just been taken. */
  markSound(path: string): void {
    this.#checks.set(path, { version: versionOf(path), done: Promise.resolve(), fault: null });
  }

  /** Call after a query has failed, because a disk can corrupt a file without changing its modification time. */
  forget(): void {
    this.#checks.clear();
  }

  close(): void {
    this.#closing.abort();
  }

  #checkOf(path: string): Check {
    const [known, version] = [this.#checks.get(path), versionOf(path)];
    if (known?.version === version) return known;
    const check: Check = {
      version,
      done: this.#limit(async () => {
        check.fault = await this.#faultOf(path);
      }),
    };
    check.done.catch(() => this.#checks.delete(path));
    this.#checks.set(path, check);
    return check;
  }

  async #faultOf(path: string): Promise<string | null> {
    const [file, { signal }] = [basename(path), this.#closing];
    const stored = await this.#store.read((catalog) => storedChecksum(catalog, file));
    if (stored === undefined || stored === (await checksumOf(path, signal).catch(nullIfMissing))) return null;
    const segment = (await this.#store.read(segmentFiles)).find((one) => one.file === file);
    return segment ? faultOf(segment, path, signal) : null;
  }
}

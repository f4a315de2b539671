import { UserError } from '#shared/errors.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { versionOf } from '#main/system/files.ts';
import { faultOf, segmentFiles, segmentsNamedIn } from './segment-files.ts';

type Store = Readonly<{
  read<Result>(query: (catalog: Catalog) => Result): Promise<Result>;
  segmentPath(file: string): string;
}>;

/** Finds damage in the segments that queries read, which the engine would pass on as other values. */
export class SegmentChecks {
  readonly #store: Store;
  /** By file, its version when it was found sound. */
  readonly #sound = new Map<string, string>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Before rows are stored or exported. Each file is read once, which for a preview would take too long. */
  async refuseDamage(queries: readonly Readonly<{ text: string }>[], signal?: AbortSignal): Promise<void> {
    for (const file of new Set(queries.flatMap(({ text }) => segmentsNamedIn(text)))) {
      const path = this.#store.segmentPath(file);
      const version = await versionOf(path);
      if (this.#sound.get(file) === version) continue;
      const [segment] = await this.#store.read((catalog) => segmentFiles(catalog, file));
      const fault = segment && (await faultOf(segment, path, signal));
      const hint = 'Other datasets are not affected. Put the file back from a backup, or import the dataset again.';
      if (fault) throw new UserError('bad-workspace', fault, { hint });
      this.#sound.set(file, version);
    }
  }

  /** After a query has failed. A disk can spoil a file and leave its time. */
  forget(): void {
    this.#sound.clear();
  }
}

import { groupBy } from '#shared/group-by.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { readableFrom } from '#main/store/catalog/datasets.ts';
import { distinctLineages, lineagesOf, type Lineage } from '#main/store/tables/lineage.ts';
import { contributingWrites, type WriteRange } from '#main/store/tables/writes.ts';

/** The lineage of all the writes that a dataset's rows may have come from, as of some write. */
export type Provenance = Readonly<{
  uploads: readonly Lineage[];
  /** `readAt` is the write as of which the script read its sources. */
  scripts: readonly Readonly<{ readAt: number; lineage: Lineage }>[];
}>;

/** Stands for a dataset's latest write. */
export const NOW = Number.MAX_SAFE_INTEGER;
/** Stands for all its states that can still be read. */
export const EVER = -1;

export function provenanceOf(catalog: Catalog, dataset: number, asOf: number): Provenance {
  const range = asOf === EVER ? everReadable(catalog, dataset) : contributingWrites(catalog, dataset, asOf);
  const writes = [...groupBy(lineagesOf(catalog, dataset, range), ({ lineage }) => lineage)];
  return {
    uploads: writes.flatMap(([lineage]) => (lineage.files ? [lineage] : [])),
    scripts: writes.flatMap(([lineage, runs]) => {
      if (lineage.files) return [];
      // A pipeline that has appended a thousand times from the same sources is worked out once.
      const distinct = runs.length > 1 && lineage.datasets.every((id) => isSteady(catalog, id)) ? runs.slice(-1) : runs;
      return distinct.map(({ writeIndex }) => ({ readAt: writeIndex - 1, lineage }));
    }),
  };
}

/** Whether the dataset's levels are the same as of every write. */
function isSteady(catalog: Catalog, dataset: number): boolean {
  return catalog.memo(`steady ${dataset}`, () => {
    const all = distinctLineages(lineagesOf(catalog, dataset));
    const ways = new Set(all.map(({ columns, definition, files }) => JSON.stringify([columns, definition, files])));
    return ways.size <= 1 && all.every(({ files }) => files);
  });
}

function everReadable(catalog: Catalog, dataset: number): WriteRange {
  return [contributingWrites(catalog, dataset, readableFrom(catalog, dataset))[0], NOW];
}

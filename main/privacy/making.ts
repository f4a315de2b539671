import { groupBy } from '#shared/group-by.ts';
import { contributingWrites, type Intake, type Lineage, type WriteRange } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { readableFrom } from '#main/store/catalog/datasets.ts';

/** How a dataset's rows came about, as of some write. */
export type Making = Readonly<{
  hasUploads: boolean;
  intakes: readonly Intake[];
  derivations: readonly Readonly<{ readAt: number; lineage: Lineage }>[];
}>;

/** Stands for a dataset's latest write. */
export const NOW = Number.MAX_SAFE_INTEGER;
/** Stands for all its states that can still be read. */
export const EVER = -1;

export function makingOf(catalog: Catalog, dataset: number, asOf: number): Making {
  const writes = catalog.all<{ lineageId: number | null; intakeId: number | null; writeIndex: number }>(
    `SELECT lineage_id AS lineageId, intake_id AS intakeId, write_index AS writeIndex FROM writes
     WHERE dataset_id = ? AND write_index BETWEEN ? AND ? AND kind <> 'edit' AND (lineage_id IS NOT NULL OR intake_id IS NOT NULL)`,
    dataset,
    ...(asOf === EVER ? everReadable(catalog, dataset) : contributingWrites(catalog, dataset, asOf)),
  );
  const intakeIds = new Set(
    writes.flatMap(({ lineageId, intakeId }) => (lineageId === null && intakeId !== null ? [intakeId] : [])),
  );
  return {
    hasUploads: intakeIds.size > 0,
    intakes: Array.from(intakeIds, (id) => catalog.document<Intake>(id)),
    // A write read its sources as they were just before it.
    derivations: [...groupBy(writes, ({ lineageId }) => lineageId)].flatMap(([lineageId, runs]) => {
      if (lineageId === null) return [];
      const lineage = catalog.document<Lineage>(lineageId);
      // A pipeline that has appended a thousand times from the same sources is worked out once.
      const distinct = runs.length > 1 && lineage.datasets.every((id) => isSteady(catalog, id)) ? runs.slice(-1) : runs;
      return distinct.map(({ writeIndex }) => ({ readAt: writeIndex - 1, lineage }));
    }),
  };
}

/** Whether its levels are the same as of every write. */
function isSteady(catalog: Catalog, dataset: number): boolean {
  const query = `SELECT count(lineage_id) = 0 AND count(DISTINCT intake_id) <= 1 AS steady FROM writes WHERE dataset_id = ?`;
  return catalog.memo(`steady ${dataset}`, () => catalog.first<{ steady: number }>(query, dataset)?.steady === 1);
}

function everReadable(catalog: Catalog, dataset: number): WriteRange {
  return [contributingWrites(catalog, dataset, readableFrom(catalog, dataset))[0], NOW];
}

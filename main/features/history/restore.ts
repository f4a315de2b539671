import { sameType } from '#shared/data-type.ts';
import type { WriteCounts, WriteResult } from '#shared/features/history.ts';
import { sql, sqlList, sqlName } from '#shared/sql.ts';
import { mapNewAttributes } from '#main/store/catalog/mappings.ts';
import type { Commit, Workbench } from '#main/store/tables/change-table.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { restate } from '#main/store/tables/restate.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { addSegment, dropCompacted } from '#main/store/tables/segments.ts';
import { asWritten, tableState, type TableState } from '#main/store/tables/table-state.ts';
import {
  valueFields,
  wholeRowFacts,
  wholeRowFields,
  wholeRowLayout,
  writeOrderedRows,
} from '#main/store/tables/whole-rows.ts';
import { recordWrite } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { datasetAt } from '#main/store/catalog/datasets.ts';
import type { AdoptSegment } from '#main/store/workspace/workspace.ts';
import { differingSegments, rowsAmong, rowsToCompare } from './compare-states.ts';

type Restoration = Readonly<{
  counts?: WriteCounts;
  replacesAll?: boolean;
  nextOrdinal: number;
  apply: (catalog: Catalog, write: number, adopt: AdoptSegment) => void;
}>;

/** Gives the dataset the rows and attributes that it had at a write. Rows that are as they were are not touched. */
export async function restore(
  now: TableState,
  writeIndex: number,
  kind: 'restore' | 'undo' | 'redo',
  summary: string,
  bench: Workbench,
): Promise<Commit<WriteResult>> {
  const { workspace, dataset } = now;
  const { earlier: then, since } = await workspace.read((catalog) => ({
    earlier: tableState(workspace, catalog, datasetAt(catalog, dataset, writeIndex)),
    since: catalog.first<{ replaced: number | null; touched: number | null }>(
      'SELECT max(replaces_all) AS replaced, sum(inserted + updated + deleted) AS touched FROM writes WHERE dataset_id = ? AND write_index > ?',
      dataset.id,
      writeIndex,
    ),
  }));
  const choose = since?.replaced ? restoreAcrossReplace : since?.touched ? restoreChangedRows : restoreSchema;
  const { apply, nextOrdinal, ...effect } = await choose(now, then, bench);
  return (catalog, adopt) => {
    const write = recordWrite(catalog, {
      dataset: dataset.id,
      kind,
      summary,
      author: bench.author,
      ...effect,
      after: { ...then.dataset, nextOrdinal },
    });
    apply(catalog, write.writeIndex, adopt);
    mapNewAttributes(catalog, dataset.id);
    return write;
  };
}

async function restoreSchema(now: TableState, then: TableState): Promise<Restoration> {
  const isSame = differingSegments(now, then).length === 0 && haveSameTypes(now, then);
  return {
    nextOrdinal: now.dataset.nextOrdinal,
    apply: (catalog, write) => (isSame ? undefined : restate(catalog, now.dataset.id, write, asWritten(then))),
  };
}

/** Every row has been written since, so the old segments come back as they are, marked as modified now. */
async function restoreAcrossReplace(
  now: TableState,
  then: TableState,
  { engine, signal }: Workbench,
): Promise<Restoration> {
  const identity = { ordinal: 'ordinal', created_by: 'createdBy' } as const;
  const updated = await engine.count(
    sql`SELECT count(*) FROM ${liveRows(now, identity)} JOIN ${liveRows(then, identity)} USING (ordinal, created_by)`,
    { signal },
  );
  return {
    counts: { inserted: then.dataset.rowCount - updated, updated, deleted: now.dataset.rowCount - updated },
    replacesAll: true,
    nextOrdinal: then.dataset.nextOrdinal,
    apply(catalog, write) {
      const segments = asWritten(then).map((segment) => ({
        ...segment,
        facts: { ...segment.facts, modifiedBy: { value: write } },
      }));
      restate(catalog, now.dataset.id, write, segments);
    },
  };
}

async function restoreChangedRows(
  latest: TableState,
  then: TableState,
  { engine, signal, newPath }: Workbench,
): Promise<Restoration> {
  // Compaction stored values in today's types, from which an earlier type cannot always be read.
  const keepsCompacted = haveSameTypes(latest, then);
  const now = keepsCompacted ? latest : { ...latest, segments: asWritten(latest) };
  const { attributes } = then.dataset;
  const added = now.dataset.attributes.filter(({ id }) => !attributes.some((old) => old.id === id));
  const candidates = rowsToCompare(now, then);
  const fields = wholeRowFields(attributes);
  const { raw: _raw, modified_by: _modifiedBy, ordinal: _ordinal, ...compared } = fields;
  const differences = [
    ...Object.keys(compared).map((name) => sql`old.${sqlName(name)} IS DISTINCT FROM new.${sqlName(name)}`),
    ...added.map((attribute) => sql`${valueIn(attribute, sql`new`)} IS NOT NULL`),
  ];
  const query = sql`SELECT coalesce(old.ordinal, new.ordinal) AS ordinal, coalesce(old.created_by, new.created_by) AS created_by,
      CAST(NULL AS BIGINT) AS modified_by, CAST(old.ordinal IS NULL AS BIGINT) AS deleted, new.ordinal IS NULL AS revived,
      old.* EXCLUDE (ordinal, created_by, modified_by)
    FROM ${rowsAmong(then, fields, candidates)} AS old
    FULL JOIN ${rowsAmong(now, { ordinal: 'ordinal', ...compared, ...valueFields(added) }, candidates)} AS new ON old.ordinal = new.ordinal
    WHERE ${sqlList(differences, sql` OR `)} ORDER BY 1`;
  const { path, ...written } = await writeOrderedRows(engine, query, newPath(), {
    signal,
    columns: Object.keys(fields).length,
  });
  const [totals = []] = await engine.rows(
    sql`SELECT count(*) FILTER (revived), count(*) FILTER (deleted = 1) FROM ${parquetScan(path)}`,
    { signal },
  );
  const [inserted = 0, deleted = 0] = totals.map(Number);
  return {
    counts: { inserted, deleted, updated: written.rowCount - inserted - deleted },
    nextOrdinal: now.dataset.nextOrdinal,
    apply(catalog, write, adopt) {
      if (!keepsCompacted) dropCompacted(catalog, now.dataset.id);
      if (written.rowCount === 0) return;
      const layout = wholeRowLayout(attributes, then.segments);
      addSegment(catalog, now.dataset.id, write, {
        ...written,
        file: adopt(path),
        role: 'changes',
        layout,
        facts: wholeRowFacts('changes'),
      });
    },
  };
}

function haveSameTypes(now: TableState, then: TableState): boolean {
  return then.dataset.attributes.every(({ id, type }) =>
    now.dataset.attributes.some((other) => other.id === id && sameType(other.type, type)),
  );
}

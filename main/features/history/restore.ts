import { sameType } from '#shared/data-type.ts';
import type { WriteResult } from '#shared/features/history.ts';
import { sql, sqlList, sqlName } from '#shared/sql.ts';
import type { TableWrite } from '#main/commit/commit.ts';
import type { Change, Transaction } from '#main/commit/transaction.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { asWritten, tableState, type TableState } from '#main/store/tables/table-state.ts';
import {
  valueFields,
  wholeRowFacts,
  wholeRowFields,
  wholeRowLayout,
  writeOrderedRows,
} from '#main/store/tables/whole-rows.ts';
import { datasetAt } from '#main/store/catalog/datasets.ts';
import { differingSegments, rowsAmong, rowsToCompare } from './compare-states.ts';

type Restoration = Pick<TableWrite, 'counts' | 'segments' | 'replaces'>;

/** Gives the dataset the rows and attributes that it had at a write. Rows that are as they were are not touched. */
export async function restore(
  now: TableState,
  writeIndex: number,
  kind: 'restore' | 'undo' | 'redo',
  summary: string,
  transaction: Transaction,
): Promise<Change<WriteResult>> {
  const { workspace, dataset } = now;
  const { earlier: then, since } = await workspace.read((catalog) => ({
    earlier: tableState({ workspace }, catalog, datasetAt(catalog, dataset, writeIndex)),
    since: catalog.first<{ replaced: number | null; touched: number | null }>(
      'SELECT max(replaces_all) AS replaced, sum(inserted + updated + deleted) AS touched FROM writes WHERE dataset_id = ? AND write_index > ?',
      dataset.id,
      writeIndex,
    ),
  }));
  const choose = since?.replaced ? restoreAcrossReplace : since?.touched ? restoreChangedRows : restoreSchema;
  const restoration = await choose(now, then, transaction);
  const { nextOrdinal } = (restoration.replaces === 'rows' ? then : now).dataset;
  return (commit) =>
    commit.write(dataset.id, { kind, summary, ...restoration, after: { ...then.dataset, nextOrdinal } });
}

async function restoreSchema(now: TableState, then: TableState): Promise<Restoration> {
  const isSame = differingSegments(now, then).length === 0 && haveSameTypes(now, then);
  return isSame ? {} : { segments: asWritten(then), replaces: 'segments' };
}

/** Every row has been written since, so the old segments come back as they are, marked as modified now. */
async function restoreAcrossReplace(
  now: TableState,
  then: TableState,
  { engine, signal }: Transaction,
): Promise<Restoration> {
  const identity = { serial: 'serial', created_by: 'createdBy' } as const;
  const updated = await engine.count(
    sql`SELECT count(*) FROM ${liveRows(now, identity)} JOIN ${liveRows(then, identity)} USING (serial, created_by)`,
    { signal },
  );
  return {
    counts: { inserted: then.dataset.rowCount - updated, updated, deleted: now.dataset.rowCount - updated },
    segments: asWritten(then),
    replaces: 'rows',
  };
}

async function restoreChangedRows(
  latest: TableState,
  then: TableState,
  { engine, signal, newPath }: Transaction,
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
      coalesce(old.serial, new.serial) AS serial, CAST(NULL AS BIGINT) AS modified_by, CAST(old.ordinal IS NULL AS BIGINT) AS deleted, new.ordinal IS NULL AS revived,
      old.* EXCLUDE (ordinal, created_by, serial, modified_by)
    FROM ${rowsAmong(then, fields, candidates)} AS old
    FULL JOIN ${rowsAmong(now, { ordinal: 'ordinal', ...compared, ...valueFields(added) }, candidates)} AS new ON old.ordinal = new.ordinal
    WHERE ${sqlList(differences, sql` OR `)} ORDER BY 1`;
  const written = await writeOrderedRows(engine, query, newPath(), {
    signal,
    columns: Object.keys(fields).length,
  });
  const [totals = []] = await engine.rows(
    sql`SELECT count(*) FILTER (revived), count(*) FILTER (deleted = 1) FROM ${parquetScan(written.path)}`,
    { signal },
  );
  const [inserted = 0, deleted = 0] = totals.map(Number);
  return {
    counts: { inserted, deleted, updated: written.rowCount - inserted - deleted },
    segments: [
      {
        ...written,
        role: 'changes',
        layout: wholeRowLayout(attributes, then.segments),
        facts: wholeRowFacts('changes'),
      },
    ],
    replaces: keepsCompacted ? undefined : 'compacted',
  };
}

function haveSameTypes(now: TableState, then: TableState): boolean {
  return then.dataset.attributes.every(({ id, type }) =>
    now.dataset.attributes.some((other) => other.id === id && sameType(other.type, type)),
  );
}

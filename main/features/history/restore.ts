import { sameType } from '#shared/data-type.ts';
import type { WriteResult } from '#shared/features/history.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { TableWrite } from '#main/commit/commit.ts';
import type { Change, Transaction } from '#main/commit/transaction.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { VECTOR_ROWS } from '#main/engine/settings.ts';
import { digestOf, valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { sliceRowsOf } from '#main/store/tables/scan.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { asWritten, tableState, type TableState } from '#main/store/tables/table-state.ts';
import {
  attributeFields,
  commonRecordShape,
  factFields,
  spellingField,
  valueFields,
  wholeRowFacts,
  wholeRows,
  writeOrderedRows,
} from '#main/store/tables/whole-rows.ts';
import { datasetAt, type Attribute } from '#main/store/catalog/datasets.ts';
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
  transaction: Transaction,
): Promise<Restoration> {
  const { engine, signal, newPath } = transaction;
  // Compaction stored values in today's types, from which an earlier type cannot always be read.
  const keepsCompacted = haveSameTypes(latest, then);
  const now = keepsCompacted ? latest : { ...latest, segments: asWritten(latest) };
  const path = newPath();
  const count = await writeParquet(engine, differingRows(now, then), path, { signal });
  const differing = parquetScan(path);

  const { fields, layout } = wholeRows(then, { shape: commonRecordShape(then) });
  const columns = Object.keys(fields).length;
  const measuring = { settings: engine.settings, remember: (_: string, query: Sql) => engine.rows(query, { signal }) };
  const size = await sliceRowsOf(then, count > VECTOR_ROWS ? then.segments : [], columns, measuring);
  const slices = (
    await engine.rows(
      sql`SELECT min(ordinal), max(ordinal) + 1, count(*) FILTER (revived), count(*) FILTER (deleted = 1)
      FROM (SELECT *, row_number() OVER (ORDER BY ordinal) - 1 AS place FROM ${differing}) GROUP BY place // ${size} ORDER BY 1`,
      { signal },
    )
  ).map((row) => row.map(Number));
  const pieces = slices.map(
    ([
      from = 0,
      to = 0,
    ]) => sql`SELECT changed.ordinal, changed.created_by, changed.serial, CAST(NULL AS BIGINT) AS modified_by, deleted,
        old.* EXCLUDE (ordinal, created_by, serial, modified_by)
      FROM (FROM ${differing} WHERE ordinal >= ${from} AND ordinal < ${to}) AS changed
      LEFT JOIN ${liveRows(then, fields, { from, to })} AS old ON old.ordinal = changed.ordinal ORDER BY 1`,
  );
  const [inserted = 0, deleted = 0] = [2, 3].map((at) => slices.reduce((sum, slice) => sum + (slice[at] ?? 0), 0));
  const stored = { role: 'changes', layout, facts: wholeRowFacts('changes') } as const;
  return {
    counts: { inserted, deleted, updated: count - inserted - deleted },
    segments:
      count === 0 ? [] : [{ ...(await writeOrderedRows(engine, pieces, newPath(), { signal, columns })), ...stored }],
    replaces: keepsCompacted ? undefined : 'compacted',
  };
}

/** The identity of each row that is not as it was, and whether going back `deleted` or `revived` it. */
function differingRows(now: TableState, then: TableState): Sql {
  const { attributes } = then.dataset;
  const added = now.dataset.attributes.filter(({ id }) => !attributes.some((old) => old.id === id));
  const candidates = rowsToCompare(now, then);
  const { modified_by: _modifiedBy, ...facts } = factFields;
  const spellings = attributes.filter(({ type }) => type.kind !== 'string').map(spellingField);
  const digest = sql`hash(${digestOf(attributes)}, ${sqlList([...Object.keys(facts), ...spellings].map(sqlName))})`;
  const side = (state: TableState, more: readonly Attribute[]): Sql =>
    sql`(SELECT ordinal, created_by, serial, ${digest} AS digest,
        ${sqlList([false, ...more.map((attribute) => sql`${valueIn(attribute)} IS NOT NULL`)], sql` OR `)} AS has_more
      FROM ${rowsAmong(state, { ...facts, ...attributeFields(attributes), ...valueFields(more) }, candidates)})`;
  return sql`SELECT coalesce(old.ordinal, new.ordinal) AS ordinal, coalesce(old.created_by, new.created_by) AS created_by,
      coalesce(old.serial, new.serial) AS serial, CAST(old.ordinal IS NULL AS BIGINT) AS deleted, new.ordinal IS NULL AS revived
    FROM ${side(then, [])} AS old FULL JOIN ${side(now, added)} AS new ON old.ordinal = new.ordinal
    WHERE old.digest IS DISTINCT FROM new.digest OR new.has_more`;
}

function haveSameTypes(now: TableState, then: TableState): boolean {
  return then.dataset.attributes.every(({ id, type }) =>
    now.dataset.attributes.some((other) => other.id === id && sameType(other.type, type)),
  );
}

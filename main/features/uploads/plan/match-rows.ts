import { joinedIn, sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { BATCH_FIELDS } from '#main/ingest/staged-file.ts';
import { baselineOf, baselinesType, baselineValue } from '#main/store/tables/baselines.ts';
import { digestOf, requireKey, sameKey, valueIn } from '#main/store/tables/keys.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { sourceNamesOf } from '#main/store/tables/lineage.ts';
import type { Target } from '../mapping/map-columns.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import { filesOf, type Incoming, type Refresh, type Upload } from '../upload.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { editedRows } from './edited-rows.ts';
import { incomingValues } from './incoming-values.ts';

/** The incoming records that stand for a row of the dataset. */
export type Matches = Readonly<{
  /** `file` and `record`, with the row's `ordinal`, `created_by`, `serial`, `edited` and `baselines`. */
  rows: Sql;
  /** The number of rows that have a record. */
  count: number;
  /** Rows that are matched by key keep their places. Those matched by their values take the file's order. */
  by: 'key' | 'values';
  /** The attributes that were edited by hand in any row of the dataset. */
  edited: readonly Attribute[];
  /** The records whose key belongs to a row that they may not replace. */
  taken: Sql | null;
}>;

const noMatches: Matches = {
  rows: sql`(SELECT 0 AS file, 0::BIGINT AS record, 0::BIGINT AS ordinal, 0::BIGINT AS created_by, 0::BIGINT AS serial,
    NULL::INTEGER[] AS edited, NULL::${sqlType(baselinesType)} AS baselines WHERE FALSE)`,
  count: 0,
  by: 'key',
  edited: [],
  taken: null,
};

const [OLD, NEW] = [sql`old`, sql`new`];
const MATCH = sql`file, record, ordinal, created_by, serial, edited, baselines`;

/** A condition on the field `source_file`. */
export function isOutgoing(outgoing: Refresh['outgoing']): Sql {
  return sql`coalesce(${joinedIn(sql`source_file`, outgoing)}, FALSE)`;
}

/** Finds the row that each record stands for: by key, or where there is none the row of an unchanged record. */
export async function matchRows(
  upload: Upload,
  target: Target,
  files: readonly MappedRows[],
  transaction: Transaction,
): Promise<Matches> {
  const { state, mode, refresh } = upload;
  const { key } = target;
  if (state === null || files.length === 0) return noMatches;
  const isNewKey = state.dataset.key.join() !== key.map(({ id }) => id).join();
  // Rows that were not told apart by this key have no identity to keep by it.
  const by = key.length === 0 || (isNewKey && mode === 'replace') ? 'values' : 'key';
  if (by === 'key' && isNewKey) await requireKey(state, key, transaction);
  const compared = by === 'key' ? key : comparedAttributes(state, target);
  if (by === 'values' && (mode === 'append' || refresh?.outgoing.length === 0 || compared.length === 0))
    return noMatches;

  const { engine, signal } = transaction;
  const { edited, rowsWith } = await editedRows(state, target, mode === 'append', transaction);
  const existing = rowsWith({ source_file: 'sourceFile', uri: '_source_uri', ...valueFields(compared) });
  const isOpen = refresh ? isOutgoing(refresh.outgoing) : mode !== 'append';
  const old = sql`(SELECT *, ${isOpen} AS is_open FROM ${existing})`;
  const query =
    by === 'key'
      ? byKey(old, files, key, upload.handEdits === 'merge' ? edited : [])
      : byValues(old, files, compared, edited);
  const path = transaction.newPath();
  const count = await writeParquet(engine, query, path, { signal });
  const rows = parquetScan(path);
  if (by === 'values') return { rows, count, by, edited, taken: null };
  const [[distinct, taken] = []] = await engine.rows(
    sql`SELECT count(DISTINCT ordinal), count(*) FILTER (NOT is_open) FROM ${rows}`,
    { signal },
  );
  return {
    rows,
    count: Number(distinct),
    by,
    edited,
    taken: Number(taken) > 0 ? sql`(FROM ${rows} WHERE NOT is_open)` : null,
  };
}

/** The row's value, or where that was typed by hand the one that its file gave. */
function fileValue(attribute: Attribute, edited: readonly Attribute[]): Sql {
  if (!edited.includes(attribute)) return valueIn(attribute);
  const entry = baselineOf(attribute, sql`baselines`);
  return sql`CASE WHEN list_contains(edited, ${attribute.id}) AND ${entry} IS NOT NULL
    THEN ${baselineValue(attribute, entry)} ELSE ${valueIn(attribute)} END`;
}

/** A row whose key was edited by hand is also found by the key that its file gave it. */
function byKey(old: Sql, files: readonly MappedRows[], key: readonly Attribute[], edited: readonly Attribute[]): Sql {
  const joined = (rows: Sql): Sql =>
    sql`SELECT ${MATCH}, is_open FROM ${rows} AS old JOIN ${incomingValues(files, key)} AS new ON ${sameKey(key, OLD, NEW)}`;
  if (!key.some((attribute) => edited.includes(attribute))) return joined(old);
  const formerKey = key.map((attribute) => sql`${fileValue(attribute, edited)} AS ${valueIn(attribute)}`);
  const rekeyed = sql`(SELECT * REPLACE (${sqlList(formerKey)}) FROM ${old} WHERE len(edited) > 0 AND is_open)`;
  return sql`WITH direct AS MATERIALIZED (${joined(old)}) FROM direct UNION ALL (
    FROM (${joined(rekeyed)}) ANTI JOIN direct USING (ordinal) ANTI JOIN direct AS other USING (file, record)
    QUALIFY row_number() OVER (PARTITION BY file, record ORDER BY ordinal) = 1)`;
}

/** Equal records are paired in their order, first within the file that they were in before and then across files. */
function byValues(
  old: Sql,
  files: readonly MappedRows[],
  compared: readonly Attribute[],
  edited: readonly Attribute[],
): Sql {
  const rows = sql`SELECT ordinal, created_by, serial, edited, baselines, hash(uri) AS home,
    ${digestOf(compared, (attribute) => fileValue(attribute, edited))} AS digest FROM ${old} WHERE is_open`;
  const records = sql`SELECT file, record, hash(uri) AS home, ${digestOf(compared)} AS digest
    FROM ${incomingValues(files, compared, ({ incoming }) => [sql`${uriOf(incoming)} AS uri`])}`;
  const paired = (left: Sql, right: Sql, by: Sql): Sql => sql`SELECT ${MATCH}
    FROM (SELECT *, row_number() OVER (PARTITION BY ${by} ORDER BY ordinal) AS nth FROM ${left})
    JOIN (SELECT *, row_number() OVER (PARTITION BY ${by} ORDER BY file, record) AS nth FROM ${right}) USING (${by}, nth)`;
  if (files.flatMap(({ incoming }) => filesOf(incoming)).length < 2)
    return paired(sql`(${rows})`, sql`(${records})`, sql`digest`);
  return sql`WITH old AS MATERIALIZED (${rows}), new AS MATERIALIZED (${records}),
      within AS MATERIALIZED (${paired(OLD, NEW, sql`home, digest`)})
    FROM within UNION ALL
    ${paired(sql`(FROM old ANTI JOIN within USING (ordinal))`, sql`(FROM new ANTI JOIN within USING (file, record))`, sql`digest`)}`;
}

function uriOf(incoming: Incoming): Sql {
  const uris = filesOf(incoming).map(({ source }) => source.uri);
  if (uris.length < 2) return sql`CAST(${uris[0] ?? null} AS VARCHAR)`;
  return sql`from_json(${JSON.stringify(uris)}, '["VARCHAR"]')[${sqlName(BATCH_FIELDS.member)} + 1]`;
}

/**
 * What makes a record the same: the attributes that files filled before and fill now. A formula counts only for
 * columns that no attribute holds, so a changed formula or the time of loading does not make every record new.
 */
function comparedAttributes({ catalog, dataset }: TableState, { attributes, feeds }: Target): Attribute[] {
  const { used } = sourceNamesOf(catalog, dataset.id);
  const all = feeds.flatMap((fed) => [...fed]);
  const held = new Set(all.flatMap(([id, feed]) => ('column' in feed && used.has(id) ? [feed.column.name] : [])));
  const telling = new Set(
    all.filter(([, feed]) => 'column' in feed || feed.formula.reads.some((name) => !held.has(name))).map(([id]) => id),
  );
  return attributes.filter(
    ({ id }) => telling.has(id) && used.has(id) && dataset.attributes.some((old) => old.id === id),
  );
}

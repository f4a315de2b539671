import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { joinedIn, sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { baselinesType } from '#main/store/tables/baselines.ts';
import { requireKey, sameKey, valueIn } from '#main/store/tables/keys.ts';
import { liveRows, type NamedFields } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { withoutSpent } from '#main/store/tables/spent-segments.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import { readsItself, type Target } from '../mapping/map-columns.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import type { Refresh, Upload } from '../upload.ts';
import { editedRows, fileValue, type EditedRows } from './edited-rows.ts';
import { incomingValues } from './incoming-values.ts';
import { byValues, comparison, MATCH } from './match-by-values.ts';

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

/** An upload whose records have been mapped and matched. */
export type Matched = Readonly<{ upload: Upload; target: Target; files: readonly MappedRows[]; matches: Matches }>;

const NO_EDITS = sql`NULL::INTEGER[] AS edited, NULL::${sqlType(baselinesType)} AS baselines`;

const noMatches: Matches = {
  rows: sql`(SELECT 0 AS file, 0::BIGINT AS record, 0::BIGINT AS ordinal, 0::BIGINT AS created_by, 0::BIGINT AS serial,
    ${NO_EDITS} WHERE FALSE)`,
  count: 0,
  by: 'key',
  edited: [],
  taken: null,
};

const [OLD, NEW] = [sql`old`, sql`new`];
/** How many attributes it takes to tell which of two rows a record is like. */
const MAX_COMPARED = 50;

/** A condition on the field `source_file`. */
export function isOutgoing(outgoing: Refresh['outgoing']): Sql {
  return sql`coalesce(${joinedIn(sql`source_file`, outgoing)}, FALSE)`;
}

/** Without the segments that hold only rows of files which stay. The engine would read them all to find that out. */
export function outgoingPart(state: TableState, refresh: Refresh | undefined): TableState {
  if (refresh === undefined) return state;
  const outgoing = new Set<number | null>(refresh.outgoing);
  const segments = withoutSpent(state.segments).filter(
    ({ role, facts: { sourceFile } }) =>
      role === 'changes' || !('value' in sourceFile) || outgoing.has(sourceFile.value),
  );
  return { ...state, segments };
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
  // A replace may bring a key that does not tell the old rows apart, and then they have no identity to keep by it.
  const isKeyed = key.length > 0 && (!isNewKey || mode !== 'replace' || (await tellsApart(state, key, transaction)));
  const by = isKeyed ? 'key' : 'values';
  if (isNewKey && mode !== 'replace') await requireKey(state, key, transaction);
  if (!isKeyed && (mode === 'append' || refresh?.outgoing.length === 0)) return noMatches;

  const { engine, signal } = transaction;
  // A key can be taken by the row of any file.
  const candidates = isKeyed ? state : outgoingPart(state, refresh);
  const isOpen = refresh ? isOutgoing(refresh.outgoing) : mode !== 'append';
  const edits = await editedRows(candidates, target, mode === 'append', transaction);
  const { edited } = edits;
  const query = pairs({ upload, target, files }, state, edits, isOpen, isKeyed);
  if (query === null) return noMatches;
  const path = transaction.newPath();
  // In the file's order, each slice of the records finds its matches in a few row groups.
  const order = isKeyed ? sql`` : sql`ORDER BY file, record`;
  // Lists are slow to sort and to write, even where all are null.
  const hasEdits = candidates.segments.some(({ layout }) => layout.edited !== undefined);
  const stored = sql`SELECT * ${hasEdits ? sql`` : sql`EXCLUDE (edited, baselines)`} FROM (${query}) ${order}`;
  const count = await writeParquet(engine, stored, path, { signal });
  const rows = hasEdits ? parquetScan(path) : sql`(SELECT *, ${NO_EDITS} FROM ${parquetScan(path)})`;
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

/** The `file` and `record` of those that an append has added on an earlier run, and what to tell the user. Null for none. */
export async function appendedBefore(
  given: Omit<Matched, 'matches'>,
  transaction: Transaction,
): Promise<Readonly<{ records: Sql; note: string }> | null> {
  const { upload, target, files } = given;
  const { state, mode, rerunOf } = upload;
  if (state === null || mode !== 'append' || rerunOf === undefined || files.length === 0) return null;
  // One that was deleted and saved anew is, to the user, the same one.
  const writes = state.catalog.all<{ write: number }>(
    `SELECT write_index AS write FROM writes w JOIN dataflows f ON f.id = dataflow_id
     WHERE w.dataset_id = ? AND (f.id = ? OR f.deleted_at IS NOT NULL)`,
    state.dataset.id,
    rerunOf,
  );
  const isOwn = joinedIn(
    sql`uploaded_by`,
    writes.map(({ write }) => write),
  );
  const isKeyed = target.key.length > 0;
  const query =
    writes.length > 0 && pairs(given, state, await editedRows(state, target, false, transaction), isOwn, isKeyed);
  if (!query) return null;
  const path = transaction.newPath();
  const found = sql`SELECT DISTINCT file, record FROM (${query}) WHERE ${isKeyed ? sql`is_open` : true}`;
  const count = await writeParquet(transaction.engine, found, path, { signal: transaction.signal });
  if (count === 0) return null;
  const records = sql`(SELECT file, record FROM ${parquetScan(path)})`;
  const own = sql`SELECT count(*) FROM ${liveRows(state, { uploaded_by: 'uploadedBy' })} WHERE ${isOwn}`;
  // A source that has only grown still has every earlier row. In any other, an equal row may be a new one.
  const isSure = isKeyed || count === (await transaction.engine.count(own, { signal: transaction.signal }));
  const note = isSure
    ? `Left out ${countOf(count, 'row')} that it had appended before.`
    : `Left out ${countOf(count, 'row')} equal to what it had appended before. Its source has not simply grown and "${state.dataset.name}" has no key, so real repeats cannot be told from old rows. To add them, undo this write and run it by hand.`;
  return { records, note };
}

/** `isOpen` says which rows a record may stand for. A match by key also gives the others, and that column. */
function pairs(
  { upload, target, files }: Omit<Matched, 'matches'>,
  state: TableState,
  { edited, unknown, rowsWith }: EditedRows,
  isOpen: Sql | boolean,
  isKeyed: boolean,
): Sql | null {
  const old = (fields: NamedFields): Sql =>
    sql`(SELECT *, ${isOpen} AS is_open FROM ${rowsWith({ source_file: 'sourceFile', uploaded_by: 'uploadedBy', ...fields })})`;
  // A script that reads its destination brings the edited values, and not those that the files gave.
  const unseen = edited.filter((attribute) => !readsItself(attribute, target));
  return isKeyed
    ? byKey(old, files, target, upload.handEdits === 'overwrite' ? [] : unseen)
    : byValues(old, files, comparison(state, target), {
        edited: unseen,
        unknown: unknown.filter((one) => unseen.includes(one)),
      });
}

/** Whether every row has a value for the key, and one of its own. */
function tellsApart(state: TableState, key: readonly Attribute[], transaction: Transaction): Promise<boolean> {
  return requireKey(state, key, transaction).then(
    () => true,
    (error: unknown) => {
      if (error instanceof UserError && error.failure.code === 'refused') return false;
      throw error;
    },
  );
}

/**
 * A row whose key was edited by hand is also found by the key that its file gave it. That record is then the row's own,
 * and another that has the edited key finds it taken. After keys were swapped, a record's key is one row's old key and
 * another's new one. It goes to the row that it is more like, since the file may have been corrected too.
 */
function byKey(
  old: (fields: NamedFields) => Sql,
  files: readonly MappedRows[],
  { key, attributes }: Target,
  edited: readonly Attribute[],
): Sql {
  const joined = (rows: Sql, read: readonly Attribute[], more: Sql): Sql =>
    sql`SELECT ${MATCH}, ${more} FROM ${rows} AS old JOIN ${incomingValues(files, read)} AS new ON ${sameKey(key, OLD, NEW)}`;
  const direct = joined(old(valueFields(key)), key, sql`is_open`);
  if (!key.some((attribute) => edited.includes(attribute))) return direct;
  const others = attributes.filter((one) => one.id > 0 && !key.includes(one)).slice(0, MAX_COMPARED);
  const read = [...key, ...others];
  const isChanged = key.map((one) => sql`${fileValue(one, edited)} IS DISTINCT FROM ${valueIn(one)}`);
  const formerKey = key.map((one) => sql`${fileValue(one, edited)} AS ${valueIn(one)}`);
  const agreements = others.map(
    (one) => sql`(${valueIn(one, OLD)} IS NOT DISTINCT FROM ${valueIn(one, NEW)})::INTEGER`,
  );
  const claims = (rows: Sql, isFormer: boolean): Sql =>
    joined(rows, read, sql`is_open, ${sqlList([0, ...agreements], sql` + `)} AS likeness, ${isFormer} AS is_former`);
  return sql`WITH direct AS MATERIALIZED (${direct}),
    rekeyed AS MATERIALIZED (FROM ${old(valueFields(read))} WHERE len(edited) > 0 AND is_open AND (${sqlList(isChanged, sql` OR `)})),
    former AS MATERIALIZED (
      SELECT ${MATCH}, is_open
      FROM (${claims(sql`(SELECT * REPLACE (${sqlList(formerKey)}) FROM rekeyed)`, true)} UNION ALL ${claims(sql`rekeyed`, false)})
      ANTI JOIN (FROM direct ANTI JOIN rekeyed USING (ordinal)) USING (file, record)
      QUALIFY row_number() OVER (PARTITION BY file, record ORDER BY likeness DESC, is_former DESC, ordinal) = 1 AND is_former)
    SELECT * REPLACE (is_open AND ordinal NOT IN (SELECT ordinal FROM former) AS is_open)
    FROM direct ANTI JOIN former USING (file, record) UNION ALL FROM former`;
}

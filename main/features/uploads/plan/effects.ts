import type { Some, UploadPlan } from '#shared/features/dataflows.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { digestOf, keyText, rowLabel, valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { incomingValues } from './incoming-values.ts';
import { accepted } from './issues.ts';
import { isOutgoing } from './match-rows.ts';
import { type Prepared } from './prepare.ts';

// What an upload would do to the rows that are there.

const MAX_EXAMPLES = 50;
const none: Some<never> = { count: 0, first: [] };
const [OLD, NEW] = [sql`old`, sql`new`];

/** The number of rows of a query, and its first few by `place`. Its other column, `item`, becomes JSON. */
async function some<Item>(query: Sql, { engine, signal }: Transaction): Promise<Some<Item>> {
  const [[count, first] = []] = await engine.rows(
    sql`SELECT count(*), min_by(item, place, ${MAX_EXAMPLES}) FROM (${query})`,
    { signal },
  );
  return { count: Number(count), first: (first ?? []) as Item[] };
}

/** What one file writes to rows that exist. A replace also empties the attributes that the file lacks. */
function written(rows: MappedRows, { target, upload }: Prepared): Attribute[] {
  return target.attributes.filter(
    ({ id }) => upload.mode === 'replace' || upload.refresh !== undefined || rows.values.has(id),
  );
}

/** How many of a file's records have a row, and how many of those rows they change. */
function matchCounts(rows: MappedRows, state: TableState, prepared: Prepared): Sql {
  const attributes = written(rows, prepared);
  const edited = attributes.filter((attribute) => prepared.standing.includes(attribute));
  const compared = sqlList([
    sql`${digestOf(attributes.filter((attribute) => !edited.includes(attribute)))} AS digest`,
    ...edited.map((attribute) => valueIn(attribute)),
  ]);
  const differences = edited.map(
    (attribute) => sql`(${valueIn(attribute, OLD)} IS DISTINCT FROM ${valueIn(attribute, NEW)}
      AND list_contains(edited, ${attribute.id}) IS NOT TRUE)`,
  );
  return sql`SELECT count(*), count(*) FILTER (${sqlList([sql`old.digest <> new.digest`, ...differences], sql` OR `)})
    FROM (SELECT file, record, ${compared} FROM ${accepted(incomingValues([rows], attributes), prepared)}) AS new
    JOIN ${prepared.matches.rows} AS match USING (file, record)
    JOIN (SELECT ordinal, ${compared} FROM ${liveRows(state, { ordinal: 'ordinal', ...valueFields(attributes) })}) AS old USING (ordinal)`;
}

export async function rowCounts(
  prepared: Prepared,
  { engine, signal }: Transaction,
): Promise<Pick<UploadPlan, 'inserted' | 'changed' | 'same'>> {
  const { upload, files, matches } = prepared;
  const total = await engine.count(sql`SELECT count(*) FROM ${accepted(incomingValues(files, []), prepared)}`, {
    signal,
  });
  let [matched, changed] = [0, 0];
  for (const rows of files) {
    if (upload.state === null || matches.count === 0) break;
    const [[all, different] = []] = await engine.rows(matchCounts(rows, upload.state, prepared), { signal });
    matched += Number(all);
    changed += Number(different);
  }
  return { inserted: total - matched, changed, same: matched - changed };
}

export async function absentRows(
  { upload: { state, mode }, target: { key }, matches }: Prepared,
  transaction: Transaction,
): Promise<UploadPlan['absent']> {
  if (state === null || mode === 'append' || matches.count === state.dataset.rowCount) return none;
  if (matches.count === 0 && mode === 'replace') return { count: state.dataset.rowCount, first: [] };
  const rows = liveRows(state, { ordinal: 'ordinal', ...valueFields(key) });
  const first = await transaction.engine.rows(
    sql`SELECT ${rowLabel(matches.by === 'key' ? key : [])} FROM (FROM ${rows} ANTI JOIN ${matches.rows} USING (ordinal) ORDER BY ordinal LIMIT ${MAX_EXAMPLES})`,
    { signal: transaction.signal },
  );
  return { count: state.dataset.rowCount - matches.count, first: first.flat() as string[] };
}

/** The edited cells in rows for which no record has come. */
export async function absentEdits(
  { upload: { state, mode, refresh }, matches, staying }: Prepared,
  { engine, signal }: Transaction,
): Promise<number> {
  if (state === null || mode === 'append' || !state.segments.some(({ layout }) => layout.edited !== undefined))
    return 0;
  const rows = sql`(FROM ${liveRows(state, { ordinal: 'ordinal', edited: 'edited', source_file: 'sourceFile' })}
    WHERE len(edited) > 0 AND ${refresh ? isOutgoing(refresh.outgoing) : true} AND ${staying ? sql`ordinal NOT IN ${staying}` : true})`;
  return engine.count(
    sql`SELECT coalesce(sum(len(edited)), 0) FROM ${rows} ANTI JOIN ${matches.rows} USING (ordinal)`,
    { signal },
  );
}

/** A spreadsheet that dropped the zeros of "007" would otherwise add the row a second time, unnoticed. */
export async function similarKeys(prepared: Prepared, transaction: Transaction): Promise<UploadPlan['similarKeys']> {
  const {
    files,
    matches,
    target: { key },
    upload: { state },
  } = prepared;
  const total = files.reduce((sum, { incoming }) => sum + incoming.rowCount, 0);
  if (state === null || matches.count >= total || !key.some(({ type }) => type.kind === 'string')) return none;
  const loose = (attribute: Attribute, side: Sql): Sql =>
    attribute.type.kind === 'string'
      ? sql`ltrim(lower(replace(replace(${valueIn(attribute, side)}, ' ', ''), chr(160), '')), '0')`
      : valueIn(attribute, side);
  const fresh = sql`(FROM ${accepted(incomingValues(files, key), prepared)} ANTI JOIN ${matches.rows} USING (file, record))`;
  return some(
    sql`SELECT (CAST(file AS BIGINT) << 40) + record AS place, {incoming: ${keyText(key, NEW)}, existing: ${keyText(key, OLD)}} AS item
      FROM ${liveRows(state, valueFields(key))} AS old JOIN ${fresh} AS new
      ON ${sqlList(
        key.map((attribute) => sql`${loose(attribute, OLD)} = ${loose(attribute, NEW)}`),
        sql` AND `,
      )}`,
    transaction,
  );
}

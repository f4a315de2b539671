import type { Some, UploadPlan } from '#shared/features/dataflows.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { keyText, valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { incomingValues } from './match-rows.ts';
import { accepted, type Prepared } from './prepare.ts';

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

function pairs(rows: MappedRows, matches: Sql, prepared: Prepared, attributes = written(rows, prepared)): Sql | null {
  const { state } = prepared.upload;
  return (
    state &&
    sql`${accepted(incomingValues([rows], attributes), prepared)} AS new JOIN ${matches} AS match USING (file, record)
      JOIN ${liveRows(state, { ordinal: 'ordinal', ...valueFields(attributes) })} AS old USING (ordinal)`
  );
}

function differs(attribute: Attribute): Sql {
  return sql`${valueIn(attribute, OLD)} IS DISTINCT FROM ${valueIn(attribute, NEW)}`;
}

export function keepsHandEdits({ upload, matches }: Prepared): boolean {
  return upload.handEdits === 'keep' && upload.mode !== 'append' && matches.edited.size > 0;
}

export async function rowCounts(
  prepared: Prepared,
  { engine, signal }: Transaction,
): Promise<Pick<UploadPlan, 'inserted' | 'changed' | 'same'>> {
  const { files, matches } = prepared;
  const total = await engine.count(sql`SELECT count(*) FROM ${accepted(incomingValues(files, []), prepared)}`, {
    signal,
  });
  let [matched, changed] = [0, 0];
  for (const rows of matches.count > 0 ? files : []) {
    const tests = written(rows, prepared).map((attribute) =>
      keepsHandEdits(prepared) && matches.edited.has(attribute.id)
        ? sql`(${differs(attribute)} AND list_contains(edited, ${attribute.id}) IS NOT TRUE)`
        : differs(attribute),
    );
    const query = sql`SELECT count(*), count(*) FILTER (${sqlList(tests, sql` OR `)}) FROM ${pairs(rows, matches.rows, prepared)}`;
    const [[all, different] = []] = await engine.rows(query, { signal });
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
    sql`SELECT ${keyText(key)} FROM (FROM ${rows} ANTI JOIN ${matches.rows} USING (ordinal) ORDER BY ordinal LIMIT ${MAX_EXAMPLES})`,
    { signal: transaction.signal },
  );
  return { count: state.dataset.rowCount - matches.count, first: first.flat() as string[] };
}

export async function editedCells(prepared: Prepared, transaction: Transaction): Promise<UploadPlan['handEdits']> {
  const { files, matches, target, upload } = prepared;
  if (upload.mode === 'append') return none;
  const queries = files.flatMap((rows) => {
    const attributes = written(rows, prepared).filter(({ id }) => matches.edited.has(id));
    if (attributes.length === 0) return [];
    const cells = attributes.map((attribute) => {
      const [edited, incoming] = [OLD, NEW].map((side) => textOf(valueIn(attribute, side), attribute.type));
      return sql`CASE WHEN list_contains(edited, ${attribute.id}) AND ${differs(attribute)}
        THEN {key: ${keyText(target.key, OLD)}, attribute: ${attribute.name}, edited: ${edited ?? null}, incoming: ${incoming ?? null}} END`;
    });
    return sql`SELECT ordinal AS place, unnest([${sqlList(cells)}]) AS item FROM ${pairs(rows, sql`(FROM ${matches.rows} WHERE len(edited) > 0)`, prepared, [...new Set([...target.key, ...attributes])])}`;
  });
  return queries.length === 0 ? none : some(sql`FROM (${unionAll(queries)}) WHERE item IS NOT NULL`, transaction);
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

import { isNested } from '#shared/data-type.ts';
import type { Relation, SortKey } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { collated } from '#shared/text-order.ts';
import { cellOf, constantCell, selectFrom, type Part, type Window } from '#main/engine/part.ts';
import { orderTerms, rowsOf } from '#main/engine/row-order.ts';
import type { Reader } from './checked-source.ts';
import type { CachedResult } from './result-cache.ts';

// Sorting millions of rows takes several times as long as scanning them. So a page is found by selection: a sample
// gives two pivots that lie on either side of it, and only the rows between those are sorted.

/** Consecutive rows of a sorted result. `start` is the offset of the first. */
export type Stretch = CachedResult & Readonly<{ start: number }>;

/** A row's values for the sort keys, as text. */
type Pivot = readonly (string | null)[];

/** Nearby pages share a stretch, since its ends are rounded to blocks of this share of a slice. */
const BLOCKS_PER_SLICE = 16;
const SAMPLE_ROWS = 65_536;
/** As a share of the rows: four times the largest standard error of a quantile of the sample. */
const MARGIN = 2 / Math.sqrt(SAMPLE_ROWS);

/** Whether the part sorts, by simple values, rows that are cheap to read three times. Those of a join or group are not. */
export function isSortedScan(relation: Relation, part: Part): boolean {
  const scans = (step: Relation): boolean => {
    if (step.op === 'union') return step.branches.every(({ input }) => scans(input));
    return step.op === 'compute' || step.op === 'filter' || step.op === 'sort' ? scans(step.input) : step.op === 'scan';
  };
  const { order } = relation;
  if (part.sorted || order.some(({ column }) => isNested(column.type))) return false;
  return scans(relation) && orderTerms(part, order).length > 0;
}

/** Null where sorting all `total` rows is about as quick, or the sample has missed the window. */
export async function sortedStretch(
  part: Part,
  ids: readonly number[],
  order: readonly SortKey[],
  { offset, limit }: Window,
  total: number,
  { engine, results, signal }: Reader,
): Promise<Stretch | null> {
  const { sliceRows } = engine.settings;
  if (limit === null || limit > sliceRows || offset >= total || total < 2 * sliceRows) return null;
  const block = Math.ceil(sliceRows / BLOCKS_PER_SLICE);
  const from = (Math.floor(offset / block) * block) / total - MARGIN;
  const to = (Math.ceil((offset + limit) / block) * block) / total + MARGIN;

  const where = (...conditions: Sql[]): Part => ({ ...part, where: [...part.where, ...conditions], rowCount: null });
  const sample = pivotsAt(where(sql`random() * ${total} < ${SAMPLE_ROWS}`), order, [from, to]);
  const pivots = (await results.remember(sample.text, sample, signal)) as Pivot[];
  const [low, high] = [from > 0 ? pivots[0] : undefined, to <= 1 ? pivots.at(-1) : undefined];

  const isEarly = low ? comesBefore(part, order, low) : sql`FALSE`;
  const between = [
    ...(low && high ? firstKeyBetween(part, order, low, high) : []),
    sql`NOT ${isEarly}`,
    high ? comesBefore(part, order, high) : sql`TRUE`,
  ];
  const start = await results.count(selectFrom(where(isEarly), [sql`count(*)`]), signal);
  const stored = await results.file(rowsOf(where(...between), ids, order), signal);
  return start <= offset && start + stored.rowCount >= Math.min(total, offset + limit) ? { ...stored, start } : null;
}

/** A query for the rows that lie these shares of the way through the sorted part. A share beyond its ends has none. */
function pivotsAt(part: Part, order: readonly SortKey[], shares: readonly number[]): Sql {
  const texts = order.map(({ column }) => sql`CAST(${cellOf(part, column.id).sql} AS VARCHAR)`);
  const rank = sql`row_number() OVER (ORDER BY ${sqlList(orderTerms(part, order))})`;
  const ranks = shares.map((share) => sql`ceil(${share} * count(*) OVER ())`);
  return sql`${selectFrom(part, texts)} QUALIFY ${rank} IN (${sqlList(ranks)}) ORDER BY ${rank}`;
}

/** Whether a row sorts before the pivot; never null. It must agree with `orderTerms`. */
function comesBefore(part: Part, [key, ...later]: readonly SortKey[], [text = null, ...texts]: Pivot): Sql {
  if (key === undefined) return sql`FALSE`;
  const { column, descending, nullsFirst } = key;
  const [value, pivot] = [cellOf(part, column.id).sql, constantCell(text, column.type).sql];
  const onTie = comesBefore(part, later, texts);
  if (text === null) return sql`CASE WHEN (${value}) IS NULL THEN ${onTie} ELSE ${!nullsFirst} END`;
  const [before, notAfter] = descending ? [sql`>`, sql`>=`] : [sql`<`, sql`<=`];
  const plainly = sql`(${value}) ${before} ${pivot}`;
  // Code points decide only between texts that collate alike. Asking them first collates each row once and not twice.
  const isBefore =
    column.type.kind === 'string'
      ? sql`CASE WHEN ${plainly} THEN ${collated(value)} ${notAfter} ${pivot} ELSE ${collated(value)} ${before} ${pivot} END`
      : plainly;
  return sql`CASE WHEN coalesce(${isBefore}, ${nullsFirst}) THEN TRUE WHEN (${value}) = ${pivot} THEN ${onTie} ELSE FALSE END`;
}

/** Implied by the exact conditions. Since it reads one column, DuckDB applies it within the scan, in half the time. */
function firstKeyBetween(part: Part, [key]: readonly SortKey[], [low]: Pivot, [high]: Pivot): Sql[] {
  if (key === undefined || typeof low !== 'string' || typeof high !== 'string') return [];
  const { id, type } = key.column;
  const ends = (key.descending ? [high, low] : [low, high]).map((text) => constantCell(text, type).sql);
  const value = cellOf(part, id).sql;
  return [sql`${type.kind === 'string' ? collated(value) : sql`(${value})`} BETWEEN ${sqlList(ends, sql` AND `)}`];
}

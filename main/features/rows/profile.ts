import { isNested, isNumeric, types, type DataType } from '#shared/data-type.ts';
import type { ColumnProfile, ProfileBar } from '#shared/features/history.ts';
import { sql, sqlType, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { isMoment } from '#shared/widen.ts';
import { cellName, merge, selectFrom } from '#main/engine/part.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { requireColumn, type CheckedView } from '#main/query/checked-view.ts';
import { collationKey } from '#shared/text-order.ts';

const MOST_BARS = 20;
const DAY = 86_400_000;

const TOP_VALUES = 12;
const MAX_COUNTED_BITS = 2 ** 28;

type Profile = Omit<ColumnProfile, 'type'>;

/** `values` is a FROM item with the one column `value`, and `ask` gives a query's only row. */
type Subject = Readonly<{ name: string; type: DataType; values: Sql; ask: (query: Sql) => Promise<unknown[]> }>;

export async function profileColumn(
  checked: CheckedView,
  name: string,
  { engine, signal }: Reader,
): Promise<ColumnProfile> {
  const column = requireColumn(checked, name);
  const type = isNested(column.type) ? types.string : column.type;
  const value = isNested(column.type) ? textOf(cellName(column.id), column.type) : cellName(column.id);
  const values = sql`(${selectFrom(merge(await checked.emit([column], 'unordered')), [sql`${value} AS value`])})`;
  const subject = { name, type, values, ask: async (query: Sql) => (await engine.rows(query, { signal }))[0] ?? [] };
  const histogram = isNumeric(type) || isMoment(type) ? await histogramOf(subject) : null;
  return { type: column.type, ...(histogram ?? (await topValuesOf(subject))) };
}

function rangeOf(type: DataType): Sql {
  if (type.kind === 'string')
    return sql`arg_min(value, ${collationKey(sql`value`, type)}), arg_max(value, ${collationKey(sql`value`, type)})`;
  const finite = type.kind === 'double' ? sql`FILTER (isfinite(value))` : sql``;
  return sql`${textOf(sql`min(value) ${finite}`, type)}, ${textOf(sql`max(value) ${finite}`, type)}`;
}

async function topValuesOf({ name, type, values, ask }: Subject): Promise<Profile> {
  // Ranking every value is slow where nearly all differ, so those that occur once are only ordered.
  const [rowCount, filled, distinct, min, max, repeated, single] = await ask(
    sql`SELECT coalesce(sum(n), 0), coalesce(sum(n) FILTER (value IS NOT NULL), 0), count(value), ${rangeOf(type)},
        list_transform(min(row(-n, value), ${TOP_VALUES}) FILTER (n > 1 AND value IS NOT NULL),
          lambda bar: [${textOf(sql`bar[2]`, type)}, CAST(-bar[1] AS VARCHAR)]),
        list_transform(min(value, ${TOP_VALUES}) FILTER (n = 1), lambda one: [${textOf(sql`one`, type)}, '1'])
      FROM (SELECT value, count(*) AS n FROM ${values} GROUP BY value)`,
  );
  const top = [repeated, single].flatMap((bars) => (bars ?? []) as [string, string][]).slice(0, TOP_VALUES);
  return {
    rowCount: Number(rowCount),
    nullCount: Number(rowCount) - Number(filled),
    distinctCount: Number(distinct),
    min: min as string | null,
    max: max as string | null,
    chart: 'top-values',
    bars: top.map(([label, count]) => ({
      label,
      count: Number(count),
      filters: [{ column: name, operator: 'equals', value: label }],
    })),
  };
}

/** Null where the values are too few, or too close together, for a histogram. */
async function histogramOf({ name, type, values, ask }: Subject): Promise<Profile | null> {
  const [rowCount, filled, min, max] = await ask(sql`SELECT count(*), count(value), ${rangeOf(type)} FROM ${values}`);
  if (typeof min !== 'string' || typeof max !== 'string') return null;
  const edges = edgesFor(type, min, max);
  if (edges.length < 3) return null;

  // The counts come from the same comparisons as the bars' filters, so the two always agree.
  const barAmong = (first: number, last: number): Sql => {
    if (first === last) return sql`${first}`;
    const middle = (first + last + 1) >> 1;
    return sql`CASE WHEN value < ${edgeValue(edges[middle] ?? '', type)}
      THEN ${barAmong(first, middle - 1)} ELSE ${barAmong(middle, last)} END`;
  };
  const [distinct, counted] = await ask(
    sql`SELECT ${distinctCountOf(type, min, max)}, histogram(${barAmong(-1, edges.length - 1)})
      FROM ${values} WHERE value IS NOT NULL`,
  );
  if (Number(distinct) <= TOP_VALUES) return null;
  const counts = new Map((counted as { key: number; value: string }[]).map(({ key, value }) => [key, Number(value)]));
  const bars = edges.slice(1).map((to, index): ProfileBar => {
    const from = edges[index] ?? to;
    return {
      label: `${from} to ${to}`,
      count: counts.get(index) ?? 0,
      filters: [
        { column: name, operator: 'at-least', value: from },
        { column: name, operator: 'less', value: to },
      ],
    };
  });
  const nullCount = Number(rowCount) - Number(filled);
  return { rowCount: Number(rowCount), nullCount, distinctCount: Number(distinct), min, max, chart: 'histogram', bars };
}

/** Exact numbers within a narrow range are counted with a bit each, which is several times quicker than hashing. */
function distinctCountOf(type: DataType, min: string, max: string): Sql {
  const units = type.kind === 'decimal' ? 10 ** type.scale : 1;
  const [low, high] = [Math.floor(Number(min) * units) - 1, Math.ceil(Number(max) * units) + 1];
  const isExact = isNumeric(type) && type.kind !== 'double' && Math.max(-low, high) * units < 1e15;
  if (!isExact || high - low > MAX_COUNTED_BITS) return sql`count(DISTINCT value)`;
  return sql`bit_count(bitstring_agg(CAST(value * ${units} AS BIGINT), CAST(${low} AS BIGINT), CAST(${high} AS BIGINT)))`;
}

function edgeValue(edge: string, type: DataType): Sql {
  if (type.kind === 'double' || isMoment(type))
    return sql`CAST(${edge} AS ${sqlType(type.kind === 'double' ? type : types.date)})`;
  const scale = edge.split('.')[1]?.length ?? 0;
  return scale === 0 ? sql`CAST(${edge} AS HUGEINT)` : sql`CAST(${edge} AS DECIMAL(${edge.length}, ${scale}))`;
}

/** Round bounds of equal bars that cover the range; none where a histogram would not suit. */
function edgesFor(type: DataType, min: string, max: string): string[] {
  if (isMoment(type)) return dateEdges(Date.parse(min.slice(0, 10)), Date.parse(max.slice(0, 10)));
  const [low, high] = [Number(min), Number(max)];
  // Beyond this, a double no longer tells neighbouring bounds apart.
  if (!isNumeric(type) || Math.max(-low, high) > 1e15 || high - low < 1e-9 * Math.max(1, -low, high)) return [];
  const least = Math.max((high - low) / (MOST_BARS - 1), type.kind === 'integer' || type.kind === 'long' ? 1 : 0);
  const power = Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** power).find((size) => size >= least) ?? least;
  const text = (index: number): string =>
    (index * step)
      .toFixed(Math.max(0, -power))
      .replace(/(\.\d*?)0+$/, '$1')
      .replace(/\.$/, '');
  let [first, last] = [Math.floor(low / step), Math.floor(high / step) + 1];
  if (Number(text(first)) > low) first -= 1;
  if (Number(text(last)) <= high) last += 1;
  return Array.from({ length: last - first + 1 }, (_, index) => text(first + index));
}

function dateEdges(low: number, high: number): string[] {
  const [start, end] = [new Date(low), new Date(high)];
  if (!(start.getUTCFullYear() >= 1000 && end.getUTCFullYear() < 9000)) return [];
  const days = (high - low) / DAY + 1;
  const monthOf = (date: Date): number => date.getUTCFullYear() * 12 + date.getUTCMonth();
  const months =
    [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000].find(
      (size) => (monthOf(end) - monthOf(start)) / size < MOST_BARS - 1,
    ) ?? 12_000;
  const edgeAt = (index: number): number =>
    days <= 7 * MOST_BARS
      ? low + index * (days <= MOST_BARS ? 1 : 7) * DAY
      : Date.UTC(2000, (Math.floor(monthOf(start) / months) + index) * months - 2000 * 12);
  const edges = [edgeAt(0)];
  while ((edges.at(-1) ?? high) <= high) edges.push(edgeAt(edges.length));
  return edges.map((time) => new Date(time).toISOString().slice(0, 10));
}

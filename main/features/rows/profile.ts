import { isNumeric, type DataType } from '#shared/data-type.ts';
import { COMMON_SHARE, type ColumnProfile, type ProfileBar } from '#shared/features/profile.ts';
import { isMisfit } from '#shared/language/check/misfits.ts';
import { anyOf, isNull } from '#shared/language/check/operators.ts';
import { filterTable } from '#shared/language/check/row-steps.ts';
import { read, type Column, type Value } from '#shared/language/plan.ts';
import { joinedIn, sql, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { collationKey } from '#shared/text-order.ts';
import { isMoment } from '#shared/widen.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { requireColumn, type CheckedView } from '#main/query/checked-view.ts';
import { countRows } from '#main/query/read-rows.ts';
import { columnValues, summaryType, type ColumnValues } from './column-values.ts';
import { barOf, edgesFor, groupWithinBars } from './histogram.ts';

const MOST_BARS = 20;
const TOP_VALUES = 12;
const MAX_COUNTED_BITS = 2 ** 28;
/** The first rows, which show how best to count the rest. They never decide the result. */
const SAMPLE_ROWS = 20_000;
/** Enough that a bucket of rare values stays well under the share of a common one. */
const BUCKETS = 16_384;
/** Lets the engine count by a 16-bit key in an array, which takes a quarter less time. It holds for that one query. */
const COUNT_IN_ARRAY = sql`SET SESSION perfect_ht_threshold = 17;`;

type Profile = Omit<ColumnProfile, 'type' | 'failingCount' | 'missingCount'>;

/** `values` has the one column `value`. */
type Subject = ColumnValues & Readonly<{ name: string; type: DataType }>;

export async function profileColumn(
  checked: CheckedView,
  name: string,
  brief: boolean,
  reader: Reader,
): Promise<ColumnProfile> {
  const column = requireColumn(checked, name);
  const type = summaryType(column);
  const subject = { name, type, ...(await columnValues(checked, { value: column }, reader)) };
  const isBrief = brief && subject.isLarge;
  const histogram = isNumeric(type) || isMoment(type) ? await histogramOf(subject, MOST_BARS, !isBrief) : null;
  // A rating from 1 to 5 reads best in its own order, where there is room for only a few values.
  const isScale = brief && histogram?.bars.every(({ label, filters }) => label === filters[0]?.value);
  const hasFewValues = !isScale && (histogram?.distinctCount ?? Infinity) <= TOP_VALUES;
  const profile = histogram && !hasFewValues ? histogram : await (isBrief ? commonValuesOf : topValuesOf)(subject);
  return { type: column.type, ...(await qualityOf(checked, column, profile.nullCount, reader)), ...profile };
}

async function qualityOf(
  checked: CheckedView,
  column: Column,
  nullCount: number,
  reader: Reader,
): Promise<Pick<ColumnProfile, 'failingCount' | 'missingCount'>> {
  const countWhere = (...conditions: Value[]): Promise<number> => {
    const { relation } = conditions.reduce((table, condition) => filterTable(table, condition), checked.table);
    return countRows({ ...checked, emit: (columns, use) => checked.emit(columns, use, relation) }, reader);
  };
  const rules = checked.ruleFailures(column);
  const fails = anyOf([isMisfit(checked.context, column), ...rules]);
  const failingCount = nullCount > 0 || rules.length > 0 ? await countWhere(fails) : 0;
  // Only a rule can fail a value that is not null.
  const failingNulls =
    rules.length === 0 ? failingCount : nullCount === 0 ? 0 : await countWhere(isNull(read(column)), fails);
  return { failingCount, missingCount: nullCount - failingNulls };
}

function rangeOf(type: DataType): Sql {
  if (type.kind === 'string')
    return sql`arg_min(value, ${collationKey(sql`value`, type)}), arg_max(value, ${collationKey(sql`value`, type)})`;
  const finite = type.kind === 'double' ? sql`FILTER (isfinite(value))` : sql``;
  return sql`${textOf(sql`min(value) ${finite}`, type)}, ${textOf(sql`max(value) ${finite}`, type)}`;
}

function valueBar(column: string, type: DataType, [label, count]: readonly [string, string]): ProfileBar {
  const filter = {
    column,
    operator: 'equals',
    value: label,
    ...(type.kind === 'string' && { matchCase: true }),
  } as const;
  return { label, count: Number(count), filters: [filter] };
}

async function topValuesOf({ name, type, values, ask }: Subject): Promise<Profile> {
  // Ranking every value is slow where nearly all differ, so those that occur once are only ordered.
  const [[rowCount, filled, distinct, min, max, repeated, single] = []] = await ask(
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
    bars: top.map((bar) => valueBar(name, type, bar)),
  };
}

/**
 * Grouping millions of different values is slow, so varied ones are first counted by their hash. No value has more rows
 * than its bucket, and only the buckets that could hold a common value are counted by value. The counts are exact.
 */
async function commonValuesOf(subject: Subject): Promise<Profile> {
  const { name, type, values, rowCount, ask } = subject;
  const [[sampled] = []] = await ask(sql`SELECT count(DISTINCT value) FROM (FROM ${values} LIMIT ${SAMPLE_ROWS})`);
  const isVaried = Number(sampled) > SAMPLE_ROWS / 10;
  const least = Math.ceil(rowCount * COMMON_SHARE);
  const bucket = sql`CAST(hash(value) & ${BUCKETS - 1} AS USMALLINT)`;
  const countsBy = (key: Sql, label: Sql, where: Sql = sql`TRUE`): Promise<unknown[][]> =>
    ask(sql`${COUNT_IN_ARRAY} SELECT coalesce(sum(n), 0), list([${label}, CAST(n AS VARCHAR)] ORDER BY n DESC, key) FILTER (n >= ${least})
      FROM (SELECT ${key} AS key, count(value) AS n FROM ${values} WHERE ${where} GROUP BY 1)`);
  const byValue = (where?: Sql): Promise<unknown[][]> => countsBy(sql`value`, textOf(sql`key`, type), where);
  const [[filled, found] = []] = await (isVaried ? countsBy(bucket, sql`CAST(key AS VARCHAR)`) : byValue());
  const full = (found ?? []) as [string, string][];
  const common =
    isVaried && full.length > 0
      ? (
          await byValue(
            joinedIn(
              bucket,
              full.map(([key]) => Number(key)),
            ),
          )
        )[0]?.[1]
      : full;
  return {
    rowCount,
    nullCount: rowCount - Number(filled),
    distinctCount: null,
    min: null,
    max: null,
    chart: 'top-values',
    bars: ((common ?? []) as [string, string][]).slice(0, TOP_VALUES).map((bar) => valueBar(name, type, bar)),
  };
}

/**
 * The rows as few, with `value` and a count `n`, that have the same range and histogram. Parsing a large column takes
 * longer than all else, and this way it is parsed once.
 */
async function condensed({ type, values, ask, store }: Subject, mostBars: number): Promise<Sql | null> {
  const [[min, max] = []] = await ask(sql`SELECT ${rangeOf(type)} FROM (FROM ${values} LIMIT ${SAMPLE_ROWS})`);
  if (typeof min !== 'string' || typeof max !== 'string') return null;
  const group = groupWithinBars(sql`value`, type, [min, max], mostBars);
  return (
    group &&
    store(sql`SELECT unnest([low, high]) AS value, unnest([size, 0]) AS n
      FROM (SELECT min(value) AS low, max(value) AS high, count(*) AS size FROM ${values} GROUP BY ${group})`)
  );
}

/** Null where the values are too few, or too close together, for a histogram. */
export async function histogramOf(
  subject: Subject,
  mostBars: number,
  countsDistinct: boolean,
): Promise<Profile | null> {
  const { name, type, rowCount, ask } = subject;
  const few = subject.isLarge && !countsDistinct ? await condensed(subject, mostBars) : null;
  const values = few ?? sql`(SELECT value, 1 AS n FROM ${subject.values})`;
  const [[filled, min, max] = []] = await ask(
    sql`SELECT sum(n) FILTER (value IS NOT NULL), ${rangeOf(type)} FROM ${values}`,
  );
  if (typeof min !== 'string' || typeof max !== 'string') return null;
  const edges = edgesFor(type, min, max, mostBars);
  if (edges.length < 3) return null;

  // A null compares as neither less nor more, and so falls after the last bar.
  const bar = barOf(sql`value`, type, edges);
  const [[distinct, counted] = []] = await ask(
    countsDistinct
      ? sql`SELECT ${distinctCountOf(type, min, max)}, histogram(${bar}) FROM ${values}`
      : sql`SELECT NULL, map(list(bar), list(size)) FROM (SELECT ${bar} AS bar, sum(n) AS size FROM ${values} GROUP BY 1)`,
  );
  const counts = new Map((counted as { key: number; value: string }[]).map(({ key, value }) => [key, Number(value)]));
  const isWhole = type.kind === 'integer' || type.kind === 'long';
  const bars = edges.slice(1).map((to, index): ProfileBar => {
    const from = edges[index] ?? to;
    return {
      label: isWhole && Number(to) - Number(from) === 1 ? from : `${from} to ${to}`,
      count: counts.get(index) ?? 0,
      filters: [
        { column: name, operator: 'at-least', value: from },
        { column: name, operator: 'less', value: to },
      ],
    };
  });
  return {
    rowCount,
    nullCount: rowCount - Number(filled),
    distinctCount: countsDistinct ? Number(distinct) : null,
    min,
    max,
    chart: 'histogram',
    bars,
  };
}

/** Exact numbers within a narrow range are counted with a bit each, which is several times quicker than hashing. */
function distinctCountOf(type: DataType, min: string, max: string): Sql {
  const units = type.kind === 'decimal' ? 10 ** type.scale : 1;
  const [low, high] = [Math.floor(Number(min) * units) - 1, Math.ceil(Number(max) * units) + 1];
  const isExact = isNumeric(type) && type.kind !== 'double' && Math.max(-low, high) * units < 1e15;
  if (!isExact || high - low > MAX_COUNTED_BITS) return sql`count(DISTINCT value)`;
  return sql`bit_count(bitstring_agg(CAST(value * ${units} AS BIGINT), CAST(${low} AS BIGINT), CAST(${high} AS BIGINT)))`;
}

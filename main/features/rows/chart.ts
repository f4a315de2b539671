import { isNumeric, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { chartColumns, chartPeriod } from '#shared/features/chart.ts';
import type { Chart, ChartData, ChartPeriod, ChartPoint } from '#shared/features/chart.ts';
import type { Column } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { collationKey } from '#shared/text-order.ts';
import { isMoment } from '#shared/widen.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { requireColumn, type CheckedView } from '#main/query/checked-view.ts';
import { columnValues, summaryType, type ColumnValues } from './column-values.ts';
import { histogramOf } from './profile.ts';

const MAX_SERIES = 8;
const MAX_CATEGORIES = { bars: 30, lines: 200 };
/** What a period is chosen to stay under, and the most that one which the user chose may give. */
const PERIODS = { bars: 60, lines: 200, most: 2_000 };
const LINE_BINS = 500;
const HISTOGRAM_BARS = 50;
/** More marks than this are slow to draw, so a larger scatter has one for each cell of a grid. */
const MAX_DOTS = 3_000;

const DAY = 86_400_000;
const periodLengths: Readonly<Record<ChartPeriod, number>> = {
  minute: 60_000,
  hour: 3_600_000,
  day: DAY,
  week: 7 * DAY,
  month: 30.4 * DAY,
  quarter: 91.3 * DAY,
  year: 365.25 * DAY,
};

/** `values` has the columns `x` and, if the chart reads it, `y`. `series` gives a row's index among the series. */
type Subject = ColumnValues & Readonly<{ chart: Chart; xType: DataType; yType?: DataType; series: Sql }>;
type Drawn = Pick<ChartData, 'scale' | 'points'> & Partial<ChartData>;
type Range = readonly [low: number, high: number];

export async function chartData(checked: CheckedView, chart: Chart, reader: Reader): Promise<ChartData> {
  const named = chartColumns(chart);
  const find = (name: string | undefined): Column | undefined =>
    name === undefined ? undefined : requireColumn(checked, name);
  const [x, y, colour] = [requireColumn(checked, named.x), find(named.y), find(named.series)];
  const xType = summaryType(x);
  refuseTypes(chart, xType, y?.type);
  const values = await columnValues(checked, { x, ...(y && { y }), ...(colour && { colour }) }, reader);
  const { names, series } = await seriesOf(values, colour);
  const subject = { ...values, chart, xType, yType: y?.type, series };
  const { rowCount } = values;
  const drawn = await (chart.kind === 'histogram'
    ? histogram(subject)
    : chart.kind === 'scatter'
      ? scatter(subject, names.length)
      : isMoment(xType)
        ? byPeriod(subject, chart.kind)
        : chart.kind === 'lines' && isNumeric(xType)
          ? byNumber(subject)
          : byCategory(subject, chart.kind));
  return { categories: [], categoryCount: 0, period: null, isBinned: false, series: names, rowCount, ...drawn };
}

function refuseTypes({ kind, x, y }: Chart, xType: DataType, yType: DataType | undefined): void {
  if ((kind === 'scatter' || kind === 'histogram') && !isNumeric(xType) && !isMoment(xType))
    throw new UserError('refused', `A ${kind} needs numbers or dates, and "${x}" has neither.`, {
      hint: 'Choose another column, or draw it as bars.',
    });
  if (kind === 'scatter' && yType === undefined)
    throw new UserError('refused', 'A scatter needs a column of numbers to go up the side.');
  if (yType && !isNumeric(yType))
    throw new UserError('refused', `"${y}" does not hold numbers.`, { hint: 'Choose another column, or count rows.' });
}

/** The most frequent values have a series each, and the rest share one. */
async function seriesOf(
  { values, ask }: ColumnValues,
  column: Column | undefined,
): Promise<{ names: (string | null)[]; series: Sql }> {
  if (column === undefined) return { names: [], series: sql`CAST(0 AS INTEGER)` };
  const text = textOf(sql`colour`, summaryType(column));
  const rows = await ask(
    sql`SELECT name FROM (
        SELECT colour, ${text} AS name FROM ${values} GROUP BY colour ORDER BY count(*) DESC, colour LIMIT ${MAX_SERIES})
      ORDER BY ${collationKey(sql`colour`, summaryType(column))}`,
  );
  const names = rows.map(([name]) => name as string | null);
  return {
    names,
    series: sql`coalesce(list_position(CAST([${sqlList(names)}] AS VARCHAR[]), ${text}) - 1, ${names.length})`,
  };
}

/** Whether a value has a place on an axis. */
function isDrawable(value: Sql, type: DataType): Sql {
  return type.kind === 'double' || isMoment(type) ? sql`isfinite(${value})` : sql`${value} IS NOT NULL`;
}

function positionOf(value: Sql, type: DataType): Sql {
  return sql`CAST(${isMoment(type) ? sql`epoch_ms(${value})` : value} AS DOUBLE)`;
}

async function rangesOf({ values, ask }: Subject, axes: readonly (readonly [Sql, DataType])[]): Promise<Range[]> {
  const bounds = axes.map(([value, type]) => {
    const drawable = type.kind === 'double' || isMoment(type) ? sql`FILTER (isfinite(${value}))` : sql``;
    return sql`[${positionOf(sql`min(${value}) ${drawable}`, type)}, ${positionOf(sql`max(${value}) ${drawable}`, type)}]`;
  });
  const [row = []] = await ask(sql`SELECT ${sqlList(bounds)} FROM ${values}`);
  return (row as (number | null)[][]).map(([low, high]) => [low ?? 0, high ?? 0]);
}

function binOf(position: Sql, [low, high]: Range, bins: number): Sql {
  const double = (number: number): Sql => sql`CAST(${String(number)} AS DOUBLE)`;
  return sql`floor((${position} - ${double(low)}) / ${double(high / bins - low / bins || 1)})`;
}

/**
 * A query with a row for each `key` and series: the `height` of its point, its count `n`, and `more`. Groups are left out
 * by `having`, since DuckDB would parse a column a second time for a WHERE.
 */
function aggregated({ values, chart, yType, series }: Subject, key: Sql, having: Sql, more = sql``): Sql {
  const isDouble = yType?.kind === 'double';
  const y = isDouble ? sql`CASE WHEN isfinite(y) THEN y END` : sql`y`;
  const heights = {
    sum: isDouble ? sql`fsum(${y})` : sql`sum(y)`,
    mean: isDouble ? sql`favg(${y})` : sql`avg(y)`,
    min: sql`min(${y})`,
    max: sql`max(${y})`,
  };
  const height = yType ? heights[chart.aggregate ?? 'sum'] : sql`count(*)`;
  return sql`SELECT ${key} AS key, ${series} AS series, ${height} AS height, count(${yType ? y : sql`*`}) AS n${more}
    FROM ${values} GROUP BY 1, 2 HAVING n > 0 AND ${having}`;
}

const POINT = sql`series, CAST(height AS VARCHAR), n`;

/** From a row of `x` and then POINT. */
function pointOf({ chart, yType }: Subject, [x, series, height, count]: readonly unknown[]): ChartPoint {
  const isExact = yType === undefined || (yType.kind !== 'double' && chart.aggregate !== 'mean');
  const point = { x: Number(x), y: Number(height), series: Number(series), count: Number(count) };
  return isExact ? { ...point, exact: String(height) } : point;
}

/** Text has its largest bars first. Other values, and those of a line, are in their own order. */
async function byCategory(subject: Subject, kind: 'bars' | 'lines'): Promise<Drawn> {
  const { xType, ask } = subject;
  const ownOrder = collationKey(sql`key`, xType);
  const rows = await ask(
    sql`WITH points AS MATERIALIZED (${aggregated(subject, sql`x`, sql`TRUE`)}),
      totals AS MATERIALIZED (SELECT key, sum(height) AS total FROM points GROUP BY key),
      kept AS (
        SELECT key, row_number() OVER (ORDER BY ${kind === 'bars' && xType.kind === 'string' ? sql`total DESC, ` : sql``}${ownOrder}) - 1 AS place
        FROM (FROM totals ORDER BY abs(total) DESC, key LIMIT ${MAX_CATEGORIES[kind]}))
      SELECT place, ${POINT}, ${textOf(sql`kept.key`, xType)}, (SELECT count(*) FROM totals)
      FROM points JOIN kept ON points.key IS NOT DISTINCT FROM kept.key ORDER BY series, place`,
  );
  const categories: (string | null)[] = [];
  for (const [place, , , , name] of rows) categories[Number(place)] = name as string | null;
  const points = rows.map((row) => pointOf(subject, row));
  return { scale: 'category', points, categories, categoryCount: Number(rows[0]?.[5] ?? 0) };
}

async function byPeriod(subject: Subject, kind: 'bars' | 'lines'): Promise<Drawn> {
  const { chart, xType, ask } = subject;
  const [[low, high] = [0, 0]] = await rangesOf(subject, [[sql`x`, xType]]);
  const shortest = Math.max(periodLengths[chart.period ?? 'minute'], xType.kind === 'date' ? DAY : 0);
  const most = chart.period ? PERIODS.most : PERIODS[kind];
  const period =
    chartPeriod.options.find((one) => periodLengths[one] >= Math.max(shortest, (high - low) / most)) ?? 'year';
  const points = aggregated(subject, sql`date_trunc(${period}, x)`, sql`isfinite(min(x))`);
  const rows = await ask(sql`SELECT epoch_ms(key), ${POINT} FROM (${points}) ORDER BY series, key`);
  return { scale: 'time', period, points: rows.map((row) => pointOf(subject, row)) };
}

/** A bin that holds one value of `x` is drawn at exactly that value. */
async function byNumber(subject: Subject): Promise<Drawn> {
  const { xType, ask } = subject;
  const [range = [0, 0]] = await rangesOf(subject, [[sql`x`, xType]]);
  const bin = binOf(positionOf(sql`x`, xType), range, LINE_BINS);
  const points = aggregated(subject, bin, isDrawable(sql`min(x)`, xType), sql`, min(x) AS low, max(x) AS high`);
  const rows = await ask(sql`SELECT CAST(low AS DOUBLE), ${POINT}, low < high FROM (${points}) ORDER BY series, key`);
  return { scale: 'number', points: rows.map((row) => pointOf(subject, row)), isBinned: rows.some((row) => row[4]) };
}

/** Each dot lies at the mean of its rows, so that a row far from all others is exactly in its place. */
async function scatter(subject: Subject, seriesCount: number): Promise<Drawn> {
  const { values, rowCount, xType, yType = xType, series, ask } = subject;
  const [x, y] = [positionOf(sql`x`, xType), positionOf(sql`y`, yType)];
  const isBinned = rowCount > MAX_DOTS;
  let cell = sql`${x}, ${y}`;
  if (isBinned) {
    const [across = [0, 0], up = [0, 0]] = await rangesOf(subject, [
      [sql`x`, xType],
      [sql`y`, yType],
    ]);
    const rows = Math.floor(Math.sqrt(MAX_DOTS / 2 / Math.max(1, seriesCount / 2)));
    cell = sql`${binOf(x, across, 2 * rows)}, ${binOf(y, up, rows)}`;
  }
  const dots = await ask(
    sql`SELECT avg(${x}), avg(${y}), ${series}, count(*) FROM ${values}
      GROUP BY ${cell}, 3 HAVING isfinite(avg(${x})) AND isfinite(avg(${y})) ORDER BY 3, 1, 2`,
  );
  return {
    scale: isMoment(xType) ? 'time' : 'number',
    isBinned,
    points: dots.map((dot) => ({
      x: Number(dot[0]),
      y: Number(dot[1]),
      series: Number(dot[2]),
      count: Number(dot[3]),
    })),
  };
}

async function histogram(subject: Subject): Promise<Drawn> {
  const { chart, xType: type } = subject;
  const values = sql`(SELECT x AS value FROM ${subject.values})`;
  const profile = await histogramOf({ ...subject, name: chart.x, type, values }, HISTOGRAM_BARS, false);
  // Values that are too close together for ranges get a bar each.
  if (profile === null) return isMoment(type) ? byPeriod(subject, 'bars') : byCategory(subject, 'bars');
  const position = isMoment(type) ? Date.parse : Number;
  const points = profile.bars.map(({ count, filters: [from, to] }) => ({
    x: position(from?.value ?? ''),
    end: position(to?.value ?? ''),
    y: count,
    series: 0,
    count,
  }));
  return { scale: isMoment(type) ? 'time' : 'number', points };
}

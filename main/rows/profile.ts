import { isNested, isNumeric, types, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { ColumnProfile, ProfileBar } from '#shared/history.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { isMoment } from '#shared/widen.ts';
import { cellName, merge, selectFrom } from '#main/engine/part.ts';
import type { Reader } from './checked-source.ts';
import type { Pipeline } from './pipeline.ts';

const TOP_VALUES = 12;
const MOST_BARS = 20;
const DAY = 86_400_000;

export async function profileColumn(
  pipeline: Pipeline,
  name: string,
  { engine, signal }: Reader,
): Promise<ColumnProfile> {
  const column = pipeline.table.columns.get(name) ?? pipeline.table.hidden.get(name);
  if (column === undefined) throw new UserError('not-found', `There is no column named "${name}".`);
  const type = isNested(column.type) ? types.string : column.type;
  const value = isNested(column.type) ? textOf(cellName(column.id), column.type) : cellName(column.id);
  const values = sql`(${selectFrom(merge(await pipeline.emit([column], 'unordered')), [sql`${value} AS value`])})`;
  const finite = type.kind === 'double' ? sql`FILTER (isfinite(value))` : sql``;

  const [[rowCount, filled, distinct, min, max, top] = []] = await engine.rows(
    sql`SELECT coalesce(sum(n), 0), coalesce(sum(n) FILTER (value IS NOT NULL), 0), count(value),
        ${textOf(sql`min(value) ${finite}`, type)}, ${textOf(sql`max(value) ${finite}`, type)},
        list_transform(min(row(-n, value), ${TOP_VALUES}) FILTER (value IS NOT NULL),
          lambda bar: [${textOf(sql`bar[2]`, type)}, CAST(-bar[1] AS VARCHAR)])
      FROM (SELECT value, count(*) AS n FROM ${values} GROUP BY value)`,
    { signal },
  );
  const range = { min: min as string | null, max: max as string | null };
  const summary = {
    type: column.type,
    rowCount: Number(rowCount),
    nullCount: Number(rowCount) - Number(filled),
    distinctCount: Number(distinct),
    ...range,
  };
  const edges =
    summary.distinctCount > TOP_VALUES && range.min && range.max ? edgesFor(type, range.min, range.max) : [];
  if (edges.length < 3) {
    const bars = ((top ?? []) as [string, string][]).map(([label, count]): ProfileBar => {
      return { label, count: Number(count), filters: [{ column: name, operator: 'equals', value: label }] };
    });
    return { ...summary, chart: 'top-values', bars };
  }

  // The counts come from the same comparisons as the bars' filters, so the two always agree.
  const below = edges.map((edge) => sql`count(*) FILTER (value < ${edgeValue(edge, type)})`);
  const [totals = []] = await engine.rows(sql`SELECT ${sqlList(below)} FROM ${values}`, { signal });
  const bars = edges.slice(1).map((to, index): ProfileBar => {
    const from = edges[index] ?? to;
    return {
      label: `${from} to ${to}`,
      count: Number(totals[index + 1]) - Number(totals[index]),
      filters: [
        { column: name, operator: 'at-least', value: from },
        { column: name, operator: 'less', value: to },
      ],
    };
  });
  return { ...summary, chart: 'histogram', bars };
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

import { isNumeric, types, type DataType } from '#shared/data-type.ts';
import { sql, sqlType, type Sql } from '#shared/sql.ts';
import { isMoment } from '#shared/widen.ts';

const DAY = 86_400_000;

/**
 * The index of the bar that a value falls in: -1 before the first edge, and that of the last edge from there on. It makes
 * the same comparisons as a bar's filters, so the two always agree.
 */
export function barOf(value: Sql, type: DataType, edges: readonly string[]): Sql {
  const among = (first: number, last: number): Sql => {
    if (first === last) return sql`${first}`;
    const middle = (first + last + 1) >> 1;
    return sql`CASE WHEN ${value} < ${edgeValue(edges[middle] ?? '', type)}
      THEN ${among(first, middle - 1)} ELSE ${among(middle, last)} END`;
  };
  return among(-1, edges.length - 1);
}

/**
 * What to group values by so that no group lies across an edge of their histogram, given the range of only some of them.
 * The whole range is no narrower, so its edges are multiples of this one's power of ten. Null where nothing exact will do.
 */
export function groupWithinBars(
  value: Sql,
  type: DataType,
  [min, max]: readonly [string, string],
  most: number,
): Sql | null {
  if (isMoment(type)) return sql`CAST(${value} AS DATE)`;
  if (type.kind === 'double' || edgesFor(type, min, max, most).length === 0) return null;
  const power = Math.floor(Math.log10(leastStep(type, Number(min), Number(max), most)));
  if (type.kind === 'decimal' && power <= -type.scale) return value;
  const step = sql`CAST(${(10 ** power).toFixed(Math.max(0, -power))} AS ${sqlType(type)})`;
  // A remainder has the sign of its value.
  return sql`${value} - ${value} % ${step}, ${value} % ${step} < 0`;
}

function leastStep(type: DataType, low: number, high: number, most: number): number {
  return Math.max((high - low) / (most - 1), type.kind === 'integer' || type.kind === 'long' ? 1 : 0);
}

function edgeValue(edge: string, type: DataType): Sql {
  if (type.kind === 'double' || isMoment(type))
    return sql`CAST(${edge} AS ${sqlType(type.kind === 'double' ? type : types.date)})`;
  const scale = edge.split('.')[1]?.length ?? 0;
  return scale === 0 ? sql`CAST(${edge} AS HUGEINT)` : sql`CAST(${edge} AS DECIMAL(${edge.length}, ${scale}))`;
}

/** Round bounds of about `most` equal bars that cover the range; none where a histogram would not suit. */
export function edgesFor(type: DataType, min: string, max: string, most: number): string[] {
  if (isMoment(type)) return dateEdges(Date.parse(min.slice(0, 10)), Date.parse(max.slice(0, 10)), most);
  const [low, high] = [Number(min), Number(max)];
  // Beyond this, a double no longer tells neighbouring bounds apart.
  if (!isNumeric(type) || Math.max(-low, high) > 1e15 || high - low < 1e-9 * Math.max(1, -low, high)) return [];
  const least = leastStep(type, low, high, most);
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

function dateEdges(low: number, high: number, most: number): string[] {
  const [start, end] = [new Date(low), new Date(high)];
  if (!(start.getUTCFullYear() >= 1000 && end.getUTCFullYear() < 9000)) return [];
  const days = (high - low) / DAY + 1;
  const monthOf = (date: Date): number => date.getUTCFullYear() * 12 + date.getUTCMonth();
  const months =
    [1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000].find(
      (size) => (monthOf(end) - monthOf(start)) / size < most - 1,
    ) ?? 12_000;
  const edgeAt = (index: number): number =>
    days <= 7 * most
      ? low + index * (days <= most ? 1 : 7) * DAY
      : Date.UTC(2000, (Math.floor(monthOf(start) / months) + index) * months - 2000 * 12);
  const edges = [edgeAt(0)];
  while ((edges.at(-1) ?? high) <= high) edges.push(edgeAt(edges.length));
  return edges.map((time) => new Date(time).toISOString().slice(0, 10));
}

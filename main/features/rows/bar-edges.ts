import { isNumeric, type DataType } from '#shared/data-type.ts';
import { isMoment } from '#shared/widen.ts';

const MOST_BARS = 20;
const DAY = 86_400_000;

/** Round bounds of equal bars that cover the range; none where a histogram would not suit. */
export function edgesFor(type: DataType, min: string, max: string): string[] {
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

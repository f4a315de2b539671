import { isTyped, kindOf } from '#main/ingest/grid/cell-kind.ts';
import type { Cell } from '#main/ingest/grid/row.ts';

/** How text with no separator is cut into cells. */
export type Alignment = Readonly<{
  /** In characters. Whatever follows the last width is one more cell. */
  widths?: readonly number[];
  /** A run of at least this many spaces parts two cells. */
  aligned?: 1 | 2;
}>;

export function splitAligned(line: string, { widths, aligned }: Alignment): Cell[] {
  if (line.trim() === '') return [null];
  if (widths === undefined) return line.trim().split(aligned === 1 ? / +/ : / {2,}/);
  const characters = /[\uD800-\uDBFF]/.test(line) ? Array.from(line) : undefined;
  const slice = (from: number, to?: number): Cell =>
    (characters?.slice(from, to).join('') ?? line.slice(from, to)).trim() || null;
  let end = 0;
  const cells = widths.map((width) => slice(end, (end += width)));
  return slice(end) === null ? cells : [...cells, slice(end)];
}

/** How the first lines of a file fall into columns, if they do. One column of names or addresses has spaces too. */
export function findAlignment(head: readonly string[]): Alignment | undefined {
  // A title, or a remark at the end, may cross the columns.
  const blocks = head
    .join('\n')
    .split(/\n\s*\n/)
    .map((block) => block.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line)));
  const lines = blocks.toSorted((a, b) => b.length - a.length)[0] ?? [];
  const gapped = lines.findIndex((line) => /\S {2,}\S/.test(line));
  const table = gapped > 0 && gapped <= 3 && lines.length - gapped > 2 ? lines.slice(gapped) : lines;
  if (table.length < 2) return undefined;
  const splitsEvenly = (aligned: 1 | 2): Cell[][] | undefined => {
    const rows = table.map((line) => splitAligned(line, { aligned }));
    return rows.every((row) => row.length > 1 && row.length === rows[0]?.length) ? rows : undefined;
  };
  const words = splitsEvenly(1);
  const isNumbers = (row: readonly Cell[]): boolean => row.every((cell) => isTyped(kindOf(cell ?? '')));
  const isOneValue = (line: string): boolean => !/\S {2}/.test(line) && isTyped(kindOf(line));
  const hasNames = words?.[0]?.every((cell) => !isTyped(kindOf(cell ?? ''))) ?? false;
  const isFigures = words
    ?.slice(1)
    .every((row) => isNumbers(row) || (hasNames && row.length > 2 && isNumbers(row.slice(1))));
  if (
    isFigures &&
    !table.slice(1).every(isOneValue) &&
    (hasNames || gapped >= 0 || table.every((line) => line.includes('.')))
  )
    return { aligned: 1 };
  const widths = widthsOf(table);
  if (widths && table.length > 2) return { widths };
  return splitsEvenly(2) && { aligned: 2 };
}

/** Columns start after two or more places that are blank in every line. The last has no width, as it may grow. */
function widthsOf(lines: readonly string[]): number[] | undefined {
  const length = Math.max(...lines.map((line) => line.length));
  if (length > 10_000) return undefined;
  const shadow = Array.from({ length }, (_, at) => (lines.some((line) => (line[at] ?? ' ') !== ' ') ? 'x' : ' ')).join(
    '',
  );
  const starts = Array.from(shadow.matchAll(/x {2,}(?=x)/g), ({ index, 0: gap }) => index + gap.length);
  const reachesSecond = lines.filter((line) => line.trimEnd().length > (starts[0] ?? Infinity));
  if (reachesSecond.length < lines.length * 0.8) return undefined;
  return starts.map((start, index) => start - (starts[index - 1] ?? 0));
}

import { stripVTControlCharacters } from 'node:util';
import { isTyped, kindOf } from '#main/ingest/grid/cell-kind.ts';
import type { Cell } from '#main/ingest/grid/row.ts';

/** How text with no separator is cut into cells. */
export type Alignment = Readonly<{
  /** In characters. Whatever follows the last width is one more cell. */
  widths?: readonly number[];
  /** The widths were found in the first lines, so a cut moves aside for a wider value further down. */
  guessed?: true;
  /** A run of at least this many spaces parts two cells. */
  aligned?: 1 | 2;
}>;

const MAX_TITLE_LINES = 3;

/** A terminal's colour codes take no room on the line. */
function uncoloured(line: string): string {
  return line.includes('\x1B') ? stripVTControlCharacters(line) : line;
}

export function splitAligned(written: string, { widths, guessed, aligned }: Alignment): Cell[] {
  const line = uncoloured(written);
  if (line.trim() === '') return [null];
  if (widths === undefined) return line.trim().split(aligned === 1 ? / +/ : / {2,}/);
  const characters = /[\uD800-\uDBFF]/.test(line) ? Array.from(line) : undefined;
  const slice = (from: number, to?: number): Cell =>
    (characters?.slice(from, to).join('') ?? line.slice(from, to)).trim() || null;
  const isBlank = (at: number): boolean => ((characters ?? line)[at] ?? '').trim() === '';
  const clearOfValue = (cut: number): number => {
    for (let distance = 0; guessed && !isBlank(cut - 1); distance++) {
      if (isBlank(cut + distance)) return cut + distance;
      if (isBlank(cut - 1 - distance)) return cut - distance;
    }
    return cut;
  };
  let [from, place] = [0, 0];
  const cells = widths.map((width) => slice(from, (from = Math.max(from, clearOfValue((place += width))))));
  return guessed || slice(from) !== null ? [...cells, slice(from)] : cells;
}

/** How the first lines of a file fall into columns, if they do. One column of names or addresses has spaces too. */
export function findAlignment(head: readonly string[]): Alignment | undefined {
  // A title, or a remark at the end, may cross the columns.
  const blocks = head
    .map(uncoloured)
    .join('\n')
    .split(/\n\s*\n/)
    .map((block) => block.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line)));
  const lines = blocks.toSorted((a, b) => b.length - a.length)[0] ?? [];
  // Database shells underline each name with dashes.
  const dashes = lines.slice(0, 3).find((line) => /^ *-+(?: +-+)+ *$/.test(line));
  if (dashes)
    return { widths: Array.from(dashes.matchAll(/ *-+ +(?=-)/g), ([column]) => column.length), guessed: true };
  const gapped = lines.findIndex((line) => /\S {2,}\S/.test(line));
  const table = gapped > 0 && gapped <= MAX_TITLE_LINES && lines.length - gapped > 2 ? lines.slice(gapped) : lines;
  if (table.length < 2) return undefined;
  const hasFigures = (from: number): boolean => isFigures(table.slice(from), gapped >= 0);
  if (hasFigures(0)) return { aligned: 1 };
  const widths = widthsOf(table);
  if (widths?.length && table.length > 2) return { widths, guessed: true };
  const counts = new Set(table.map((line) => splitAligned(line, { aligned: 2 }).length));
  if (counts.size === 1 && !counts.has(1)) return { aligned: 2 };
  return gapped >= 0 && table.length > 3 && hasFigures(1) ? { aligned: 1 } : undefined;
}

/** Whether every space parts two cells, as between numbers. `isPadded` says that some gap is wider than one. */
function isFigures(lines: readonly string[], isPadded: boolean): boolean {
  const [first = [], ...rows] = lines.map((line) => splitAligned(line, { aligned: 1 }));
  const isFigure = (cell: Cell | undefined): boolean => isTyped(kindOf(cell ?? '')) || cell === 'NA';
  const hasNames = !first.some(isFigure);
  // R writes no name over its row numbers.
  const unnamed = Number(hasNames && rows.length > 1 && rows.every(([number], index) => number === String(index + 1)));
  const width = rows[0]?.length ?? 0;
  if (first.length < 2 || ![0, unnamed].includes(width - first.length) || rows.some((row) => row.length !== width))
    return false;
  if (lines.slice(1).every((line) => !/\S {2}/.test(line) && isFigure(line))) return false;
  // Instruments have their own marks for a missing reading.
  const records = hasNames ? rows : [first, ...rows];
  const figures = first.filter(
    (_, column) => records.filter((row) => isFigure(row[column + width - first.length])).length * 2 > records.length,
  ).length;
  if (hasNames) return figures === width || (width > 2 && figures >= (isPadded ? first.length - 1 : 2));
  // Telephone numbers come in groups of two digits or more.
  const hasLoneDigit = width > 2 && lines.some((line) => / \d(?: |$)/.test(line));
  return figures === width && (isPadded || hasLoneDigit || lines.every((line) => line.includes('.')));
}

/** Columns start after two or more places that are blank in every line. The last has no width, as it may grow. */
function widthsOf(lines: readonly string[]): number[] | undefined {
  const length = Math.max(...lines.map((line) => line.length));
  if (length > 10_000) return undefined;
  const shadow = Array.from({ length }, (_, at) =>
    lines.some((line) => (line[at] ?? '').trim() !== '') ? 'x' : ' ',
  ).join('');
  const starts = Array.from(shadow.matchAll(/x {2,}(?=x)/g), ({ index, 0: gap }) => index + gap.length);
  const reachesSecond = lines.filter((line) => line.trimEnd().length > (starts[0] ?? Infinity));
  if (reachesSecond.length < lines.length * 0.8) return undefined;
  return starts.map((start, index) => start - (starts[index - 1] ?? 0));
}

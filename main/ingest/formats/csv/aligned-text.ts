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

export function splitAligned(line: string, { widths, guessed, aligned }: Alignment): Cell[] {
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
    .join('\n')
    .split(/\n\s*\n/)
    .map((block) => block.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line)));
  const lines = blocks.toSorted((a, b) => b.length - a.length)[0] ?? [];
  // Database shells underline each name with dashes.
  const dashes = lines.slice(0, 3).find((line) => /^ *-+(?: +-+)+ *$/.test(line));
  if (dashes)
    return { widths: Array.from(dashes.matchAll(/ *-+ +(?=-)/g), ([column]) => column.length), guessed: true };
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
  if (widths && table.length > 2) return { widths, guessed: true };
  return splitsEvenly(2) && { aligned: 2 };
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

export type Cell = string | null;

/** A record of a delimited file or a row of a sheet, with the line or row on which it starts. */
export type Row = Readonly<{ line: number; cells: readonly Cell[] }>;

// Control characters count as blank because DOS programs end a file with one.
const VISIBLE = /[^\p{Cc} ]/u;
const [SPACE, DELETE] = [32, 127];

export function isFilled(cell: Cell | undefined): cell is string {
  if (!cell) return false;
  // Nearly every cell starts with visible ASCII, which spares it the pattern.
  const first = cell.charCodeAt(0);
  return (first > SPACE && first < DELETE) || VISIBLE.test(cell);
}

export function filledCount({ cells }: Row): number {
  let count = 0;
  for (const cell of cells) if (isFilled(cell)) count++;
  return count;
}

/** The number of cells up to the last that holds something. */
export function span({ cells }: Row): number {
  return cells.findLastIndex(isFilled) + 1;
}

export type CellKind = 'number' | 'moment' | 'boolean' | 'text';

/** A rough guess, good enough to tell names from data. Column types are settled elsewhere. */
export function kindOf(cell: string): CellKind {
  if (cell.length > 40) return 'text';
  const text = cell.trim();
  if (/^\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[T ]\d.*)?$|^\d\d?:\d\d|^\d\d?[ -][a-z]{3,9}[ -]\d+$/i.test(text))
    return 'moment';
  if (/^[-+\u2212(]?[.,]?\d[\d.,\u00A0]*(?:e[-+]?\d+)?\)?$/i.test(text)) return 'number';
  return /^(?:true|false)$/i.test(text) ? 'boolean' : 'text';
}

/** What the cells of a column nearly all are; undefined when they are all blank. */
export function columnKind(rows: readonly Row[], column: number): CellKind | undefined {
  const kinds = rows
    .map(({ cells }) => cells[column])
    .filter(isFilled)
    .map(kindOf);
  const typed = kinds.find((kind) => kind !== 'text');
  if (typed === undefined) return kinds[0];
  return kinds.filter((kind) => kind === typed).length > kinds.length * 0.6 ? typed : 'text';
}

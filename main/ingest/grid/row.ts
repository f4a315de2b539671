export type Cell = string | null;

/** A record of a delimited file or a row of a sheet, with the line or row on which it starts. */
export type Row = Readonly<{
  line: number;
  cells: readonly Cell[];
  /** The workbook itself marks it as a total: by a table's totals row, or by a formula over the cells above. */
  isTotal?: boolean;
  /** Its first cell was in quotes. */
  startsQuoted?: boolean;
}>;

// Control characters count as blank because DOS programs end a file with one.
const VISIBLE = /[^\p{Cc} ]/u;
const [SPACE, DELETE] = [32, 127];

export function isFilled(cell: Cell | undefined): cell is string {
  if (!cell) return false;
  // Nearly every cell starts with visible ASCII, which spares it the pattern.
  const first = cell.charCodeAt(0);
  return (first > SPACE && first < DELETE) || VISIBLE.test(cell);
}

export function filledCells({ cells }: Row): string[] {
  return cells.filter(isFilled);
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

/** Whether the row is nearly empty beside one with `fullWidth` filled cells. */
export function isSparse(row: Row, fullWidth: number): boolean {
  const filled = filledCount(row);
  return fullWidth > 1 && (filled === 1 || filled * 3 <= fullWidth);
}

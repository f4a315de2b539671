import { columnKind, isTyped } from '#main/ingest/grid/cell-kind.ts';
import { isFilled, type Row } from '#main/ingest/grid/row.ts';

/** By their places from 0. `to` is the first that is not among them. */
export type ColumnRange = Readonly<{ from: number; to: number }>;

/** One row more could be the total of a single table. */
const MIN_DIFFERENCE = 2;
const MIN_ROWS = 2;
const MIN_COLUMNS = 2;

/** The row without its other cells. Those that it keeps stay in their places. */
export function within(row: Row, range: ColumnRange | undefined): Row {
  if (range === undefined) return row;
  const cells = row.cells.slice(0, range.to).map((cell, column) => (column < range.from ? null : cell));
  // A workbook's mark of a total may be meant for the other table.
  return { line: row.line, cells: cells.some(isFilled) ? cells : [] };
}

/**
 * The place of an empty column that parts two tables. It could be a mere spacer, unless each side has labels and
 * numbers of its own, and one side ends before the other.
 */
export function gapBetweenTables(names: readonly string[], records: readonly Row[]): number | undefined {
  const isEmpty = (column: number): boolean =>
    !isFilled(names[column]) && !records.some(({ cells }) => isFilled(cells[column]));
  const from = names.findIndex(isFilled);
  const gap = names.findIndex((_, column) => column > from && isEmpty(column));
  if (gap < 0) return undefined;
  const heightOf = (range: ColumnRange): number | undefined => {
    const [label = 0, ...others] = [...names.keys()].slice(range.from, range.to).filter((one) => isFilled(names[one]));
    const rows = records.map((row) => within(row, range));
    const height = rows.findLastIndex(({ cells }) => cells.length > 0) + 1;
    const isTable =
      height >= MIN_ROWS &&
      others.length + 1 >= MIN_COLUMNS &&
      rows.slice(0, height).every(({ cells }) => cells.length > 0) &&
      (range.from === from || columnKind(rows, label) !== 'number') &&
      others.some((column) => isTyped(columnKind(rows, column)));
    return isTable ? height : undefined;
  };
  const [left, right] = [heightOf({ from, to: gap }), heightOf({ from: gap, to: Infinity })];
  return left && right && Math.abs(left - right) >= MIN_DIFFERENCE ? gap : undefined;
}

import { columnKind, isTyped, isValue, isWords, kindOf, typedColumns } from '#main/ingest/grid/cell-kind.ts';
import { filledCells, filledCount, isFilled, isSparse, span, type Row } from '#main/ingest/grid/row.ts';
import { headedTable, ROWS_COMPARED } from './find-header.ts';
import { mentionsBalance, mentionsCount } from './labels.ts';
import type { Layout } from './layout.ts';
import type { Totals } from './totals.ts';

export const MAX_FOOTER_ROWS = 20;
const LIKE_A_SENTENCE = /^[*#©]|:(?: |$)|\S \S+ \S/;

export type SpacedRow = Readonly<{ row: Row; afterGap: boolean }>;

/** As where files were joined end to end, or a report was printed page by page. `trim` also drops a byte order mark. */
export function repeatsHeader(row: Row, { header, sample }: Layout): boolean {
  for (const names of header) {
    // A header may be doubled, but a run of such rows is what the table holds.
    if (isSameText(row, names))
      return (
        filledCount(names) > 1 && !(sample.length > 1 && sample.slice(0, 2).every((one) => isSameText(one, names)))
      );
  }
  return false;
}

function isSameText({ cells }: Row, { cells: others }: Row): boolean {
  for (let column = 0; column < cells.length || column < others.length; column++)
    if ((cells[column]?.trim() ?? '') !== (others[column]?.trim() ?? '')) return false;
  return true;
}

/** The header of another table, if that is how the rows after a gap start. */
export function anotherTable(ahead: readonly Row[], layout: Layout): Row | undefined {
  const [first, second] = ahead;
  const records = layout.sample.filter(({ line }) => first && line < first.line);
  if (first === undefined || records.length === 0) return undefined;
  const width = Math.max(layout.names.length, ...records.map(span));
  const isWider = second !== undefined && span(first) > width && span(second) > width && first.cells.every(isWords);
  const typed = typedColumns(records.slice(0, ROWS_COMPARED));
  const isText =
    second !== undefined &&
    typed.length > 0 &&
    filledCount(first) > 1 &&
    ahead.every(({ cells }) => typed.every((column) => isWords(cells[column])));
  const [header] = isWider || isText ? ahead : (headedTable(ahead) ?? []);
  if (header === undefined || repeatsHeader(header, layout)) return undefined;
  const titles = ahead.slice(0, ahead.indexOf(header));
  return titles.every((title) => filledCount(title) === 1) ? header : undefined;
}

/**
 * Divides the last rows of a table. From `start` on they are remarks, or look like totals, which only their sums can confirm.
 * `before` is the number of records above them all.
 */
export function findFooter(
  tail: readonly SpacedRow[],
  before: number,
  layout: Layout,
  totals: Totals,
): Readonly<{ start: number; remarks: ReadonlySet<Row> }> {
  const fullWidth = filledCount(layout.header.at(-1) ?? layout.sample[0] ?? { line: 0, cells: [] });
  const above = (row: Row): Row[] => layout.sample.filter(({ line }) => line < row.line);
  const remarks = new Set<Row>();
  const lowest = Math.max(before === 0 ? 1 : 0, tail.length - MAX_FOOTER_ROWS);
  let start = tail.length;
  while (start > lowest) {
    const { row } = tail[start - 1] as SpacedRow;
    if (isRowCount(row, before + start - 1, above(row)) || isBalance(row, above(row))) remarks.add(row);
    else if (!totals.looksLikeTotal(row, true) || filledCells(row).every(isWords)) {
      let from = start;
      while (from > lowest && isWordy((tail[from - 1] as SpacedRow).row, fullWidth)) from--;
      // Records may end with a wordy row of their own, which a gap then parts from the remarks.
      const starts = [
        from,
        ...tail.flatMap(({ afterGap }, index) => (afterGap && index > from && index < start ? [index] : [])),
      ];
      const found = starts.find(
        (one) => one < start && areRemarks(tail.slice(one, start), above((tail[one] as SpacedRow).row), fullWidth),
      );
      if (found === undefined) break;
      for (const remark of tail.slice(found, start)) remarks.add(remark.row);
      start = found;
      continue;
    }
    start--;
  }
  return { start, remarks };
}

/** A nearly empty row of words, or a label with its value, as in "Printed:" and a date. */
function isWordy(row: Row, fullWidth: number): boolean {
  const cells = filledCells(row);
  if (cells.length === 2 && cells[0]?.trimEnd().endsWith(':')) return true;
  return isSparse(row, fullWidth) && cells.every((cell) => kindOf(cell) === 'text');
}

/** A record may have any one of the signs of a remark, so it takes two. */
function areRemarks(rows: readonly SpacedRow[], records: readonly Row[], fullWidth: number): boolean {
  const cells = rows.flatMap(({ row }) =>
    row.cells.flatMap((cell, column) => (isFilled(cell) ? [{ cell, column }] : [])),
  );
  // A line of dashes, or the fence that ends a block of code.
  if (cells.every(({ cell }) => /^[-=`_*+]{3,}$/.test(cell))) return true;
  if (records.some((row) => isWordy(row, fullWidth))) return false;
  const signs = [
    rows[0]?.afterGap,
    cells.some(({ cell, column }) => isWords(cell) && isTyped(columnKind(records, column))),
    cells.some(({ cell }) => LIKE_A_SENTENCE.test(cell)),
  ];
  return signs.filter(Boolean).length >= 2;
}

/** "(2 rows affected)" or "Count,2", where the number is right. It may count the header, or leave out a few totals. */
function isRowCount(row: Row, count: number, records: readonly Row[]): boolean {
  const text = filledCells(row).join(' ');
  const numbers = text.match(/\d+(?:[,.]\d{3})*/g) ?? [];
  if (filledCount(row) > 2 || numbers.length !== 1 || !mentionsCount(text)) return false;
  const standsOut =
    /^\(.*\)$/.test(text) ||
    misfitColumns(row, records).length > 0 ||
    records.every((record) => filledCount(record) > filledCount(row));
  return standsOut && Math.abs(Number(numbers[0].replace(/\D/g, '')) - count) <= 2;
}

/** A closing balance has its label or nothing where the records have a date, and may have its date where they have text. */
function isBalance(row: Row, records: readonly Row[]): boolean {
  const label = filledCells(row)[0] ?? '';
  if (!isWords(label)) return false;
  const isUndated =
    !isFilled(row.cells[0]) && columnKind(records, 0) === 'moment' && records.every(({ cells }) => isFilled(cells[0]));
  if (isUndated) return mentionsBalance(label);
  const misfits = misfitColumns(row, records);
  if (!misfits.includes(row.cells.indexOf(label))) return false;
  const hasMovedDate = misfits.some((column) => kindOf(row.cells[column] ?? '') === 'moment');
  return mentionsBalance(label) || (hasMovedDate && records.length > 1);
}

/** The columns in which the records agree on a kind of value, and the row has another. */
function misfitColumns({ cells }: Row, records: readonly Row[]): number[] {
  return cells.flatMap((cell, column) => {
    const kind = isValue(cell) ? columnKind(records, column) : undefined;
    if (!isValue(cell) || kind === undefined || kind === kindOf(cell)) return [];
    const isMixed = kind === 'text' && records.some((record) => kindOf(record.cells[column] ?? '') !== 'text');
    return isMixed ? [] : [column];
  });
}

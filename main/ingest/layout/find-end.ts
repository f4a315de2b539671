import {
  columnKind,
  isAllWords,
  isTyped,
  isValue,
  isWords,
  kindOf,
  typedColumns,
} from '#main/ingest/grid/cell-kind.ts';
import { filledCells, filledCount, isFilled, isSparse, span, type Row } from '#main/ingest/grid/row.ts';
import { headedTable, ROWS_COMPARED } from './find-header.ts';
import { isRule, isUnlikeRecords } from './header-rows.ts';
import { isOnlyTotal, isPeriodBalance, isStatistic, mentionsBalance, mentionsCount, mentionsTotal } from './labels.ts';
import type { Layout } from './layout.ts';
import type { Totals } from './totals.ts';

export const MAX_FOOTER_ROWS = 20;
const PAGE_NUMBER = /\b(?:page|seite|p[aá]gina):? \d+/i;
const LIKE_A_SENTENCE = /^[*#©]|:(?: |$)|\S \S+ \S/;

export type SpacedRow = Readonly<{ row: Row; afterGap: boolean }>;

/** As where files were joined end to end, or a report was printed page by page. `trim` also drops a byte order mark. */
export function repeatsHeader(row: Row, { header, titles, sample }: Layout): boolean {
  for (const names of header) {
    // A header may be doubled, but a run of such rows is what the table holds.
    if (isSameText(row, names))
      return (
        filledCount(names) > 1 && !(sample.length > 1 && sample.slice(0, 2).every((one) => isSameText(one, names)))
      );
  }
  return header.length > 0 && titles.length <= MAX_FOOTER_ROWS && titles.some((title) => isSameTitle(row, title));
}

function isSameTitle(row: Row, title: Row): boolean {
  if (row.cells[0]?.[0] !== title.cells[0]?.[0] || filledCount(row) !== filledCount(title)) return false;
  const textOf = (one: Row): string => filledCells(one).join().replace(PAGE_NUMBER, '');
  return textOf(row) === textOf(title);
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
  if (header === undefined) return undefined;
  const titles = ahead.slice(0, ahead.indexOf(header));
  // The same names under a new title head another table, such as the next year's.
  if (repeatsHeader(header, layout) && titles.every((title) => repeatsHeader(title, layout))) return undefined;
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
  const names = layout.header.at(-1);
  // A single name may stand beside a blank corner.
  const fullWidth = Math.max(
    filledCount(names ?? layout.sample[0] ?? { line: 0, cells: [] }),
    names && span(names) === 2 ? 2 : 0,
  );
  const above = (row: Row): Row[] => layout.sample.filter((one) => one.line < row.line && !isRule(one));
  const remarks = new Set<Row>();
  const lowest = Math.max(before === 0 ? 1 : 0, tail.length - MAX_FOOTER_ROWS);
  const notes = tail.findIndex(
    ({ row, afterGap }, index) => index >= lowest && afterGap && areNotes(tail.slice(index), above(row)),
  );
  let start = notes < 0 ? tail.length : notes;
  for (const { row } of tail.slice(start)) remarks.add(row);
  while (start > lowest) {
    const { row } = tail[start - 1] as SpacedRow;
    const isBesideTotal = (): boolean => tail.slice(lowest).some((one) => filledCells(one.row).some(isOnlyTotal));
    const records = above(row);
    const isRemark =
      isRowCount(row, before + start - 1, records) ||
      isBalance(row, records) ||
      isTrailer(row, records) ||
      isRule(row) ||
      (isStatistic(filledCells(row)[0] ?? '') && isBesideTotal());
    if (isRemark) remarks.add(row);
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

/** A heading such as "Notes:", and then rows that may be numbered but are no records. */
function areNotes([heading, ...notes]: readonly SpacedRow[], records: readonly Row[]): boolean {
  const isHeading =
    heading && filledCount(heading.row) === 1 && /^(?:foot)?notes?:?$|:$/i.test(filledCells(heading.row).join());
  const isNote = ({ row }: SpacedRow): boolean =>
    filledCount(row) <= 2 && (isAllWords(row) || misfitColumns(row, records).length > 0);
  return !!isHeading && notes.some(({ row }) => !isAllWords(row)) && notes.every(isNote);
}

/** Words in place of the date that starts each record, in a row that also lacks or changes something else that they have. */
function isTrailer(row: Row, records: readonly Row[]): boolean {
  if (!isWords(row.cells[0]) || /\d/.test(row.cells[0]) || row.cells.some(mentionsTotal)) return false;
  // The first records are enough, and those beside it may be a footer too.
  const first = records.filter(({ cells }, index) => index < ROWS_COMPARED && !isWords(cells[0]));
  if (columnKind(records, 0) !== 'moment' || !isUnlikeRecords({ ...row, cells: [row.cells[0]] }, first, 1))
    return false;
  const lacksValue = first[0]?.cells.some(
    (_, column) => !isFilled(row.cells[column]) && first.every(({ cells }) => isValue(cells[column])),
  );
  return !!lacksValue || misfitColumns(row, first).length > 1;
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
  if (filledCount(row) > 2) return false;
  const text = filledCells(row)
    .join(' ')
    .replace(/ \([\d.]+ sec\)$/, '');
  const numbers = text.match(/\d+(?:[,.]\d{3})*/g) ?? [];
  if (numbers.length !== 1 || !mentionsCount(text)) return false;
  const standsOut =
    /^\(.*\)$/.test(text) ||
    misfitColumns(row, records).length > 0 ||
    records.every((record) => filledCount(record) > filledCount(row));
  return standsOut && Math.abs(Number(numbers[0].replace(/\D/g, '')) - count) <= 2;
}

/** A closing balance has its label or nothing where the records have a date, and may have its date where they have text. */
function isBalance(row: Row, records: readonly Row[]): boolean {
  const label = filledCells(row).find(isWords);
  if (label === undefined) return false;
  if (label !== filledCells(row)[0]) {
    // With a date like any record's, it takes the very words, and they must not be a kind of record.
    const isKind = records.some(({ cells }) => cells.includes(label));
    return isPeriodBalance(label) && !isKind && kindOf(filledCells(row)[0] ?? '') === 'moment';
  }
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

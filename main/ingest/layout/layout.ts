import type { ReadOptions, RowRole } from '#shared/features/import.ts';
import { columnKind, isAllWords } from '#main/ingest/grid/cell-kind.ts';
import { filledCells, isFilled, type Row } from '#main/ingest/grid/row.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { firstRowOf, isData, isPlainComment, recordsAmong, ROWS_COMPARED } from './find-header.ts';
import {
  isDecoration,
  isDescriptionsRow,
  isGroupRow,
  isUnitsRow,
  isUnlikeRecords,
  joinedNames,
  lacksFirstName,
} from './header-rows.ts';
import { mentionsBalance } from './labels.ts';
import { gapBetweenTables, within, type ColumnRange } from './side-by-side.ts';
import { firstTextRow } from './text-tables.ts';

/** How many rows that are not blank it takes to propose a layout. */
export const LAYOUT_ROWS = 100;
/** Comments down to this line do not count among them. */
const MAX_COMMENT_LINES = 1000;
const MAX_HEADER_ROWS = 3;

/** Where a table starts among the rows of a file, and what its columns are called. */
export type Layout = Readonly<{
  /** Empty when the table has no header. */
  header: readonly Row[];
  names: readonly string[];
  /** The rows above the header. */
  titles: readonly Row[];
  descriptions?: Row;
  units?: Row;
  /** By line, for every row above the first record. */
  roles: ReadonlyMap<number, RowRole>;
  /** The first records, by which later rows are judged. */
  sample: readonly Row[];
  /** The file opens with comments, so that one among the records is a comment too. */
  hasComments: boolean;
  /** More blank rows than this part two blocks. It is 1 in a double-spaced file. */
  spacing: number;
  /** The only columns that are read. */
  columns?: ColumnRange;
}>;

export function countsTowardsLayout(row: Row): boolean {
  return row.cells.some(isFilled) && (row.line > MAX_COMMENT_LINES || !isPlainComment(row));
}

/** The role that the user has given a line, if any. */
export function chosenRoles({
  keepRows,
  skipRows,
  lastRow = Infinity,
}: ReadOptions): (line: number) => RowRole | undefined {
  const [kept, skipped] = [new Set(keepRows), new Set(skipRows)];
  return (line) => {
    if (kept.size > 0 && kept.has(line)) return 'record';
    if (skipped.size > 0 && skipped.has(line)) return 'skipped';
    return line > lastRow ? 'past the end' : undefined;
  };
}

/** Proposes a layout from the first rows of a file, blank ones included. What the options say is not guessed. */
export function proposeLayout(
  head: readonly Row[],
  options: ReadOptions,
  whole = wholeWidthLayout(head, options),
): Layout {
  const layoutWithin = (columns: ColumnRange): Layout => {
    const rows = head.map((row) => within(row, columns));
    if (!rows.some(({ cells }) => cells.length > 0)) throw new FileProblem('the chosen columns hold nothing');
    return { ...wholeWidthLayout(rows, options), columns };
  };
  const { firstColumn, lastColumn } = options;
  if ((firstColumn ?? lastColumn) !== undefined)
    return layoutWithin({ from: (firstColumn ?? 1) - 1, to: lastColumn ?? Infinity });
  const gap = gapBetweenTables(whole.names, whole.sample);
  return gap === undefined ? whole : layoutWithin({ from: 0, to: gap });
}

/** As if all the columns were one table's. */
export function wholeWidthLayout(head: readonly Row[], options: ReadOptions): Layout {
  const chosenRole = chosenRoles(options);
  const { blocks, spacing } = blocksOf(head.filter(({ line }) => (chosenRole(line) ?? 'record') === 'record'));
  const rows = blocks.flat();
  const [from, to] = headerRange(blocks, options);
  const header = rows.slice(from, to);
  const roles = new Map(
    rows.slice(0, to).map(({ line }, index): [number, RowRole] => [line, index < from ? 'title' : 'header']),
  );
  const names = joinedNames(header);

  const beneath: { descriptions?: Row; units?: Row } = {};
  let start = to;
  for (let row; header.length > 0 && (row = rows[start]) && chosenRole(row.line) === undefined; start++) {
    const role = roleBeneath(row, rows.slice(start + 1), names, start > to);
    if (role === undefined) break;
    const isFirst = role !== 'decoration' && beneath[role] === undefined;
    if (isFirst) beneath[role] = row;
    roles.set(row.line, isFirst ? role : 'decoration');
  }
  const sample = rows.slice(start);
  const isShort = header.length === 1 && header[0] !== undefined && lacksFirstName(header[0], sample);
  const titles = rows.slice(0, from);
  return {
    header,
    names: isShort ? ['', ...names] : names,
    titles,
    ...beneath,
    roles,
    sample,
    hasComments: titles.some(isPlainComment),
    spacing,
  };
}

/** For a row between the header and the records. Undefined for the first record. */
function roleBeneath(
  row: Row,
  below: readonly Row[],
  names: readonly string[],
  followsAnother: boolean,
): 'decoration' | 'units' | 'descriptions' | undefined {
  if (!isAllWords(row)) {
    // An opening balance has its label where the records have their date.
    const [label = ''] = filledCells(row);
    const isBalance =
      mentionsBalance(label) && isUnlikeRecords({ ...row, cells: [row.cells[0] ?? null] }, below.slice(0, 2), 1);
    return isBalance ? 'decoration' : undefined;
  }
  if (below[0]?.cells[0]?.startsWith('{"ImportId":')) return 'descriptions';
  const body = recordsAmong(below.slice(0, ROWS_COMPARED));
  if (isDecoration(row, names, body)) return 'decoration';
  if (isUnitsRow(row, body)) return 'units';
  if (!followsAnother && isDescriptionsRow(row, names, body)) return 'descriptions';
  // The last rows may be a footer.
  const records = recordsAmong(below.slice(0, Math.max(ROWS_COMPARED, below.length - ROWS_COMPARED)));
  // Among numbers alone, the same words twice are more likely a record's.
  const isTelling =
    followsAnother || columnKind(records, 0) === 'moment' || new Set(filledCells(row)).size === filledCells(row).length;
  return isTelling && isUnlikeRecords(row, records, followsAnother ? 1 : 2) ? 'descriptions' : undefined;
}

/** The header's place among the rows that are not blank. With no header the range is empty, and starts at the first record. */
function headerRange(
  blocks: readonly (readonly Row[])[],
  { headerRow, headerRows, keepRows }: ReadOptions,
): [from: number, to: number] {
  if (headerRow === 0) return [0, 0];
  const rows = blocks.flat();
  const first = headerRow === undefined ? firstRowOf(blocks) : rows.find(({ line }) => line === headerRow);
  if (first === undefined && headerRow !== undefined)
    throw new FileProblem(`header row ${headerRow} is blank or past the end`);
  if (first === undefined) return [0, 0];
  const at = rows.indexOf(first);
  if (headerRow !== undefined) return [at, at + (headerRows ?? 1)];
  if (keepRows?.includes(first.line)) return [at, at];

  const below = (index: number): Row[] => rows.slice(index + 1, index + 1 + ROWS_COMPARED);
  const groupsNext = (index: number, last: number): boolean => {
    const [upper, lower] = [rows[index], rows[index + 1]];
    if (!upper || !lower || keepRows?.includes(upper.line) || keepRows?.includes(lower.line)) return false;
    return isGroupRow(upper, lower, below(last));
  };
  let [from, last] = [at, at];
  while (last - from + 1 < MAX_HEADER_ROWS && groupsNext(last, last + 1)) last++;
  const isRecord = (): boolean => isData(first, below(at)) || firstTextRow(first, below(at)) === 'record';
  if (last === at && headerRows === undefined && isRecord()) return [at, at];
  while (last - from + 1 < MAX_HEADER_ROWS && groupsNext(from - 1, last)) from--;
  if (headerRows === undefined) return [from, last + 1];
  // Where names are followed by data, the header's other rows lie above them.
  const next = rows[last + 1];
  const endsHere = next === undefined || isData(next, below(last + 1));
  while (endsHere && last - from + 1 < headerRows && rows[from - 1]?.line === (rows[from]?.line ?? 0) - 1) from--;
  from = Math.max(from, last + 1 - headerRows);
  return [from, from + headerRows];
}

function blocksOf(head: readonly Row[]): Readonly<{ blocks: Row[][]; spacing: number }> {
  const filled: { row: Row; blanks: number }[] = [];
  let blanks = 0;
  for (const row of head) {
    if (row.cells.some(isFilled)) filled.push({ row, blanks });
    blanks = filled.at(-1)?.row === row ? 0 : blanks + 1;
  }
  const spacing = filled.length > 2 && filled.slice(1).every((one) => one.blanks > 0) ? 1 : 0;
  const blocks: Row[][] = [];
  for (const one of filled) if (one.blanks > spacing || !blocks.at(-1)?.push(one.row)) blocks.push([one.row]);
  return { blocks, spacing };
}

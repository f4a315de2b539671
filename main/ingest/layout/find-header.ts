import {
  columnKind,
  isAllWords,
  isAlwaysTyped,
  isValue,
  isWords,
  isYear,
  kindOf,
  typedColumns,
} from '#main/ingest/grid/cell-kind.ts';
import { filledCells, filledCount, isFilled, isSparse, span, type Cell, type Row } from '#main/ingest/grid/row.ts';
import { isRule } from './header-rows.ts';
import { isPlaceholder, mentionsBalance, namesDetail } from './labels.ts';

const MAX_TITLE_ROWS = 60;
const MAX_SUMMARY_ROWS = 20;
/** Units, descriptions and the like. */
const MAX_ROWS_BENEATH_NAMES = 3;
export const ROWS_COMPARED = 10;

/** Rows with no gap between them. */
export type Block = readonly Row[];

/** The first row of the first table: its header, or its first record if it has none. */
export function firstRowOf(blocks: readonly Block[]): Row | undefined {
  const rows = blocks.flat();
  if (blocks.length === 1) return rows[headerIndex(rows)];
  const tables: Block[] = [];
  let followsDetails = false;
  for (const [index, block] of blocks.entries()) {
    if (block[0] && rows.indexOf(block[0]) > leadingComments(rows) + MAX_TITLE_ROWS) break;
    const table = headedTable(block);
    const continues = table && index > 0 && mayContinue(blocks.slice(0, index).flat(), table);
    if (continues && !followsDetails) break;
    if (table) tables.push(table);
    if (isSummary(block, table, blocks[index + 1] ?? [])) {
      followsDetails ||= !table && listsDetails(block);
      continue;
    }
    if (table) return table[0];
    const first = block[headerIndex(block)];
    const isNamed = followsDetails && first !== undefined && isNames(first) && !listsDetails(block);
    if (tables.length === 0 && (isNamed || blocks.slice(index + 1).some(headedTable))) return first;
    break;
  }
  const size = (table: Block): number => table.length * filledCount(table[0] as Row);
  return tables.toSorted((a, b) => size(b) - size(a))[0]?.[0] ?? rows[headerIndex(rows)];
}

/** The block from its header on, if it has names over numbers or dates. */
export function headedTable(block: Block): Block | undefined {
  const table = block.slice(headerIndex(block));
  const [first] = table;
  const body = recordsAmong(table.slice(1, 1 + MAX_ROWS_BENEATH_NAMES + ROWS_COMPARED));
  if (first === undefined || isData(first, body)) return undefined;
  // One name is enough beside a blank corner, as over the amounts of a profit and loss account.
  const hasCorner = span(first) === 2 && body.every(({ cells }) => isFilled(cells[0]));
  if (filledCount(first) < 2 && !hasCorner) return undefined;
  const isName = (cell: string): boolean => (kindOf(cell) === 'text' && !isPlaceholder(cell)) || isYear(cell);
  const namesTypedColumn = typedColumns(body).some((column) => isValue(first.cells[column]));
  return namesTypedColumn && filledCells(first).every(isName) ? table : undefined;
}

/** The rows beneath a header, without those of nothing but words that stand over a run of numbers or dates. */
export function recordsAmong(rows: readonly Row[]): readonly Row[] {
  const start = rows.slice(0, 1 + MAX_ROWS_BENEATH_NAMES).findIndex((row) => !isAllWords(row));
  if (start <= 0) return rows;
  const records = rows.slice(start);
  return records[0]?.cells.some((_, column) => isAlwaysTyped(records, column)) ? records : rows;
}

/** Different words in every cell. */
function isNames(row: Row): boolean {
  if (!isAllWords(row)) return false;
  const names = filledCells(row);
  return names.length > 1 && new Set(names).size === span(row) && !names.some(isPlaceholder);
}

/** Whether the rows start with labels such as "Printed:", or several of them with one such as Account or Period. */
function listsDetails(block: Block): boolean {
  const labels = block.map((row) => filledCells(row)[0]?.trim() ?? '');
  const named = labels.filter((label) => label.length <= 30 && namesDetail(label));
  return labels.some((label) => label.endsWith(':')) || new Set(named).size >= Math.max(2, labels.length / 3);
}

/** Whether what looks like a table could be more of the rows above it, with a word among its numbers. */
function mayContinue(above: readonly Row[], [first, ...body]: Block): boolean {
  const [top, ...records] = above.filter((row) => !isComment(row));
  if (top === undefined || first === undefined || filledCount(top) !== filledCount(first) || span(top) !== span(first))
    return false;
  if (records.length === 0) return filledCells(top).every((cell) => isWords(cell) && !cell.trimEnd().endsWith(':'));
  return first.cells.every((_, column) => columnKind(records, column) === columnKind(body, column));
}

/** Titles, comments and lists of details, such as a bank puts above a statement. */
function isSummary(block: Block, table: Block | undefined, next: Block): boolean {
  const nextWidth = Math.max(0, ...next.map(filledCount));
  if (block.every((row) => isComment(row) || filledCount(row) === 1)) return true;
  if (block.length > MAX_SUMMARY_ROWS || next.length === 0) return false;
  const [first, ...records] = table ?? block;
  if (first === undefined || records.length < 2) return true;
  const width = filledCount(first);
  const values = records.flatMap((row) => row.cells.slice(1).filter(isValue));
  const isNarrow = width <= 2 || width * 2 <= nextWidth;
  if (table === undefined && isNarrow && (!isNames(first) || values.some((value) => /\d/.test(value)))) return true;
  // A list of details has a name here, a date there and a number elsewhere.
  const kindsIn = (column: number): number =>
    new Set(records.flatMap(({ cells }) => (isValue(cells[column]) ? kindOf(cells[column]) : []))).size;
  const second = first.cells.findIndex(isFilled) + 1;
  if ((width <= 2 || table === undefined) && kindsIn(second) > 1) return true;
  return (
    listsDetails([first, ...records]) ||
    (records.length <= 4 && [first, ...records].some((row) => mentionsBalance(filledCells(row)[0] ?? ''))) ||
    // A name does not come back as a value of its own column.
    first.cells.some((cell, column) => isFilled(cell) && records.every(({ cells }) => cells[column] === cell)) ||
    records.filter((row) => isSparse(row, width)).length * 2 > records.length
  );
}

/** The first row, unless names follow titles or details, or records follow titles. */
function headerIndex(rows: readonly Row[]): number {
  let best = 0;
  let fullest = 0;
  // The last comment may hold the names.
  const from = Math.max(0, leadingComments(rows) - 1);
  for (const [offset, row] of rows.slice(from, from + MAX_TITLE_ROWS).entries()) {
    const index = from + offset;
    const filled = filledCount(row);
    const mayEndDetails = index > best && index <= best + MAX_SUMMARY_ROWS && isNames(row);
    if (index > 0 && (filled > fullest || mayEndDetails)) {
      const above = rows.slice(0, index);
      const below = rows.slice(index + 1, index + 1 + MAX_ROWS_BENEATH_NAMES + ROWS_COMPARED);
      const body = recordsAmong(below.filter((one) => !isRule(one)));
      if (filled > fullest && (isHeader(row, above, body) || isFirstRecord(row, above, below))) best = index;
      else if (mayEndDetails && endsDetails(row, rows.slice(best, index), body)) best = index;
    }
    if (!isComment(row)) fullest = Math.max(fullest, filled);
  }
  return best;
}

/** Names with no gap between them and the details above, which are unlike the records in their numbers and dates. */
function endsDetails(row: Row, above: Block, body: Block): boolean {
  // Beneath other names as wide as the table, it would be their units or descriptions.
  const words = above.slice(above.findLastIndex((one) => !isAllWords(one)) + 1);
  const mayName = (one: Row): boolean => span(one) === span(row) && (one === above[0] || isNames(one));
  if (words.some(mayName) && !listsDetails(above)) return false;
  const typed = [...row.cells.keys()].filter((column) => isAlwaysTyped(body.slice(0, ROWS_COMPARED), column));
  if (typed.length < 2 || body.slice(0, 2).some((record) => span(record) > span(row))) return false;
  const fits = ({ cells }: Row, column: number): boolean =>
    isValue(cells[column]) && kindOf(cells[column]) === columnKind(body, column);
  const isUnlike = typed.some(
    (column) => !above.some((one) => fits(one, column)) && above.slice(-2).every(({ cells }) => isValue(cells[column])),
  );
  return isUnlike && isSummary(above, headedTable(above), [row, ...body]);
}

/** Records with no names, beneath a title. A list of amounts or addresses has separators too, and its name above it. */
function isFirstRecord(row: Row, above: Block, body: Block): boolean {
  const afterGap = row.line > (above.at(-1)?.line ?? 0) + 1;
  const isTitle = (one: Row): boolean => filledCount(one) === 1 && (afterGap || one.cells.length === 1);
  if (!above.every(isTitle) || filledCount(row) < 3 || row.cells.some((cell) => cell?.startsWith(' '))) return false;
  const hasDates = row.cells.some((_, column) => columnKind(body, column) === 'moment');
  return body.length > 0 && (hasDates || (afterGap && row.cells.some(isWords))) && isData(row, body);
}

function isHeader(row: Row, above: readonly Row[], body: readonly Row[]): boolean {
  const names = filledCells(row);
  if (body.length === 0 || !names.some(isWords)) return false;
  const namesTypedColumn = typedColumns(body).some((column) => isWords(row.cells[column]));
  if (!namesTypedColumn && !names.every((name) => kindOf(name) === 'text' || isYear(name))) return false;
  // A record with stray separators is wider than the rest, and is no header.
  const width = Math.max(...above.filter((title) => !isComment(title)).map(span));
  if (width < span(row) && body.filter((record) => record.cells.length > width).length * 2 <= body.length) return false;

  const afterGap = row.line > (above.at(-1)?.line ?? 0) + 1;
  if (above.some((title) => mayBeHeader(title, row, namesTypedColumn || afterGap))) return false;
  if (above.every((title) => isComment(title) || filledCount(title) === 1)) return !isCornerHeader(above, row);
  if (!namesTypedColumn) return afterGap && above.every((title) => filledCount(title) * 2 <= names.length);
  const allText = [...above, row].every((one) => filledCells(one).every((cell) => kindOf(cell) === 'text'));
  const narrow = above.every((title) => isComment(title) || span(title) * 2 <= span(row));
  const outgrowsAll = names.every(isWords) && [row, ...body].every((one) => span(one) > width);
  return afterGap || narrow || outgrowsAll || (allText && !isCornerHeader(above, row));
}

/** `#id,name` and `name,` could be a comment and a title, but have just the shape of the row beneath. */
function mayBeHeader(title: Row, row: Row, rowStandsOut: boolean): boolean {
  if (title.cells.length !== row.cells.length) return false;
  const isSpaced = ({ cells }: Row): boolean => cells[1]?.startsWith(' ') ?? false;
  if (isPlainComment(title) && isSpaced(title) && !isSpaced(row)) return false;
  if (filledCount(title) === filledCount(row))
    return !rowStandsOut || !(isPlainComment(title) || /^#.*[: ]/.test(title.cells[0] ?? ''));
  return row.cells.length === 2 && title.line === 1 && !rowStandsOut && !isComment(title);
}

/** A header with only its first cell blank, as over a column of row labels. */
function isCornerHeader(above: readonly Row[], row: Row): boolean {
  const [first] = above;
  if (first === undefined || isFilled(first.cells[0]) || !isFilled(row.cells[0])) return false;
  return filledCount(first) === span(row) - 1 && span(first) === span(row);
}

function isComment(row: Row): boolean {
  return (row.cells[0]?.startsWith('#') ?? false) || isPlainComment(row);
}

/** Unlike #id, #1001 or #ff0000, it can be nothing else. */
export function isPlainComment({ cells }: Row): boolean {
  return /^(?:##|(?:#|%|\/\/)(?: |$))/.test(cells[0] ?? '');
}

function leadingComments(rows: readonly Row[]): number {
  return Math.max(
    0,
    rows.findIndex((row) => !isPlainComment(row)),
  );
}

/** Whether the first row has numbers or dates wherever it has a value and the rows below it have those. */
export function isData(first: Row, body: readonly Row[]): boolean {
  if (body.length === 0) {
    const typed = filledCells(first).filter((cell) => kindOf(cell) !== 'text');
    const isName = (cell: string, index: number): boolean => isYear(cell) || Number(cell) === index + 1;
    return typed.length === filledCount(first) || !typed.every(isName);
  }
  if (first.cells.every(isWords)) return false;
  const compared = body.slice(0, ROWS_COMPARED);
  const columns = typedColumns(compared).filter((column) => column < first.cells.length);
  const typed = columns.flatMap((column) => {
    const cell = first.cells[column];
    return isValue(cell) ? [{ cell, column }] : [];
  });
  if (!typed.every(({ cell, column }) => kindOf(cell) === columnKind(compared, column))) return false;
  // A blank corner stands over the row labels of a cross table.
  const hasCorner =
    !isFilled(first.cells[0]) &&
    first.cells.slice(1).every(isFilled) &&
    compared.every(({ cells }) => isFilled(cells[0]));
  if (hasCorner && !typed.some(({ cell }) => kindOf(cell) === 'moment' || /\d[.,]\d\d$/.test(cell))) return false;
  if (typed.length === 0) return columns.length > 0 && first.cells.some((_, column) => recurs(first, compared, column));
  // Years head the columns of a cross table, and 0, 1, 2 those of a data frame that had no names.
  const years = typed.every(
    ({ cell, column }) => isYear(cell) && !compared.every(({ cells }) => isYear(cells[column])),
  );
  const counting = typed.every(({ cell }, index) => Number(cell) === Number(typed[0]?.cell) + index);
  const labelled = typed.length < first.cells.length || typed[0]?.cell === '0';
  return !years && !(counting && labelled && typed.length > 1);
}

/** Whether the row's text comes again in its column, or only its digits change there, as in A1, A2. */
function recurs({ cells }: Row, body: readonly Row[], column: number): boolean {
  const stem = (cell: Cell | undefined): string | undefined => cell?.replace(/\d+/g, '0');
  const own = cells[column];
  return isWords(own) && body.some((row) => stem(row.cells[column]) === stem(own));
}

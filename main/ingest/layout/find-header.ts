import { columnKind, isValue, isWords, isYear, kindOf, typedColumns } from '#main/ingest/grid/cell-kind.ts';
import { filledCells, filledCount, isFilled, isSparse, span, type Row } from '#main/ingest/grid/row.ts';
import { mentionsBalance } from './labels.ts';

const MAX_TITLE_ROWS = 60;
const MAX_SUMMARY_ROWS = 20;
export const ROWS_COMPARED = 10;
/** People write these where a number is not known, so they name no column. */
const PLACEHOLDER = /^\s*(?:unknown|pending|missing|tb[acd]|error)\s*$/i;

/** Rows with no gap between them. */
export type Block = readonly Row[];

/** The first row of the first table: its header, or its first record if it has none. */
export function firstRowOf(blocks: readonly Block[]): Row | undefined {
  const rows = blocks.flat();
  if (blocks.length === 1) return rows[headerIndex(rows)];
  const tables: Block[] = [];
  for (const [index, block] of blocks.entries()) {
    if (block[0] && rows.indexOf(block[0]) > MAX_TITLE_ROWS) break;
    const table = headedTable(block);
    const continues = table && index > 0 && mayContinue(blocks.slice(0, index).flat(), table);
    if (continues) break;
    if (table) tables.push(table);
    if (isSummary(block, table, blocks[index + 1] ?? [])) continue;
    if (table) return table[0];
    if (tables.length === 0 && blocks.slice(index + 1).some(headedTable)) return block[headerIndex(block)];
    break;
  }
  const size = (table: Block): number => table.length * filledCount(table[0] as Row);
  return tables.toSorted((a, b) => size(b) - size(a))[0]?.[0] ?? rows[headerIndex(rows)];
}

/** The block from its header on, if it has names over numbers or dates. */
export function headedTable(block: Block): Block | undefined {
  const table = block.slice(headerIndex(block));
  const [first, ...body] = table.slice(0, 1 + ROWS_COMPARED);
  if (first === undefined || filledCount(first) < 2 || isData(first, body)) return undefined;
  const isName = (cell: string): boolean => (kindOf(cell) === 'text' && !PLACEHOLDER.test(cell)) || isYear(cell);
  const namesTypedColumn = typedColumns(body).some((column) => isValue(first.cells[column]));
  return namesTypedColumn && filledCells(first).every(isName) ? table : undefined;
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
  if (table === undefined && (width <= 2 || width * 2 <= nextWidth)) return true;
  // A list of details has a name here, a date there and a number elsewhere.
  const kinds = new Set(records.flatMap((row) => filledCells(row).slice(1).filter(isValue).map(kindOf)));
  if (width <= 2 && kinds.size > 1) return true;
  const labels = [first, ...records].map((row) => filledCells(row)[0]?.trim() ?? '');
  const isShort = records.length <= 4;
  return (
    labels.some((label) => label.endsWith(':') || (isShort && mentionsBalance(label))) ||
    // A name does not come back as a value of its own column.
    first.cells.some((cell, column) => isFilled(cell) && records.every(({ cells }) => cells[column] === cell)) ||
    records.filter((row) => isSparse(row, width)).length * 2 > records.length ||
    (isShort && width <= 2 && next.length >= 4 * block.length)
  );
}

/** The first row, unless a fuller one that reads like names follows rows that read like titles. */
function headerIndex(rows: readonly Row[]): number {
  let best = 0;
  let fullest = 0;
  for (const [index, row] of rows.slice(0, MAX_TITLE_ROWS).entries()) {
    const filled = filledCount(row);
    if (
      index > 0 &&
      filled > fullest &&
      isHeader(row, rows.slice(0, index), rows.slice(index + 1, index + 1 + ROWS_COMPARED))
    )
      best = index;
    if (!isComment(row)) fullest = Math.max(fullest, filled);
  }
  return best;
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
  if (filledCount(title) === filledCount(row)) return !rowStandsOut || !/^#(?:[ #]|.*[: ])/.test(title.cells[0] ?? '');
  return row.cells.length === 2 && title.line === 1 && !rowStandsOut && !isComment(title);
}

/** A header with only its first cell blank, as over a column of row labels. */
function isCornerHeader(above: readonly Row[], row: Row): boolean {
  const [first] = above;
  if (first === undefined || isFilled(first.cells[0]) || !isFilled(row.cells[0])) return false;
  return filledCount(first) === span(row) - 1 && span(first) === span(row);
}

function isComment({ cells }: Row): boolean {
  return cells[0]?.startsWith('#') ?? false;
}

/** Whether the first row has numbers or dates wherever it has a value and the rows below it have those. */
export function isData(first: Row, body: readonly Row[]): boolean {
  if (body.length === 0) {
    const typed = filledCells(first).filter((cell) => kindOf(cell) !== 'text');
    return typed.length === filledCount(first) || typed.some((cell) => /\d[-.,/:]\d/.test(cell));
  }
  const compared = body.slice(0, ROWS_COMPARED);
  const columns = typedColumns(compared).filter((column) => column < first.cells.length);
  // A blank corner stands over the row labels of a cross table.
  if (
    !isFilled(first.cells[0]) &&
    first.cells.slice(1).every(isFilled) &&
    compared.every(({ cells }) => isFilled(cells[0]))
  )
    return false;
  const typed = columns.flatMap((column) => {
    const cell = first.cells[column];
    return isValue(cell) ? [{ cell, column }] : [];
  });
  if (typed.length === 0 || !typed.every(({ cell, column }) => kindOf(cell) === columnKind(compared, column)))
    return false;
  // Years head the columns of a cross table, and 0, 1, 2 those of a data frame that had no names.
  const years = typed.every(
    ({ cell, column }) => isYear(cell) && !compared.every(({ cells }) => isYear(cells[column])),
  );
  const counting = typed.every(({ cell }, index) => Number(cell) === Number(typed[0]?.cell) + index);
  const labelled = typed.length < first.cells.length || typed[0]?.cell === '0';
  return !years && !(counting && labelled && typed.length > 1);
}

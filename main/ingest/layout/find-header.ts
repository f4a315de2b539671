import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { columnKind, filledCount, isFilled, kindOf, span, type Row } from '#main/ingest/grid/row.ts';

/** How many rows that are not blank it takes to find a table's header. */
export const LAYOUT_ROWS = 100;
const MAX_TITLE_ROWS = 60;
const ROWS_COMPARED = 10;

/** How the first rows of a file divide. None of them is blank. */
export type Layout = Readonly<{ titles: readonly Row[]; header: Row | undefined; body: readonly Row[] }>;

/** `headerRow` is the user's choice of line, or 0 for no header. */
export function findLayout(rows: readonly Row[], headerRow: number | undefined): Layout {
  if (headerRow === 0) return { titles: [], header: undefined, body: rows };
  const index = headerRow === undefined ? headerIndex(rows) : rows.findIndex(({ line }) => line === headerRow);
  if (index < 0) throw new FileProblem(`header row ${headerRow} is blank or past the end`);
  const [header, body] = [rows[index], rows.slice(index + 1)];
  if (headerRow === undefined && index === 0 && header && isData(header, body)) return findLayout(rows, 0);
  return { titles: rows.slice(0, index), header, body };
}

/** The first row, unless a fuller one that reads like names follows rows that read like titles. */
function headerIndex(rows: readonly Row[]): number {
  let best = 0;
  let fullest = 0;
  for (const [index, row] of rows.slice(0, MAX_TITLE_ROWS).entries()) {
    const filled = filledCount(row);
    const body = rows.slice(index + 1, index + 1 + ROWS_COMPARED);
    if (index > 0 && filled > fullest && isHeader(row, rows.slice(0, index), body)) best = index;
    if (!isComment(row)) fullest = Math.max(fullest, filled);
  }
  return best;
}

function isHeader(row: Row, above: readonly Row[], body: readonly Row[]): boolean {
  const names = row.cells.filter(isFilled);
  if (body.length === 0 || !names.some((name) => kindOf(name) === 'text')) return false;
  const namesTypedColumn = row.cells.some(
    (cell, column) => isFilled(cell) && kindOf(cell) === 'text' && (columnKind(body, column) ?? 'text') !== 'text',
  );
  if (!namesTypedColumn && !names.every((name) => kindOf(name) === 'text' || isYear(name))) return false;
  // A record with stray separators is wider than the rest, and is no header.
  const width = Math.max(...above.filter((title) => !isComment(title)).map(span));
  if (width < span(row) && body.filter((record) => record.cells.length > width).length * 2 <= body.length) return false;

  const afterGap = row.line > (above.at(-1)?.line ?? 0) + 1;
  if (above.some((title) => mayBeHeader(title, row, namesTypedColumn || afterGap))) return false;
  if (above.every((title) => isComment(title) || filledCount(title) === 1)) return !isCornerHeader(above, row);
  if (!namesTypedColumn) return afterGap && above.every((title) => filledCount(title) * 2 <= names.length);
  const allText = [...above, row].every(({ cells }) => cells.filter(isFilled).every((cell) => kindOf(cell) === 'text'));
  const narrow = above.every((title) => isComment(title) || span(title) * 2 <= span(row));
  return afterGap || narrow || (allText && !isCornerHeader(above, row));
}

/** `#id,name` and `name,` could be a comment and a title, but have just the shape of the row beneath. */
function mayBeHeader(title: Row, row: Row, rowStandsOut: boolean): boolean {
  if (title.cells.length !== row.cells.length) return false;
  if (filledCount(title) === filledCount(row)) return !rowStandsOut || !/^#[ #]/.test(title.cells[0] ?? '');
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

/** Whether the first row has numbers or dates wherever the rows below it do. */
function isData(first: Row, body: readonly Row[]): boolean {
  if (body.length === 0) return first.cells.filter(isFilled).every((cell) => kindOf(cell) !== 'text');
  const compared = body.slice(0, ROWS_COMPARED);
  const typed = first.cells.flatMap((cell, column) => {
    const kind = columnKind(compared, column) ?? 'text';
    return kind === 'text' ? [] : [{ cell, column, kind }];
  });
  if (typed.length === 0 || !typed.every(({ cell, kind }) => isFilled(cell) && kindOf(cell) === kind)) return false;
  // Years head the columns of a cross table, and 0, 1, 2 those of a data frame that had no names.
  const years = typed.every(
    ({ cell, column }) => isYear(cell) && !compared.every(({ cells }) => isYear(cells[column])),
  );
  const counting = typed.every(({ cell }, index) => Number(cell) === Number(typed[0]?.cell) + index);
  const labelled = typed.length < first.cells.length || typed[0]?.cell === '0';
  return !years && !(counting && labelled && typed.length > 1);
}

function isYear(cell: string | null | undefined): boolean {
  return /^\s*(?:19|20)\d\d\s*$/.test(cell ?? '');
}

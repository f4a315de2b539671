import { isAllWords, isWords } from '#main/ingest/grid/cell-kind.ts';
import { filledCells, isFilled, type Row } from '#main/ingest/grid/row.ts';
import { ROWS_COMPARED } from './find-header.ts';
import { isColumnName } from './labels.ts';

const ADDRESS = /^\S+@\S+\.\w+$|^https?:\/\//;

/** What the first row of a table is, where no column of numbers or dates shows that. Undefined if one may. */
export function firstTextRow(first: Row, below: readonly Row[]): 'header' | 'record' | 'unknown' | undefined {
  // Where files were joined end to end, the header comes again.
  const body = below.slice(0, ROWS_COMPARED).filter(({ cells }) => cells.join() !== first.cells.join());
  if (body.length === 0 || ![first, ...body].every(isAllWords)) return undefined;
  const columns = first.cells.flatMap((cell, column) => {
    const values = body.map(({ cells }) => cells[column]).filter(isWords);
    return isFilled(cell) && values.length > 0 ? [{ cell, values }] : [];
  });
  const isLikeAll = ({ cell, values }: (typeof columns)[number]): boolean =>
    shapeOf(cell) !== cell && values.every((value) => shapeOf(value) === shapeOf(cell));
  if (columns.some((column) => ADDRESS.test(column.cell) && isLikeAll(column))) return 'record';
  if (filledCells(first).some(isColumnName)) return 'header';
  const standsOut = columns.some(({ cell, values }) => {
    const styles = new Set(values.map(styleOf));
    return values.length > 1 && styles.size === 1 && !styles.has(styleOf(cell));
  });
  if (standsOut) return 'header';
  return columns.some((column) => column.values.includes(column.cell) || isLikeAll(column)) ? 'record' : 'unknown';
}

/** The same for all e-mail and web addresses, and for codes that differ only in their digits. */
function shapeOf(cell: string): string {
  return ADDRESS.test(cell) ? '@' : cell.replace(/\d+/g, '#');
}

function styleOf(cell: string): 'address' | 'digits' | 'lower' | 'upper' | 'mixed' {
  if (ADDRESS.test(cell)) return 'address';
  if (/\d/.test(cell)) return 'digits';
  return cell === cell.toLowerCase() ? 'lower' : cell === cell.toUpperCase() ? 'upper' : 'mixed';
}

import type { RowBlock } from '#renderer/api/row-block.ts';
import { guardFormula } from '#shared/formula-guard.ts';
import type { ResultColumn } from '#shared/view.ts';

/** Rows as a spreadsheet reads them from the clipboard. */
export function tabSeparated(block: RowBlock, columns: readonly ResultColumn[]): string {
  return Array.from({ length: block.length }, (_, row) =>
    columns
      .map(({ name, type }) => {
        const value = block.cell(row, name) ?? '';
        const text = type.kind === 'string' ? guardFormula(value) : value;
        return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
      })
      .join('\t'),
  ).join('\n');
}

/** Quotes count only when they enclose a whole cell, so that `"Big" Al` and `5" nail` stay as they are. */
const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/gy;

/** The cells that a spreadsheet or `tabSeparated` put on the clipboard. */
export function parseTabSeparated(text: string): string[][] {
  const rows: string[][] = [];
  let cells: string[] = [];
  for (const { 0: whole, 1: quoted, 2: bare = '', 3: end, index } of text.matchAll(CELL)) {
    const cell = quoted?.replaceAll('""', '"') ?? bare;
    cells.push(cell.startsWith("'") && guardFormula(cell.slice(1)) === cell ? cell.slice(1) : cell);
    if (end === '\t') continue;
    rows.push(cells);
    cells = [];
    if (index + whole.length === text.length) break;
  }
  return rows;
}

import type { RowBlock } from '#renderer/api/row-block.ts';
import { guardFormula } from '#shared/formula-guard.ts';
import type { ResultColumn } from '#shared/view.ts';

/** Text that already has apostrophes before a formula counts too, so that a paste takes away only the one added. */
function needsApostrophe(text: string): boolean {
  const bare = text.replace(/^'+/, '');
  return guardFormula(bare) !== bare;
}

/** Rows as a spreadsheet reads them from the clipboard. */
export function tabSeparated(block: RowBlock, columns: readonly ResultColumn[]): string {
  const lines = Array.from({ length: block.length }, (_, row) =>
    columns
      .map(({ name, type }) => {
        const value = block.cell(row, name) ?? '';
        const text = type.kind === 'string' && needsApostrophe(value) ? `'${value}` : value;
        return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
      })
      .join('\t'),
  );
  // A blank last row needs its own line end, or it would be taken for the end of the row before.
  return lines.join('\n') + (lines.at(-1) === '' ? '\n' : '');
}

/** Quotes count only when they enclose a whole cell, so that `"Big" Al` and `5" nail` stay as they are. */
const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/gy;

/** The cells that a spreadsheet or `tabSeparated` put on the clipboard. */
export function parseTabSeparated(text: string): string[][] {
  const rows: string[][] = [];
  let cells: string[] = [];
  for (const { 0: whole, 1: quoted, 2: bare = '', 3: end, index } of text.matchAll(CELL)) {
    const cell = quoted?.replaceAll('""', '"') ?? bare;
    cells.push(cell.startsWith("'") && needsApostrophe(cell) ? cell.slice(1) : cell);
    if (end === '\t') continue;
    rows.push(cells);
    cells = [];
    if (index + whole.length === text.length) break;
  }
  return rows;
}

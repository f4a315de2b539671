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

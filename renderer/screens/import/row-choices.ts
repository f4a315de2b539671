import type { ReadOptions, ReadSettings, SourceRow } from '#shared/features/import.ts';

// The changes of options that the clicks on a row of the file stand for.

const without = (lines: readonly number[] | undefined, line: number): number[] =>
  lines?.filter((one) => one !== line) ?? [];

/** Imports a row that is left out, or leaves out one that is imported. A second click takes the first back. */
export function toggleRow({ line, role }: SourceRow, { keepRows, skipRows }: ReadOptions): ReadOptions {
  const [kept, skipped] = [without(keepRows, line), without(skipRows, line)];
  if (keepRows?.includes(line) || skipRows?.includes(line)) return { keepRows: kept, skipRows: skipped };
  return role === 'record' ? { skipRows: [...skipped, line] } : { keepRows: [...kept, line] };
}

export function asHeader(line: number, { keepRows, skipRows, lastRow }: ReadOptions): ReadOptions {
  return {
    headerRow: line,
    headerRows: 1,
    keepRows: without(keepRows, line),
    skipRows: without(skipRows, line),
    lastRow: lastRow !== undefined && lastRow > line ? lastRow : undefined,
  };
}

/** Undefined unless the row is just above or just below the header. */
export function intoHeader(
  rows: readonly SourceRow[],
  line: number,
  { headerRow, headerRows = 1 }: ReadSettings,
): ReadOptions | undefined {
  const filled = rows.filter(({ role }) => role !== 'blank');
  const at = filled.findIndex((row) => row.line === line);
  if (!headerRow || filled[at] === undefined || filled[at].role === 'header') return undefined;
  if (filled[at + 1]?.role === 'header') return { headerRow: line, headerRows: headerRows + 1 };
  return filled[at - 1]?.role === 'header' ? { headerRow, headerRows: headerRows + 1 } : undefined;
}

import { readFileSync } from 'node:fs';
import { read, set_cptable, utils, type CellObject, type WorkBook, type WorkSheet } from '@e965/xlsx';
import * as codePages from '@e965/xlsx/dist/cpexcel.full.mjs';
import type { CellReader } from '#main/ingest/grid/cell-table.ts';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkSize, MAX_UNPACKED_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES } from '#main/ingest/problems/limits.ts';
import { numberStyle, type NumberStyle } from './sheets/cell-text.ts';
import { readOneSheet } from './sheets/choose-sheet.ts';
import { readSheet, type SheetGrid } from './sheets/sheet-grid.ts';
import { Archive } from './xlsx/archive.ts';

const SAVE_AS = 'Save it as .xlsx or CSV.';

set_cptable(codePages);

/** For the formats that SheetJS reads. It holds a whole workbook in memory, so it runs in a worker with a cap on that. */
export function workbookReader(format: 'xls' | 'xlsb' | 'excel-xml'): CellReader {
  return async (request, newCells) => {
    checkSize(request.size, MAX_WORKBOOK_BYTES, 'a workbook of its kind', SAVE_AS);
    if (format === 'xlsb') {
      using archive = await Archive.open(request);
      checkSize(
        archive.unpackedBytes(),
        MAX_UNPACKED_WORKBOOK_BYTES,
        'a workbook of its kind once it is unpacked',
        SAVE_AS,
      );
    }
    const bytes = readFileSync(request.path);
    // SheetJS gives the sheets that it has seen the end of, and says nothing of the rest.
    if (format === 'excel-xml' && !/Workbook>\W*$/.test(bytes.subarray(-200).toString('latin1').replaceAll('\0', '')))
      throw new FileProblem('the workbook is cut short', COPY_AGAIN);
    const book = parse(bytes);
    const sheets = book.SheetNames.map((name, index) => ({ name, hidden: !!book.Workbook?.Sheets?.[index]?.Hidden }));
    const facts = { format, from1904: !!book.Workbook?.WBProps?.date1904 };
    return readOneSheet(sheets, request.options.table ?? request.options.sheet, 'sheet', ({ name }) =>
      readSheet(request, newCells, facts, (grid) => scan(book.Sheets[name] ?? {}, grid)),
    );
  };
}

function parse(bytes: Buffer): WorkBook {
  try {
    // Hidden rows and columns come only with the styles.
    return read(bytes, { dense: true, cellNF: true, cellStyles: true, cellText: false, cellHTML: false, UTC: true });
  } catch (error) {
    if (/password|encrypt/i.test(String(error)))
      throw new FileProblem('it is protected by a password', 'Save a copy with no password.');
    throw new FileProblem('the workbook is cut short or damaged, or it is some other Office file', COPY_AGAIN);
  }
}

function scan(sheet: WorkSheet, grid: SheetGrid): void {
  const styles = new Map<CellObject['z'], NumberStyle>();
  const styleOf = (code: CellObject['z']): NumberStyle => {
    if (!styles.has(code))
      styles.set(code, typeof code === 'string' ? numberStyle(0, code) : numberStyle(code ?? 0, undefined));
    return styles.get(code) ?? 'number';
  };
  for (const { s, e } of sheet['!merges'] ?? []) grid.merge({ top: s.r + 1, bottom: e.r + 1, left: s.c, right: e.c });
  const lastColumn = utils.decode_range(sheet['!ref'] ?? 'A1').e.c;
  sheet['!cols']?.forEach((one, column) => one?.hidden && column <= lastColumn && grid.hideColumns(column, column));
  // Both arrays have holes, which `some` and `forEach` pass over.
  (sheet['!data'] ?? []).some((cells, index) => {
    grid.startRow(index + 1, sheet['!rows']?.[index]?.hidden);
    cells?.forEach((cell: CellObject | undefined, column) => {
      if (cell?.v === undefined) return;
      const { t: type, v: value, z: code, f: formula } = cell;
      if (type === 'n') grid.number(column, String(value), styleOf(code), formula);
      else if (value instanceof Date) grid.text(column, value.toISOString().replace(/(?:T00:00:00)?(?:\.000)?Z$/, ''));
      else grid.text(column, type === 'e' ? utils.format_cell(cell) : String(value));
    });
    grid.endRow();
    return grid.hasEnough;
  });
}

import { readOneSheet } from '#main/ingest/formats/sheets/choose-sheet.ts';
import { readSheet } from '#main/ingest/formats/sheets/sheet-grid.ts';
import type { CellReader } from '#main/ingest/grid/cell-table.ts';
import { Archive } from './archive.ts';
import { scanSheet } from './sheet-rows.ts';
import { readWorkbook, tablesOf } from './workbook.ts';

export const readXlsx: CellReader = async (request, newCells, onProgress) => {
  using archive = await Archive.open(request);
  const workbook = await readWorkbook(archive);
  const { sheet: sheetName, table: tableName } = request.options;
  const everyTable =
    tableName === undefined ? [] : await Promise.all(workbook.sheets.map((sheet) => tablesOf(archive, sheet)));
  const named = everyTable.flat().find(({ name }) => name.toLowerCase() === tableName?.toLowerCase());
  return await readOneSheet(workbook.sheets, named?.sheet ?? tableName ?? sheetName, 'sheet', async (sheet) => {
    const totalRows = new Set(
      (await tablesOf(archive, sheet)).flatMap(({ hasTotals, range }) => (hasTotals ? [range.bottom] : [])),
    );
    const { from1904, isUncalculated } = workbook;
    const facts = { format: 'xlsx', from1904, isUncalculated, totalRows, range: named?.range } as const;
    return readSheet(request, newCells, facts, (grid) => scanSheet(archive, workbook, sheet, grid, onProgress));
  });
};

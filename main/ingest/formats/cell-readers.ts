import { join } from 'node:path';
import type { FileFormat } from '#shared/features/import.ts';
import { CellFile } from '#main/ingest/grid/cell-file.ts';
import type { CellReader, CellTable } from '#main/ingest/grid/cell-table.ts';
import type { PrepareTask } from '#main/ingest/reader.ts';

export type CellFormat = Exclude<FileFormat, 'parquet' | 'arrow' | 'duckdb'>;

const sheetJs = (format: 'xls' | 'xlsb' | 'excel-xml') => async (): Promise<CellReader> =>
  (await import('./other-workbooks.ts')).workbookReader(format);
const json = (format: 'json' | 'jsonl') => async (): Promise<CellReader> =>
  (await import('./json/json-cells.ts')).jsonReader(format);

/** A new format takes its reader here, and its signature in `detect.ts`. */
export const CELL_READERS: Readonly<Record<CellFormat, () => Promise<CellReader>>> = {
  csv: async () => (await import('./csv/csv-cells.ts')).readCsv,
  json: json('json'),
  jsonl: json('jsonl'),
  xml: async () => (await import('./xml-records.ts')).readXml,
  xlsx: async () => (await import('./xlsx/xlsx-cells.ts')).readXlsx,
  xls: sheetJs('xls'),
  xlsb: sheetJs('xlsb'),
  ods: async () => (await import('./ods.ts')).readOds,
  'excel-xml': sheetJs('excel-xml'),
  html: async () => (await import('./html-tables.ts')).readHtml,
  sqlite: async () => (await import('./sqlite.ts')).readSqlite,
};

/** Writes the records of a file into the task's folder, as cells that the engine can load. */
export async function writeCells(
  task: PrepareTask & Readonly<{ format: CellFormat }>,
  onProgress: (fraction: number) => void,
): Promise<CellTable> {
  const read = await CELL_READERS[task.format]();
  return read(task, () => new CellFile(join(task.folder, 'cells.csv')), onProgress);
}

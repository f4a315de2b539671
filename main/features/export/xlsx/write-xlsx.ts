import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { ExportPlan } from '#shared/features/privacy.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList } from '#shared/sql.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { inTurn } from '#main/engine/in-turn.ts';
import { countRows } from '#main/query/read-rows.ts';
import { remove } from '#main/system/files.ts';
import { asLines, copyStatement, type OutputTable, type Rows, type Target, type Written } from '../output.ts';
import { fittingWidths, numberFormatOf, unitsOf } from './column-format.ts';
import { cellXml, textCellXml, type CellPlace } from './sheet-cells.ts';
import { sourcesTable } from './sources-sheet.ts';
import { columnLetters, FIRST_FORMAT_STYLE, HEADER_STYLE, sheetNamer, writeWorkbook, type Sheet } from './workbook.ts';

const MAX_ROWS = 1_048_575;
const MAX_COLUMNS = 16_384;
const CHUNK_BYTES = 1 << 20;

type SheetTable = Rows & Readonly<{ name: string; rowCount: number; units: readonly (string | undefined)[] }>;

/** The engine writes the sheets' XML, many times faster than a library could build cell objects. */
export async function writeXlsx(outputs: readonly OutputTable[], target: Target, plan: ExportPlan): Promise<Written> {
  const { workspace, actor, options } = target;
  const nameSheet = sheetNamer();
  const data: (SheetTable & OutputTable)[] = [];
  for (const output of outputs) {
    const { source, sheet } = output.view;
    const dataset = outputs.length > 1 && source.kind === 'dataset' ? source.dataset : undefined;
    const rowCount = await countRows(output.checked, target);
    const subject = dataset === undefined ? 'This table' : `"${dataset}"`;
    checkSize(subject, rowCount, MAX_ROWS, 'row');
    checkSize(subject, output.columns.length, MAX_COLUMNS, 'column');
    const units = await workspace.read((catalog) => unitsOf(catalog, output));
    data.push({ ...output, name: nameSheet(sheet ?? dataset ?? 'Data'), rowCount, units });
  }
  const tables: SheetTable[] = [...data];
  if (options.sourcesSheet) {
    const sources = await workspace.read((catalog) => sourcesTable(catalog, data, plan, actor));
    tables.push({ ...sources, name: nameSheet('Sources'), units: [] });
  }
  await writeSheets(tables, target);
  return { rowCount: data.reduce((sum, table) => sum + table.rowCount, 0), guardedCells: 0 };
}

export async function writeSheets(tables: readonly SheetTable[], target: Target): Promise<void> {
  const { workspace, onProgress } = target;
  await using folder = await workspace.scratch.newFolder();
  const rowCount = tables.reduce((sum, table) => sum + table.rowCount, 0);
  const numberFormats: string[] = [];
  const styleOf = (format: string | null): number => {
    if (format !== null && !numberFormats.includes(format)) numberFormats.push(format);
    return format === null ? 0 : FIRST_FORMAT_STYLE + numberFormats.indexOf(format);
  };
  const sheets: Sheet[] = [];
  let rowsBefore = 0;
  for (const table of tables) {
    const before = rowsBefore;
    rowsBefore += table.rowCount;
    const report = (fraction: number): void =>
      onProgress?.(Math.min(1, (before + fraction * table.rowCount) / Math.max(1, rowCount)));
    const styles = table.columns.map(({ type }, index) => styleOf(numberFormatOf(type, table.units[index])));
    sheets.push({
      name: table.name,
      rowCount: table.rowCount,
      widths: await fittingWidths(table, table.units, target),
      rows: sheetRows(table, styles, { ...target, onProgress: report }, folder.path),
    });
  }
  await writeWorkbook({ sheets, numberFormats }, target.path, target.signal);
}

function checkSize(subject: string, count: number, limit: number, unit: string): void {
  if (count <= limit) return;
  const message = `${subject} has ${countOf(count, unit)}, and a sheet holds ${countOf(limit, unit)}.`;
  throw new UserError('refused', message, { hint: 'Export it as CSV or Parquet, or filter it first.' });
}

/** Numbering the rows holds the engine to one core, so they are packed on another while it writes. */
async function* sheetRows(
  table: Rows,
  styles: readonly number[],
  target: Target,
  folder: string,
): AsyncGenerator<Uint8Array> {
  const { columns } = table;
  const placeOf = (column: number, name: string, more = ''): CellPlace => ({
    name,
    start: sql`${`<c r="${columnLetters(column)}`}, "row", ${more}`,
  });
  const header = columns.map(({ name }, index) =>
    textCellXml(sql`${name}`, placeOf(index, name, `" s="${HEADER_STYLE}`)),
  );
  const body = columns.map(({ name, type, value }, index) =>
    cellXml(value, type, styles[index] ?? 0, placeOf(index, name)),
  );
  const pieces = [
    { cells: header, rows: sql`(SELECT 1) AS source` },
    ...table.pieces.map((rows) => ({ cells: body, rows })),
  ];
  // A piece's row numbers continue from the previous piece, so it waits for that one's count.
  let written = Promise.resolve(0);
  const write = async (
    { cells, rows }: (typeof pieces)[number],
    index: number,
    options: QueryOptions,
  ): Promise<string> => {
    const path = join(folder, `rows-${index}.xml`);
    await (written = written.then(async (before) => {
      const query = sql`SELECT concat('<row r="', "row", '">', ${sqlList(cells)}, '</row>')
        FROM (SELECT *, CAST(row_number() OVER () + ${before} AS VARCHAR) AS "row" FROM ${rows}) AS source`;
      return before + (await target.engine.count(copyStatement(query, path, asLines), options));
    }));
    return path;
  };
  for await (const path of inTurn(pieces, write, target)) {
    yield* createReadStream(path, { highWaterMark: CHUNK_BYTES });
    await remove(path);
  }
}

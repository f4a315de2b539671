import { join } from 'node:path';
import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import { followFile } from '../follow-file.ts';
import { asLines, copyTo, type Output, type Written } from '../output.ts';
import { cellXml, MAX_CELL_LENGTH, numberFormatOf, textCellXml, TOO_LONG, type CellPlace } from './sheet-cells.ts';
import { columnLetters, FIRST_FORMAT_STYLE, HEADER_STYLE, writeWorkbook } from './workbook.ts';

const MAX_ROWS = 1_048_575;
const MAX_COLUMNS = 16_384;
const hint = 'Export it as CSV or Parquet, or filter it first.';

/** The engine writes the sheet's XML, many times faster than a library could build cell objects. */
export async function writeXlsx(output: Output): Promise<Written> {
  const { columns } = output;
  const rowCount = await output.countRows();
  checkSize(rowCount, MAX_ROWS, 'row');
  checkSize(columns.length, MAX_COLUMNS, 'column');
  const numberFormats = [...new Set(columns.flatMap(({ type }) => numberFormatOf(type) ?? []))];
  await using folder = await output.workspace.scratch.newFolder();
  const sheet = {
    rows: sheetRows(output, numberFormats, folder.path),
    lastCell: `${columnLetters(columns.length - 1)}${rowCount + 1}`,
    numberFormats,
    widths: columns.map(({ name, type }) => widthOf(name, type)),
  };
  try {
    await writeWorkbook(sheet, output.path, output.signal);
  } catch (error) {
    const column =
      error instanceof EngineError ? columns[Number(error.message.split(TOO_LONG)[1]?.match(/^ \d+/)?.[0])] : undefined;
    if (column === undefined) throw error;
    throw new UserError(
      'refused',
      `"${column.name}" has a value longer than the ${countOf(MAX_CELL_LENGTH, 'character')} that a cell holds.`,
      { hint },
    );
  }
  return { rowCount, guardedCells: 0 };
}

function checkSize(count: number, limit: number, unit: string): void {
  if (count <= limit) return;
  const message = `This table has ${countOf(count, unit)}, and a sheet holds ${countOf(limit, unit)}.`;
  throw new UserError('refused', message, { hint });
}

/** In characters. */
function widthOf(name: string, { kind }: DataType): number {
  const usual = kind === 'string' || kind === 'timestamp' || kind === 'long' ? 20 : 12;
  return Math.min(50, Math.max(name.length + 2, usual));
}

/** Numbering the rows holds the engine to one core, so they are packed on another while it writes. */
async function* sheetRows(
  output: Output,
  numberFormats: readonly string[],
  folder: string,
): AsyncGenerator<Uint8Array> {
  const { columns, pieces } = output;
  const placeOf = (column: number, more = ''): CellPlace => ({
    column,
    start: sql`${`<c r="${columnLetters(column)}`}, "row", ${more}`,
  });
  const header = columns.map(({ name }, index) => textCellXml(sql`${name}`, placeOf(index, `" s="${HEADER_STYLE}`)));
  const body = columns.map(({ type, value }, index) => {
    const format = numberFormatOf(type);
    const style = format === null ? 0 : FIRST_FORMAT_STYLE + numberFormats.indexOf(format);
    return cellXml(value, type, style, placeOf(index));
  });
  const stretches = [{ cells: header, rows: sql`SELECT 1` }, ...pieces.map((rows) => ({ cells: body, rows }))];
  let written = 0;
  for (const [index, { cells, rows }] of stretches.entries()) {
    const path = join(folder, `rows-${index}.xml`);
    const query = sql`SELECT concat('<row r="', "row", '">', ${sqlList(cells)}, '</row>')
      FROM (SELECT *, CAST(row_number() OVER () + ${written} AS VARCHAR) AS "row" FROM (${rows})) AS source`;
    const onProgress = (fraction: number): void =>
      output.onProgress?.(Math.max(0, index - 1 + fraction) / pieces.length);
    const write = (signal: AbortSignal): Promise<number> =>
      copyTo(output, query, asLines, { path, signal, onProgress, isFollowed: true });
    written += yield* followFile(path, write, output.signal);
  }
}

import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList } from '#shared/sql.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { inTurn } from '#main/engine/in-turn.ts';
import { countRows } from '#main/query/read-rows.ts';
import { remove } from '#main/system/files.ts';
import { asLines, copyStatement, type Output, type Written } from '../output.ts';
import { cellXml, numberFormatOf, textCellXml, type CellPlace } from './sheet-cells.ts';
import { columnLetters, FIRST_FORMAT_STYLE, HEADER_STYLE, writeWorkbook } from './workbook.ts';

const MAX_ROWS = 1_048_575;
const MAX_COLUMNS = 16_384;
const CHUNK_BYTES = 1 << 20;

/** The engine writes the sheet's XML, many times faster than a library could build cell objects. */
export async function writeXlsx(output: Output): Promise<Written> {
  const { columns } = output;
  const rowCount = await countRows(output.checked, output);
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
  await writeWorkbook(sheet, output.path, output.signal);
  return { rowCount, guardedCells: 0 };
}

function checkSize(count: number, limit: number, unit: string): void {
  if (count <= limit) return;
  const message = `This table has ${countOf(count, unit)}, and a sheet holds ${countOf(limit, unit)}.`;
  throw new UserError('refused', message, { hint: 'Export it as CSV or Parquet, or filter it first.' });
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
  const { columns } = output;
  const placeOf = (column: number, name: string, more = ''): CellPlace => ({
    name,
    start: sql`${`<c r="${columnLetters(column)}`}, "row", ${more}`,
  });
  const header = columns.map(({ name }, index) =>
    textCellXml(sql`${name}`, placeOf(index, name, `" s="${HEADER_STYLE}`)),
  );
  const body = columns.map(({ name, type, value }, index) => {
    const format = numberFormatOf(type);
    const style = format === null ? 0 : FIRST_FORMAT_STYLE + numberFormats.indexOf(format);
    return cellXml(value, type, style, placeOf(index, name));
  });
  const pieces = [
    { cells: header, rows: sql`(SELECT 1) AS source` },
    ...output.pieces.map((rows) => ({ cells: body, rows })),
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
      return before + (await output.engine.count(copyStatement(query, path, asLines), options));
    }));
    return path;
  };
  for await (const path of inTurn(pieces, write, output)) {
    yield* createReadStream(path, { highWaterMark: CHUNK_BYTES });
    await remove(path);
  }
}

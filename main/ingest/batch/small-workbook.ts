import type { ReadRequest } from '#main/ingest/reader.ts';
import { Archive } from '#main/ingest/formats/xlsx/archive.ts';
import { copySheet } from '#main/ingest/formats/xlsx/prepare-xlsx.ts';
import { HeldCells, type SmallText } from './small-text.ts';
import { spellingKey } from './spelling-key.ts';

/** A sheet's XML is several times as long as its values. */
const SMALL_WORKBOOK_BYTES = 8_000_000;
/** Has a digit beside a point or a comma, and no letter but an exponent's. */
const MARKED_NUMBER = /^(?=.*(?:\d[.,]|[.,]\d))[^a-df-z]*$/is;

/** Undefined if it must be read alone. */
export async function readSmallWorkbook(request: ReadRequest): Promise<SmallText | undefined> {
  using archive = await Archive.open(request);
  if (archive.unpackedBytes > SMALL_WORKBOOK_BYTES) return undefined;
  let cells = new HeldCells();
  const { table, sheet, sheets } = await copySheet(() => (cells = new HeldCells()), archive, request);
  const { headers, headerRow, ownFractions, source, totalsAt } = table;
  // Marks that a person typed are settled by other rules than a sheet's own, and a batch has one set of rules.
  const hasTypedMarks = cells.rows.some((row) =>
    row.some((cell, column) => !ownFractions.has(column) && MARKED_NUMBER.test(cell ?? '')),
  );
  if (totalsAt !== undefined || hasTypedMarks) return undefined;
  const key = JSON.stringify([
    'xlsx',
    headers,
    spellingKey(cells.rows, source.width, headers, request.options).columns,
  ]);
  return { key, table, lines: cells.lines, settings: { format: 'xlsx', headerRow, sheet, sheets } };
}

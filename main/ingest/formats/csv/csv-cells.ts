import type { NewCells } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import type { Row } from '#main/ingest/grid/row.ts';
import { TableBuilder } from '#main/ingest/layout/table-builder.ts';
import { Tally } from '#main/ingest/problems/wording.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { openText, type TextFile } from '#main/ingest/source/text-file.ts';
import { sniff, type Sniffed } from './dialect.ts';
import { readRecords } from './records.ts';

export async function readCsv(
  request: ReadRequest,
  newCells: NewCells,
  onProgress?: (fraction: number) => void,
): Promise<CellTable> {
  const text = await openText(request);
  return copyRecords(request, text, sniff(text, request.options), newCells, onProgress);
}

export function copyRecords(
  request: ReadRequest,
  text: TextFile,
  { dialect, hasSeparatorLine, layout }: Sniffed,
  newCells: NewCells,
  onProgress?: (fraction: number) => void,
): CellTable {
  using file = newCells();
  const builder = new TableBuilder(file, request, 'line', dialect.spaced ? undefined : layout);
  const [strays, formulas] = [new Tally(), new Tally()];
  let openEnded: Row | undefined;
  for (const record of readRecords(text.chunks(onProgress), dialect)) {
    if (hasSeparatorLine && record.line === 1) continue;
    if (record.strayQuote) strays.add(record.line);
    if (record.hasFormulaText) formulas.add(record.line);
    if (record.openEnded) openEnded = record;
    builder.add(record);
    if (builder.hasEnough) break;
  }
  const table = builder.finish(openEnded);
  const { delimiter, widths, aligned } = dialect;
  const isGuessed = (aligned || widths) && !request.options.widths && !request.options.delimiter;
  return {
    ...table,
    settings: { format: 'csv', encoding: text.encoding, delimiter, widths, ...table.settings },
    encodings: text.encodings(),
    notes: [
      ...(isGuessed ? ['Read the columns as parted by spaces (--widths, --delimiter).'] : []),
      ...table.notes,
      ...strays.notes('line', 'Kept stray quotes as text'),
      ...formulas.notes('line', 'Read cells written as ="text" as that text'),
      ...text.notes(),
    ],
  };
}

import { sniff } from '#main/ingest/csv/dialect.ts';
import { copyRecords } from '#main/ingest/csv/prepare-csv.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { CellWriter } from '#main/ingest/table/cell-file.ts';
import type { Cell } from '#main/ingest/table/row.ts';
import type { TextTable } from '#main/ingest/table/table-builder.ts';
import { openText } from '#main/ingest/text-file.ts';
import type { ReadSettings } from '#shared/import.ts';
import { spellingKey } from './spelling-key.ts';

class HeldCells extends CellWriter {
  readonly path = '';
  readonly lines: string[] = [];
  readonly rows: (readonly (Cell | undefined)[])[] = [];

  protected put(line: string, cells: readonly (Cell | undefined)[]): void {
    this.lines.push(line);
    this.rows.push(cells);
  }
}

export type SmallCsv = Readonly<{
  /** Equal for files that can be read as one table with the same result. */
  key: string;
  table: TextTable;
  lines: readonly string[];
  settings: ReadSettings;
}>;

/** Reads a delimited file in memory, with its own encoding, dialect and layout. Undefined if it must be read alone. */
export function readSmallCsv(request: ReadRequest): SmallCsv | undefined {
  const text = openText(request);
  const sniffed = sniff(text, request.options);
  const cells = new HeldCells();
  const table = copyRecords(cells, request, text, sniffed);
  // Only the engine can tell whether such a row is the sum of the others.
  if (table.totalsAt !== undefined) return undefined;
  const { headers, headerRow, source } = table;
  const { delimiter } = sniffed.dialect;
  const spelling = spellingKey(cells.rows, source.width, headers, { ...request.options, separator: delimiter ?? '' });
  return {
    key: JSON.stringify([headers, delimiter, spelling]),
    table,
    lines: cells.lines,
    settings: { format: 'csv', encoding: text.encoding, delimiter, headerRow },
  };
}

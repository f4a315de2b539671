import type { ReadSettings } from '#shared/features/import.ts';
import { sniff } from '#main/ingest/formats/csv/dialect.ts';
import { copyRecords } from '#main/ingest/formats/csv/prepare-csv.ts';
import { copyJson } from '#main/ingest/formats/json/prepare-json.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { openText } from '#main/ingest/source/text-file.ts';
import { CellWriter } from '#main/ingest/grid/cell-file.ts';
import type { ColumnPlan } from '#main/ingest/types/column-plan.ts';
import type { Cell } from '#main/ingest/grid/row.ts';
import type { TextTable } from '#main/ingest/layout/table-builder.ts';
import { spellingKey } from './spelling-key.ts';

export class HeldCells extends CellWriter {
  readonly path = '';
  readonly lines: string[] = [];
  readonly rows: (readonly (Cell | undefined)[])[] = [];

  protected put(line: string, cells: readonly (Cell | undefined)[]): void {
    this.lines.push(line);
    this.rows.push(cells);
  }

  [Symbol.dispose](): void {}
}

export type SmallText = Readonly<{
  /** Equal for files that can be read as one table with the same result. */
  key: string;
  table: TextTable;
  lines: readonly string[];
  settings: ReadSettings;
  columns?: readonly ColumnPlan[];
  lendsPoint?: boolean;
}>;

/** Reads a delimited file in memory, with its own encoding, dialect and layout. Undefined if it must be read alone. */
export function readSmallCsv(request: ReadRequest): SmallText | undefined {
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
    key: JSON.stringify([headers, delimiter, spelling.columns]),
    lendsPoint: spelling.lendsPoint,
    table,
    lines: cells.lines,
    settings: { format: 'csv', encoding: text.encoding, delimiter, headerRow },
  };
}

export function readSmallJson(request: ReadRequest, format: 'json' | 'jsonl'): SmallText | undefined {
  let cells = new HeldCells();
  const { table, columns, encoding } = copyJson(() => (cells = new HeldCells()), {
    ...request,
    lines: format === 'jsonl',
  });
  if (table.totalsAt !== undefined) return undefined;
  const spelling = spellingKey(cells.rows, table.source.width, table.headers, request.options);
  const key = JSON.stringify([format, table.headers, columns, spelling.columns]);
  return { key, table, columns, lines: cells.lines, settings: { format, encoding } };
}

import type { PrivacyLimit } from '#shared/features/privacy.ts';
import { sql } from '#shared/sql.ts';
import type { Exported, ExportFormat, View } from '#shared/view.ts';
import { cellName, fuseScans, idsOf, inSlices } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import { openView } from '#main/query/checked-view.ts';
import { countRows } from '#main/query/read-rows.ts';
import { propertiesOf } from './exported-properties.ts';
import type { Output, Writer } from './output.ts';
import { writeDelimited } from './write-delimited.ts';
import { writeJsonLines } from './write-json-lines.ts';
import { writeParquetFile } from './write-parquet-file.ts';

const writers: Readonly<Record<ExportFormat, Writer>> = {
  csv: (output) => writeDelimited(output, ','),
  tsv: (output) => writeDelimited(output, '\t'),
  xlsx: async (output) => (await import('./xlsx/write-xlsx.ts')).writeXlsx(output),
  jsonl: writeJsonLines,
  parquet: writeParquetFile,
};

type Target = Omit<Output, 'pieces' | 'columns' | 'countRows' | 'properties'> &
  Readonly<{
    /** For a reader that takes each piece while the next is written. */
    sliceRows?: number;
  }>;

/** A workbook is packed as its rows are written, and its XML is many times their size. */
const SHEET_PIECES_PER_SLICE = 16;

/** Writes the view's rows, in order, to a new file. */
export async function writeRows(
  view: View,
  format: ExportFormat,
  target: Target,
  limit?: PrivacyLimit,
): Promise<Exported> {
  const checked = await openView(view, target, limit);
  const { columns, relation } = checked.table;
  const parts = await checked.emit(columns.values(), 'ordered');
  const sliceRows =
    format === 'xlsx' ? Math.ceil(target.engine.settings.sliceRows / SHEET_PIECES_PER_SLICE) : target.sliceRows;
  const pieces = (sliceRows ? inSlices(parts, sliceRows) : fuseScans(parts)).map(
    (part) => sql`(${rowsOf(part, idsOf(columns.values()), relation.order)}) AS source`,
  );
  const written = await writers[format]({
    ...target,
    pieces,
    columns: Array.from(columns, ([name, { id, type }]) => ({ name, type, value: sql`source.${cellName(id)}` })),
    countRows: () => countRows(checked, target),
    properties: () => target.workspace.read((catalog) => propertiesOf(catalog, view, checked)),
  });
  return { ...written, privacy: checked.privacy() };
}

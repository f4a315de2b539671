import type { PrivacyLimit } from '#shared/features/privacy.ts';
import { sql } from '#shared/sql.ts';
import type { Exported, ExportFormat, View } from '#shared/view.ts';
import { cellName, fuseScans, idsOf, inSlices } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import { openView } from '#main/query/checked-view.ts';
import type { Output, Written } from './output.ts';
import { writeParquetFile } from './write-parquet-file.ts';
import { writeDelimited, writeJsonLines } from './write-text.ts';

const writers: Readonly<Record<ExportFormat, (output: Output) => Promise<Written>>> = {
  csv: (output) => writeDelimited(output, ','),
  tsv: (output) => writeDelimited(output, '\t'),
  xlsx: async (output) => (await import('./xlsx/write-xlsx.ts')).writeXlsx(output),
  jsonl: writeJsonLines,
  parquet: writeParquetFile,
};

type Target = Omit<Output, 'pieces' | 'columns' | 'view' | 'checked'> &
  Readonly<{
    /** Cuts large scans into pieces of this size, for a reader that takes one while the next is written. */
    sliceRows?: number;
  }>;

/** A sheet's XML is many times the size of its rows, so it is written and zipped in small pieces. */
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
    view,
    checked,
  });
  return { ...written, privacy: checked.privacy() };
}

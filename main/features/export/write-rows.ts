import type { PrivacyLimit } from '#shared/features/privacy.ts';
import { sql } from '#shared/sql.ts';
import type { Exported, ExportFormat, View } from '#shared/view.ts';
import { cellName, idsOf } from '#main/engine/part.ts';
import { inPieces, inSlices } from '#main/engine/files/pieces.ts';
import { openPipeline } from '#main/query/pipeline.ts';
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

/** Writes the view's rows, in order, to a new file. */
export async function writeRows(
  view: View,
  format: ExportFormat,
  target: Omit<Output, 'pieces' | 'columns' | 'countRows' | 'properties'>,
  limit?: PrivacyLimit,
): Promise<Exported> {
  const pipeline = await openPipeline(view, target, limit);
  const { columns, relation } = pipeline.table;
  const parts = await pipeline.emit(columns.values(), 'ordered');
  // The first piece of a file that is followed cannot be written the quick way, so it is kept small.
  const pieces = inPieces(
    target.isFollowed ? parts.flatMap((part) => inSlices(part, target.engine.settings.sliceRows)) : parts,
    idsOf(columns.values()),
    relation.order,
  );
  const written = await writers[format]({
    ...target,
    pieces,
    columns: Array.from(columns, ([name, { id, type }]) => ({ name, type, value: sql`source.${cellName(id)}` })),
    countRows: () => countRows(pipeline, target),
    properties: () => target.workspace.read((catalog) => propertiesOf(catalog, view, pipeline)),
  });
  return { ...written, privacy: pipeline.privacy() };
}

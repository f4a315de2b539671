import type { Property } from '#shared/model.ts';
import { PRIVACY_KEY, type PrivacyLimit } from '#shared/features/privacy.ts';
import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import type { Exported, ExportFormat, View } from '#shared/view.ts';
import { joinLines, joinParquet, withOptionalColumns } from '#main/engine/join-files.ts';
import { cellName, idsOf } from '#main/engine/part.ts';
import { inPieces, inSlices } from '#main/engine/pieces.ts';
import { openPipeline, resultColumns, type Pipeline } from '#main/rows/pipeline.ts';
import { countRows } from '#main/rows/read-rows.ts';
import { rowGroupOptions } from '#main/tables/write-parquet.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { findDataset } from '#main/workspace/datasets.ts';
import { listProperties } from '#main/workspace/properties.ts';
import { asLines, copyTo, refuseCaseTwins, writeOutput, type Output, type Writer } from './output.ts';
import { writeDelimited } from './write-delimited.ts';

const writers: Readonly<Record<ExportFormat, Writer>> = {
  csv: (output) => writeDelimited(output, ','),
  tsv: (output) => writeDelimited(output, '\t'),
  xlsx: async (output) => (await import('./write-xlsx.ts')).writeXlsx(output),

  async jsonl(output) {
    const line = jsonObject(output.columns.map(({ name, type, value }) => ({ name, json: jsonOf(value, type) })));
    const rowCount = await writeOutput(output, joinLines, (piece) =>
      copyTo(output, sql`SELECT ${line} FROM ${piece.rows}`, asLines, piece),
    );
    return { rowCount, guardedCells: 0 };
  },

  async parquet(output) {
    const { columns } = output;
    refuseCaseTwins(columns.map(({ name }) => name));
    const selected = columns.map(
      ({ name, type, value }) => sql`CAST(${value} AS ${sqlType(type, 'zoned')}) AS ${sqlName(name)}`,
    );
    const properties = await output.properties();
    const schema =
      properties.length === 0 ? null : (await import('./arrow-schema.ts')).arrowSchema(columns, properties);
    const metadata = schema === null ? sql`` : sql`, KV_METADATA {'ARROW:schema': ${schema}}`;
    const options = sql`FORMAT parquet, ${rowGroupOptions({ columns: columns.length, bytes: 0 })}${metadata}`;
    const rowCount = await writeOutput(output, joinParquet, (piece) => {
      const query = sql`SELECT ${sqlList(selected)} FROM ${piece.rows}`;
      return copyTo(
        output,
        output.pieces.length > 1 ? withOptionalColumns(query, columns.length) : query,
        options,
        piece,
      );
    });
    return { rowCount, guardedCells: 0 };
  },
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
  const pieces = inPieces(target.isFollowed ? parts.flatMap(inSlices) : parts, idsOf(columns.values()), relation.order);
  if (!target.isFollowed) await target.workspace.segmentChecks.refuseDamage(pieces, target.signal);
  const written = await writers[format]({
    ...target,
    pieces,
    columns: Array.from(columns, ([name, { id, type }]) => ({ name, type, value: sql`source.${cellName(id)}` })),
    countRows: () => countRows(pipeline, target),
    properties: () => target.workspace.read((catalog) => propertiesOf(catalog, view, pipeline)),
  });
  return { ...written, privacy: pipeline.privacy() };
}

/**
 * A dataset's own properties go with its rows, and an attribute's with a column that is that attribute
 * unchanged. Each column carries the privacy level that it has here, however it came by it.
 */
function propertiesOf(catalog: Catalog, { source }: View, pipeline: Pipeline): Omit<Property, 'dataset'>[] {
  const all = [...pipeline.context.datasets.keys()].flatMap((id) => listProperties(catalog, id));
  const columns = resultColumns(pipeline);
  const name = source.kind === 'dataset' ? findDataset(catalog, source.dataset)?.name : undefined;
  // A default level would classify, on import, a column that is not classified here.
  const hasUnclassified = columns.some(({ privacy }) => privacy === 'Unclassified');
  const own = all.filter(
    ({ dataset, attribute, key }) =>
      dataset === name && attribute === null && !(key === PRIVACY_KEY && hasUnclassified),
  );
  const fallback = own.find(({ key }) => key === PRIVACY_KEY)?.value ?? 'Unclassified';
  const ofColumns = columns.flatMap(({ name: attribute, privacy, change, sources: [only, ...others] }) => {
    const isUnchanged = change === null && others.length === 0;
    const kept = isUnchanged
      ? all.filter((one) => one.dataset === only?.dataset && one.attribute === only.attribute)
      : [];
    const needsLevel =
      privacy !== 'Unclassified' && (privacy !== fallback || kept.some(({ key }) => key === PRIVACY_KEY));
    const level = needsLevel ? [{ key: PRIVACY_KEY, value: privacy }] : [];
    return [...level, ...kept.filter(({ key }) => key !== PRIVACY_KEY)].map(({ key, value }) => ({
      attribute,
      key,
      value,
    }));
  });
  return [...own, ...ofColumns];
}

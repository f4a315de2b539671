import type { Property } from '#shared/model.ts';
import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import type { ExportFormat, View } from '#shared/view.ts';
import { allRows, cellName, idsOf } from '#main/engine/part.ts';
import { openPipeline, resultColumns, type Pipeline } from '#main/rows/pipeline.ts';
import { countRows } from '#main/rows/read-rows.ts';
import { rowGroupOptions } from '#main/tables/write-parquet.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { findDataset } from '#main/workspace/datasets.ts';
import { listProperties } from '#main/workspace/properties.ts';
import { asLines, copyTo, refuseCaseTwins, type Output, type Writer, type Written } from './output.ts';
import { writeDelimited } from './write-delimited.ts';

const writers: Readonly<Record<ExportFormat, Writer>> = {
  csv: (output) => writeDelimited(output, ','),
  tsv: (output) => writeDelimited(output, '\t'),
  xlsx: async (output) => (await import('./write-xlsx.ts')).writeXlsx(output),

  async jsonl(output) {
    const line = jsonObject(output.columns.map(({ name, type, value }) => ({ name, json: jsonOf(value, type) })));
    return { rowCount: await copyTo(output, sql`SELECT ${line} FROM ${output.rows}`, asLines), guardedCells: 0 };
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
    return {
      rowCount: await copyTo(output, sql`SELECT ${sqlList(selected)} FROM ${output.rows}`, options),
      guardedCells: 0,
    };
  },
};

/** Writes the view's rows, in order, to a new file. */
export async function writeRows(
  view: View,
  format: ExportFormat,
  target: Omit<Output, 'rows' | 'columns' | 'countRows' | 'properties'>,
): Promise<Written> {
  const pipeline = await openPipeline(view, target);
  const { columns, relation } = pipeline.table;
  const rows = allRows(await pipeline.emit(columns.values(), 'ordered'), idsOf(columns.values()), relation.order);
  return writers[format]({
    ...target,
    rows: sql`(${rows}) AS source`,
    columns: Array.from(columns, ([name, { id, type }]) => ({ name, type, value: sql`source.${cellName(id)}` })),
    countRows: () => countRows(pipeline, target),
    properties: () => target.workspace.read((catalog) => propertiesOf(catalog, view, pipeline)),
  });
}

/** A dataset's own properties go with its rows, and an attribute's with a column that is that attribute unchanged. */
function propertiesOf(catalog: Catalog, { source }: View, pipeline: Pipeline): Omit<Property, 'dataset'>[] {
  const all = [...pipeline.context.datasets.keys()].flatMap((id) => listProperties(catalog, id));
  const own = source.kind === 'dataset' ? findDataset(catalog, source.dataset)?.name : undefined;
  return [
    ...all.filter(({ dataset, attribute }) => dataset === own && attribute === null),
    ...resultColumns(pipeline).flatMap(({ name, change, sources: [only, ...others] }) => {
      if (change !== null || only === undefined || others.length > 0) return [];
      return all
        .filter(({ dataset, attribute }) => dataset === only.dataset && attribute === only.attribute)
        .map((property) => ({ ...property, attribute: name }));
    }),
  ];
}

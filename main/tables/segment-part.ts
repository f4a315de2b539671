import { types, type DataType } from '#shared/data-type.ts';
import { hiddenColumns } from '#shared/language/hidden-columns.ts';
import type { ScanField } from '#shared/language/plan.ts';
import { identityOf, internalIdOf, rowNumberOf, tamrIdOf } from '#shared/language/row-ids.ts';
import { sql, sqlName, sqlPath, type Sql } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import { constantCell } from '#main/engine/emit-value.ts';
import { POSITION, type Cell, type Part } from '#main/engine/part.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import type { Dataset } from '#main/workspace/datasets.ts';
import { fileFact, writeFact, type WriteFact } from './lookups.ts';
import type { NumberSource, Segment } from './segments.ts';
import { readAs } from './stored-column.ts';

/** One segment of a dataset, and what it takes to read it. */
export type SegmentReader = Readonly<{ catalog: Catalog; dataset: Dataset; segment: Segment; path: string }>;

export function readParquet(path: string): Sql {
  // Otherwise a folder named key=value above the workspace would add a column.
  return sql`read_parquet(${sqlPath(path)}, hive_partitioning = false)`;
}

/** A part over one Parquet file, whose POSITION is the file's own row number. */
export function filePart(
  path: string,
  rowCount: number,
  cells: Iterable<readonly [number, Cell]>,
  dataset: number | null,
): Part {
  const position: Cell = { sql: sql`file_row_number`, form: 'plain' };
  const all = new Map([...cells, [POSITION, position]]);
  return { from: readParquet(path), where: [], cells: all, sorted: true, rowCount, extent: rowCount, dataset };
}

export function segmentPart(reader: SegmentReader, fields: ReadonlyMap<number, ScanField>): Part {
  const cells = Array.from(fields, ([id, field]) => [id, fieldCell(reader, field)] as const);
  return filePart(reader.path, reader.segment.rowCount, cells, reader.dataset.id);
}

export function fieldType(field: ScanField): DataType {
  if (typeof field !== 'string') return field.type;
  if (field in hiddenColumns) return hiddenColumns[field as keyof typeof hiddenColumns].type;
  return field === 'identity' ? types.string : types.long;
}

function computed(text: Sql): Cell {
  return { sql: text, form: 'computed' };
}

function numberCell(source: NumberSource): Cell {
  if ('value' in source) return constantCell(source.value === null ? null : String(source.value), types.long);
  if ('field' in source) return { sql: sqlName(source.field), form: 'plain' };
  return { sql: sql`(file_row_number + ${source.offset})`, form: 'plain', positionOffset: source.offset };
}

function fieldCell(reader: SegmentReader, field: ScanField): Cell {
  if (typeof field !== 'string') return attributeCell(reader, field.attribute, field.type);
  const { catalog, dataset, segment } = reader;
  const { facts } = segment;
  const write = (source: NumberSource = { value: segment.addedBy }): Cell => numberCell(source);
  const ofWrite = (source: NumberSource | undefined, fact: WriteFact): Cell =>
    writeFact(catalog, dataset.id, write(source), fact, fieldType(field));
  switch (field) {
    case 'ordinal':
      return numberCell(facts.ordinal);
    case 'createdBy':
      return write(facts.createdBy);
    case 'sourceFile':
      return numberCell(facts.sourceFile);
    case 'identity':
      return identityCell(reader);
    case '_internal_id':
      return computed(internalIdOf(identityCell(reader).sql));
    case '_date_created':
      return ofWrite(facts.createdBy, 'written_at');
    case '_date_modified':
      return ofWrite(facts.modifiedBy, 'written_at');
    case '_user_id':
      return ofWrite(facts.modifiedBy, 'user_id');
    case '_job_id':
      return ofWrite(facts.modifiedBy, 'job_id');
    case '_write_index':
      return write(facts.modifiedBy);
    case '_dataflow_id':
    case '_uploader_id':
      return ofWrite(facts.uploadedBy, 'dataflow_id');
    case '_raw_source_json':
      return rawRecordCell(segment);
    case '_source_uri':
      return fileFact(catalog, numberCell(facts.sourceFile), 'uri', types.string);
    case '_ingested_at':
      return fileFact(catalog, numberCell(facts.sourceFile), 'written_at', types.instant);
    case '_source_row':
      return numberCell(facts.sourceRow);
  }
}

function attributeCell({ catalog, segment }: SegmentReader, attribute: number, type: DataType): Cell {
  const source = segment.layout.attributes[attribute];
  switch (source?.kind) {
    case undefined:
      return constantCell(null, type);
    case 'constant':
      return constantCell(source.text, type);
    case 'stored': {
      const value = readAs(source.column, type);
      return { sql: value, form: value.text === sqlName(source.column.field).text ? 'plain' : 'computed' };
    }
    case 'row-number':
      return computed(rowNumberOf(numberCell(source.ordinal).sql));
    case 'tamr-id':
      return computed(tamrIdOf(source.salt, seededIdentity(catalog, source.dataset, source.createdBy, source.ordinal)));
  }
}

function seededIdentity(catalog: Catalog, dataset: number, createdBy: NumberSource, ordinal: NumberSource): Sql {
  return identityOf(
    writeFact(catalog, dataset, numberCell(createdBy), 'seed', types.string).sql,
    numberCell(ordinal).sql,
  );
}

function identityCell(reader: SegmentReader): Cell {
  const { catalog, dataset, segment } = reader;
  const [tamrId] = dataset.key;
  if (dataset.derived && tamrId !== undefined) return attributeCell(reader, tamrId, types.string);
  return computed(
    seededIdentity(catalog, dataset.id, segment.facts.createdBy ?? { value: segment.addedBy }, segment.facts.ordinal),
  );
}

function rawRecordCell({ layout }: Segment): Cell {
  if (layout.record === null) return constantCell(null, types.string);
  const members = layout.record.map(({ name, column }) => ({
    name,
    json: jsonOf(readAs(column, column.storedType), column.storedType),
  }));
  return computed(jsonObject(members));
}

import { types, type DataType } from '#shared/data-type.ts';
import { hiddenColumns } from '#shared/language/hidden-columns.ts';
import type { ScanField } from '#shared/language/plan.ts';
import { identityOf, internalIdOf, rowNumberOf, tamrIdOf } from '#shared/language/row-ids.ts';
import { sql, sqlList, sqlName, sqlPath, type Sql } from '#shared/sql.ts';
import { constantCell, FILE_PLACE, POSITION, type Cell, type Part } from '#main/engine/part.ts';
import { baselinesType } from './baselines.ts';
import { fileFact, writeFact, type Scope, type WriteFact } from './lookups.ts';
import type { Layout, NumberSource, Segment } from './segments.ts';
import { rawJson, rawToStore, type RecordShape } from './source-record.ts';
import { readSpelling, readValue } from '#main/store/values/stored-value.ts';
import { storedRowCount, type TableState } from './table-state.ts';

/** What a script can read of a row, and what only a write that stores the row again needs. */
export type RowField =
  | ScanField
  | 'uploadedBy'
  | 'edited'
  | 'baselines'
  | 'deleted'
  | Readonly<{ spellingOf: number; type: DataType }>
  | Readonly<{ rawUnless: RecordShape | null }>;

export type RowFields = ReadonlyMap<number, RowField>;

/** Segments with the same layout and facts but for their source file, which one query can read. */
export type SegmentGroup = readonly [Segment, ...Segment[]];

type SegmentScope = TableState & Scope & Readonly<{ segment: Segment; implied: Cell; sourceFile: Cell }>;

const editedType: DataType = { kind: 'array', element: types.integer };

export function parquetScan(...paths: string[]): Sql {
  // Otherwise a folder named key=value above the workspace would add a column.
  return sql`read_parquet([${sqlList(paths.map(sqlPath))}], hive_partitioning = false)`;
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
  return {
    from: parquetScan(path),
    where: [],
    cells: all,
    sorted: true,
    rowCount,
    extent: rowCount,
    dataset,
    implicit: position.sql,
  };
}

/** The group's rows as they are stored, whatever later segments do to them. */
export function segmentPart(state: TableState, group: SegmentGroup, fields: RowFields): Part {
  const [segment] = group;
  const paths = group.map(({ file }) => state.workspace.segmentPath(file));
  const implied = bySegment(group, ({ impliedWrite }) => impliedWrite);
  const sourceFile =
    'value' in segment.facts.sourceFile
      ? bySegment(group, ({ facts }) => ('value' in facts.sourceFile ? facts.sourceFile.value : null))
      : numberCell(segment.facts.sourceFile);
  const lastWrite = group.reduce((last, { addedBy }) => Math.max(last, addedBy), 0);
  const scope = { ...state, lastWrite, segment, implied, sourceFile };
  const cells = Array.from(fields, ([id, field]) => [id, fieldCell(scope, field)] as const);
  const path = state.workspace.segmentPath(segment.file);
  const part = filePart(path, storedRowCount(group), cells, state.dataset.id);
  if (group.length > 1) return { ...part, from: parquetScan(...paths), cells: new Map(cells), sorted: false };
  // A query may have stored a type in a narrower form than another did. `union_by_name` reads all as the widest.
  const fromAll = (all: readonly string[]): Sql => sql`(SELECT *, file_row_number, file_index AS ${FILE_PLACE}
    FROM read_parquet([${sqlList(all.map(sqlPath))}], hive_partitioning = false, union_by_name = true))`;
  return { ...part, file: { from: part.from, path, schema: () => schemaOf(segment), fromAll } };
}

/** The segment's fields and their types. Null if it must be scanned alone. */
function schemaOf({ layout, facts }: Segment): string | null {
  const attributes = Object.values(layout.attributes);
  const values = [...attributes.filter((source) => source.kind === 'stored'), ...(layout.record ?? [])];
  // One conversion may stand for several of Parquet's types, and a field named file_index would hide DuckDB's own.
  if (values.some(({ column }) => column.spelling?.conversion || /^file_index$/i.test(column.field))) return null;
  const fields = Object.fromEntries(values.map(({ column }) => [column.field, column.storedType]));
  const numbers = Object.values(facts).flatMap((source) => ('field' in source ? source.field : []));
  return JSON.stringify([fields, numbers, layout.raw, layout.edited, layout.baselines]);
}

/** A number that each of the group's segments has for all its rows. */
export function bySegment(group: SegmentGroup, numberOf: (segment: Segment) => number | null): Cell {
  const numbers = group.map(numberOf);
  if (new Set(numbers).size === 1) return numberCell({ value: numberOf(group[0]) });
  return computed(sql`CAST([${sqlList(numbers)}] AS BIGINT[])[CAST(file_index AS BIGINT) + 1]`);
}

/** In no particular order. Edits are alike, as are one uploader's files, so a long history makes few groups. */
export function groupSegments(segments: readonly Segment[]): SegmentGroup[] {
  const layouts = new Map(segments.map(({ layout }, index) => [layout, index]));
  const groups = new Map<string, [Segment, ...Segment[]]>();
  for (const segment of segments) {
    const { sourceFile, ...facts } = segment.facts;
    const key = JSON.stringify([layouts.get(segment.layout), facts, 'value' in sourceFile ? null : sourceFile]);
    if (!groups.get(key)?.push(segment)) groups.set(key, [segment]);
  }
  return [...groups.values()];
}

export function fieldType(field: RowField): DataType {
  if (typeof field !== 'string') return 'attribute' in field ? field.type : types.string;
  if (field in hiddenColumns) return hiddenColumns[field as keyof typeof hiddenColumns].type;
  if (field === 'baselines') return baselinesType;
  return field === 'identity' ? types.string : field === 'edited' ? editedType : types.long;
}

function computed(text: Sql): Cell {
  return { sql: text, form: 'computed' };
}

export function numberCell(source: NumberSource): Cell {
  if ('value' in source) return constantCell(source.value === null ? null : String(source.value), types.long);
  if ('field' in source) {
    const field = sqlName(source.field);
    return { sql: source.plus === undefined ? field : sql`(${field} + ${source.plus})`, form: 'plain' };
  }
  return { sql: sql`(file_row_number + ${source.offset})`, form: 'plain', positionOffset: source.offset };
}

function writeCell({ implied }: SegmentScope, source: NumberSource | undefined): Cell {
  if (source === undefined) return implied;
  return 'field' in source ? computed(sql`coalesce(${sqlName(source.field)}, ${implied.sql})`) : numberCell(source);
}

function fieldCell(scope: SegmentScope, field: RowField): Cell {
  const { dataset, segment } = scope;
  const { facts, layout } = segment;
  if (typeof field !== 'string') {
    if ('attribute' in field) return attributeCell(scope, field.attribute, field.type);
    if ('rawUnless' in field) return computed(rawToStore(layout, field.rawUnless));
    const source = layout.attributes[field.spellingOf];
    const spelling = source?.kind === 'stored' ? readSpelling(source, field.type) : null;
    return spelling ? computed(spelling) : constantCell(null, types.string);
  }
  const ofWrite = (source: NumberSource | undefined, fact: WriteFact): Cell =>
    writeFact(scope, dataset.id, writeCell(scope, source), fact, fieldType(field));
  switch (field) {
    case 'ordinal':
      return numberCell(facts.ordinal);
    case 'createdBy':
      return writeCell(scope, facts.createdBy);
    case 'uploadedBy':
      return writeCell(scope, facts.uploadedBy);
    case 'sourceFile':
      return scope.sourceFile;
    case 'deleted':
      return numberCell(facts.deleted ?? { value: 0 });
    case 'serial':
      return numberCell(facts.serial ?? facts.ordinal);
    case 'edited':
      return editedCell(layout);
    case 'baselines':
      return layout.baselines ? { sql: sqlName(layout.baselines), form: 'plain' } : constantCell(null, baselinesType);
    case 'identity':
      return identityCell(scope);
    case '_internal_id':
      return computed(internalIdOf(identityCell(scope).sql));
    case '_date_created':
      return ofWrite(facts.createdBy, 'time');
    case '_date_modified':
      return ofWrite(facts.modifiedBy, 'time');
    case '_user_id':
      return ofWrite(facts.modifiedBy, 'user');
    case '_job_id':
      return ofWrite(facts.modifiedBy, 'job');
    case '_write_index':
      return writeCell(scope, facts.modifiedBy);
    case '_dataflow_id':
      return ofWrite(facts.uploadedBy, 'dataflow');
    case '_uploader_id':
      return ofWrite(facts.uploadedBy, 'uploader');
    case '_raw_source_json':
      return computed(rawJson(layout));
    case '_source_uri':
      return fileFact(scope, scope.sourceFile, 'uri', types.string);
    case '_source_sheet':
      return fileFact(scope, scope.sourceFile, 'sheet', types.string);
    case '_ingested_at':
      return fileFact(scope, scope.sourceFile, 'written_at', types.instant);
    case '_source_row':
      return numberCell(facts.sourceRow);
  }
}

function editedCell({ edited, removed }: Layout): Cell {
  if (edited === undefined) return constantCell(null, editedType);
  if (removed === undefined) return { sql: sqlName(edited), form: 'plain' };
  return computed(sql`list_filter(${sqlName(edited)}, lambda id: NOT list_contains([${sqlList(removed)}], id))`);
}

function attributeCell(scope: SegmentScope, attribute: number, type: DataType): Cell {
  const source = scope.segment.layout.attributes[attribute];
  switch (source?.kind) {
    case undefined:
      return constantCell(null, type);
    case 'constant':
      return constantCell(source.text, type);
    case 'stored': {
      const value = readValue(source, type);
      return { sql: value, form: value.text === sqlName(source.column.field).text ? 'plain' : 'computed' };
    }
    case 'row-number':
      return computed(rowNumberOf(numberCell(source.ordinal).sql));
    case 'tamr-id': {
      const seed = writeFact(scope, source.dataset, numberCell(source.createdBy), 'seed', types.string);
      return computed(tamrIdOf(source.salt, identityOf(seed.sql, numberCell(source.ordinal).sql)));
    }
  }
}

function identityCell(scope: SegmentScope): Cell {
  const { dataset, segment } = scope;
  const [tamrId] = dataset.key;
  if (dataset.derived && tamrId !== undefined) return attributeCell(scope, tamrId, types.string);
  const seed = writeFact(scope, dataset.id, writeCell(scope, segment.facts.createdBy), 'seed', types.string);
  return computed(identityOf(seed.sql, fieldCell(scope, 'serial').sql));
}

import { isDeepStrictEqual } from 'node:util';
import { sameType, types } from '#shared/data-type.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { allOrdinals, overlapping, type NamedFields, type OrdinalRange } from './live-rows.ts';
import { parquetScan } from './segment-part.ts';
import type { Layout, NewSegment, Segment, SegmentFacts } from './segments.ts';
import { shapeOfRecord, type RecordShape } from './source-record.ts';
import type { TableState } from './table-state.ts';
import type { Spelling, StoredColumn } from '#main/store/values/stored-column.ts';
import type { StoredValue } from '#main/store/values/stored-value.ts';
import { writeParquet, type WriteOptions } from '#main/engine/files/write-parquet.ts';

// Edits, restores and compaction store a row whole: its values, and everything known about it.

export const valueField = ({ id }: Pick<Attribute, 'id'>): string => `a${id}`;
export const spellingField = ({ id }: Pick<Attribute, 'id'>): string => `s${id}`;

export const factFields = {
  ordinal: 'ordinal',
  created_by: 'createdBy',
  serial: 'serial',
  modified_by: '_write_index',
  uploaded_by: 'uploadedBy',
  source_file: 'sourceFile',
  source_row: '_source_row',
  edited: 'edited',
  baselines: 'baselines',
} as const satisfies NamedFields;

/** Only the values, in the attributes' types. */
export function valueFields(attributes: readonly Attribute[]): NamedFields {
  return Object.fromEntries(attributes.map(({ id, type }) => [valueField({ id }), { attribute: id, type }]));
}

/** The values as their sources spelt them, under the names of `spellingField`. */
export function textFields(attributes: readonly Attribute[]): NamedFields {
  return Object.fromEntries(attributes.map(({ id }) => [spellingField({ id }), { attribute: id, type: types.string }]));
}

/** The values and their spellings. */
export function attributeFields(attributes: readonly Attribute[]): NamedFields {
  return Object.fromEntries(
    attributes.flatMap(({ id, type }) => [
      [valueField({ id }), { attribute: id, type }],
      ...(type.kind === 'string' ? [] : [[spellingField({ id }), { spellingOf: id, type }]]),
    ]),
  ) as NamedFields;
}

/** The source record of most rows, if it can be read from the attributes once they are rewritten. */
export function commonRecordShape({ dataset, segments }: TableState): RecordShape | null {
  const [largest] = segments.toSorted((a, b) => b.rowCount - a.rowCount);
  const shape = largest ? shapeOfRecord(largest.layout) : null;
  const survives = shape?.every(({ attribute, type }) =>
    dataset.attributes.some(
      ({ id, type: current }) => id === attribute && (type.kind === 'string' || sameType(type, current)),
    ),
  );
  return survives ? shape : null;
}

/** For a segment of `wholeRows`. One of changes also has the field `deleted`. */
export function wholeRowFacts(role: Segment['role']): SegmentFacts {
  return {
    ordinal: { field: 'ordinal' },
    createdBy: { field: 'created_by' },
    serial: { field: 'serial' },
    modifiedBy: { field: 'modified_by' },
    uploadedBy: { field: 'uploaded_by' },
    sourceFile: { field: 'source_file' },
    sourceRow: { field: 'source_row' },
    ...(role === 'changes' && { deleted: { field: 'deleted' } }),
  };
}

/** An attribute as `attributeFields` stores it, after it was read from these segments. */
export function rewrittenValue(attribute: Attribute, from: readonly Segment[]): StoredValue {
  const column = {
    field: valueField(attribute),
    storedType: attribute.type,
    spelling: sharedSpelling(attribute, from),
  };
  return attribute.type.kind === 'string' ? { column } : { column, spelt: spellingField(attribute) };
}

type WholeRowOptions = Readonly<{
  /** The source record that need not be stored. */
  shape?: RecordShape | null;
  /** The attributes that the caller needs in their types. */
  typed?: readonly Attribute[];
  /** Where the rows lie. */
  range?: OrdinalRange;
}>;

/** The fields to read in order to store the state's rows again, and the layout of the segment that then holds them. */
export function wholeRows(
  { dataset, segments }: TableState,
  { shape = null, typed = [], range = allOrdinals }: WholeRowOptions,
): Readonly<{ fields: NamedFields; layout: Layout }> {
  const [layouts, from] = [[...new Set(segments.map(({ layout }) => layout))], overlapping(segments, range)];
  const values = new Map<number, StoredValue>();
  const stored = dataset.attributes.map((attribute) => {
    const text = typed.includes(attribute) ? null : sharedText(attribute, layouts);
    values.set(attribute.id, text ? { column: text } : rewrittenValue(attribute, from));
    return text ? { ...attribute, type: types.string } : attribute;
  });
  const record = shape?.flatMap(({ attribute, ...member }) => {
    const value = values.get(attribute);
    return value ? [{ ...member, ...value }] : [];
  });
  return {
    fields: { ...factFields, raw: { rawUnless: shape }, ...attributeFields(stored) },
    layout: {
      attributes: Object.fromEntries(Array.from(values, ([id, value]) => [id, { kind: 'stored', ...value }])),
      record: record ?? null,
      raw: 'raw',
      edited: 'edited',
      baselines: 'baselines',
    },
  };
}

/**
 * The column to copy an attribute's text to, where all layouts hold it as text and spell it alike. Typing it would take
 * two columns and three casts, and in a wide table the engine spends its time on planning those.
 */
function sharedText(attribute: Attribute, layouts: readonly Layout[]): StoredColumn | null {
  const sources = layouts.flatMap(({ attributes }) => attributes[attribute.id] ?? []);
  const [first] = sources;
  if (first?.kind !== 'stored' || first.column.spelling?.conversion) return null;
  const { spelling } = first.column;
  const isShared = sources.every(
    (source) =>
      source.kind === 'stored' &&
      source.column.storedType.kind === 'string' &&
      source.spelt === undefined &&
      isDeepStrictEqual(source.column.spelling, spelling),
  );
  return isShared ? { field: valueField(attribute), storedType: types.string, spelling } : null;
}

/** The different ways in which the segments spell an attribute's numbers and dates, as JSON. */
export function spellingsOf({ id }: Attribute, segments: readonly Segment[]): Set<string> {
  return new Set(
    segments.flatMap(({ layout }) => {
      const source = layout.attributes[id];
      if (source?.kind !== 'stored') return [];
      const { decimalMark, groupMarks, unit, dateFormats, yearsFrom } = source.column.spelling ?? {};
      return [JSON.stringify({ decimalMark, groupMarks, unit, dateFormats, yearsFrom })];
    }),
  );
}

/** How the text is to be read if the type changes, where all its files agree on that. */
function sharedSpelling(attribute: Attribute, segments: readonly Segment[]): Spelling | undefined {
  const spellings = spellingsOf(attribute, segments);
  const [only = '{}'] = spellings;
  return spellings.size === 1 && only !== '{}' ? (JSON.parse(only) as Spelling) : undefined;
}

export type WrittenRows = Pick<NewSegment, 'rowCount' | 'firstOrdinal' | 'lastOrdinal'> & Readonly<{ path: string }>;

/** Writes a query that gives its rows in the order of their column `ordinal`. */
export async function writeOrderedRows(
  engine: Engine,
  query: Sql | readonly Sql[],
  path: string,
  options: WriteOptions,
): Promise<WrittenRows> {
  const rowCount = await writeParquet(engine, query, path, options);
  const [[first, last] = []] = await engine.rows(sql`SELECT min(ordinal), max(ordinal) FROM ${parquetScan(path)}`, {
    signal: options.signal,
  });
  return { path, rowCount, firstOrdinal: Number(first ?? 0), lastOrdinal: Number(last ?? -1) };
}

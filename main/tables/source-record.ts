import type { DataType } from '#shared/data-type.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import type { Layout } from './segments.ts';
import { readValue } from './stored-value.ts';

/** A source record whose every member can be read from an attribute, so that rewriting a row need not store it. */
export type RecordShape = readonly Readonly<{ name: string; attribute: number; type: DataType }>[];

export function shapeOfRecord({ attributes, record }: Layout): RecordShape | null {
  const byField = new Map(
    Object.entries(attributes).flatMap(([id, source]) =>
      source.kind === 'stored' ? [[source.column.field, Number(id)] as const] : [],
    ),
  );
  const shape = record?.flatMap(({ name, type, column }) => {
    const attribute = byField.get(column.field);
    return attribute === undefined ? [] : [{ name, attribute, type }];
  });
  return shape !== undefined && shape.length === record?.length ? shape : null;
}

/** The raw JSON as a segment stores it: null where `shape` gives it, and empty text where there is none. */
export function rawToStore(layout: Layout, shape: RecordShape | null): Sql {
  const stored = layout.raw === undefined ? sql`CAST(NULL AS VARCHAR)` : sqlName(layout.raw);
  if (shape !== null && JSON.stringify(shapeOfRecord(layout)) === JSON.stringify(shape)) return stored;
  const members = layout.record?.map((member) => ({
    name: member.name,
    json: jsonOf(readValue(member, member.type), member.type),
  }));
  return sql`coalesce(${stored}, ${members ? jsonObject(members) : ''})`;
}

export function rawJson(layout: Layout): Sql {
  return sql`nullif(${rawToStore(layout, null)}, '')`;
}

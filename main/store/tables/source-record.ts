import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { jsonObject, jsonOf } from '#shared/text-of.ts';
import type { Layout, RecordMember } from './segments.ts';
import { readValue } from '#main/store/values/stored-value.ts';

/** A source record whose every member can be read from an attribute, so that rewriting a row need not store it. */
export type RecordShape = readonly (Pick<RecordMember, 'name' | 'type' | 'unquoted'> &
  Readonly<{ attribute: number }>)[];

export function shapeOfRecord({ attributes, record }: Layout): RecordShape | null {
  const byField = new Map(
    Object.entries(attributes).flatMap(([id, source]) =>
      source.kind === 'stored' ? [[source.column.field, Number(id)] as const] : [],
    ),
  );
  const shape = record?.flatMap(({ name, type, unquoted, column }) => {
    const attribute = byField.get(column.field);
    return attribute === undefined ? [] : [{ name, attribute, type, unquoted }];
  });
  return shape !== undefined && shape.length === record?.length ? shape : null;
}

/** The raw JSON as a segment stores it: null where `shape` gives it, and empty text where there is none. */
export function rawToStore(layout: Layout, shape: RecordShape | null): Sql {
  const stored = layout.raw === undefined ? sql`CAST(NULL AS VARCHAR)` : sqlName(layout.raw);
  if (shape !== null && JSON.stringify(shapeOfRecord(layout)) === JSON.stringify(shape)) return stored;
  return sql`coalesce(${stored}, ${layout.record ? recordJson(layout.record) : ''})`;
}

/** The engine's own function would change digits and times, but is right for text, and far quicker to plan. */
function recordJson(record: readonly RecordMember[]): Sql {
  return record.every(({ type, unquoted }) => type.kind === 'string' && !unquoted)
    ? sql`CAST(json_object(${sqlList(record.flatMap((member) => [member.name, readValue(member, member.type)]))}) AS VARCHAR)`
    : jsonObject(record.map((member) => ({ name: member.name, json: memberJson(member) })));
}

function memberJson(member: RecordMember): Sql {
  const value = readValue(member, member.type);
  const json = jsonOf(value, member.type);
  // Python writes these into JSON, which has no such numbers.
  return member.unquoted
    ? sql`CASE WHEN ${value} IN ('NaN', 'Infinity', '-Infinity') THEN ${json} ELSE ${value} END`
    : json;
}

export function rawJson(layout: Layout): Sql {
  return sql`nullif(${rawToStore(layout, null)}, '')`;
}

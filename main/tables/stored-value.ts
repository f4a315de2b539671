import { sameType, types, type DataType } from '#shared/data-type.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { readAs, type StoredColumn } from './stored-column.ts';

/** An attribute's values in a segment. */
export type StoredValue = Readonly<{
  column: StoredColumn;
  /**
   * Where rows have been rewritten in their type: a text field with the source's spelling, in the rows where that
   * is not how the value prints. With it, a later change of type loses nothing.
   */
  spelt?: string;
}>;

export function readValue({ column, spelt }: StoredValue, type: DataType): Sql {
  const value = readAs(column, type);
  if (spelt === undefined || sameType(column.storedType, type)) return value;
  if (type.kind === 'string') return sql`coalesce(${sqlName(spelt)}, ${value})`;
  return sql`coalesce(${value}, ${readAs({ field: spelt, storedType: types.string, spelling: column.spelling }, type)})`;
}

/** What to keep as `spelt` when the values are rewritten as `type`; null when nothing need be. */
export function readSpelling(value: StoredValue, type: DataType): Sql | null {
  if (type.kind === 'string') return null;
  if (sameType(value.column.storedType, type)) return value.spelt === undefined ? null : sqlName(value.spelt);
  return sql`nullif(${readValue(value, types.string)}, ${textOf(readValue(value, type), type)})`;
}

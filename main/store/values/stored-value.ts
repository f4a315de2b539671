import { sameType, types, type DataType } from '#shared/data-type.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { castsSafely, parseText, readAs, type StoredColumn } from './stored-column.ts';

/** An attribute's values in a segment. */
export type StoredValue = Readonly<{
  column: StoredColumn;
  /**
   * Where rows have been rewritten in their type: a text field with the source's spelling, in the rows where that
   * is not how the value prints. With it, a later change of type loses nothing.
   */
  spelt?: string;
  /**
   * The rows were rewritten before a user corrected the date order or decimal mark, so their text is read again.
   * Values that were typed by hand are not: those where the field `edited` lists the attribute.
   */
  reread?: Readonly<{ attribute: number; edited?: string }>;
}>;

export function readValue({ column, spelt, reread }: StoredValue, type: DataType): Sql {
  const { field, storedType, spelling = {} } = column;
  const value = readAs(column, type);
  if (spelt === undefined) return value;
  const text = sql`coalesce(${sqlName(spelt)}, ${readAs(column, types.string)})`;
  if (type.kind === 'string') return text;
  if (reread) {
    const isTyped = reread.edited ? sql`list_contains(${sqlName(reread.edited)}, ${reread.attribute})` : sql`FALSE`;
    return sql`coalesce(CASE WHEN ${isTyped} IS NOT TRUE THEN ${parseText(text, type, spelling)} END, ${value})`;
  }
  if (sameType(storedType, type)) return value;
  const fromSource = parseText(sqlName(spelt), type, spelling);
  const either = sql`coalesce(${value}, ${fromSource})`;
  if (castsSafely(storedType, type)) return either;
  // The source's text may hold digits that the typed value lost. It is used only if it parses to the same value as
  // before.
  const readsAlike = sql`${parseText(sqlName(spelt), storedType, spelling)} = ${sqlName(field)}`;
  return sql`CASE WHEN ${readsAlike} THEN ${fromSource} ELSE ${either} END`;
}

/** What to keep as `spelt` when the values are rewritten as `type`; null when nothing need be. */
export function readSpelling(value: StoredValue, type: DataType): Sql | null {
  if (type.kind === 'string') return null;
  if (sameType(value.column.storedType, type) && !value.reread)
    return value.spelt === undefined ? null : sqlName(value.spelt);
  return sql`nullif(${readValue(value, types.string)}, ${textOf(readValue(value, type), type)})`;
}

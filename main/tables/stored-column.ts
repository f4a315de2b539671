import type { DataType } from '#shared/data-type.ts';
import { sql, sqlName, sqlType, type Sql } from '#shared/sql.ts';

/** How one file spells the values of one column. It is saved in the catalog, so it must stay plain data. */
export type Spelling = Readonly<Record<string, never>>;

/** A column of a segment: values as they came, and what it takes to read them as a type. */
export type StoredColumn = Readonly<{
  /** The column's name as the engine sees it in the segment. */
  field: string;
  /** Text formats store strings, whatever type their values have. */
  storedType: DataType;
  spelling?: Spelling;
}>;

/**
 * The column as `type`, given as an expression over its segment; null where a value does not fit.
 * Stored text read as a string keeps its source spelling.
 */
export function readAs(column: StoredColumn, type: DataType): Sql {
  return sql`TRY_CAST(${sqlName(column.field)} AS ${sqlType(type)})`;
}

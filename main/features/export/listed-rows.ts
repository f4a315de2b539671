import type { DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import type { Rows } from './output.ts';

const SEPARATOR = '\x1f';
const ROWS_PER_PIECE = 20_000;

/** Empty text is a null. */
export type ListedColumn<Item> = Readonly<{ name: string; type: DataType; text: (item: Item) => string }>;

/** Items in memory as rows for the writers. A column travels as one text, since the engine parses VALUES slowly. */
export function listedRows<Item>(
  items: readonly Item[],
  columns: readonly ListedColumn<Item>[],
): Rows & Readonly<{ rowCount: number }> {
  const fieldOf = (index: number): Sql => sqlName(`field${index}`);
  const pieces = Array.from({ length: Math.max(1, Math.ceil(items.length / ROWS_PER_PIECE)) }, (_, piece) => {
    const some = items.slice(piece * ROWS_PER_PIECE, (piece + 1) * ROWS_PER_PIECE);
    const fields = columns.map(({ text }, index) => {
      const joined = some.map((item) => text(item).replaceAll(SEPARATOR, ' ')).join(SEPARATOR);
      return sql`unnest(string_split(${joined}, ${SEPARATOR})) AS ${fieldOf(index)}`;
    });
    return sql`(SELECT ${sqlList(fields)} LIMIT ${some.length}) AS source`;
  });
  return {
    rowCount: items.length,
    pieces,
    columns: columns.map(({ name, type }, index) => ({
      name,
      type,
      value: sql`CAST(nullif(source.${fieldOf(index)}, '') AS ${sqlType(type)})`,
    })),
  };
}

import { types } from '#shared/data-type.ts';
import type { Context } from '#shared/language/check/context.ts';
import { binary, literal, read, type Column, type Value } from '#shared/language/plan.ts';
import { sql } from '#shared/sql.ts';
import { hasValue } from '#main/store/values/missing-text.ts';

/** True where the column is null although its file has a value, which does not fit the column's type. */
export function isFailing(context: Context, column: Column): Value {
  const spelling = context.spellings.get(column.id);
  if (spelling === undefined) return literal('false', types.boolean);
  return binary(
    read(column),
    read({ ...spelling, sources: column.sources }),
    types.boolean,
    (value, text) => sql`CASE WHEN ${value} IS NULL THEN coalesce(${hasValue(text)}, FALSE) ELSE FALSE END`,
  );
}

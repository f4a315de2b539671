import { types } from '../../data-type.ts';
import { hasValue } from '../../missing-text.ts';
import { sql } from '../../sql.ts';
import { binary, literal, read, type Column, type Value } from '../plan.ts';
import type { Context } from './context.ts';

/** True where the column is null although its file has a value, which does not fit the column's type. */
export function isMisfit(context: Context, column: Column): Value {
  const spelling = context.spellings.get(column.id);
  if (spelling === undefined) return literal('false', types.boolean);
  return binary(
    read(column),
    read({ ...spelling, sources: column.sources }),
    types.boolean,
    (value, text) => sql`CASE WHEN ${value} IS NULL THEN coalesce(${hasValue(text)}, FALSE) ELSE FALSE END`,
  );
}

import { joinArray, sql, type Sql } from '../../sql.ts';
import { ownName } from '../plan.ts';
import type { DataType } from '../../data-type.ts';
import { holdsText, sortedArray } from '../../text-order.ts';

/** What an aggregate or window function works on: a group, a window, or the elements of an array. */
export type RowSet = Readonly<{
  /** One of the engine's aggregates that does not depend on order. */
  aggregate(
    name: 'count' | 'sum' | 'fsum' | 'favg' | 'stddev_samp' | 'histogram' | 'bool_and' | 'bool_or',
    value: Sql,
  ): Sql;
  /** The least or greatest, with text in the language's order. */
  extreme(value: Sql, type: DataType, isGreatest: boolean): Sql;
  /** Of the numbers as `toDouble` gives them, interpolated between neighbours. */
  quantile(value: Sql, toDouble: (number: Sql) => Sql, fraction: Sql): Sql;
  countDistinct(value: Sql): Sql;
  /** Those that are not null, once each and in no order. */
  distinct(value: Sql): Sql;
  /** Those that are not null, in order. */
  values(value: Sql): Sql;
  /** The first or last that is not null. */
  end(value: Sql, isLast: boolean): Sql;
  /** Windows only: a call for which rows that tie are alike. */
  ranked(call: Sql): Sql;
  /** Windows only: a call for which rows that tie keep the order that they had. */
  inSequence(call: Sql): Sql;
  /** Windows only: the closest value that is not null, in this row or one before it, or else after it. */
  nearest(value: Sql, after: boolean): Sql;
}>;

function misplaced(): never {
  throw new Error('The checker lets aggregates and window functions stand only where they have rows.');
}

export const noRows: RowSet = {
  aggregate: misplaced,
  extreme: misplaced,
  quantile: misplaced,
  countDistinct: misplaced,
  distinct: misplaced,
  values: misplaced,
  end: misplaced,
  ranked: misplaced,
  inSequence: misplaced,
  nearest: misplaced,
};

export const ITEM = ownName('item');

/** Evaluates a value once, however often the body reads it. */
export function letting(name: string, value: Sql, body: (value: Sql) => Sql): Sql {
  const variable = ownName(name);
  return sql`list_transform([${value}], lambda ${variable}: ${body(variable)})[1]`;
}

function withoutNulls(array: Sql): Sql {
  return sql`list_filter(${array}, lambda ${ITEM}: ${ITEM} IS NOT NULL)`;
}

/** Here the value is the whole array. */
export const overElements: RowSet = {
  ...noRows,
  aggregate: (name, array) => sql`list_aggregate(${array}, ${name})`,
  extreme: (array, type, isGreatest) =>
    holdsText(type)
      ? sql`${sortedArray(withoutNulls(array), type)}[${isGreatest ? -1 : 1}]`
      : sql`${isGreatest ? sql`list_max` : sql`list_min`}(${array})`,
  quantile: (array, toDouble, fraction) =>
    sql`list_aggregate(list_transform(${array}, lambda ${ITEM}: ${toDouble(ITEM)}), 'quantile_cont', ${fraction})`,
  countDistinct: (array) => sql`len(list_distinct(${array}))`,
  distinct: (array) => sql`list_distinct(${array})`,
  values: withoutNulls,
  end: (array, isLast) => sql`${withoutNulls(array)}[${isLast ? -1 : 1}]`,
};

export function distinctInOrder(array: Sql): Sql {
  const place = ownName('place');
  return letting(
    'all',
    array,
    (all) => sql`list_filter(${all}, lambda ${ITEM}, ${place}: list_position(${all}, ${ITEM}) = ${place})`,
  );
}

/** Skips nulls. The engine's own wants a constant separator, and gives null for an array of nulls. */
export function joinTexts(
  array: Sql,
  separator: Readonly<{ sql: Sql; literal?: string }> = { sql: sql`''`, literal: '' },
): Sql {
  if (separator.literal !== undefined) return joinArray(withoutNulls(array), separator.literal);
  const led = sql`list_transform(${withoutNulls(array)}, lambda ${ITEM}: concat(${separator.sql}, ${ITEM}))`;
  return sql`substring(${joinArray(led, '')}, length(${separator.sql}) + 1)`;
}

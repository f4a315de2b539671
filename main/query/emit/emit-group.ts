import { ITEM, noRows, type RowSet } from '#shared/language/functions/row-set.ts';
import { columnsIn, ownName, type Definition, type RelationOf, type SortKey } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { emitIn, withDefinitions } from './emit-value.ts';
import { exactSum } from './exact-sum.ts';
import { cellName, cellOf, merge, partOver, selectFrom, type Part } from '#main/engine/part.ts';
import { orderTerms } from '#main/engine/row-order.ts';
import { collationKey, holdsText } from '#shared/text-order.ts';

export function dependsOnOrder(definitions: readonly Definition[]): boolean {
  return definitions.some(({ value }) => value.kind === 'call' && value.operation.ordered === true);
}

const GATHERED = ownName('gathered');

const engineAggregates = {
  count: sql`count`,
  sum: sql`sum`,
  stddev_samp: sql`stddev_samp`,
  histogram: sql`histogram`,
  bool_and: sql`bool_and`,
  bool_or: sql`bool_or`,
} as const;

function varying(part: Part, keys: readonly SortKey[]): SortKey[] {
  return keys.filter(({ column }) => cellOf(part, column.id).form !== 'constant');
}

export function orderBy(part: Part, keys: readonly SortKey[]): Sql {
  const terms = orderTerms(part, keys);
  return terms.length === 0 ? sql`` : sql` ORDER BY ${sqlList(terms)}`;
}

/** One value that sorts as the keys do. */
export function sortKeyOf(part: Part, order: readonly SortKey[]): Sql {
  const pairs = varying(part, order).map(
    ({ column, descending, nullsFirst }) =>
      sql`${collationKey(cellOf(part, column.id).sql, column.type)}, ${`${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`}`,
  );
  return pairs.length === 0 ? sql`0` : sql`create_sort_key(${sqlList(pairs)})`;
}

/** The order's columns are read only by the functions that depend on it. */
export function rowSet(part: Part, order: readonly SortKey[], over: Sql): RowSet {
  return {
    ...noRows,
    aggregate(name, value) {
      if (name === 'fsum') return exactSum(value, over);
      if (name === 'favg') return sql`(${exactSum(value, over)} / count(${value})${over})`;
      return sql`${engineAggregates[name]}(${value})${over}`;
    },
    extreme: (value, type, isGreatest) =>
      holdsText(type)
        ? sql`${isGreatest ? sql`arg_max` : sql`arg_min`}(${value}, ${collationKey(value, type)})${over}`
        : sql`${isGreatest ? sql`max` : sql`min`}(${value})${over}`,
    quantile: (value, toDouble, fraction) => sql`quantile_cont(${toDouble(value)}, ${fraction})${over}`,
    countDistinct: (value) => sql`count(DISTINCT ${value})${over}`,
    distinct: (value) => sql`coalesce(list_distinct(list(${value})${over}), [])`,
    values: (value) =>
      sql`coalesce(list(${value}${orderBy(part, order)}) FILTER (WHERE ${value} IS NOT NULL)${over}, [])`,
    end: (value, isLast) => sql`${isLast ? sql`arg_max` : sql`arg_min`}(${value}, ${sortKeyOf(part, order)})${over}`,
  };
}

export function emitGroup(
  { input, keys }: RelationOf<'group'>,
  aggregates: readonly Definition[],
  parts: readonly Part[],
  inlinedLengths: Map<number, number>,
): Part {
  const outputs = [...keys, ...aggregates];
  const part = withDefinitions(merge(parts), keys, inlinedLengths);
  const rows = rowSet(part, input.order, sql``);
  // One sorted list of rows takes a fraction of the time and memory of a sorted aggregate for each column.
  const gathered = aggregates.filter(({ value }) => value.kind === 'call' && value.operation.gathers);
  const fields = (): Sql[] => [
    sortKeyOf(part, input.order),
    ...gathered.flatMap(({ value }) => columnsIn(value)).map(({ id }) => cellOf(part, id).sql),
  ];
  const selected = [
    ...keys.map(({ column }) => sql`${cellOf(part, column.id).sql} AS ${cellName(column.id)}`),
    ...aggregates
      .filter((one) => !gathered.includes(one))
      .map(({ column, value }) => sql`${emitIn(part, value, rows).sql} AS ${cellName(column.id)}`),
    gathered.length > 0 ? sql`list_sort(list(row(${sqlList(fields())}))) AS ${GATHERED}` : sql`count(*)`,
  ];
  const arrays = gathered.map(
    ({ column }, place) =>
      sql`list_transform(${GATHERED}, lambda ${ITEM}: struct_extract_at(${ITEM}, ${place + 2})) AS ${cellName(column.id)}`,
  );
  const groupBy = keys.length === 0 ? sql`()` : sqlList(keys.map((_, index) => index + 1));
  const groups = sql`${selectFrom(part, selected)} GROUP BY ${groupBy}`;
  const query = arrays.length === 0 ? groups : sql`SELECT * EXCLUDE (${GATHERED}), ${sqlList(arrays)} FROM (${groups})`;
  const ids = outputs.map(({ column }) => column.id);
  return partOver(query, ids, {
    sorted: keys.length === 0,
    rowCount: keys.length === 0 ? 1 : null,
    extent: part.extent,
  });
}

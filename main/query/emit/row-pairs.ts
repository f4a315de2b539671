import { columnsIn, ownName, type RelationOf, type SortKey, type Value } from '#shared/language/plan.ts';
import type { JoinKind } from '#shared/language/syntax.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { cellName, idsIn, merge, partOver, unionAll, type Part } from '#main/engine/part.ts';
import { orderBy } from './emit-group.ts';
import { emitValue } from './emit-value.ts';
import { typoFilter } from './typo-filter.ts';

// Joins that DuckDB cannot do well in one step. The rows of each side are numbered, the pairs of numbers are found, and
// the rows are joined through them.

export const LEFT_ROW = ownName('left_row');
export const RIGHT_ROW = ownName('right_row');

type Pairing = Pick<RelationOf<'join'>, 'condition' | 'buckets' | 'typoLimits'>;

/** Each alternative reads both sides again. */
const MAX_ALTERNATIVES = 16;

/** `rows` is a query for the columns under their cell names, and the number of the row from 0. */
export type Side = Readonly<{ rows: Sql; ids: readonly number[]; extent: number }>;

/** With an order, every query that reads the side gives its rows the same numbers. */
export function numbered(parts: readonly Part[], number: Sql, order: readonly SortKey[]): Side {
  const part = merge(parts);
  const rows = sql`SELECT *, row_number() OVER (${orderBy(part, order)}) - 1 AS ${number} FROM ${part.from}`;
  return { rows, ids: idsIn(parts), extent: part.extent };
}

/** For a value over the columns of numbered sides. */
export function emitOverSides(value: Value): Sql {
  return emitValue(value, (id) => ({ sql: cellName(id), form: 'plain' })).sql;
}

function termsOf(value: Value, operator: 'AND' | 'OR'): Value[] {
  const isChain = value.kind === 'call' && value.operation.operator === operator;
  return isChain ? value.args.flatMap((term) => termsOf(term, operator)) : [value];
}

/** Whether the condition demands that a value of each side be equal, which makes it a hash join. */
function hasKey(condition: Value, rightIds: readonly number[]): boolean {
  const sideOf = (value: Value): string => [...new Set(columnsIn(value).map(({ id }) => rightIds.includes(id)))].join();
  return termsOf(condition, 'AND').some(
    (term) =>
      term.kind === 'call' &&
      term.operation.operator === '==' &&
      term.args.map(sideOf).sort().join(' ') === 'false true',
  );
}

/**
 * DuckDB compares every pair of rows for `a == b.a OR c == b.c`. This gives the alternatives of such a condition,
 * each of which is a hash join, or null for any other condition.
 */
function hashableAlternatives(condition: Value, rightIds: readonly number[]): Value[] | null {
  if (hasKey(condition, rightIds)) return null;
  const choices = termsOf(condition, 'AND').map((term) => termsOf(term, 'OR'));
  return (
    choices.find((terms) => terms.length <= MAX_ALTERNATIVES && terms.every((term) => hasKey(term, rightIds))) ?? null
  );
}

/** Whether `pairsQuery` avoids testing the condition on every pair of rows where a plain join would not. */
export function findsPairsSooner(
  { condition, buckets = [], typoLimits = [] }: Pairing,
  rightIds: readonly number[],
): boolean {
  const isLoose = buckets.length + typoLimits.length > 0 && !hasKey(condition, rightIds);
  return isLoose || hashableAlternatives(condition, rightIds) !== null;
}

/** A query for the outputs of each pair of rows that meets the condition. */
export function pairsQuery(
  left: Sql,
  right: Sql,
  { condition, buckets = [], typoLimits = [] }: Pairing,
  rightIds: readonly number[],
  outputs: readonly Sql[],
): Sql {
  // The filter would hide a key from the engine.
  const limits = hasKey(condition, rightIds) ? [] : typoLimits;
  const filter = typoFilter(limits.map(({ texts, most }) => ({ texts: texts.map(emitOverSides), most })));
  const pairsOn = (tests: readonly Sql[], other = right): Sql =>
    sql`SELECT ${sqlList(outputs)} FROM ${filter.prepare(left, 0)} JOIN ${filter.prepare(other, 1)}
      ON ${sqlList([...tests, filter.guard(emitOverSides(condition))], sql` AND `)}`;
  const alternatives = hashableAlternatives(condition, rightIds)?.map(emitOverSides);
  if (alternatives === undefined) {
    if (buckets.length === 0 || hasKey(condition, rightIds)) return pairsOn([]);
    // Each right row stands in its own bucket and in the two beside it.
    const near = (place: number): Sql => ownName(`bucket${place}`);
    return pairsOn(
      buckets.map(([own], place) => sql`${emitOverSides(own)} = ${near(place)}`),
      buckets.reduce(
        (rows, [, other], place) =>
          sql`(SELECT *, ${emitOverSides(other)} + unnest([-1, 0, 1]) AS ${near(place)} FROM ${rows})`,
        right,
      ),
    );
  }
  // A pair comes from the first alternative that it meets.
  return unionAll(
    alternatives.map((own, place) =>
      pairsOn([own, ...alternatives.slice(0, place).map((one) => sql`${one} IS NOT TRUE`)]),
    ),
  );
}

/** `pairsOf` gives a query for LEFT_ROW and RIGHT_ROW, and may read the sides by their names. */
export function joinThroughPairs(
  kind: JoinKind,
  left: Side,
  right: Side,
  pairsOf: (left: Sql, right: Sql) => Sql,
): Part {
  const suffix = right.ids[0] ?? '';
  const [own, other] = [ownName(`left${suffix}`), ownName(`right${suffix}`)];
  const pairs = sql`(${pairsOf(own, other)}) USING (${LEFT_ROW})`;
  const onlyFilters = kind === 'semi' || kind === 'anti';
  const [keepsLeft, keepsRight] = [kind === 'left' || kind === 'full', kind === 'right' || kind === 'full'];
  const from = onlyFilters
    ? sql`${own} ${kind === 'semi' ? sql`SEMI` : sql`ANTI`} JOIN ${pairs}`
    : sql`${own} ${keepsLeft ? sql`LEFT` : sql``} JOIN ${pairs}
      ${keepsRight ? sql`FULL` : sql`LEFT`} JOIN ${other} USING (${RIGHT_ROW})`;
  const ids = onlyFilters ? left.ids : [...left.ids, ...right.ids];
  const query = sql`WITH ${own} AS MATERIALIZED (${left.rows}), ${other} AS MATERIALIZED (${right.rows})
    SELECT ${sqlList([...ids.map(cellName), sql`1`])} FROM ${from}`;
  return partOver(query, ids, { sorted: false, rowCount: null, extent: left.extent });
}

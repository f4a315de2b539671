import { ITEM, letting } from '#shared/language/functions/row-set.ts';
import { ownName } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';

// An edit distance takes microseconds for each pair of texts. But one edit adds at most one character to a text and takes
// at most one away, so nearly all pairs can be ruled out by comparing two numbers that were computed once for each row.

/** `texts` has the left side's and then the right side's. */
type Limit = Readonly<{ texts: readonly Sql[]; most: number }>;

type TypoFilter = Readonly<{
  /** The rows of the left or right side, with the columns that `guard` reads. */
  prepare: (rows: Sql, side: 0 | 1) => Sql;
  /** The condition, evaluated only for the pairs that may be within all the limits. */
  guard: (condition: Sql) => Sql;
}>;

const MASK_BITS = 63;
const PLACE = ownName('place');

export function typoFilter(limits: readonly Limit[]): TypoFilter {
  if (limits.length === 0) return { prepare: (rows) => rows, guard: (condition) => condition };
  const mask = (limit: number, side: number): Sql => ownName(`mask${limit}-${side}`);
  const length = (limit: number, side: number): Sql => ownName(`length${limit}-${side}`);
  const columnsOf = (side: number): Sql[] =>
    limits.map(({ texts }, index) => {
      const text = texts[side] ?? sql`NULL`;
      return sql`${maskOf(text)} AS ${mask(index, side)}, length(${text}) AS ${length(index, side)}`;
    });
  const tests = limits.flatMap(({ most }, index) => [
    sql`bit_count(${mask(index, 0)} & ~${mask(index, 1)}) <= ${most}`,
    sql`bit_count(${mask(index, 1)} & ~${mask(index, 0)}) <= ${most}`,
    sql`abs(${length(index, 0)} - ${length(index, 1)}) <= ${most}`,
  ]);
  return {
    prepare: (rows, side) => sql`(SELECT *, ${sqlList(columnsOf(side))} FROM ${rows})`,
    guard: (condition) => sql`CASE WHEN ${sqlList(tests, sql` AND `)} THEN ${condition} ELSE FALSE END`,
  };
}

/** A bit for each character of the text, and others for its second and its third occurrence. */
function maskOf(text: Sql): Sql {
  return letting('sorted', sql`list_sort(string_split(${text}, ''))`, (sorted) => {
    const repeats = (back: number): Sql => sql`${PLACE} > ${back} AND ${sorted}[${PLACE} - ${back}] = ${ITEM}`;
    const occurrence = sql`CASE WHEN ${repeats(2)} THEN '3' WHEN ${repeats(1)} THEN '2' ELSE '' END`;
    const bit = sql`CAST(1 AS BIGINT) << CAST(hash(${ITEM} || ${occurrence}) % ${MASK_BITS} AS BIGINT)`;
    return sql`list_aggregate(list_transform(${sorted}, lambda ${ITEM}, ${PLACE}: ${bit}), 'bit_or')`;
  });
}

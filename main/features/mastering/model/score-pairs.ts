import { sql, sqlList, type Sql } from '#shared/sql.ts';
import type { Weights } from './fit/weights.ts';
import { MISSING, SAME } from './levels.ts';
import { numbered } from './step-runner.ts';

/**
 * Compared pairs with their `bits`, and the `levels` and `weights` that explain them, which list the fields in the
 * order of `shown`. fit/weights.ts does the same.
 */
export function scorePairs(compared: Sql, { prior, fields }: Weights, shown: readonly number[]): Sql {
  const weights = fields.map(({ contexts, tables }, index) => {
    const [level, shift] = [numbered('level', index), numbered('shift', index)];
    const weightIn = (place: number): Sql =>
      sql`CAST([${sqlList(tables[place]!.map((bits) => Number(bits.toFixed(4))))}] AS DOUBLE[])[${level} + 1]`;
    const inContexts = contexts.map(
      ({ parent, levels }, place) => sql`WHEN ${numbered('level', parent)} IN (${sqlList(levels)})
        THEN ${weightIn(place)} + CASE WHEN ${level} = ${SAME} THEN 0 ELSE ${shift} END`,
    );
    return sql`CASE WHEN ${level} = ${MISSING} THEN 0 ${sqlList(inContexts, sql` `)}
      ELSE ${weightIn(contexts.length)} + ${shift} END AS ${numbered('weight', index)}`;
  });
  const columns = fields.map((_, index) => numbered('weight', index));
  return sql`SELECT left_row, right_row, ${sqlList([...columns, sql`CAST(${prior} AS DOUBLE)`], sql` + `)} AS bits,
      [${sqlList(shown.map((index) => sql`nullif(${numbered('level', index)}, ${MISSING})`))}] AS levels,
      [${sqlList(shown.map((index) => sql`round(${columns[index]!}, 2)`))}] AS weights
    FROM (SELECT *, ${sqlList(weights)} FROM ${compared})`;
}

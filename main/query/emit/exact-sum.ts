import { sql, type Sql } from '#shared/sql.ts';

/** A double is split into three digits of this base, each of which fits a BIGINT. */
const BASE = 2n ** 62n;

/**
 * A sum of doubles that does not depend on the order in which threads add them. Each value is split into a whole part
 * and 124 binary places, which are summed as integers, without rounding. That holds all of a value whose size is between
 * 1e-21 and 1e18. What is left of any other is summed as a double.
 */
export function exactSum(value: Sql, over: Sql): Sql {
  const scale = (digits: number): Sql => sql`CAST(${String(BASE ** BigInt(digits))} AS DOUBLE)`;
  const upTo = (digits: number): Sql =>
    sql`trunc(CASE WHEN abs(${value}) < ${scale(1)} THEN ${value} ELSE 0 END * ${scale(digits)})`;
  const total = (digit: Sql): Sql => sql`sum(CAST(${digit} AS BIGINT))${over}`;
  const whole = total(upTo(0));
  const first = total(sql`${upTo(1)} - ${upTo(0)} * ${scale(1)}`);
  const second = total(sql`${upTo(2)} - ${upTo(1)} * ${scale(1)}`);
  const fraction = sql`(${first} % ${BASE}) / ${scale(1)} + ${second} / ${scale(2)}`;
  const rest = sql`fsum(${value} - ${upTo(2)} / ${scale(2)})${over}`;
  return sql`((${whole} + ${first} // ${BASE}) + (${fraction} + ${rest}))`;
}

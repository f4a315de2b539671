import type { DataType } from '../../data-type.ts';
import { sql, type Sql } from '../../sql.ts';
import { asDecimal } from '../../widen.ts';

/** A double holds every whole number below this, with a digit to spare. */
export const EXACT_IN_DOUBLE = sql`1e15`;

export function powerOfTen(exponent: number): Sql {
  return sql`CAST(${`1e${exponent}`} AS DOUBLE)`;
}

/** An exact number without its point, as a double: 12.50 gives 1250. */
export function unscaledDouble(value: Sql, type: DataType): Sql {
  const scale = asDecimal(type)?.scale ?? 0;
  const double = sql`CAST(${value} AS DOUBLE)`;
  return scale === 0 ? double : sql`round(${double} * ${powerOfTen(scale)})`;
}

/**
 * Rounds a double as the digits that it is shown with. DuckDB's own `round` gives 1.00 for 1.005, which is held as
 * a little less. So the value is compared with the double that is nearest to the half.
 */
export function roundDouble(value: Sql, places: number): Sql {
  const factor = powerOfTen(Math.abs(places));
  const [up, down] = places < 0 ? [sql`/`, sql`*`] : [sql`*`, sql`/`];
  const scaled = sql`abs(${value}) ${up} ${factor}`;
  const goesUp = sql`abs(${value}) >= (floor(${scaled}) + 0.5) ${down} ${factor}`;
  // Adding zero turns -0.0 into 0.0.
  return sql`CASE WHEN ${scaled} < ${EXACT_IN_DOUBLE}
    THEN sign(${value}) * (floor(${scaled}) + CAST(${goesUp} AS INTEGER)) ${down} ${factor} + 0
    ELSE round(${value}, ${places}) END`;
}

import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { refusal, sql, sqlType, type Sql } from '../../sql.ts';
import { keepsDigits } from '../../text-of.ts';
import { asDecimal, DOUBLE_DIGITS, losslessType } from '../../widen.ts';
import { unary, type Value } from '../plan.ts';

// Numbers whose types have no lossless type in common. A double stands for the digits that it is shown with.

const scaleOf = (type: DataType): number => asDecimal(type)?.scale ?? 0;
const toDouble = (value: Sql): Sql => sql`CAST(${value} AS DOUBLE)`;
const toText = (value: Sql): Sql => sql`CAST(${value} AS VARCHAR)`;
const widest = (scale: number): DataType => ({ kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale, padded: true });

/** The engine's own cast can miss the nearest double by one step when there are many digits. */
const nearestDouble = (value: Sql): Sql => toDouble(toText(value));

const hasFewDigits = (value: Sql, type: DataType): Sql =>
  sql`abs(${toDouble(value)}) < pow(10, ${DOUBLE_DIGITS - scaleOf(type)})`;

/** A long or decimal as the double with the same digits. A value that has none stops the query. */
export function exactDouble(value: Sql, type: DataType, column?: string): Sql {
  const refuse = refusal(
    `${column === undefined ? 'The script' : JSON.stringify(column)} mixes doubles with a ${type.kind} that has more digits than a double keeps. ` +
      `Convert it ${column === undefined ? 'first' : 'before the union'}, with to_double to round it or to_string to keep every digit.`,
  );
  return sql`CASE WHEN ${hasFewDigits(value, type)} THEN ${toDouble(value)}
    WHEN ${keepsDigits(toText(value), nearestDouble(value))} IS NOT FALSE THEN ${nearestDouble(value)} ELSE ${refuse} END`;
}

/** Whether `value` is a literal with so few digits that comparing it with an `other` as doubles is exact. */
function isShort(value: Value, other: DataType): boolean {
  if (value.kind !== 'literal' || value.text === null) return false;
  const digits = value.text.replace(/[eE].*|\D/g, '').replace(/^0+|0+$/g, '');
  const room = DOUBLE_DIGITS - scaleOf(other);
  return digits.length <= DOUBLE_DIGITS && room >= 0 && Math.abs(Number(value.text)) < 10 ** room;
}

export function comparesAsDoubles(left: Value, right: Value): boolean {
  return isShort(left, right.type) || isShort(right, left.type);
}

export const rounded = (value: Value): Value =>
  value.type.kind === 'double' ? value : unary(value, types.double, toDouble);

/** Whether a comparison of the two needs more than a cast to one type. */
export function areMixedNumbers(a: DataType, b: DataType): boolean {
  return [a, b].every((type) => type.kind === 'double' || asDecimal(type) !== null) && losslessType(a, b) === null;
}

/**
 * A pair that sorts among those of numbers of type `other` as the numbers themselves do. It reads one side only,
 * so a join on it is still a hash join.
 */
export function comparisonKey(value: Value, other: DataType): Value {
  const { type } = value;
  const hasDouble = type.kind === 'double' || other.kind === 'double';
  const parts = hasDouble
    ? [types.double, types.integer]
    : [widest(0), widest(Math.max(scaleOf(type), scaleOf(other)))];
  const fields = parts.map((part, index) => ({ name: `part${index}`, type: part }));
  const key: DataType = { kind: 'record', fields };
  return unary(value, key, (number) => {
    const pair = hasDouble ? doubleAndSide(number, type) : sql`row(trunc(${number}), ${number} - trunc(${number}))`;
    return sql`CASE WHEN ${number} IS NOT NULL THEN CAST(${pair} AS ${sqlType(key)}) END`;
  });
}

/** The nearest double, and on which side of it the number lies. */
function doubleAndSide(number: Sql, type: DataType): Sql {
  if (type.kind === 'double') return sql`row(${number}, 0)`;
  const nearest = nearestDouble(number);
  // The cast fails only where rounding has gone past the largest decimal.
  const shown = sql`TRY_CAST(${toText(nearest)} AS ${sqlType(widest(scaleOf(type)))})`;
  return sql`CASE WHEN ${hasFewDigits(number, type)} THEN row(${toDouble(number)}, 0)
    ELSE row(${nearest}, coalesce(sign(${number} - ${shown}), -sign(${number}))) END`;
}

import { isNumeric, types } from '../../data-type.ts';
import { sql, type Sql } from '../../sql.ts';
import { isMoment } from '../../widen.ts';
import { columnsIn, unary, type Column, type TypoLimit, type Value } from '../plan.ts';
import type { Expression } from '../syntax.ts';

// The engine compares every pair of rows for `abs(a - b.a) <= 0.01`. Values are therefore cut into buckets a little
// wider than the tolerance, so that only neighbouring buckets need be compared.

/** Room for the rounding of doubles, which stays well within it up to the last bucket. */
const MARGIN = 1.01;
const LAST_BUCKET = 1e12;
/** Each one triples the right side's rows. */
const MAX_TOLERANCES = 2;

/** Two expressions that are at most `width` apart once `scale` is applied to them. */
type Tolerance = Readonly<{
  sides: readonly Expression[];
  suits: typeof isNumeric;
  scale: (value: Sql) => Sql;
  width: number;
}>;

/** For each tolerance that the whole condition demands, the bucket of the left and the right value. */
export function bucketsOf(
  condition: Expression,
  check: (expression: Expression) => Value,
  isRight: (column: Column) => boolean,
): (readonly [Value, Value])[] {
  return limitsIn(condition)
    .flatMap(([distance, limit]) => toleranceOf(distance, limit))
    .flatMap(({ sides, suits, scale, width }): (readonly [Value, Value])[] => {
      const values = leftAndRight(sides.map(check), isRight);
      if (!values?.every(({ type }) => suits(type))) return [];
      const bucket = (value: Sql): Sql => sql`CASE WHEN ${value} IS NOT NULL THEN CAST(floor(
        greatest(${-LAST_BUCKET}, least(${LAST_BUCKET}, ${scale(value)} / CAST(${String(width * MARGIN)} AS DOUBLE)))) AS BIGINT) END`;
      return [[unary(values[0], types.long, bucket), unary(values[1], types.long, bucket)]];
    })
    .slice(0, MAX_TOLERANCES);
}

/** For each edit distance that the whole condition limits, the left and the right text. */
export function typoLimitsOf(
  condition: Expression,
  check: (expression: Expression) => Value,
  isRight: (column: Column) => boolean,
): TypoLimit[] {
  return limitsIn(condition).flatMap(([distance, limit]) => {
    const sides = ['levenshtein', 'damerau_levenshtein'].flatMap((name) => argumentsOf(name, distance));
    const texts = leftAndRight(sides.map(check), isRight);
    const most = limit.kind === 'number' ? Math.floor(Number(limit.text)) : NaN;
    return texts?.every(({ type }) => type.kind === 'string') && Number.isSafeInteger(most) ? [{ texts, most }] : [];
  });
}

/** Null unless there are two values, of which each reads one side alone. */
function leftAndRight(values: readonly Value[], isRight: (column: Column) => boolean): readonly [Value, Value] | null {
  const sides = values.map((value) => [...new Set(columnsIn(value).map(isRight))].join());
  const [left, right] = ['false', 'true'].map((side) => values[sides.indexOf(side)]);
  return left && right && values.length === 2 ? [left, right] : null;
}

/** Each expression that must be no greater than another for the whole condition to hold, with that limit. */
function limitsIn(term: Expression): (readonly [Expression, Expression])[] {
  if (term.kind !== 'binary') return [];
  const { operator, left, right } = term;
  if (operator === 'AND') return [left, right].flatMap(limitsIn);
  if (operator === '>' || operator === '>=') return [[right, left]];
  return operator === '<' || operator === '<=' ? [[left, right]] : [];
}

/** `abs(a - b)` or `abs(days_between(a, b))` within a number, or `100 * abs(a - b)` within a percentage of one of them. */
function toleranceOf(distance: Expression, limit: Expression): Tolerance[] {
  const [times, absolute] = scaled(distance);
  const [difference] = argumentsOf('abs', absolute);
  if (difference === undefined || !(times > 0)) return [];
  const numbers =
    difference.kind === 'binary' && difference.operator === '-' ? [difference.left, difference.right] : [];
  const asDouble = (value: Sql): Sql => sql`CAST(${value} AS DOUBLE)`;
  if (limit.kind === 'number') {
    const most = Number(limit.text) / times;
    if (!(most >= 0 && most < 1e300)) return [];
    if (numbers.length > 0) return [{ sides: numbers, suits: isNumeric, scale: asDouble, width: Math.max(most, 1e-9) }];
    // Whole days between two timestamps leave out up to one more.
    const scale = (value: Sql): Sql => sql`(epoch(${value}) / 86400)`;
    return [{ sides: argumentsOf('days_between', difference), suits: isMoment, scale, width: most + 1 }];
  }
  const [percent, size] = scaled(limit);
  const [base] = argumentsOf('abs', size);
  const share = percent / times;
  if (!(share >= 0 && share <= 0.9) || !numbers.some((one) => base && isSameColumn(one, base))) return [];
  const scale = (value: Sql): Sql => sql`ln(greatest(abs(${asDouble(value)}), 1e-300))`;
  return [{ sides: numbers, suits: isNumeric, scale, width: Math.max(-Math.log1p(-share), 1e-9) }];
}

/** A written factor, or 1, and what it multiplies. */
function scaled(term: Expression): readonly [number, Expression] {
  if (term.kind !== 'binary' || term.operator !== '*' || term.left.kind !== 'number') return [1, term];
  return [Number(term.left.text), term.right];
}

function argumentsOf(name: string, term: Expression): readonly Expression[] {
  const isCall = term.kind === 'call' && term.name.text.toLowerCase() === name;
  return isCall && term.args.every(({ kind }) => kind !== 'spread') ? term.args : [];
}

function isSameColumn(a: Expression, b: Expression): boolean {
  return (
    a.kind === 'column' && b.kind === 'column' && a.name.text === b.name.text && a.qualifier?.text === b.qualifier?.text
  );
}

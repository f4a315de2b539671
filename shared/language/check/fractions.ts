import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { nullIf, sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { asDecimal } from '../../widen.ts';
import { EXACT_IN_DOUBLE, powerOfTen, unscaledDouble } from '../functions/rounding.ts';
import {
  binary,
  call,
  literal,
  mapOperands,
  operandsOf,
  read,
  unary,
  type Column,
  type Fraction,
  type Operation,
  type Term,
  type Value,
} from '../plan.ts';

// No decimal holds 1 / 3, so a quotient of exact numbers is a double. The plan keeps its numerator and denominator
// beside it. Arithmetic goes on with those and divides last, and rounding divides them as whole numbers.

export type Rounding = 'round' | 'floor' | 'ceil' | 'trunc';

/** Each sum of fractions repeats their denominators. Past these sizes, the result is a plain double. */
const MAX_SIZE = 60;
const MAX_DIGITS = 300;
const LONG_DIGITS = 19;
/** With more places, a sum of numerators could overflow on numbers of ordinary size. */
const MAX_SUMMED_SCALE = 12;
/** Leaves room in DuckDB's 128 bits to double a numerator and add the denominator. */
const EXACT_IN_HUGEINT = sql`5e37`;

const ONE: Term = { kind: 'power', exponent: 0 };

function times(left: Term, right: Term): Term {
  return left === ONE ? right : right === ONE ? left : { kind: '*', left, right };
}

function shifted(term: Term, exponent: number): Term {
  return exponent > 0 ? times(term, { kind: 'power', exponent }) : term;
}

/** Null for a double that may have been rounded already. */
export function fractionOf(value: Value): Fraction | null {
  const exact = asDecimal(value.type);
  if (exact === null) return value.fraction ?? null;
  return { numerator: { kind: 'unscaled', value }, denominator: ONE, scale: exact.scale };
}

/** Null unless both are exact numbers or fractions. */
export function combineFractions(operator: '+' | '-' | '*' | '/', left: Value, right: Value): Value | null {
  const [a, b] = [fractionOf(left), fractionOf(right)];
  if (a === null || b === null) return null;
  const fraction = combine(operator, a, b);
  return isSmall(fraction) ? valueOf(fraction) : null;
}

function isSmall(fraction: Fraction): boolean {
  return wholeTerms(fraction, 0).every((term) => sizeOf(term) <= MAX_SIZE && digitsOf(term) <= MAX_DIGITS);
}

/**
 * `result` with the fraction behind it, if all its branches are exact. It is the first branch whose condition holds,
 * or else the last.
 */
export function withChosenFraction(result: Value, conditions: readonly Value[], branches: readonly Value[]): Value {
  if (result.type.kind !== 'double' || branches.length > MAX_SIZE) return result;
  const places = branches.flatMap(({ type }, place) => (type.kind === 'null' ? [] : place));
  const exact = branches.flatMap((branch) => fractionOf(branch) ?? []);
  if (exact.length !== places.length) return result;
  const index = call(
    (tests) => {
      const whens = tests.map((test, place) => sql`WHEN ${test.sql} THEN ${places.indexOf(place)}`);
      return sql`CASE ${sqlList(whens, sql` `)} ELSE ${places.indexOf(tests.length)} END`;
    },
    conditions,
    types.integer,
  );
  // Operands become columns, and one that overflows in a branch that is not taken must not stop the script.
  const fractions = exact.map((fraction, place) =>
    mapOperands(fraction, (operand) =>
      operand.kind === 'call'
        ? binary(index, operand, operand.type, (chosen, value) => sql`CASE WHEN ${chosen} = ${place} THEN ${value} END`)
        : operand,
    ),
  );
  const fraction = chooseFraction(index, fractions);
  return fraction ? { ...result, fraction } : result;
}

/** The fraction at `index`, from 0. Undefined if that is too large to keep. */
export function chooseFraction(index: Value, fractions: readonly Fraction[]): Fraction | undefined {
  if (fractions.length > MAX_SIZE) return undefined;
  const scale = Math.max(...fractions.map((one) => one.scale));
  const numerators = fractions.map((one) => shifted(one.numerator, scale - one.scale));
  const denominators = fractions.map((one) => one.denominator);
  const choice = (terms: readonly Term[]): Term => ({ kind: 'choice', index, terms });
  const apart = { numerator: choice(numerators), denominator: choice(denominators), scale };
  if (!denominators.every(isFixed)) return [apart].find(isSmall);
  // Over one fixed denominator, the result can also be summed exactly.
  const distinct = denominators.filter((one, own) => denominators.findIndex((other) => isSame(one, other)) === own);
  const shared = {
    numerator: choice(
      numerators.map((one, own) => distinct.filter((other) => !isSame(other, denominators[own])).reduce(times, one)),
    ),
    denominator: distinct.reduce(times, ONE),
    scale,
  };
  return [shared, apart].find(isSmall);
}

/** For fixed terms, which hold nothing but literals. */
function isSame(one: Term, other: Term | undefined): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/**
 * A column that has the value of the branch at `index`, with the fraction behind it if all of them are exact.
 * `columnOf` defines an operand beside the column.
 */
export function withFractionAt(
  column: Column,
  index: Value,
  branches: readonly Value[],
  columnOf: (operand: Value) => Column,
): Column {
  if (column.type.kind !== 'double') return column;
  const exact = branches.flatMap(
    (one) => fractionOf(one.type.kind === 'null' ? literal(null, types.integer) : one) ?? [],
  );
  const fraction = exact.length === branches.length ? chooseFraction(index, exact) : undefined;
  return fraction ? { ...column, fraction: overColumns(fraction, columnOf) } : column;
}

/**
 * The fraction of a value that is picked from other rows, as by `max` or FILL DOWN. `pick` does to a record what was
 * done to the value. The record holds the value, by which it sorts, and then its operands, so that all come from one row.
 */
export function pickedFraction(value: Value, pick: (record: Value) => Column): Fraction | undefined {
  const { fraction } = value;
  if (fraction === undefined) return undefined;
  const members = [value, ...new Set(operandsOf(fraction))];
  const type: DataType = {
    kind: 'record',
    fields: members.map((one, place) => ({ name: `m${place}`, type: one.type })),
  };
  const pack: Operation['toSql'] = (args) =>
    sql`CASE WHEN ${args[0]?.sql ?? null} IS NOT NULL THEN CAST(row(${sqlList(args.map((one) => one.sql))}) AS ${sqlType(type)}) END`;
  const picked = read(pick(call(pack, members, type)));
  return moveOperands(fraction, (operand) =>
    unary(picked, operand.type, (record) => sql`struct_extract_at(${record}, ${members.indexOf(operand) + 1})`),
  );
}

/** `result`, which is a column, as a value that has the fraction. */
export function withFraction(result: Value, fraction: Fraction | undefined): Value {
  return fraction ? { ...unary(result, result.type, (same) => same), fraction } : result;
}

/** The sum of a fraction over rows, from that of its numerator. Null unless its denominator is fixed. */
export function sumFraction(fraction: Fraction, sumOf: (whole: Value) => Value): Value | null {
  const { numerator, denominator, scale } = fraction;
  if (!isFixed(denominator) || scale > MAX_SUMMED_SCALE) return null;
  const type: DataType = { kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale: 0, padded: true };
  const whole = overOperands(
    fraction,
    type,
    (write) => sql`CASE WHEN ${write(numerator, 'bound')} < ${EXACT_IN_DOUBLE}
      THEN CAST(CAST(${write(numerator, 'double')} AS BIGINT) AS ${sqlType(type)})
      ELSE CAST(${write(numerator, 'hugeint')} AS ${sqlType(type)}) END`,
  );
  return valueOf({ ...fraction, numerator: { kind: 'unscaled', value: sumOf(whole) } });
}

function combine(operator: '+' | '-' | '*' | '/', a: Fraction, b: Fraction): Fraction {
  if (operator === '/') {
    const denominator = times(a.denominator, { kind: 'nonzero', term: b.numerator });
    return { numerator: times(a.numerator, b.denominator), denominator, scale: a.scale - b.scale };
  }
  const denominator = times(a.denominator, b.denominator);
  if (operator === '*') return { numerator: times(a.numerator, b.numerator), denominator, scale: a.scale + b.scale };
  const scale = Math.max(a.scale, b.scale);
  const left = shifted(times(a.numerator, b.denominator), scale - a.scale);
  const right = shifted(times(b.numerator, a.denominator), scale - b.scale);
  return { numerator: { kind: operator, left, right }, denominator, scale };
}

/** The fraction over columns that hold its operands. */
export function overColumns(fraction: Fraction, columnOf: (operand: Value) => Column): Fraction {
  return moveOperands(fraction, (operand) => read(columnOf(operand)));
}

/** A fixed denominator stays, so that a later sum can see it. */
function moveOperands(fraction: Fraction, move: (operand: Value) => Value): Fraction {
  const moved = mapOperands(fraction, move);
  return isFixed(fraction.denominator) ? { ...moved, denominator: fraction.denominator } : moved;
}

export function negateFraction(fraction: Fraction): Value {
  return valueOf({ ...fraction, numerator: { kind: 'negative', term: fraction.numerator } });
}

export function absoluteFraction({ numerator, denominator, scale }: Fraction): Value {
  return valueOf({
    numerator: { kind: 'absolute', term: numerator },
    denominator: { kind: 'absolute', term: denominator },
    scale,
  });
}

/** The numerator and denominator of the fraction times 10 to the power of `places`. */
function wholeTerms({ numerator, denominator, scale }: Fraction, places: number): [Term, Term] {
  return [shifted(numerator, places - scale), shifted(denominator, scale - places)];
}

/** Whether the term is the same in every row, and neither zero nor null. */
function isFixed(term: Term): boolean {
  if (term.kind === 'unscaled') return term.value.kind === 'literal' && Number(term.value.text) !== 0;
  if (term.kind === '*') return isFixed(term.left) && isFixed(term.right);
  return 'term' in term ? isFixed(term.term) : term.kind === 'power';
}

/** How many operands its SQL has. */
function sizeOf(term: Term): number {
  if (term.kind === 'choice') return term.terms.reduce((size, one) => size + sizeOf(one), 1);
  if ('term' in term) return sizeOf(term.term) * (term.kind === 'nonzero' ? 2 : 1);
  return 'left' in term ? sizeOf(term.left) + sizeOf(term.right) : 1;
}

/** The most that the term can have. */
function digitsOf(term: Term): number {
  if (term.kind === 'power') return term.exponent;
  if (term.kind === 'choice') return Math.max(...term.terms.map(digitsOf));
  if (term.kind === 'unscaled') {
    const { value } = term;
    const { precision = 0, scale = 0 } = asDecimal(value.type) ?? {};
    return value.kind === 'literal' && scale === 0 ? (value.text?.length ?? 0) : precision;
  }
  if ('term' in term) return digitsOf(term.term);
  const sides = [digitsOf(term.left), digitsOf(term.right)] as const;
  return term.kind === '*' ? sides[0] + sides[1] : Math.max(...sides) + 1;
}

/** A `bound` is a double that no step on the way to the term's value exceeds. */
type Arithmetic = 'double' | 'hugeint' | 'bound';
type TermWriter = (term: Term, arithmetic: Arithmetic) => Sql;

function overOperands(fraction: Fraction, type: DataType, toSql: (write: TermWriter) => Sql): Value {
  const operands = [...new Set(operandsOf(fraction))];
  return call((args) => toSql(termWriter((value) => args[operands.indexOf(value)]?.sql ?? sql`NULL`)), operands, type);
}

function termWriter(sqlOf: (operand: Value) => Sql): TermWriter {
  return function write(term, arithmetic): Sql {
    if (term.kind === 'power')
      return arithmetic === 'hugeint'
        ? sql`CAST(${'1'.padEnd(term.exponent + 1, '0')} AS HUGEINT)`
        : powerOfTen(term.exponent);
    if (term.kind === 'unscaled') {
      const operand = sqlOf(term.value);
      if (arithmetic === 'hugeint') return sql`CAST(replace(CAST(${operand} AS VARCHAR), '.', '') AS HUGEINT)`;
      const double = unscaledDouble(operand, term.value.type);
      return arithmetic === 'bound' ? sql`(abs(${double}) + 1)` : double;
    }
    if (term.kind === 'choice') {
      const whens = term.terms.map((one, place) => sql`WHEN ${place} THEN ${write(one, arithmetic)}`);
      return sql`CASE ${sqlOf(term.index)} ${sqlList(whens, sql` `)} END`;
    }
    if ('term' in term) {
      const inner = write(term.term, arithmetic);
      if (arithmetic === 'bound') return inner;
      return { nonzero: nullIf(inner, 0), negative: sql`(- ${inner})`, absolute: sql`abs(${inner})` }[term.kind];
    }
    const symbol = term.kind === '*' ? sql`*` : term.kind === '+' || arithmetic === 'bound' ? sql`+` : sql`-`;
    return sql`(${write(term.left, arithmetic)} ${symbol} ${write(term.right, arithmetic)})`;
  };
}

/** One division of whole numbers gives the nearest double, so that 0.3 / 3 is 0.1. */
function valueOf(fraction: Fraction): Value {
  const [numerator, denominator] = wholeTerms(fraction, 0);
  // Adding zero turns -0.0 into 0.0.
  const toSql = (write: TermWriter): Sql => sql`(${write(numerator, 'double')} / ${write(denominator, 'double')} + 0)`;
  return { ...overOperands(fraction, types.double, toSql), fraction };
}

const roundings: Readonly<Record<Rounding, Readonly<{ ofDouble: Sql; ofWholes: (n: Sql, d: Sql) => Sql }>>> = {
  round: { ofDouble: sql`round`, ofWholes: (n, d) => sql`(2 * ${n} + sign(${n}) * abs(${d})) // (2 * ${d})` },
  floor: { ofDouble: sql`floor`, ofWholes: (n, d) => sql`${n} // ${d} + least(sign(${n} % ${d}) * sign(${d}), 0)` },
  ceil: { ofDouble: sql`ceil`, ofWholes: (n, d) => sql`${n} // ${d} + greatest(sign(${n} % ${d}) * sign(${d}), 0)` },
  trunc: { ofDouble: sql`trunc`, ofWholes: (n, d) => sql`${n} // ${d}` },
};

/** A decimal with `places`, or a whole number. It is exact while numerator and denominator have up to 37 digits. */
export function roundFraction(fraction: Fraction, rounding: Rounding, places: number): Value {
  const [numerator, denominator] = wholeTerms(fraction, places);
  const decimal = (scale: number): DataType => ({
    kind: 'decimal',
    precision: MAX_DECIMAL_DIGITS,
    scale,
    padded: true,
  });
  const type = places <= 0 && digitsOf(numerator) - places <= LONG_DIGITS ? types.long : decimal(Math.max(0, places));
  const unit = places > 0 ? `0.${'1'.padStart(places, '0')}` : '1'.padEnd(1 - places, '0');
  const { ofDouble, ofWholes } = roundings[rounding];
  return overOperands(fraction, type, (write) => {
    const bound = sql`${write(numerator, 'bound')} + ${write(denominator, 'bound')}`;
    const inDoubles = sql`${ofDouble}(${write(numerator, 'double')} / ${write(denominator, 'double')})`;
    // Doubles are several times quicker than 128-bit division, and as exact for numbers of ordinary size.
    const units = sql`CASE WHEN ${bound} BETWEEN ${EXACT_IN_DOUBLE} AND ${EXACT_IN_HUGEINT}
      THEN ${ofWholes(write(numerator, 'hugeint'), write(denominator, 'hugeint'))}
      ELSE CAST(${inDoubles} AS HUGEINT) END`;
    if (places === 0) return sql`CAST(${units} AS ${sqlType(type)})`;
    const factor = sql`CAST(${unit} AS ${sqlType(decimal(Math.max(0, places)))})`;
    return sql`CAST(CAST(${units} AS ${sqlType(decimal(0))}) * ${factor} AS ${sqlType(type)})`;
  });
}

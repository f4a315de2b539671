import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { defineFunction, examples, wholeBetween, type Argument, type FunctionDefinition } from './define.ts';
import { holdsText } from '../../text-order.ts';
import { asDecimal } from '../../widen.ts';
import { powerOfTen, roundDouble, unscaledDouble } from './rounding.ts';
import { overElements } from './row-set.ts';

/** The engine gives NaN or infinity where there is no answer. */
function finite(value: Sql): Sql {
  return sql`CASE WHEN isfinite(${value}) THEN ${value} END`;
}

function real(name: string, summary: string, engineName: Sql, cases: Record<string, unknown>): FunctionDefinition {
  return defineFunction({
    name,
    summary,
    params: { number: 'number' },
    returns: types.double,
    toSql: ({ number }) => finite(sql`${engineName}(CAST(${number.sql} AS DOUBLE))`),
    examples: examples({ ...cases, [`${name}(null)`]: null }),
  });
}

/** With room for the digit that rounding up may add. */
function roundedType(type: DataType, places: number): DataType {
  if (type.kind !== 'decimal') return type.kind === 'integer' && places < 0 ? types.long : type;
  const scale = Math.max(0, Math.min(type.scale, places));
  return { ...type, scale, precision: Math.min(MAX_DECIMAL_DIGITS, type.precision - type.scale + scale + 1) };
}

function toWhole(name: string, summary: string, engineName: Sql, cases: Record<string, unknown>): FunctionDefinition {
  return defineFunction({
    name,
    summary,
    params: { number: 'number' },
    returns: ({ number }) => roundedType(number.type, 0),
    toSql: ({ number }, type) =>
      type.kind === 'decimal' || type.kind === 'double'
        ? sql`CAST(${engineName}(${number.sql}) + 0 AS ${sqlType(type)})`
        : number.sql,
    examples: examples({ ...cases, [`${name}(null)`]: null }),
  });
}

function extreme(name: 'greatest' | 'least', word: string, result: number): FunctionDefinition {
  const ofArray = (array: Sql, element: DataType): Sql => overElements.extreme(array, element, name === 'greatest');
  return defineFunction({
    name,
    summary: `The ${word} of the values that are not null.`,
    params: { values: 'same...' },
    returns: ({ values }) => values[0]?.type ?? types.null,
    toSql: ({ values }, type) => {
      const all = sqlList(values.map((value) => value.sql));
      return holdsText(type)
        ? ofArray(sql`[${all}]`, type)
        : sql`${name === 'least' ? sql`least` : sql`greatest`}(${all})`;
    },
    spread: ofArray,
    examples: examples({ [`${name}(2, null, 7)`]: result, [`${name}(...array(2, 7))`]: result }),
  });
}

function binType(number: DataType, width: DataType): DataType {
  const [own, step] = [asDecimal(number), asDecimal(width)];
  if (own === null || step === null) return types.double;
  return number.kind === 'decimal' || width.kind === 'decimal'
    ? { ...step, precision: MAX_DECIMAL_DIGITS }
    : types.long;
}

function lowerEdge({ number, width }: Readonly<Record<'number' | 'width', Argument>>, type: DataType): Sql {
  if (type.kind !== 'double') {
    const scale = Math.max(...[number, width].map((one) => asDecimal(one.type)?.scale ?? 0));
    const exact = sqlType(type.kind === 'decimal' ? { ...type, scale } : type);
    const [value, step] = [sql`CAST(${number.sql} AS ${exact})`, sql`CAST(${width.sql} AS ${exact})`];
    return sql`CAST(${value} - (${value} % ${step} + ${step}) % ${step} AS ${sqlType(type)})`;
  }
  // In doubles 0.3 / 0.1 is a little under 3, so the nearest edge is found first and then compared.
  const nearest = sql`round(${number.sql} / CAST(${width.sql} AS DOUBLE))`;
  const edge = (count: Sql): Sql =>
    sql`(${count} * ${unscaledDouble(width.sql, width.type)} / ${powerOfTen(asDecimal(width.type)?.scale ?? 0)} + 0)`;
  return sql`CASE WHEN ${edge(nearest)} <= ${number.sql} THEN ${edge(nearest)} ELSE ${edge(sql`(${nearest} - 1)`)} END`;
}

export const numberFunctions = [
  defineFunction({
    name: 'abs',
    summary: 'A number without its sign.',
    params: { number: 'number' },
    returns: ({ number }) => (number.type.kind === 'integer' ? types.long : number.type),
    toSql: ({ number }, type) => sql`abs(CAST(${number.sql} AS ${sqlType(type)}))`,
    examples: examples({ 'abs(-2147483648)': 2147483648, 'abs(null)': null }),
  }),
  defineFunction({
    name: 'sign',
    summary: '-1, 0 or 1.',
    params: { number: 'number' },
    returns: types.integer,
    toSql: ({ number }) => sql`CAST(sign(${number.sql}) AS INTEGER)`,
    examples: examples({ 'sign(-0.5)': -1, 'sign(null)': null }),
  }),
  defineFunction({
    name: 'round',
    summary: 'A number rounded to some decimal places, none by default. A half goes away from zero.',
    params: { number: 'number', places: 'constant?' },
    fault: ({ places }) => wholeBetween(places, 'The number of places', -18, 18),
    returns: ({ number, places }) => roundedType(number.type, Number(places?.literal ?? 0)),
    toSql: ({ number, places }, type) => {
      const count = Number(places?.literal ?? 0);
      if (type.kind === 'double') return roundDouble(number.sql, count);
      const input = number.type.kind === 'integer' ? sql`CAST(${number.sql} AS BIGINT)` : number.sql;
      return sql`CAST(round(${input}, ${count}) AS ${sqlType(type)})`;
    },
    examples: examples({
      'round(2.5)': 3,
      'round(4.10 * 1.15, 2)': 4.72,
      'round(2.01 / 2, 2)': 1.01,
      'round(1250, -2)': 1300,
      'round(null)': null,
    }),
  }),
  toWhole('floor', 'The nearest whole number that is not greater.', sql`floor`, { 'floor(-1.5)': -2 }),
  toWhole('ceil', 'The nearest whole number that is not smaller.', sql`ceil`, { 'ceil(1.2)': 2 }),
  toWhole('trunc', 'A number without its fraction.', sql`trunc`, { 'trunc(-1.9)': -1 }),
  real('sqrt', 'The square root; null for a negative number.', sql`sqrt`, { 'sqrt(2.25)': 1.5, 'sqrt(-1)': null }),
  real('exp', 'e to the power of a number.', sql`exp`, { 'exp(0)': 1 }),
  real('ln', 'The natural logarithm; null unless the number is above zero.', sql`ln`, { 'ln(1)': 0, 'ln(0)': null }),
  real('log10', 'The logarithm to base 10; null unless the number is above zero.', sql`log10`, {
    'log10(1000)': 3,
    'log10(-1)': null,
  }),
  defineFunction({
    name: 'pow',
    summary: 'A number to a power; null where that is not a real number.',
    params: { base: 'number', exponent: 'number' },
    returns: types.double,
    toSql: ({ base, exponent }) => finite(sql`pow(CAST(${base.sql} AS DOUBLE), CAST(${exponent.sql} AS DOUBLE))`),
    examples: examples({ 'pow(2, 10)': 1024, 'pow(-1, 0.5)': null, 'pow(null, 2)': null }),
  }),
  defineFunction({
    name: 'bin',
    summary: 'The lower edge of the bin that a number falls in. Bins start at 0. Null unless the width is above zero.',
    params: { number: 'number', width: 'number' },
    returns: ({ number, width }) => binType(number.type, width.type),
    toSql: (args, type) => sql`CASE WHEN ${args.width.sql} > 0 THEN ${lowerEdge(args, type)} END`,
    examples: examples({
      'bin(1994, 10)': 1990,
      'bin(-0.01, 0.25)': -0.25,
      'bin(3e-1, 0.1)': 0.3,
      'bin(5, 0)': null,
      'bin(null, 10)': null,
    }),
  }),
  extreme('greatest', 'largest', 7),
  extreme('least', 'smallest', 2),
];

import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { defineFunction, examples, wholeBetween, type FunctionDefinition } from './define.ts';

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

function extreme(name: 'greatest' | 'least', word: string, ofArray: Sql, result: number): FunctionDefinition {
  return defineFunction({
    name,
    summary: `The ${word} of the values that are not null.`,
    params: { values: 'same...' },
    returns: ({ values }) => values[0]?.type ?? types.null,
    toSql: ({ values }) =>
      sql`${name === 'least' ? sql`least` : sql`greatest`}(${sqlList(values.map((value) => value.sql))})`,
    spread: (array) => sql`${ofArray}(${array})`,
    examples: examples({ [`${name}(2, null, 7)`]: result, [`${name}(...array(2, 7))`]: result }),
  });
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
      const input = number.type.kind === 'integer' ? sql`CAST(${number.sql} AS BIGINT)` : number.sql;
      // Adding zero turns -0.0 into 0.0.
      return sql`CAST(round(${input}, ${count}) + 0 AS ${sqlType(type)})`;
    },
    examples: examples({
      'round(2.5)': 3,
      "round(to_decimal('1.005', 3), 2)": 1.01,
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
  extreme('greatest', 'largest', sql`list_max`, 7),
  extreme('least', 'smallest', sql`list_min`, 2),
];

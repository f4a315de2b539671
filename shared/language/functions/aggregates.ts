import { MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { sql, sqlType } from '../../sql.ts';
import { asDecimal } from '../../widen.ts';
import { defineFunction } from './define.ts';

function totalType(type: DataType): DataType {
  if (type.kind === 'integer') return types.long;
  const exact = asDecimal(type);
  return exact ? { ...exact, precision: MAX_DECIMAL_DIGITS } : types.double;
}

export const aggregateFunctions = [
  defineFunction({
    name: 'count',
    summary: 'The number of rows, or of values that are not null.',
    params: { value: 'any?' },
    aggregate: true,
    returns: types.long,
    toSql: ({ value }) => (value ? sql`count(${value.sql})` : sql`count(*)`),
    examples: [
      { source: 'count()', result: 4 },
      { source: 'count(x)', result: 3 },
      { source: 'count(null)', result: 0 },
    ],
  }),
  defineFunction({
    name: 'count_distinct',
    summary: 'The number of different values, null not among them.',
    params: { value: 'any' },
    aggregate: true,
    returns: types.long,
    toSql: ({ value }) => sql`count(DISTINCT ${value.sql})`,
    examples: [
      { source: 'count_distinct(x)', result: 2 },
      { source: 'count_distinct(null)', result: 0 },
    ],
  }),
  defineFunction({
    name: 'sum',
    summary: 'The total. It is exact for whole numbers and decimals.',
    params: { number: 'number' },
    aggregate: true,
    returns: ({ number }) => totalType(number.type),
    // Compensated summation keeps the order in which threads finish out of a double's visible digits.
    toSql: ({ number }, type) =>
      type.kind === 'double' ? sql`fsum(${number.sql})` : sql`CAST(sum(${number.sql}) AS ${sqlType(type)})`,
    examples: [
      { source: 'sum(x)', result: 5 },
      { source: 'sum(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'avg',
    summary: 'The mean of the values that are not null.',
    params: { number: 'number' },
    aggregate: true,
    returns: types.double,
    toSql: ({ number }) => (number.type.kind === 'double' ? sql`favg(${number.sql})` : sql`avg(${number.sql})`),
    examples: [
      { source: 'avg(x * 3)', result: 5 },
      { source: 'avg(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'min',
    summary: 'The smallest value.',
    params: { value: 'scalar' },
    aggregate: true,
    returns: ({ value }) => value.type,
    toSql: ({ value }) => sql`min(${value.sql})`,
    examples: [
      { source: 'min(x)', result: 1 },
      { source: 'min(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'max',
    summary: 'The largest value.',
    params: { value: 'scalar' },
    aggregate: true,
    returns: ({ value }) => value.type,
    toSql: ({ value }) => sql`max(${value.sql})`,
    examples: [
      { source: 'max(x)', result: 2 },
      { source: 'max(null)', result: null },
    ],
  }),
];

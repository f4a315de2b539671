import { arrayOf, elementOf, types, type DataType } from '../../data-type.ts';
import { countOf } from '../../names.ts';
import { nullIf, refusal, sql, sqlType, type Sql } from '../../sql.ts';
import { MAX_SERIES_ARRAY, MAX_SERIES_ROWS } from '../limits.ts';
import { defineFunction, examples, type Argument, type Implementation, type Series } from './define.ts';
import { ITEM } from './row-set.ts';
import { findTimeUnit, intervalOf, timeUnitNames, type TimeUnit } from './time-units.ts';

function atMost(limit: number, count: Sql, message: string): Sql {
  return sql`CASE WHEN ${count} > ${limit} THEN ${refusal(message)} WHEN ${count} < 0 THEN 0 ELSE CAST(${count} AS BIGINT) END`;
}

/** `count` may be negative for an empty series. */
function asSeries(
  name: string,
  { count, nth }: Series,
): Pick<Implementation, 'series'> & { array(args: readonly (Argument | undefined)[], type: DataType): Sql } {
  const asRows = `${name} can make at most ${countOf(MAX_SERIES_ROWS, 'row')} from one row.`;
  const asArray = `${name} can make at most ${countOf(MAX_SERIES_ARRAY, 'value')} as an array. For more, write EXPLODE ${name}(…) AS name.`;
  return {
    series: { count: (args) => atMost(MAX_SERIES_ROWS, count(args), asRows), nth },
    array: (args, type) =>
      sql`list_transform(range(${atMost(MAX_SERIES_ARRAY, count(args), asArray)}), lambda ${ITEM}: ${nth(args, ITEM, elementOf(type))})`,
  };
}

const wide = (number: Argument | undefined): Sql => sql`CAST(${number?.sql ?? 1} AS BIGINT)`;

const numbers = asSeries('range', {
  count: ([first, last, step]) =>
    step === undefined
      ? sql`(${wide(last)} - ${wide(first)} + 1)`
      : sql`((${wide(last)} - ${wide(first)} + ${step.sql}) // ${nullIf(step.sql, 0)})`,
  nth: ([first, , step], place) => sql`(${first?.sql ?? null} + ${place} * ${step?.sql ?? 1})`,
});

function unitOf(argument: Pick<Argument, 'literal'> | undefined): TimeUnit {
  const unit = findTimeUnit(argument?.literal ?? '');
  if (unit === undefined) throw new Error('The checker has accepted the unit.');
  return unit;
}

const timestampOf = (date: Argument | undefined): Sql => sql`CAST(${date?.sql ?? null} AS TIMESTAMP)`;

const dates = asSeries('date_range', {
  count([first, last, unit]) {
    const step = unitOf(unit);
    // `date_diff` counts the boundaries that are crossed, so its last step may go past the end.
    const steps = sql`(date_diff(${step.base}, ${timestampOf(first)}, ${timestampOf(last)}) // ${step.size})`;
    return sql`(${steps} + CAST(${timestampOf(first)} + ${intervalOf(step, steps)} <= ${timestampOf(last)} AS INTEGER))`;
  },
  nth: ([first, , unit], place, type) =>
    sql`CAST(${timestampOf(first)} + ${intervalOf(unitOf(unit), place)} AS ${sqlType(type)})`,
});

export const seriesFunctions = [
  defineFunction({
    name: 'range',
    summary: 'The whole numbers from the first to the last, both included, for EXPLODE. The step is 1 by default.',
    params: { first: 'whole', last: 'whole', step: 'whole?' },
    returns: arrayOf(types.long),
    series: numbers.series,
    toSql: ({ first, last, step }, type) => numbers.array([first, last, step], type),
    examples: examples({
      'range(1, 3)': [1, 2, 3],
      'range(10, 0, -5)': [10, 5, 0],
      'range(1, 6, 2)': [1, 3, 5],
      'range(1, 0)': [],
      'range(1, 3, 0)': null,
      'range(1, null)': null,
    }),
  }),
  defineFunction({
    name: 'date_range',
    summary: `The dates from the first to the last, both included, for EXPLODE. The unit is ${timeUnitNames}. Months count from the first date.`,
    params: { first: 'moment', last: 'moment', unit: 'constant' },
    fault: ({ unit }) => (findTimeUnit(unit.literal ?? '') ? undefined : `The unit must be ${timeUnitNames}.`),
    returns: ({ first, unit }) =>
      arrayOf(first.type.kind === 'date' && unitOf(unit).base === 'second' ? types.timestamp : first.type),
    series: dates.series,
    toSql: ({ first, last, unit }, type) => dates.array([first, last, unit], type),
    examples: examples({
      "date_range('2025-01-31', '2025-03-31', 'month')": ['2025-01-31', '2025-02-28', '2025-03-31'],
      "date_range('2025-01-31', '2025-03-30', 'month')": ['2025-01-31', '2025-02-28'],
      "date_range('2025-01-01', '2025-01-01 01:30', 'hour')": ['2025-01-01T00:00:00', '2025-01-01T01:00:00'],
      "date_range('2025-01-02', '2025-01-01', 'week')": [],
      "date_range(null, '2025-01-01', 'day')": null,
    }),
  }),
];

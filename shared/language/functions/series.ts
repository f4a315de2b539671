import { arrayOf, elementOf, types } from '../../data-type.ts';
import { countOf } from '../../names.ts';
import { refusal, sql, sqlType, type Sql } from '../../sql.ts';
import { commonType } from '../../widen.ts';
import { MAX_SERIES_LENGTH } from '../limits.ts';
import { defineFunction, examples, type ArgumentShape } from './define.ts';
import { ITEM } from './row-set.ts';
import { findTimeUnit, intervalOf, timeUnitNames, type TimeUnit } from './time-units.ts';

function unlessTooLong(name: string, steps: Sql, series: Sql): Sql {
  const tooLong = refusal(`${name} can make at most ${countOf(MAX_SERIES_LENGTH, 'value')} for one row.`);
  return sql`CASE WHEN ${steps} >= ${MAX_SERIES_LENGTH} THEN ${tooLong} ELSE ${series} END`;
}

function unitOf({ literal = '' }: ArgumentShape): TimeUnit {
  const unit = findTimeUnit(literal);
  if (unit === undefined) throw new Error('The checker has accepted the unit.');
  return unit;
}

export const seriesFunctions = [
  defineFunction({
    name: 'range',
    summary: 'The whole numbers from the first to the last, both included, for EXPLODE. The step is 1 by default.',
    params: { first: 'whole', last: 'whole', step: 'whole?' },
    returns: arrayOf(types.long),
    toSql: ({ first, last, step }) => {
      const by = step ? sql`nullif(${step.sql}, 0)` : sql`1`;
      const steps = sql`(CAST(${last.sql} AS DOUBLE) - ${first.sql}) / ${by}`;
      return unlessTooLong('range', steps, sql`generate_series(${first.sql}, ${last.sql}, ${by})`);
    },
    examples: examples({
      'range(1, 3)': [1, 2, 3],
      'range(10, 0, -5)': [10, 5, 0],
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
    returns: ({ first, unit }) => {
      const hasTime = first.type.kind === 'date' && unitOf(unit).base === 'second';
      return arrayOf(hasTime ? types.timestamp : (commonType(first.type, types.date) ?? first.type));
    },
    toSql: ({ first, last, unit }, type) => {
      const step = unitOf(unit);
      const steps = sql`date_diff(${step.base}, CAST(${first.sql} AS TIMESTAMP), CAST(${last.sql} AS TIMESTAMP)) // ${step.size}`;
      const nth = sql`CAST(${first.sql} + ${intervalOf(step, ITEM)} AS ${sqlType(elementOf(type))})`;
      const all = sql`list_transform(generate_series(0, ${steps}), lambda ${ITEM}: ${nth})`;
      return unlessTooLong('date_range', steps, sql`list_filter(${all}, lambda ${ITEM}: ${ITEM} <= ${last.sql})`);
    },
    examples: examples({
      "date_range('2025-01-31', '2025-03-31', 'month')": ['2025-01-31', '2025-02-28', '2025-03-31'],
      "date_range('2025-01-01', '2025-01-14', 'week')": ['2025-01-01', '2025-01-08'],
      "date_range('2025-01-01', '2025-01-01 01:30', 'hour')": ['2025-01-01T00:00:00', '2025-01-01T01:00:00'],
      "date_range('2025-01-02', '2025-01-01', 'day')": [],
      "date_range(null, '2025-01-01', 'day')": null,
    }),
  }),
];

import { types } from '../../data-type.ts';
import { sql, sqlType, type Sql } from '../../sql.ts';
import { checkedDatePattern } from './date-pattern.ts';
import { defineFunction, type Example, type FunctionDefinition } from './define.ts';

function adder(unit: string, interval: Sql, note: string, example: Example): FunctionDefinition {
  return defineFunction({
    name: `add_${unit}`,
    summary: `A date or timestamp some ${unit} later, or earlier for a negative count.${note}`,
    params: { date: 'moment', count: 'whole' },
    returns: ({ date }) => date.type,
    toSql: ({ date, count }, type) =>
      sql`CAST(${date.sql} + ${interval}(CAST(${count.sql} AS INTEGER)) AS ${sqlType(type)})`,
    examples: [example, { source: `add_${unit}(null, 1)`, result: null }],
  });
}

function counter(unit: 'day' | 'month' | 'year', examples: Example[]): FunctionDefinition {
  return defineFunction({
    name: `${unit}s_between`,
    summary: `The whole ${unit}s from the first date to the second; negative when the second is earlier.`,
    params: { start: 'moment', end: 'moment' },
    returns: types.long,
    toSql: ({ start, end }) => sql`date_sub(${unit}, CAST(${start.sql} AS TIMESTAMP), CAST(${end.sql} AS TIMESTAMP))`,
    examples: [...examples, { source: `${unit}s_between(null, '2025-01-01')`, result: null }],
  });
}

function part(unit: 'year' | 'month' | 'day', summary: string, result: number): FunctionDefinition {
  return defineFunction({
    name: unit,
    summary,
    params: { date: 'moment' },
    returns: types.integer,
    toSql: ({ date }) => sql`CAST(date_part(${unit}, ${date.sql}) AS INTEGER)`,
    examples: [
      { source: `${unit}('2025-05-04')`, result },
      { source: `${unit}(null)`, result: null },
    ],
  });
}

const SHORT_MONTH = ' A day that the month lacks becomes its last.';

export const dateFunctions = [
  defineFunction({
    name: 'format_date',
    summary: 'A date or timestamp as text, by a pattern.',
    params: { date: 'moment', pattern: 'date-pattern' },
    returns: types.string,
    toSql: ({ date, pattern }) => sql`strftime(${date.sql}, ${checkedDatePattern(pattern.literal).printFormat})`,
    examples: [
      { source: "format_date('2025-05-04', 'EEE d MMMM yyyy')", result: 'Sun 4 May 2025' },
      { source: "format_date(null, 'yyyy')", result: null },
    ],
  }),
  adder('days', sql`to_days`, '', { source: "add_days('2024-02-28', 2)", result: '2024-03-01' }),
  adder('months', sql`to_months`, SHORT_MONTH, { source: "add_months('2025-03-31', -1)", result: '2025-02-28' }),
  adder('years', sql`to_years`, SHORT_MONTH, { source: "add_years('2024-02-29', 1)", result: '2025-02-28' }),
  counter('day', [
    { source: "days_between('2025-01-01', '2025-01-31')", result: 30 },
    { source: "days_between('2025-01-31', '2025-01-01')", result: -30 },
  ]),
  counter('month', [{ source: "months_between('2025-01-15', '2025-04-14')", result: 2 }]),
  counter('year', [{ source: "years_between('2000-06-15', '2025-06-14')", result: 24 }]),
  part('year', 'The year of a date or timestamp.', 2025),
  part('month', 'The month of a date or timestamp, from 1 to 12.', 5),
  part('day', 'The day of the month, from 1 to 31.', 4),
];

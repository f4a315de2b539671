import { types } from '../../data-type.ts';
import { sql, sqlType, type Sql } from '../../sql.ts';
import { checkedDatePattern } from './date-pattern.ts';
import {
  defineFunction,
  describeFunction,
  examples,
  type ArgumentShape,
  type Example,
  type FunctionDefinition,
} from './define.ts';

type Unit = 'second' | 'minute' | 'hour' | 'day' | 'month' | 'year';

const TRUNCATED_UNITS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'];

function zoneFault({ zone }: { zone: ArgumentShape }): string | undefined {
  const name = zone.literal ?? '';
  try {
    // Names only: an offset knows nothing of summer time.
    if (/^(UTC|[A-Za-z]+\/[\w/+-]+)$/.test(name) && new Intl.DateTimeFormat('en', { timeZone: name })) return undefined;
  } catch {
    // Reported below.
  }
  return `"${name}" is not the name of a time zone, such as 'Europe/Oslo' or 'UTC'.`;
}

function adder(unit: string, interval: Sql, note: string, example: Example): FunctionDefinition {
  return defineFunction({
    name: `add_${unit}`,
    summary: `A date or timestamp some ${unit} later, or earlier for a negative count.${note}`,
    params: { date: 'moment', count: 'whole' },
    returns: ({ date }) =>
      date.type.kind === 'date' && ['hours', 'minutes', 'seconds'].includes(unit) ? types.timestamp : date.type,
    toSql: ({ date, count }, type) =>
      sql`CAST(${date.sql} + ${interval}(CAST(${count.sql} AS INTEGER)) AS ${sqlType(type)})`,
    examples: [example, { source: `add_${unit}(null, 1)`, result: null }],
  });
}

function counter(unit: Unit, cases: Example[]): FunctionDefinition {
  return defineFunction({
    name: `${unit}s_between`,
    summary: `The whole ${unit}s from the first date to the second; negative when the second is earlier.`,
    params: { start: 'moment', end: 'moment' },
    returns: types.long,
    toSql: ({ start, end }) => sql`date_sub(${unit}, CAST(${start.sql} AS TIMESTAMP), CAST(${end.sql} AS TIMESTAMP))`,
    examples: [...cases, { source: `${unit}s_between(null, '2025-01-01')`, result: null }],
  });
}

function part(name: string, summary: string, result: number, unit = name): FunctionDefinition {
  return defineFunction({
    name,
    summary,
    params: { date: 'moment' },
    returns: types.integer,
    toSql: ({ date }) => sql`CAST(date_part(${unit}, ${date.sql}) AS INTEGER)`,
    examples: [
      { source: `${name}('2025-05-04 13:30:05')`, result },
      { source: `${name}(null)`, result: null },
    ],
  });
}

const SHORT_MONTH = ' A day that the month lacks becomes its last.';

/** The date on this computer's calendar, in ISO 8601. */
export function localDay(instant: Date): string {
  return new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const dateFunctions = [
  describeFunction({
    name: 'today',
    summary:
      'The date on this computer, the same throughout a run. An output that uses it is out of date the next day.',
    params: {},
    examples: examples({ "today() > '2025-05-04'": true, 'isnull(today())': false }),
  }),
  describeFunction({
    name: 'now',
    summary: 'The instant at which the run began, in UTC. An output that uses it is out of date the next day.',
    params: {},
    examples: examples({ 'now() == now()': true, 'isnull(now())': false }),
  }),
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
  adder('hours', sql`to_hours`, '', { source: "add_hours('2025-05-04', 25)", result: '2025-05-05T01:00:00' }),
  adder('minutes', sql`to_minutes`, '', {
    source: "add_minutes('2025-05-04 13:30', -45)",
    result: '2025-05-04T12:45:00',
  }),
  adder('seconds', sql`to_seconds`, '', {
    source: "add_seconds('2025-05-04 13:30', 5)",
    result: '2025-05-04T13:30:05',
  }),
  counter('second', [{ source: "seconds_between('2025-01-01', '2025-01-01 00:01')", result: 60 }]),
  counter('minute', [{ source: "minutes_between('2025-01-01', '2025-01-01 01:30:59')", result: 90 }]),
  counter('hour', [{ source: "hours_between('2025-01-01', '2025-01-02 01:59')", result: 25 }]),
  counter('day', [
    { source: "days_between('2025-01-01', '2025-01-31')", result: 30 },
    { source: "days_between('2025-01-31', '2025-01-01')", result: -30 },
  ]),
  counter('month', [{ source: "months_between('2025-01-15', '2025-04-14')", result: 2 }]),
  counter('year', [{ source: "years_between('2000-06-15', '2025-06-14')", result: 24 }]),
  part('year', 'The year of a date or timestamp.', 2025),
  part('month', 'The month of a date or timestamp, from 1 to 12.', 5),
  part('day', 'The day of the month, from 1 to 31.', 4),
  part('quarter', 'The quarter of the year, from 1 to 4.', 2),
  part('week', 'The ISO 8601 week of the year, from 1 to 53. Group by it together with iso_year.', 18),
  part('iso_year', 'The year that goes with week: 30 December 2024 is in week 1 of 2025.', 2025, 'isoyear'),
  part('day_of_week', 'The day of the week, from 1 for Monday to 7 for Sunday.', 7, 'isodow'),
  part('day_of_year', 'The day of the year, from 1 to 366.', 124, 'doy'),
  part('hour', 'The hour of a timestamp, from 0 to 23.', 13),
  part('minute', 'The minute of a timestamp.', 30),
  part('second', 'The second of a timestamp.', 5),
  defineFunction({
    name: 'start_of',
    summary: `The start of the ${TRUNCATED_UNITS.join(', ').replace(/, (\w+)$/, ' or $1')} that a date or timestamp is in. Weeks start on Monday.`,
    params: { unit: 'constant', date: 'moment' },
    fault: ({ unit }) =>
      TRUNCATED_UNITS.includes(unit.literal ?? '')
        ? undefined
        : `The unit must be one of ${TRUNCATED_UNITS.join(', ')}.`,
    returns: ({ date }) => date.type,
    toSql: ({ unit, date }, type) =>
      sql`CAST(date_trunc(${unit.sql}, CAST(${date.sql} AS TIMESTAMP)) AS ${sqlType(type)})`,
    examples: examples({ "start_of('week', '2025-05-04')": '2025-04-28', "start_of('month', null)": null }),
  }),
  defineFunction({
    name: 'end_of_month',
    summary: 'The last day of the month.',
    params: { date: 'moment' },
    returns: types.date,
    toSql: ({ date }) => sql`last_day(CAST(${date.sql} AS DATE))`,
    examples: examples({ "end_of_month('2024-02-10')": '2024-02-29', 'end_of_month(null)': null }),
  }),
  defineFunction({
    name: 'make_date',
    summary: 'The date of a year, month and day. Null if there is no such day.',
    params: { year: 'whole', month: 'whole', day: 'whole' },
    returns: types.date,
    toSql: ({ year, month, day }) =>
      sql`CASE WHEN ${year.sql} BETWEEN 1 AND 9999 THEN TRY_CAST(printf('%04d-%d-%d', ${year.sql}, ${month.sql}, ${day.sql}) AS DATE) END`,
    examples: examples({
      'make_date(2025, 5, 4)': '2025-05-04',
      'make_date(2025, 2, 30)': null,
      'make_date(null, 1, 1)': null,
    }),
  }),
  defineFunction({
    name: 'make_timestamp',
    summary: 'A date and a time of day as one timestamp.',
    params: { date: 'moment', time: 'time' },
    returns: types.timestamp,
    toSql: ({ date, time }) => sql`(CAST(${date.sql} AS DATE) + ${time.sql})`,
    examples: examples({
      "make_timestamp('2025-05-04', '13:30')": '2025-05-04T13:30:00',
      "make_timestamp(null, '13:30')": null,
    }),
  }),
  defineFunction({
    name: 'from_epoch',
    summary:
      'The instant some seconds after the start of 1970 in UTC. Divide milliseconds by 1000 first. Null outside the years 1 to 9999.',
    params: { seconds: 'number' },
    returns: types.instant,
    toSql: ({ seconds }) =>
      sql`CASE WHEN CAST(${seconds.sql} AS DOUBLE) BETWEEN -62135596800 AND 253402300799 THEN make_timestamp(CAST(CAST(${seconds.sql} AS DECIMAL(24, 6)) * 1000000 AS BIGINT)) END`,
    canFail: () => true,
    examples: examples({
      'from_epoch(1746365400123 / 1000)': '2025-05-04T13:30:00.123Z',
      'from_epoch(1746365400123)': null,
      'from_epoch(null)': null,
    }),
  }),
  defineFunction({
    name: 'to_epoch',
    summary: 'The whole seconds since the start of 1970. A time with no zone counts as UTC.',
    params: { date: 'moment' },
    returns: types.long,
    toSql: ({ date }) => sql`CAST(floor(epoch(CAST(${date.sql} AS TIMESTAMP))) AS BIGINT)`,
    examples: examples({ "to_epoch('1970-01-02')": 86400, 'to_epoch(null)': null }),
  }),
  defineFunction({
    name: 'to_zone',
    summary: 'What the clocks of a time zone showed at a time in UTC.',
    params: { instant: 'moment', zone: 'constant' },
    fault: zoneFault,
    returns: types.timestamp,
    toSql: ({ instant, zone }) => sql`timezone(${zone.sql}, timezone('UTC', CAST(${instant.sql} AS TIMESTAMP)))`,
    examples: examples({
      "to_zone('2025-07-01 12:00Z', 'Europe/Oslo')": '2025-07-01T14:00:00',
      "to_zone('2025-07-01', 'asia/kolkata')": '2025-07-01T05:30:00',
      "to_zone(null, 'UTC')": null,
    }),
  }),
  defineFunction({
    name: 'from_zone',
    summary: 'The instant at which the clocks of a time zone showed a time. Of a time that came twice, the later.',
    params: { time: 'moment', zone: 'constant' },
    fault: zoneFault,
    returns: types.instant,
    toSql: ({ time, zone }) => sql`timezone('UTC', timezone(${zone.sql}, CAST(${time.sql} AS TIMESTAMP)))`,
    examples: examples({
      "from_zone('2025-01-15 09:00', 'America/New_York')": '2025-01-15T14:00:00Z',
      "from_zone('2025-10-26 02:30', 'Europe/Oslo')": '2025-10-26T01:30:00Z',
      "from_zone(null, 'UTC')": null,
    }),
  }),
];

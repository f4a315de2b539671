import { sql, type Sql } from '../../sql.ts';

/** So many of a unit that DuckDB's intervals count in. */
export type TimeUnit = Readonly<{ base: 'month' | 'day' | 'second'; size: number }>;

const timeUnits = new Map<string, TimeUnit>([
  ['year', { base: 'month', size: 12 }],
  ['quarter', { base: 'month', size: 3 }],
  ['month', { base: 'month', size: 1 }],
  ['week', { base: 'day', size: 7 }],
  ['day', { base: 'day', size: 1 }],
  ['hour', { base: 'second', size: 3600 }],
  ['minute', { base: 'second', size: 60 }],
  ['second', { base: 'second', size: 1 }],
]);

export const timeUnitNames = [...timeUnits.keys()].join(', ').replace(/, (\w+)$/, ' or $1');

/** In any case, singular or plural. */
export function findTimeUnit(name: string): TimeUnit | undefined {
  return timeUnits.get(name.toLowerCase().replace(/s$/, ''));
}

export function intervalOf({ base, size }: TimeUnit, count: Sql): Sql {
  const total = sql`CAST(${count} AS BIGINT) * ${size}`;
  if (base === 'second') return sql`to_seconds(${total})`;
  return sql`${base === 'day' ? sql`to_days` : sql`to_months`}(CAST(${total} AS INTEGER))`;
}

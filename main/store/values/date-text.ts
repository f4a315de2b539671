import type { DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { matches, padded, trimmed } from '#shared/text-pattern.ts';

export type DateSpelling = Readonly<{
  /** The column's spellings other than ISO 8601, as `strptime` formats without a zone, in the order to try them. */
  dateFormats?: readonly string[];
  /** The first of the hundred years that two digits can mean. When absent it is 1969, as in `strptime`. */
  yearsFrom?: number;
}>;

const HOUR = '(?:[01]?\\d|2[0-3])';
const SIXTY = '[0-5]\\d';
export const ISO_DATE = '[1-9]\\d{3}-\\d\\d-\\d\\d|0(?:[1-9]\\d\\d|0[1-9]\\d|00[1-9])-\\d\\d-\\d\\d';
export const ZONE = ` ?(?:Z|UTC|GMT|[-+](?:0\\d|1[0-4])(?::?${SIXTY})?)`;

const FIELD_PATTERNS: Readonly<Record<string, string>> = {
  '%d': '(?:0?[1-9]|[12]\\d|3[01])',
  '%m': '(?:0?[1-9]|1[0-2])',
  '%Y': '[1-9]\\d{3}',
  '%y': '\\d\\d',
  '%a': '[A-Za-z]{3}',
  '%A': '[A-Za-z]{3,6}day',
  '%b': '[A-Za-z]{3}',
  '%B': '[A-Za-z]{4,9}',
  '%H': HOUR,
  '%I': '(?:0?[1-9]|1[0-2])',
  '%M': SIXTY,
  '%S': SIXTY,
  '%f': '\\d{1,6}',
  '%p': '[AaPp][Mm]',
  '.': '\\.',
};

const CLOCK_FORMATS = ['%I:%M %p', '%I:%M:%S %p', '%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%f %p'];
export const TIME_FORMATS = ['%H:%M', '%H:%M:%S', '%H:%M:%S.%f', ...CLOCK_FORMATS];
export const CLOCK_TIME = CLOCK_FORMATS.map(formatPattern).join('|');

/** `strptime` alone is lax: it takes 20 as a four-digit year, for one. */
export function formatPattern(format: string): string {
  return format.replace(/%.|\./g, (field) => FIELD_PATTERNS[field] ?? field);
}

export function isoTimePattern(fractionDigits: number): string {
  return `${HOUR}:${SIXTY}(?::${SIXTY}(?:\\.\\d{1,${fractionDigits}}0*)?)?`;
}

/** A date, with or without a time of day, and no zone. */
export function isoPattern(fractionDigits: number): string {
  return `(?:${ISO_DATE})(?:[T ]${isoTimePattern(fractionDigits)})?`;
}

/** The engine's casts take `epoch` and 1/2/20, and drop offsets, so only `plain` text goes to them unchecked. */
export function parseDateTime(text: Sql, type: DataType, spelling: DateSpelling, plain: boolean): Sql {
  const { dateFormats = [] } = spelling;
  const byFormat = (value: Sql): Sql => parseByFormat(value, spelling);
  if (plain && type.kind === 'timestamp' && type.instant && !type.nanoseconds) {
    return sql`make_timestamp(epoch_us(TRY_CAST(${text} AS TIMESTAMPTZ)))`;
  }
  if (plain) return sql`TRY_CAST(${dateFormats.length > 0 ? byFormat(text) : text} AS ${sqlType(type)})`;

  const nanoseconds = type.kind === 'timestamp' && type.nanoseconds === true;
  const stamp = nanoseconds ? sql`TIMESTAMP_NS` : sql`TIMESTAMP`;
  // A zone follows a time of day. Otherwise the last part of 2025-01-02 would pass for one.
  const zoned = `(:\\d\\d(?:\\.\\d+)?(?: ?[AaPp][Mm])?)(${ZONE})$`;
  const local = sql`regexp_replace(${trimmed(text)}, ${zoned}, '\\1')`;
  const zone = sql`regexp_extract(${trimmed(text)}, ${zoned}, 2)`;
  const branches = [sql`WHEN ${matches(local, isoPattern(nanoseconds ? 9 : 6))} THEN TRY_CAST(${local} AS ${stamp})`];
  if (dateFormats.length > 0) {
    const pattern = dateFormats.map(formatPattern).join('|');
    branches.push(sql`WHEN ${matches(local, pattern)} THEN TRY_CAST(${byFormat(local)} AS ${stamp})`);
  }
  const wallClock = sql`CASE ${sqlList(branches, sql` `)} END`;
  if (type.kind !== 'timestamp') {
    return sql`CASE WHEN CAST(${wallClock} AS TIME) = TIME '00:00:00' THEN CAST(${wallClock} AS DATE) END`;
  }
  const utc = nanoseconds
    ? sql`try(make_timestamp_ns(epoch_ns(${wallClock}) - ${offsetMinutes(zone)} * 60000000000))`
    : sql`(${wallClock} - to_minutes(${offsetMinutes(zone)}))`;
  return type.instant ? sql`CASE WHEN ${zone} <> '' THEN ${utc} END` : utc;
}

function parseByFormat(text: Sql, { dateFormats = [], yearsFrom }: DateSpelling): Sql {
  const parse = (formats: readonly string[]): Sql => sql`try_strptime(${text}, [${sqlList(formats)}])`;
  if (yearsFrom === undefined) return parse(dateFormats);
  const short = dateFormats.filter((format) => format.includes('%y'));
  const long = dateFormats.filter((format) => !short.includes(format));
  const centuries = sql`CAST(ceil((${yearsFrom} - year(${parse(short)})) / 100) AS INTEGER)`;
  const shifted = sql`(${parse(short)} + to_years(100 * ${centuries}))`;
  return long.length === 0 ? shifted : sql`coalesce(${shifted}, ${parse(long)})`;
}

export function parseTime(text: Sql, plain: boolean): Sql {
  if (plain) return sql`TRY_CAST(${text} AS TIME)`;
  return sql`CASE WHEN ${matches(text, padded(isoTimePattern(6)))} THEN TRY_CAST(${trimmed(text)} AS TIME)
    WHEN ${matches(text, padded(CLOCK_TIME))}
    THEN CAST(try_strptime(${trimmed(text)}, [${sqlList(CLOCK_FORMATS)}]) AS TIME) END`;
}

function offsetMinutes(zone: Sql): Sql {
  // Read as a number, -05:30 is -530. Each hundred is an hour of 60 minutes, so 40 is subtracted for each.
  const hhmm = sql`coalesce(TRY_CAST(rpad(replace(ltrim(${zone}), ':', ''), 5, '0') AS BIGINT), 0)`;
  return sql`(${hhmm} - ${hhmm} // 100 * 40)`;
}

import { types, type DataType } from '#shared/data-type.ts';
import { sql } from '#shared/sql.ts';
import {
  CLOCK_TIME,
  formatPattern,
  ISO_DATE,
  isoPattern,
  isoTimePattern,
  TIME_FORMATS,
  ZONE,
} from '#main/store/values/date-text.ts';
import { readAs, type Spelling } from '#main/store/values/stored-column.ts';
import { padded, wholeMatch } from '#shared/text-pattern.ts';
import type { Candidates, Reading } from './reading.ts';

// Two-digit years come first and leading years last, since strptime would take 20 for the year 20.
const SHORT_YEARS = ['%d-%b-%y', '%d %b %y', '%d/%b/%y', '%d%b%y', '%d %B %y', '%b %d, %y', '%B %d, %y'];
const NAMED_MONTHS = ['%d-%b-%Y', '%d/%b/%Y', '%d%b%Y', '%d %b %Y', '%d %B %Y', '%d-%B-%Y'];
const MONTH_FIRST = ['%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y'];
const WEEKDAYS = ['%a, %d %b %Y', '%A, %B %d, %Y', '%A, %d %B %Y'];
const YEAR_FIRST = ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d', '%Y.%m.%d.', '%Y. %m. %d.', '%Y年%m月%d日', '%Y년 %m월 %d일'];
const DAY_FIRST = ['%d/%m/%y', '%d.%m.%y', '%d/%m/%Y', '%d.%m.%Y', '%d.%m.%Y.', '%d. %m. %Y', '%d-%m-%Y'];
const WHOLE_MONTHS = ['%b-%Y', '%b %Y', '%b/%Y', '%b. %Y', '%B %Y', '%B-%Y', '%Y-%b', '%Y %b'];
const UNAMBIGUOUS = [...SHORT_YEARS, ...NAMED_MONTHS, ...MONTH_FIRST, ...WEEKDAYS, ...YEAR_FIRST, ...WHOLE_MONTHS];
const ORDERS = { dmy: DAY_FIRST, mdy: DAY_FIRST.map((format) => format.replace(/%d(. ?)%m/, '%m$1%d')) };

const STARTS = new Map(
  [...UNAMBIGUOUS, ...ORDERS.dmy, ...ORDERS.mdy].map((date) => [
    date,
    new RegExp(`^${formatPattern(date)}(?:$|[ ,T])`),
  ]),
);

const TIMES = ['', ...[' ', ', ', 'T'].flatMap((joint) => TIME_FORMATS.map((time) => joint + time))];
const ISO = wholeMatch(isoPattern(9));
const ZONED = new RegExp(`(?<=:\\d\\d(?:\\.\\d+)?(?: ?[AaPp][Mm])?)${ZONE}$`);
/** The zones that the engine's own cast applies. */
const PLAIN_ZONE = '(?:Z|[-+](?:0\\d|1[0-4])(?::?[0-5]\\d)?)';
const ENDS_IN_PLAIN_ZONE = new RegExp(`\\d${PLAIN_ZONE}$`);
const ANY_TIME = wholeMatch(padded(`${isoTimePattern(6)}|${CLOCK_TIME}`));
const NAMED_START = /^(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)/i;
/** Spelt like a date with a two-digit year, but as likely a version or a section. */
const DOTTED_CODE = /^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$/;

export function momentReadings(values: readonly string[]): Candidates[] {
  if (values.every((value) => ANY_TIME.test(value))) return [timeReadings(values)];
  const orderless = dateReadings(values, UNAMBIGUOUS);
  if (orderless.length > 0) return [orderless];
  return Object.entries(ORDERS).map(([order, formats]) =>
    dateReadings(values, [...formats, ...UNAMBIGUOUS]).map((reading) => ({ ...reading, assumes: order })),
  );
}

function timeReadings(values: readonly string[]): Candidates {
  // 3:16 and 1:50 may be a verse and a scale.
  if (values.every((value) => /^\s*\d:\d\d\s*$/.test(value))) return [];
  return [
    { type: types.time, spelling: { plainType: types.time }, pattern: isoTimePattern(6) },
    { type: types.time, spelling: {}, pattern: padded(`${isoTimePattern(6)}|${CLOCK_TIME}`) },
  ];
}

function dateReadings(values: readonly string[], dates: readonly string[]): Candidates {
  const texts = values.map((value) => value.trim());
  const locals = texts.map((text) => text.replace(ZONED, ''));
  const others = locals.filter((local) => !ISO.test(local));
  const dateFormats = formatsOf(others, dates);
  if (dateFormats === undefined) return [];

  const instant = texts.some((text) => ZONED.test(text));
  const hasIso = others.length < locals.length;
  const unpadded = values.every((value, index) => value === texts[index]);
  const plainZones = others.length === 0 && texts.every((text) => ENDS_IN_PLAIN_ZONE.test(text));
  const reading = (type: DataType, iso: string): Reading => {
    const precise = type.kind === 'timestamp' && type.nanoseconds;
    const plain = unpadded && (instant ? plainZones && !precise : !hasIso || others.length === 0);
    const local = [...(hasIso ? [iso] : []), ...dateFormats.map(formatPattern)].join('|');
    const pattern = instant ? `(?:${local})${plain ? PLAIN_ZONE : ZONE}` : local;
    const spelling: Spelling = { ...(others.length > 0 && { dateFormats }), ...(plain && { plainType: type }) };
    return {
      type,
      spelling,
      pattern: plain ? pattern : padded(pattern),
      check: (field) => sql`${readAs({ field, storedType: types.string, spelling }, type)} IS NOT NULL`,
    };
  };
  if (!locals.some((local) => local.includes(':'))) return [reading(types.date, ISO_DATE)];
  // A zone needs a time of day before it.
  const iso = (digits: number): string =>
    instant ? `(?:${ISO_DATE})[T ]${isoTimePattern(digits)}` : isoPattern(digits);
  return [
    reading({ kind: 'timestamp', instant }, iso(6)),
    ...(others.length === 0 ? [reading({ kind: 'timestamp', instant, nanoseconds: true }, iso(9))] : []),
  ];
}

/** The formats that the texts use, in the order of `dates`; undefined when one of the texts has none. */
function formatsOf(texts: readonly string[], dates: readonly string[]): string[] | undefined {
  const found: { format: string; rank: number; pattern: RegExp }[] = [];
  for (const text of texts) {
    if (DOTTED_CODE.test(text) || !/\d\d/.test(text) || (/^[a-z]{3}/i.test(text) && !NAMED_START.test(text)))
      return undefined;
    if (found.some(({ pattern }) => pattern.test(text))) continue;
    const rank = dates.findIndex((date) => STARTS.get(date)?.test(text));
    if (rank < 0) return undefined;
    const format = TIMES.map((time) => `${dates[rank]}${time}`).find((whole) =>
      wholeMatch(formatPattern(whole)).test(text),
    );
    if (format === undefined) return undefined;
    found.push({ format, rank, pattern: wholeMatch(formatPattern(format)) });
  }
  return found.toSorted((a, b) => a.rank - b.rank).map(({ format }) => format);
}

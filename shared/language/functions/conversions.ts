import { isNumeric, MAX_DECIMAL_DIGITS, types, type DataType } from '../../data-type.ts';
import { decimalMark } from '../../features/import.ts';
import { groupMarksBeside, isNumber, parseNumber, withoutCurrency } from '../../number-text.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { textOf } from '../../text-of.ts';
import { isMoment } from '../../widen.ts';
import { checkedDatePattern } from './date-pattern.ts';
import { defineFunction, examples, wholeBetween, type Argument, type ArgumentShape } from './define.ts';
import { letting } from './row-set.ts';

// The engine's casts are lax: they round '1.5' to 2, read '0x10' and 'epoch', and drop a zone. So text must first
// have the right shape.
const WHOLE = '\\s*[+-]?\\d+(\\.0*)?\\s*';
const NUMBER = '\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*';
const ORDINARY_NUMBER = '\\s*[+-]?\\d{1,30}(\\.\\d*)?\\s*';
const ISO_DATE = '\\d{4}-\\d\\d?-\\d\\d?';
const ISO_TIME = '\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?';
const ISO_ZONE = '(Z|[+-]\\d\\d(:?\\d\\d)?)';
const ISO_MOMENT = `${ISO_DATE}([T ]${ISO_TIME}${ISO_ZONE}?)?`;

/** Few enough that the product of two such numbers is still a decimal. */
const PARSED_PLACES = 9;

function ifShaped(text: Sql, shape: string, converted: Sql): Sql {
  return sql`CASE WHEN regexp_full_match(${text}, ${shape}) THEN ${converted} END`;
}

function toWhole({ value }: { value: Argument }, type: DataType): Sql {
  const { kind } = value.type;
  if (kind === 'integer' || kind === 'long' || kind === 'boolean')
    return sql`TRY_CAST(${value.sql} AS ${sqlType(type)})`;
  if (isNumeric(value.type)) {
    return sql`CASE WHEN ${value.sql} = trunc(${value.sql}) THEN TRY_CAST(${value.sql} AS ${sqlType(type)}) END`;
  }
  const text = textOf(value.sql, value.type);
  return ifShaped(text, WHOLE, sql`TRY_CAST(${text} AS ${sqlType(type)})`);
}

/** ISO 8601 text as a timestamp; one with a zone is moved to UTC. */
function isoTimestamp(text: Sql): Sql {
  // The engine reads a zone only after seconds.
  const withSeconds = sql`regexp_replace(${text}, '([T ]\\d\\d?:\\d\\d)([Z+-])', '\\1:00\\2')`;
  return sql`CASE WHEN regexp_full_match(${text}, ${`\\s*${ISO_DATE}([T ]${ISO_TIME})?\\s*`}) THEN TRY_CAST(${text} AS TIMESTAMP)
    WHEN regexp_full_match(${text}, ${`\\s*${ISO_MOMENT}\\s*`})
    THEN CAST(TRY_CAST(${withSeconds} AS TIMESTAMPTZ) AS TIMESTAMP) END`;
}

function byPattern(text: Sql, pattern: Argument): Sql {
  const { shape, parseFormat, hasZone } = checkedDatePattern(pattern.literal);
  const trimmed = sql`trim(${text})`;
  const input = hasZone ? sql`regexp_replace(${trimmed}, 'Z$', '+00')` : trimmed;
  return ifShaped(trimmed, shape, sql`CAST(try_strptime(${input}, ${parseFormat}) AS TIMESTAMP)`);
}

function isNotMoment({ value }: { value: ArgumentShape }): boolean {
  return !isMoment(value.type);
}

export const conversionFunctions = [
  defineFunction({
    name: 'to_string',
    summary: 'Any value as the text that the grid shows. An array of one gives that element; other arrays give JSON.',
    params: { value: 'any' },
    returns: types.string,
    toSql: ({ value: { sql: value, type } }) =>
      type.kind === 'array'
        ? sql`CASE WHEN len(${value}) = 1 THEN ${textOf(sql`(${value})[1]`, type.element)} ELSE ${textOf(value, type)} END`
        : textOf(value, type),
    examples: [
      { source: 'to_string(501)', result: '501' },
      { source: "to_string(to_timestamp('2025-05-04 13:30'))", result: '2025-05-04T13:30:00' },
      { source: 'to_string(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'to_int',
    summary: 'A whole number of 32 bits. Null if the value is not one: nothing is rounded.',
    params: { value: 'scalar' },
    returns: types.integer,
    toSql: toWhole,
    canFail: ({ value }) => value.type.kind !== 'integer',
    examples: [
      { source: "to_int(' 007 ')", result: 7 },
      { source: "to_int('2.0')", result: 2 },
      { source: "to_int('1.5')", result: null },
      { source: "to_int('0x10')", result: null },
      { source: 'to_int(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'to_long',
    summary: 'A whole number of 64 bits. Null if the value is not one: nothing is rounded.',
    params: { value: 'scalar' },
    returns: types.long,
    toSql: toWhole,
    canFail: ({ value }) => value.type.kind !== 'integer' && value.type.kind !== 'long',
    examples: [
      { source: "to_string(to_long('9007199254740993'))", result: '9007199254740993' },
      { source: 'to_long(2.5)', result: null },
      { source: 'to_long(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'to_double',
    summary: 'A floating-point number. Text must use a decimal point and no thousands separator.',
    params: { value: 'scalar' },
    returns: types.double,
    toSql: ({ value }) => {
      if (isNumeric(value.type) || value.type.kind === 'boolean') return sql`CAST(${value.sql} AS DOUBLE)`;
      const text = textOf(value.sql, value.type);
      const number = sql`TRY_CAST(${text} AS DOUBLE)`;
      // The engine reads a number that is too large as infinity. Ordinary ones are spared the second cast.
      return sql`CASE WHEN regexp_full_match(${text}, ${ORDINARY_NUMBER}) THEN ${number}
        WHEN regexp_full_match(${text}, ${NUMBER}) AND isfinite(${number}) THEN ${number} END`;
    },
    canFail: ({ value }) => !isNumeric(value.type),
    examples: [
      { source: "to_double('.097')", result: 0.097 },
      { source: "to_double('1,5')", result: null },
      { source: 'to_double(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'to_decimal',
    summary:
      'An exact number with some decimal places, two by default. Null if that would lose a digit: round it first.',
    params: { value: 'scalar', places: 'constant?' },
    fault: ({ places }) => wholeBetween(places, 'The number of places', 0, 18),
    returns: ({ places }) => ({
      kind: 'decimal',
      precision: MAX_DECIMAL_DIGITS,
      scale: Number(places?.literal ?? 2),
      padded: true,
    }),
    toSql: ({ value, places }, type) => {
      const text = textOf(value.sql, value.type);
      const converted = sql`TRY_CAST(${text} AS ${sqlType(type)})`;
      if (value.type.kind === 'double')
        return sql`CASE WHEN CAST(CAST(${converted} AS VARCHAR) AS DOUBLE) = ${value.sql} THEN ${converted} END`;
      const fraction = `\\d{0,${Number(places?.literal ?? 2)}}0*`;
      return ifShaped(text, `\\s*[+-]?(\\d+(\\.${fraction})?|\\.${fraction})\\s*`, converted);
    },
    canFail: () => true,
    examples: examples({
      "to_string(to_decimal('12.5'))": '12.50',
      "to_decimal('0.125')": null,
      'to_decimal(round(0.125, 2))': 0.13,
      'to_decimal(null)': null,
    }),
  }),
  defineFunction({
    name: 'parse_number',
    summary:
      'An amount as an import reads it, with any currency, separators, brackets or per cent sign, as a decimal of up to 9 places. Without a decimal mark, a point is tried and then a comma.',
    params: { text: 'string', decimal_mark: 'constant?' },
    fault: ({ decimal_mark: mark }) =>
      mark && !decimalMark.safeParse(mark.literal).success ? "The decimal mark must be '.' or ','." : undefined,
    returns: { kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale: PARSED_PLACES, padded: false },
    toSql: ({ text, decimal_mark: mark }, type) =>
      letting('amount', withoutCurrency(text.sql), (amount) => {
        const readings = decimalMark.options
          .filter((one) => one === (mark?.literal ?? one))
          .map((one) => ({ decimalMark: one, groupMarks: groupMarksBeside(one).join(''), unit: '%' }))
          .map(
            (spelling) => sql`WHEN ${isNumber(amount, spelling)} THEN ${parseNumber(amount, type, spelling, false)}`,
          );
        return sql`CASE ${sqlList(readings, sql` `)} END`;
      }),
    canFail: () => true,
    examples: examples({
      "parse_number('(£1,204.10)')": -1204.1,
      "parse_number('1.200,00 €')": 1200,
      "parse_number('45.2%')": 0.452,
      "parse_number('USD 1,234')": 1234,
      "parse_number('1,234', ',')": 1.234,
      "parse_number('12 apples')": null,
      'parse_number(null)': null,
    }),
  }),
  defineFunction({
    name: 'to_boolean',
    summary: 'True for true, t, yes, y and 1; false for false, f, no, n and 0, in any case. Otherwise null.',
    params: { value: 'string' },
    returns: types.boolean,
    toSql: ({ value }) => sql`CASE WHEN lower(trim(${value.sql})) IN ('true', 't', 'yes', 'y', '1') THEN TRUE
      WHEN lower(trim(${value.sql})) IN ('false', 'f', 'no', 'n', '0') THEN FALSE END`,
    canFail: () => true,
    examples: [
      { source: "to_boolean('Yes')", result: true },
      { source: 'to_boolean(0)', result: false },
      { source: "to_boolean('maybe')", result: null },
      { source: 'to_boolean(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'to_date',
    summary: 'A date, from ISO 8601 text or by a pattern. A timestamp gives its day.',
    params: { value: 'scalar', pattern: 'date-pattern?' },
    returns: types.date,
    toSql: ({ value, pattern }) => {
      if (isMoment(value.type)) return sql`CAST(${value.sql} AS DATE)`;
      const text = textOf(value.sql, value.type);
      if (pattern) return sql`CAST(${byPattern(text, pattern)} AS DATE)`;
      return sql`CASE WHEN regexp_full_match(${text}, ${ISO_DATE}) THEN TRY_CAST(${text} AS DATE)
        ELSE CAST(${isoTimestamp(text)} AS DATE) END`;
    },
    canFail: isNotMoment,
    examples: [
      { source: "to_date('2025-05-04')", result: '2025-05-04' },
      { source: "to_date('4/5/2025', 'dd/MM/yyyy')", result: '2025-05-04' },
      { source: "to_date(20250504, 'yyyyMMdd')", result: '2025-05-04' },
      { source: "to_date('4/5/25', 'dd/MM/yyyy')", result: null },
      { source: "to_date('2025-02-30')", result: null },
      { source: 'to_date(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'to_time',
    summary: 'A time of day, from text such as 13:30:05 or by a pattern. A timestamp gives its time.',
    params: { value: 'scalar', pattern: 'date-pattern?' },
    returns: types.time,
    toSql: ({ value, pattern }) => {
      if (value.type.kind === 'time') return value.sql;
      if (isMoment(value.type)) return sql`CAST(CAST(${value.sql} AS TIMESTAMP) AS TIME)`;
      const text = textOf(value.sql, value.type);
      return pattern
        ? sql`CAST(${byPattern(text, pattern)} AS TIME)`
        : ifShaped(text, `\\s*${ISO_TIME}\\s*`, sql`TRY_CAST(${text} AS TIME)`);
    },
    canFail: ({ value }) => value.type.kind !== 'time' && !isMoment(value.type),
    examples: examples({
      "to_time('9:05')": '09:05:00',
      "to_time('1:30 PM', 'h:mm a')": '13:30:00',
      "to_time('25:00')": null,
      'to_time(null)': null,
    }),
  }),
  defineFunction({
    name: 'to_timestamp',
    summary: 'A timestamp, from ISO 8601 text or by a pattern. A time with a zone is moved to UTC.',
    params: { value: 'scalar', pattern: 'date-pattern?' },
    returns: ({ value, pattern }) => {
      if (value.type.kind === 'timestamp') return value.type;
      return pattern && checkedDatePattern(pattern.literal).hasZone ? types.instant : types.timestamp;
    },
    toSql: ({ value, pattern }, type) => {
      if (isMoment(value.type)) return sql`CAST(${value.sql} AS ${sqlType(type)})`;
      const text = textOf(value.sql, value.type);
      return pattern ? byPattern(text, pattern) : isoTimestamp(text);
    },
    canFail: isNotMoment,
    examples: [
      { source: "to_timestamp('2025-05-04 13:30:00.000001')", result: '2025-05-04T13:30:00.000001' },
      { source: "to_timestamp('2025-05-04T13:30+02:00')", result: '2025-05-04T11:30:00' },
      { source: "to_timestamp('May 4, 2025 1:30 PM', 'MMM d, yyyy h:mm a')", result: '2025-05-04T13:30:00' },
      { source: "to_timestamp('04.05.2025 13:30 +0200', 'dd.MM.yyyy HH:mm Z')", result: '2025-05-04T11:30:00Z' },
      { source: 'to_timestamp(null)', result: null },
    ],
  }),
];

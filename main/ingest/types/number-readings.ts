import { FAST_DECIMAL_DIGITS, MAX_DECIMAL_DIGITS, types, type DataType } from '#shared/data-type.ts';
import type { DecimalMark } from '#shared/features/import.ts';
import { sql, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { keepsDigits } from '#shared/text-of.ts';
import {
  EXPONENT,
  groupedPattern,
  groupMarksBeside,
  NOT_FINITE,
  numberPattern,
  signedPattern,
  standardNumber,
  unitPattern,
  type NumberSpelling,
} from '#shared/number-text.ts';
import { padded, wholeMatch } from '#shared/text-pattern.ts';
import type { Candidates, Reading } from './reading.ts';
import { sharedUnit } from '#shared/units.ts';

const SAFE_INTEGER_DIGITS = 9;
const IP_ADDRESS = /^\d{1,3}(?:\.(?:1\d\d|2[0-4]\d|25[0-5])){3}$/;

export function numberReadings(given: readonly string[]): Candidates[] {
  const unit = sharedUnit(given);
  const values =
    unit === undefined
      ? given
      : given.map((value) =>
          value
            .split(unit)
            .map((part) => part.trim())
            .join(''),
        );
  const marked = values.some((value) => /[.,]/.test(value));
  const marks: DecimalMark[] = marked ? ['.', ','] : ['.'];
  const isPadded = given.some((value) => /^ *[^\S ]|[^\S ] *$/.test(value));
  return marks.map((mark) =>
    candidatesFor(values, mark, unit, isPadded).map((reading) => (marked ? { ...reading, assumes: mark } : reading)),
  );
}

/** The values come without their unit. `isPadded` says that some have white space around them other than spaces. */
function candidatesFor(
  values: readonly string[],
  decimalMark: DecimalMark,
  unit: string | undefined,
  isPadded: boolean,
): Candidates {
  const texts = values.map((value) => value.trim());
  const groupMarks = groupMarksBeside(decimalMark)
    .filter((mark) => texts.some((text) => text.includes(mark)))
    .join('');
  const spelling = {
    ...(decimalMark === ',' && { decimalMark }),
    ...(groupMarks && { groupMarks }),
    ...(unit && { unit }),
  };
  const anyNumber = wholeMatch(numberPattern(spelling));
  if (!values.every((value) => anyNumber.test(value)) || (!unit && mayBeCodes(texts, decimalMark))) return [];

  const plain = !isPadded && !texts.some((text) => /^[(\u2212]|-$/.test(text));
  const sign = texts.some((text) => text.startsWith('+')) ? '[-+]' : '-';
  const reading = (type: DataType, unsigned: string, check?: Reading['check']): Reading => {
    const bare = plain ? `${sign}?(?:${unsigned})` : signedPattern(unsigned);
    const number = unit === undefined ? bare : unitPattern(unsigned, unit, plain);
    const pattern = type.kind === 'double' ? `${number}|${NOT_FINITE}` : number;
    return {
      type,
      spelling: plain ? { ...spelling, plainType: type } : spelling,
      pattern: plain ? ` *(?:${pattern}) *` : padded(pattern),
      check,
    };
  };
  const standard = (field: string): Sql => standardNumber(sqlName(field), spelling);
  const castTo = (type: DataType, field: string): Sql => sql`TRY_CAST(${standard(field)} AS ${sqlType(type)})`;
  const fitting = (type: DataType, safeLength: number) => (field: string) =>
    sql`(strlen(${sqlName(field)}) <= ${safeLength} OR ${castTo(type, field)} IS NOT NULL)`;

  const mark = `[${decimalMark}]`;
  const places = new RegExp(`${mark}(\\d*)`);
  const scales = texts.map((text) => places.exec(text)?.[1]?.length ?? 0);
  const scale = Math.max(...scales);
  const fixed = scales.every((count) => count === scale);
  const typeScale = unit === '%' ? scale + 2 : scale;
  const decimal = (precision: number): Reading[] => {
    if (typeScale === 0 || typeScale >= precision) return [];
    const whole = wholePattern(precision - typeScale, spelling);
    const type = { kind: 'decimal', precision, scale: typeScale, padded: fixed } as const;
    if (scale === 0) return [reading(type, whole)];
    const fraction = `${mark}\\d{${fixed ? '' : '1,'}${scale}}`;
    return [reading(type, fixed ? `(?:${whole})?${fraction}` : `(?:${whole})(?:${fraction})?|${fraction}`)];
  };
  if (unit === '%') return [...decimal(FAST_DECIMAL_DIGITS), ...decimal(MAX_DECIMAL_DIGITS)];
  const whole = wholePattern(MAX_DECIMAL_DIGITS, spelling);
  return texts.every((text) => !text.includes(decimalMark) && !/[a-z]/i.test(text))
    ? [
        reading(types.integer, whole, fitting(types.integer, SAFE_INTEGER_DIGITS)),
        reading(types.long, whole, fitting(types.long, FAST_DECIMAL_DIGITS)),
      ]
    : [
        ...decimal(FAST_DECIMAL_DIGITS),
        reading(types.double, `(?:(?:${whole})(?:${mark}\\d+)?|${mark}\\d+)(?:${EXPONENT})?`, (field) =>
          keepsDigits(standard(field), castTo(types.double, field)),
        ),
        ...decimal(MAX_DECIMAL_DIGITS),
      ];
}

/** A whole number of at most so many digits, with no leading zero. */
function wholePattern(digits: number, { groupMarks }: NumberSpelling): string {
  const ungrouped = `0|[1-9]\\d{0,${digits - 1}}`;
  if (!groupMarks) return ungrouped;
  const groups = Math.floor(digits / 3) - 1;
  if (groups < 1) return ungrouped;
  const bounded = groupedPattern(groupMarks)
    .replace(')+', `){1,${groups}}`)
    .replace(')+', `){1,${Math.max(1, groups - 1)}}`);
  return `${ungrouped}|${bounded}`;
}

/** Phone numbers, addresses and part numbers can be spelt like numbers. Only their neighbours tell them apart. */
function mayBeCodes(texts: readonly string[], decimalMark: DecimalMark): boolean {
  const some = (pattern: RegExp): boolean => texts.some((text) => pattern.test(text));
  const every = (pattern: RegExp): boolean => texts.every((text) => pattern.test(text));
  const fractions = texts.some((text) => text.includes(decimalMark));
  return (
    !some(/\d/) ||
    (some(/^\+/) && !some(/^[-\u2212]/) && !(fractions && every(/^\D?\d{1,6}(?:[.,]\d{1,6})?$/))) ||
    (every(/^\(|-$/) && !fractions) ||
    (some(/\d[eE]\d/) && !fractions && !some(/[eE][-+]/)) ||
    every(IP_ADDRESS) ||
    (!fractions && every(/^\d{3}(?:[ .]\d{3}){2,}$/))
  );
}

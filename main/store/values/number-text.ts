import type { DataType } from '#shared/data-type.ts';
import type { DecimalMark } from '#shared/features/import.ts';
import { sql, sqlType, type Sql } from '#shared/sql.ts';
import { keepsDigits } from '#shared/text-of.ts';
import { matches, padded, trimmed } from './text-pattern.ts';

export type NumberSpelling = Readonly<{
  /** A point when absent. */
  decimalMark?: DecimalMark;
  /** The characters that stand between thousands. */
  groupMarks?: string;
}>;

export const EXPONENT = '[eE][-+]?\\d{1,3}';
export const NOT_FINITE = 'NaN|nan|[-+]?(?:inf|Inf|INF|Infinity)';

/** Whole numbers in groups: 1,234,567 or, as in India, 12,34,567. */
export function groupedPattern(groupMarks: string): string {
  const thousands = `[1-9]\\d{0,2}(?:[${groupMarks}]\\d{3})+`;
  return groupMarks.includes(',') ? `${thousands}|[1-9]\\d?(?:,\\d\\d)+,\\d{3}` : thousands;
}

/** A number with its sign in any of the places where people put it. */
export function signedPattern(unsigned: string): string {
  return `[-+\u2212]?(?:${unsigned})|\\((?:${unsigned})\\)|(?:${unsigned})-`;
}

/** Every spelling that can be read as a number when a user asks for one. */
export function numberPattern({ decimalMark = '.', groupMarks }: NumberSpelling): string {
  const whole = groupMarks ? `\\d+|${groupedPattern(groupMarks)}` : '\\d+';
  const unsigned = `(?:(?:${whole})(?:[${decimalMark}]\\d*)?|[${decimalMark}]\\d+)(?:${EXPONENT})?`;
  return padded(`${signedPattern(unsigned)}|${NOT_FINITE}`);
}

/** The engine's casts round, and take 0x10 and 1_000, so only text known to be `plain` goes to them unchecked. */
export function parseNumber(text: Sql, type: DataType, spelling: NumberSpelling, plain: boolean): Sql {
  if (plain) return sql`TRY_CAST(${withPoint(text, spelling)} AS ${sqlType(type)})`;
  const number = standardNumber(text, spelling);
  const value = sql`TRY_CAST(${number} AS ${sqlType(type)})`;
  // A double is the nearest one to a fraction, but a whole number may be an identifier and must not change.
  const mayRound = type.kind === 'double' ? matches(number, '-?\\d*\\.\\d+(?:[eE][-+]?\\d\\d?)?') : sql`FALSE`;
  const fits = sql`${matches(text, numberPattern(spelling))} AND (${mayRound} OR ${keepsDigits(number, value)})`;
  return sql`CASE WHEN ${fits} THEN ${value} END`;
}

/** The text with a leading minus, a decimal point and nothing else around its digits. */
export function standardNumber(text: Sql, spelling: NumberSpelling): Sql {
  const signFirst = sql`regexp_replace(${trimmed(text)}, ${'^\\((.*)\\)$|^\u2212(.*)$|^(.*)-$'}, '-\\1\\2\\3')`;
  return withPoint(signFirst, spelling);
}

function withPoint(text: Sql, { decimalMark, groupMarks = '' }: NumberSpelling): Sql {
  const ungrouped = groupMarks.split('').reduce((rest, mark) => sql`replace(${rest}, ${mark}, '')`, text);
  return decimalMark === ',' ? sql`replace(${ungrouped}, ',', '.')` : ungrouped;
}

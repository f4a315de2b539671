import type { DataType } from './data-type.ts';
import type { DecimalMark } from './features/import.ts';
import { sql, sqlType, type Sql } from './sql.ts';
import { keepsDigits } from './text-of.ts';
import { matches, padded, trimmed } from './text-pattern.ts';
import { anyCurrency } from './units.ts';

export type NumberSpelling = Readonly<{
  /** A point when absent. */
  decimalMark?: DecimalMark;
  /** The characters that stand between thousands. */
  groupMarks?: string;
  /** The currency or per cent sign that stands before or after the digits. */
  unit?: string;
}>;

const UNIT_SPACE = '[ \u00A0\u202F]*';
const NEUTRAL_GROUP_MARKS = [' ', '\u00A0', '\u202F', "'", '\u2019'];
export const EXPONENT = '[eE][-+]?\\d{1,3}';
export const NOT_FINITE = 'NaN|nan|[-+]?(?:inf|Inf|INF|Infinity)';

/** The characters that may stand between thousands. */
export function groupMarksBeside(decimalMark: DecimalMark): string[] {
  return [decimalMark === '.' ? ',' : '.', ...NEUTRAL_GROUP_MARKS];
}

/** Whole numbers in groups: 1,234,567 or, as in India, 12,34,567. */
export function groupedPattern(groupMarks: string): string {
  const thousands = `[1-9]\\d{0,2}(?:[${groupMarks}]\\d{3})+`;
  return groupMarks.includes(',') ? `${thousands}|[1-9]\\d?(?:,\\d\\d)+,\\d{3}` : thousands;
}

/** A number with its sign in any of the places where people put it. */
export function signedPattern(unsigned: string): string {
  return `[-+\u2212]?(?:${unsigned})|\\((?:${unsigned})\\)|(?:${unsigned})-`;
}

/** A signed number with its unit on either side. `plain` leaves out the signs that the engine's cast does not take. */
export function unitPattern(unsigned: string, unit: string, plain: boolean): string {
  const number = `(?:${unsigned})`;
  const [before, after] = [`${escaped(unit)}${UNIT_SPACE}`, `${UNIT_SPACE}${escaped(unit)}`];
  // `withoutUnit` takes a per cent sign only after the digits.
  const [amount, leading] = unit === '%' ? [number + after, []] : [`${before}${number}|${number}${after}`, [before]];
  const signed = plain ? `-${number}` : `(?:${signedPattern(unsigned)})`;
  const outside = plain ? `[-+]?(?:${amount})` : signedPattern(amount);
  return [outside, signed + after, ...leading.map((start) => start + signed)].join('|');
}

function escaped(unit: string): string {
  return unit.replace(/[$.]/g, '[$&]');
}

/** Per cent becomes an exponent, which the engine applies to a decimal exactly. */
function withoutUnit(text: Sql, { unit }: NumberSpelling): Sql {
  if (unit === undefined) return text;
  if (unit === '%') return sql`regexp_replace(${text}, ${`([-)]?)${UNIT_SPACE}%`}, 'e-2\\1')`;
  return sql`regexp_replace(${text}, ${`${UNIT_SPACE}${escaped(unit)}${UNIT_SPACE}`}, '')`;
}

/** For a value whose currency is not known in advance. Only one is taken off, from the start or the end. */
export function withoutCurrency(text: Sql): Sql {
  const before = `^([-+\u2212(]?)(?:${anyCurrency()})${UNIT_SPACE}`;
  const after = `${UNIT_SPACE}(?:${anyCurrency()})([-)]?)$`;
  return sql`regexp_replace(${trimmed(text)}, ${`${before}|${after}`}, '\\1\\2')`;
}

/** Every spelling that can be read as a number when a user asks for one. */
export function numberPattern({ decimalMark = '.', groupMarks }: NumberSpelling): string {
  const whole = groupMarks ? `\\d+|${groupedPattern(groupMarks)}` : '\\d+';
  const unsigned = `(?:(?:${whole})(?:[${decimalMark}]\\d*)?|[${decimalMark}]\\d+)(?:${EXPONENT})?`;
  return padded(`${signedPattern(unsigned)}|${NOT_FINITE}`);
}

/** The engine's casts round, and take 0x10 and 1_000, so only text known to be `plain` goes to them unchecked. */
export function parseNumber(text: Sql, type: DataType, spelling: NumberSpelling, plain: boolean): Sql {
  if (plain) return sql`TRY_CAST(${withPoint(withoutUnit(text, spelling), spelling)} AS ${sqlType(type)})`;
  const number = standardNumber(text, spelling);
  const value = sql`TRY_CAST(${number} AS ${sqlType(type)})`;
  // A double is the nearest one to a fraction, but a whole number may be an identifier and must not change.
  const mayRound = type.kind === 'double' ? matches(number, '-?\\d*\\.\\d+(?:[eE][-+]?\\d\\d?)?') : sql`FALSE`;
  const fits = sql`${isNumber(text, spelling)} AND (${mayRound} OR ${keepsDigits(number, value)})`;
  return sql`CASE WHEN ${fits} THEN ${value} END`;
}

export function isNumber(text: Sql, spelling: NumberSpelling): Sql {
  return matches(withoutUnit(text, spelling), numberPattern(spelling));
}

/** The text with a leading minus, a decimal point and nothing else around its digits. */
export function standardNumber(text: Sql, spelling: NumberSpelling): Sql {
  const signFirst = sql`regexp_replace(${trimmed(withoutUnit(text, spelling))}, ${'^\\((.*)\\)$|^\u2212(.*)$|^(.*)-$'}, '-\\1\\2\\3')`;
  return withPoint(signFirst, spelling);
}

function withPoint(text: Sql, { decimalMark, groupMarks = '' }: NumberSpelling): Sql {
  const ungrouped = groupMarks.split('').reduce((rest, mark) => sql`replace(${rest}, ${mark}, '')`, text);
  return decimalMark === ',' ? sql`replace(${ungrouped}, ',', '.')` : ungrouped;
}

import { DOUBLE_DIGITS } from '#shared/widen.ts';

/** What a cell's number format says about its number. A mask is that of a code, such as 00000-0000. */
export type NumberStyle = 'number' | 'date' | 'timestamp' | 'time' | 'duration' | Readonly<{ mask: string }>;

/** No zero to spare, and not so small that JavaScript would give it an exponent. */
const TRIMMED_FRACTION = /^-?(?:0(?!\.0{6})|[1-9]\d*)\.\d*[1-9]$/;
const WHOLE = /^-?\d+$/;
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
/** Enough to keep a millisecond. */
const HOUR_PLACES = 10;
/** A time of day that runs on for fewer days than this is a duration. Beyond, it is a timestamp whose date is not shown. */
const MAX_ELAPSED_DAYS = 3650;
/** The serial numbers of 1970-01-01. */
const UNIX_EPOCH = { from1900: 25_569, from1904: 24_107 };
/** Excel counts 29 February 1900, a day that never was. */
const FALSE_LEAP_DAY = 60;
const YEAR_10000 = Date.UTC(10_000, 0);

/** The formats that a workbook refers to by number alone (ECMA-376 part 1, 18.8.30), East Asian and Thai ones included. */
const BUILT_IN: readonly (readonly [first: number, last: number, style: NumberStyle])[] = [
  [14, 17, 'date'],
  [18, 21, 'time'],
  [22, 22, 'timestamp'],
  [32, 35, 'time'],
  [27, 36, 'date'],
  [46, 46, 'duration'],
  [45, 47, 'time'],
  [50, 58, 'date'],
  [71, 74, 'date'],
];

export function numberStyle(id: number, code: string | undefined): NumberStyle {
  if (code === undefined) return BUILT_IN.find(([first, last]) => first <= id && id <= last)?.[2] ?? 'number';
  const mask = code.replace(/;@$|[\\"]/g, '');
  if (/^0{2,}$|^(?=.*0\)? ?-)\(?0[-0() ]*0$|^00+(?: 00+)+$/.test(mask) && !/^0{1,3}(?: 000)+$/.test(mask))
    return { mask };
  // Zeros between dots that are only text, or after a prefix, as in 000\.000\-00 and "ID-"0000.
  if (/^(?:0+(?:\\[-./]|"[-./]"|-)){2,}0+$|^"[A-Za-z]+-?"0{3,}$/.test(code)) return { mask };
  const unquoted = code.replace(/"[^"]*"|[\\_*]./g, '');
  if (/\[(?:h+|m+|s+)\]/i.test(unquoted)) return 'duration';
  const fields = unquoted.replace(/\[[^\]]*\]|General|Standard/gi, '');
  // Digit placeholders, other than for parts of a second, mean that the letters are a unit.
  if (/[0#?]/.test(fields.replace(/s[.,]0+/gi, 's'))) return 'number';
  const hasTime = /[hs]/i.test(fields);
  if (/[dy]|mmm/i.test(fields)) return hasTime ? 'timestamp' : 'date';
  if (hasTime) return 'time';
  return /m/i.test(fields) ? 'date' : 'number';
}

/** A numeric cell as the text that a CSV file would hold, with dates in ISO 8601 and durations in hours. */
export function numberText(stored: string, style: NumberStyle, from1904: boolean): string {
  if (typeof style === 'object') return /^\d+$/.test(stored) ? masked(stored, style.mask) : shortest(stored);
  if (style === 'number') return shortest(stored);
  const serial = Number(stored);
  if (!Number.isFinite(serial)) return stored;
  // A serial number resolves no more than milliseconds.
  const elapsed = Math.round(serial * DAY);
  if (style === 'duration') return String(Number((elapsed / HOUR).toFixed(HOUR_PLACES)));
  if (elapsed >= 0 && elapsed < DAY && (style === 'time' || !from1904)) return clock(elapsed);

  const day = Math.floor(elapsed / DAY);
  const early = !from1904 && day > 0 && day < FALSE_LEAP_DAY ? 1 : 0;
  const midnight = (day + early - (from1904 ? UNIX_EPOCH.from1904 : UNIX_EPOCH.from1900)) * DAY;
  if (!(midnight < YEAR_10000 && midnight > Date.UTC(100, 0))) return shortest(stored);
  const date = !from1904 && day === FALSE_LEAP_DAY ? '1900-02-29' : isoDate(new Date(midnight));
  return style === 'date' && elapsed === day * DAY ? date : `${date} ${clock(elapsed - day * DAY)}`;
}

export function isElapsedTime(stored: string): boolean {
  return Number(stored) >= 1 && Number(stored) < MAX_ELAPSED_DAYS;
}

/** The result of a formula as Excel shows and compares it: 0.3, where the file has 0.30000000000000004. */
export function atExcelPrecision(stored: string): string {
  const isNoisy = stored.length > DOUBLE_DIGITS && stored.includes('.') && Number.isFinite(Number(stored));
  return isNoisy ? String(Number(Number(stored).toPrecision(DOUBLE_DIGITS))) : stored;
}

/** The digits fill the zeros from the right, and any that are left over go before the first. */
function masked(number: string, mask: string): string {
  const places = mask.replace(/[^0]/g, '').length;
  const all = number.padStart(places, '0');
  let end = all.length - places;
  let start = 0;
  return mask.replace(/0/g, () => all.slice(start, (start = ++end)));
}

/** Excel writes 0.1 as 0.10000000000000001. Whole numbers keep all their digits, which other programs may write. */
function shortest(stored: string): string {
  if (WHOLE.test(stored) || (stored.length <= DOUBLE_DIGITS && TRIMMED_FRACTION.test(stored))) return stored;
  return Number.isFinite(Number(stored)) ? String(Number(stored)) : stored;
}

/** Several times quicker than `toISOString`. */
function isoDate(day: Date): string {
  return `${digits(day.getUTCFullYear(), 4)}-${digits(day.getUTCMonth() + 1, 2)}-${digits(day.getUTCDate(), 2)}`;
}

function digits(value: number, count: number): string {
  return String(Math.floor(value)).padStart(count, '0');
}

function clock(milliseconds: number): string {
  const whole = [milliseconds / HOUR, (milliseconds / 60_000) % 60, (milliseconds / 1000) % 60].map((part) =>
    digits(part, 2),
  );
  return `${whole.join(':')}${milliseconds % 1000 === 0 ? '' : `.${digits(milliseconds % 1000, 3)}`}`;
}

/** A workbook writes the characters that XML forbids as _x000D_ and the like. */
export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

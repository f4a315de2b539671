/** What a cell's number format says about its number. A count of digits means leading zeros, as in a postal code. */
export type NumberStyle = 'number' | 'date' | 'timestamp' | 'time' | 'duration' | Readonly<{ digits: number }>;

const DAY = 86_400_000;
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
  if (/^0{2,}$/.test(code)) return { digits: code.length };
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

/** A numeric cell as the text that a CSV file would hold, with dates in ISO 8601. */
export function numberText(stored: string, style: NumberStyle, from1904: boolean): string {
  if (typeof style === 'object') return /^\d+$/.test(stored) ? stored.padStart(style.digits, '0') : shortest(stored);
  const serial = Number(stored);
  if (style === 'number' || !Number.isFinite(serial)) return shortest(stored);
  // A serial number resolves no more than milliseconds.
  const elapsed = Math.round(serial * DAY);
  if (style === 'duration') return clock(elapsed);
  if (elapsed >= 0 && elapsed < DAY && (style === 'time' || !from1904)) return clock(elapsed);

  const day = Math.floor(elapsed / DAY);
  const early = !from1904 && day > 0 && day < FALSE_LEAP_DAY ? 1 : 0;
  const midnight = (day + early - (from1904 ? UNIX_EPOCH.from1904 : UNIX_EPOCH.from1900)) * DAY;
  if (!(midnight < YEAR_10000 && midnight > Date.UTC(100, 0))) return shortest(stored);
  const date = !from1904 && day === FALSE_LEAP_DAY ? '1900-02-29' : new Date(midnight).toISOString().slice(0, 10);
  return style === 'date' && elapsed === day * DAY ? date : `${date} ${clock(elapsed - day * DAY)}`;
}

/** Excel writes 0.1 as 0.10000000000000001. Whole numbers keep all their digits, which other programs may write. */
function shortest(stored: string): string {
  return /^-?\d+$/.test(stored) || !Number.isFinite(Number(stored)) ? stored : String(Number(stored));
}

function clock(milliseconds: number): string {
  const length = Math.abs(milliseconds);
  const hours = String(Math.floor(length / 3_600_000)).padStart(2, '0');
  const rest = new Date(length % DAY).toISOString().slice(13, 23).replace('.000', '');
  return `${milliseconds < 0 ? '-' : ''}${hours}${rest}`;
}

/** A workbook writes the characters that XML forbids as _x000D_ and the like. */
export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** Listing them takes several milliseconds, which most imports can spare. */
let knownCodes: ReadonlySet<string> | undefined;
const isoCodes = (): ReadonlySet<string> =>
  (knownCodes ??= new Set([...Intl.supportedValuesOf('currency'), ...LOCAL_SIGNS]));
/** Other codes are also words and part numbers, as in TOP 10, so they count only beside an amount with cents. */
const MAJOR_CODES = /^(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|IDR|VND)$/;
/** The same goes for these local signs: RM 101 is a room. */
const LOCAL_SIGNS = ['RM', 'TL', 'KSh', 'Ksh', 'kn'];
const CURRENCY_SYMBOL = String.raw`[A-Z]{0,2}\p{Sc}|kr\.?|zł|Kč|Ft|Fr\.|lei|Rs\.?|Rp|руб\.?|грн\.?|лв\.?|円|元|원`;
const SYMBOL = new RegExp(`^(?:${CURRENCY_SYMBOL}|%)$`, 'u');
const WORD = '[\\p{L}\\p{Sc}%]{1,4}\\.?';
const BEFORE = new RegExp(`^[-+\u2212(]?(${WORD})(\\s*[-\u2212(]?[.,]?\\d.*)$`, 'u');
const AFTER = new RegExp(`^([-+\u2212(]?[.,]?\\d[\\d.,'’\\s]*?[-)]?\\s?)(${WORD})\\)?$`, 'u');

/** A pattern for any currency's symbol or code. */
export const anyCurrency = (): string => [...isoCodes(), CURRENCY_SYMBOL].join('|');

/** The currency or per cent sign before or after a number. */
export function unitOf(value: string): string | undefined {
  const text = value.trim();
  const [before, after] = [BEFORE.exec(text), AFTER.exec(text)];
  const [unit, amount = ''] = before ? [before[1], before[2]] : [after?.[2], after?.[1]];
  if (unit === undefined || (before && unit === '%')) return undefined;
  const hasCents = /\d[.,]\d\d\D*$/.test(amount);
  // EUR-100 and Rs12 are more likely references than amounts.
  if (before && /^[\p{L}.]+$/u.test(unit) && !/^\s/.test(amount) && !hasCents) return undefined;
  return SYMBOL.test(unit) || (hasCents ? isoCodes().has(unit) : MAJOR_CODES.test(unit)) ? unit : undefined;
}

/** The unit that every one of the values has. */
export function sharedUnit(values: readonly string[]): string | undefined {
  const marked = /\d/.test(values[0] ?? '')
    ? values.find((value) => /[^\d\s.,()+-]/.test(value) && (/\d[.,]\d\d/.test(value) || unitOf(value)))
    : undefined;
  const unit = unitOf(marked ?? '');
  return unit !== undefined && values.every((value) => value.includes(unit)) ? unit : undefined;
}

import { combine, hashText, wordsOf } from './words.ts';

/** A record's values as text, one an attribute. A missing value is empty. */
export type Values = readonly string[];

/** For a numeric attribute, the quantiles of its examples. Null for text. */
export type Cuts = readonly number[] | null;

/** What a value holds: hashed terms, which belong to its attribute, and words, whose n-grams all attributes share. */
export type Terms = Readonly<{ terms: readonly number[]; words: readonly string[] }>;

const BINS = 64;
/** A number falls in one bin of each width, so that near numbers share terms. */
const BIN_WIDTHS = [1, 2, 4, 8, 16, 32];

export function cutsOf(values: readonly string[]): Cuts {
  const numbers = Float64Array.from(values.filter(Boolean), Number).filter(Number.isFinite).sort();
  return Array.from({ length: BINS - 1 }, (_, bin) => numbers[Math.floor(((bin + 1) * numbers.length) / BINS)] ?? 0);
}

export function termsOf(value: string, attribute: number, cuts: Cuts): Terms {
  if (value === '') return { terms: [], words: [] };
  if (cuts !== null) {
    const number = Number(value);
    const above = cuts.findIndex((cut) => number < cut);
    const bin = above < 0 ? cuts.length : above;
    const bins = BIN_WIDTHS.map((width) => width * BINS + Math.floor(bin / width));
    // The exact value matters where the number is a code.
    return { terms: [hashText(value), ...bins].map((term) => combine(attribute + 1, term)), words: [] };
  }
  const words = wordsOf(value);
  const terms: number[] = [];
  let previous: number | undefined;
  for (const word of words) {
    const term = combine(attribute + 1, hashText(word));
    terms.push(term);
    if (previous !== undefined) terms.push(combine(previous, term));
    previous = term;
  }
  return { terms, words };
}

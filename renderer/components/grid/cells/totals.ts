import { isNumeric, type DataType } from '#shared/data-type.ts';
import type { ColumnTotal } from '#shared/features/profile.ts';

/** A mean has up to this many more places than its numbers. */
const MEAN_PLACES = 4;

/** Of one cell, or of many in a column. */
export type Term = ColumnTotal & Readonly<{ type: DataType }>;

/** `count` is of the cells that are not null. The sum and mean are of those that are numbers. */
export type Totals = Readonly<{ count: number; sum?: string; mean?: string }>;

export function termOf(text: string | null, type: DataType): Term {
  return { type, count: text === null ? 0 : 1, sum: isNumeric(type) ? text : null };
}

/** Exact, unless a double takes part. */
export function addUp(terms: readonly Term[]): Totals {
  const countOf = (some: readonly Term[]): number => some.reduce((all, term) => all + term.count, 0);
  const numbers = terms.filter((term): term is Term & { sum: string } => term.sum !== null);
  const [count, divisor] = [countOf(terms), countOf(numbers)];
  if (divisor === 0) return { count };
  if (numbers.some(({ type }) => type.kind === 'double')) {
    const sum = numbers.reduce((all, term) => all + Number(term.sum.replace('inf', 'Infinity')), 0);
    const text = (number: number): string => number.toLocaleString('en', { maximumSignificantDigits: 15 });
    return { count, sum: text(sum), mean: text(sum / divisor) };
  }
  const scale = numbers.reduce((most, { type }) => Math.max(most, type.kind === 'decimal' ? type.scale : 0), 0);
  const sum = numbers.reduce((all, term) => all + unscaled(term.sum, scale), 0n);
  // Halves round away from zero.
  const doubled = (2n * sum * 10n ** BigInt(MEAN_PLACES)) / BigInt(divisor);
  const mean = (doubled + (sum < 0n ? -1n : 1n)) / 2n;
  return { count, sum: decimalText(sum, scale, scale), mean: decimalText(mean, scale + MEAN_PLACES, scale) };
}

function unscaled(text: string, scale: number): bigint {
  const [whole = '', places = ''] = text.split('.');
  return BigInt(whole + places.padEnd(scale, '0'));
}

function decimalText(units: bigint, scale: number, leastPlaces: number): string {
  const [size, one] = [units < 0n ? -units : units, 10n ** BigInt(scale)];
  const places = String(one + (size % one))
    .slice(1)
    .replace(/0+$/, '')
    .padEnd(leastPlaces, '0');
  return `${units < 0n ? '-' : ''}${(size / one).toLocaleString('en')}${places && `.${places}`}`;
}

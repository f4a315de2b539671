import type { ComparisonKind } from '#shared/features/matching.ts';
import type { Heading } from '../records/headings.ts';
import { MISSING, type Level } from '../levels.ts';

/** The two records of each pair. */
export type Ends = Readonly<Record<'left' | 'right' | 'leftSource' | 'rightSource', Float64Array>>;

/** Compared pairs, column by column. The candidates come first, and only they can be matches. */
export type PairSample = Readonly<{
  ends: Ends;
  candidateCount: number;
  /** Each pair's sampling weight: how many pairs of records it stands for. */
  standsFor: Float64Array;
  /** By field. */
  levels: readonly Float64Array[];
  shifts: readonly Float64Array[];
  /** Whether there are several sources, and no candidate was left out. */
  hasRivals: boolean;
  /** The size of each source, if a record has at most one match in each and the sample holds all its rivals. */
  oneToOne: readonly number[] | null;
  allPairs: number;
}>;

export type FieldFacts = Readonly<{
  kind: ComparisonKind;
  levels: readonly Level[];
  words: number;
  /** The share of records that have a value. */
  filled: number;
  isName: boolean;
  heading: Heading;
  isKey: boolean;
  holds: readonly number[];
}>;

/** Values from this closeness on are said to agree. */
export const CLOSE = 0.45;

/** Whether a pair agrees on a field: 1, 0 or MISSING. */
export function agreement(sample: PairSample, fields: readonly FieldFacts[], index: number, pair: number): number {
  const level = sample.levels[index]![pair]!;
  return level === MISSING ? MISSING : Number(fields[index]!.levels[level]!.closeness >= CLOSE);
}

export function probabilityOf(bits: number): number {
  return 1 / (1 + 2 ** -bits);
}

export function bitsOf(probability: number): number {
  return Math.log2((probability + 1e-12) / (1 - probability + 1e-12));
}

/** For each level of a field, the sum of `amounts` over the pairs at that level. */
export function levelTotals(
  levels: Float64Array | Int16Array,
  levelCount: number,
  amounts: Float64Array,
): Float64Array {
  const totals = new Float64Array(levelCount);
  for (let pair = 0; pair < amounts.length; pair += 1) {
    if (levels[pair] !== MISSING) totals[levels[pair]!]! += amounts[pair]!;
  }
  return totals;
}

export function sum(numbers: Iterable<number>): number {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

/** The share of the totals, by level, that lies at levels of at least this closeness. */
export function shareFrom(closeness: number, { levels }: FieldFacts, totals: Float64Array): number {
  return sum(totals.filter((_, level) => levels[level]!.closeness >= closeness)) / (sum(totals) || 1);
}

const MAX_COMPOSITE_WORDS = 4;

/** Whether the field is mostly other names put together, as a full name is. */
export function isComposite(fields: readonly FieldFacts[], index: number): boolean {
  const { words, holds } = fields[index]!;
  return words <= MAX_COMPOSITE_WORDS && holds.filter((part) => fields[part]!.isName).length >= 2;
}

/** Whether the field is redundant: a composite, or part of a more informative name, as a brand is of a title. */
export function isRepeated(fields: readonly FieldFacts[], bits: readonly number[], index: number): boolean {
  const isIn = ({ holds, isName }: FieldFacts, whole: number): boolean =>
    isName && holds.includes(index) && bits[whole]! > bits[index]! && !isComposite(fields, whole);
  return (
    (fields[index]!.isName && isComposite(fields, index)) ||
    (fields[index]!.words <= MAX_COMPOSITE_WORDS && fields.some(isIn))
  );
}

const STRONG = 0.85;
/** Texts that share even a few words tend to be about related things. */
const FAINT = 0.1;

/** 0 for strong agreement, 1 for weak, 2 for faint, -1 for none. */
export function gradeOf({ levels, kind }: FieldFacts, level: number): number {
  const closeness = level === MISSING ? 0 : levels[level]!.closeness;
  if (closeness >= STRONG) return 0;
  if (closeness >= CLOSE) return 1;
  return kind === 'words' && closeness >= FAINT ? 2 : -1;
}

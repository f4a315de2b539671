import { z } from 'zod';

export const comparisonKind = z.enum(['exact', 'spelling', 'words', 'code', 'date', 'number']);
export type ComparisonKind = z.infer<typeof comparisonKind>;

export const comparisonKinds: Readonly<Record<ComparisonKind, Readonly<{ label: string; suits: string }>>> = {
  exact: { label: 'Exact', suits: 'Categories, flags and years' },
  spelling: { label: 'Spelling', suits: 'Names, places and email addresses' },
  words: { label: 'Words', suits: 'Titles, organisations, street addresses and lists' },
  code: { label: 'Code', suits: 'Phone numbers, postal codes and identifiers' },
  date: { label: 'Date', suits: 'Dates that may be mistyped' },
  number: { label: 'Number', suits: 'Prices and measurements' },
};

/** What two records must share: an attribute's whole value, its first few characters, or one of its rare words. */
export const blockingPart = z.enum(['value', 'start', 'word']);
export type BlockingPart = z.infer<typeof blockingPart>;

export const MAX_BLOCKING_TERMS = 4;
export const MAX_BLOCKING_RULES = 40;

/** Two records are compared if they meet every term of some rule. */
export const blockingRule = z
  .array(z.object({ attribute: z.string(), part: blockingPart }))
  .min(1)
  .max(MAX_BLOCKING_TERMS);
export type BlockingRule = z.infer<typeof blockingRule>;

export const matchSettings = z.object({
  /** An attribute that is not listed is automatic. */
  comparisons: z.array(z.object({ attribute: z.string(), kind: z.enum([...comparisonKind.options, 'ignored']) })),
  /** Null is automatic. */
  blocking: z.array(blockingRule).min(1).max(MAX_BLOCKING_RULES).nullable(),
  /** The probability from which records are put together. Null is automatic. */
  threshold: z.number().gt(0).lt(1).nullable(),
  /** Each source is free of duplicates, so a cluster takes at most one record from each. */
  acrossSources: z.boolean(),
});
export type MatchSettings = z.infer<typeof matchSettings>;

/** One outcome of a comparison, such as "One typo apart". */
type ComparisonLevel = Readonly<{
  label: string;
  /** How alike such values are, from 0 to 1. Runs of release 0.1.0 lack it. */
  closeness?: number;
  /** The share of matching pairs with this outcome. */
  m: number;
  /** The share of random pairs with it. */
  u: number;
  /** Evidence in bits: above 0 for a match, below 0 against. A pair's own weight also depends on how rare its value is. */
  weight: number;
}>;

export type Comparison = Readonly<{
  /** Null for all of a record's text together. */
  attribute: string | null;
  kind: ComparisonKind;
  automatic: boolean;
  levels: readonly ComparisonLevel[];
}>;

export const WHOLE_RECORD = 'All text together';

/** The fitted model. It holds no value from the data. */
export type MatchModel = Readonly<{
  recordCount: number;
  comparisons: readonly Comparison[];
  /** `reason` is a sentence for the user. */
  leftOut: readonly Readonly<{ attribute: string; reason: string }>[];
  /** A pair that several rules find counts under one. */
  blocking: readonly Readonly<{ rule: BlockingRule; pairCount: number }>[];
  /** How many different pairs were scored. */
  pairCount: number;
  /** The evidence, in bits, before any attribute is compared. */
  priorWeight: number;
  threshold: number;
  /** How many labelled pairs the model learnt from. */
  labelCount: number;
}>;

/** What one comparison said of a pair. `level` is the level's label, or null if a value is missing. */
export type Evidence = Readonly<{ attribute: string | null; level: string | null; weight: number }>;

/** Two records by row number, `left` the lower, and the reason for their score. */
export type ScoredPair = Readonly<{ left: number; right: number; probability: number; evidence: readonly Evidence[] }>;

/** From the lowest to the highest that the answers make plausible. */
type Range = readonly [number, number];

/** What the answers so far say of the last run. */
export type Accuracy = Readonly<{
  answerCount: number;
  /** Over the pairs that were compared. Null while there are too few answers, or no records were put together. */
  estimate: Readonly<{ precision: Range; recall: Range }> | null;
  /** About how many pairs the answers that wait for a run will put together, and take apart. */
  joining: number;
  parting: number;
}>;

/** With fewer answers, an estimate would only be the model's opinion of itself. */
export const MIN_ANSWERS = 10;

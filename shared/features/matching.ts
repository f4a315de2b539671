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
  /** The share of matching pairs with this outcome. */
  m: number;
  /** The share of other pairs with it. */
  u: number;
  /** Evidence in bits: above 0 for a match, below 0 against. A pair's own weight also depends on how rare its value is. */
  weight: number;
}>;

export type Comparison = Readonly<{
  attribute: string;
  kind: ComparisonKind;
  automatic: boolean;
  /** Where one of these attributes agrees, this one tends to agree too, and has weights of its own. */
  dependsOn: readonly string[];
  /** The closest agreement comes first. */
  levels: readonly ComparisonLevel[];
}>;

/** The fitted model. It holds no value from the data. */
export type MatchModel = Readonly<{
  recordCount: number;
  comparisons: readonly Comparison[];
  /** `reason` is a sentence for the user. */
  leftOut: readonly Readonly<{ attribute: string; reason: string }>[];
  /** `pairCount` includes pairs that other rules find too. */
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
export type Evidence = Readonly<{ attribute: string; level: string | null; weight: number }>;

/** Two records by row number, `left` the lower, and the reason for their score. */
export type ScoredPair = Readonly<{ left: number; right: number; probability: number; evidence: readonly Evidence[] }>;

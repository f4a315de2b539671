import { z } from 'zod';
import { fileRef, readOptions } from './import.ts';

/** A category is named by its path, as in `Office > Paper`. */
export const TIER_SEPARATOR = ' > ';
export const MAX_CATEGORIES = 50_000;
export const MAX_TIERS = 12;
export const MAX_PATH_LENGTH = 1000;
export const MAX_REVIEWED = 1000;

/** The names on a path, with their spaces tidied. A blank path has none. */
export function tiersOf(path: string): string[] {
  const names = ` ${path.normalize('NFC').replace(/\s+/g, ' ')} `.split(/ >(?= )/);
  return names.map((name) => name.trim()).filter(Boolean);
}

export const pathOf = (tiers: readonly string[]): string => tiers.join(TIER_SEPARATOR);

/** Equal for paths that differ only in case and spaces. */
export const categoryKey = (path: string): string => pathOf(tiersOf(path)).toLowerCase();

/** Whether a path is the other, or lies under it. Both are as the taxonomy spells them. */
export const isWithin = (path: string, other: string): boolean =>
  path === other || path.startsWith(other + TIER_SEPARATOR);

const path = z.string().max(MAX_PATH_LENGTH);

/** Labels that give one of a category's former paths still mean it. */
const category = z.object({ path, formerPaths: z.array(path) });
export type Category = Readonly<z.infer<typeof category>>;

export const taxonomyFile = {
  file: fileRef,
  /** Whether the first row names the columns. By default that is detected. */
  hasHeader: z.boolean().optional(),
  options: readOptions.pick({ encoding: true, delimiter: true, sheet: true }).optional(),
};
export type TaxonomyFile = z.infer<z.ZodObject<typeof taxonomyFile>>;
export type TaxonomyRead = Readonly<{ paths: readonly string[]; hasHeader: boolean; notes: readonly string[] }>;

/** Null while the categories come from the labels. */
export const storedTaxonomy = z.array(category).max(MAX_CATEGORIES).nullable();

export const taxonomyChange = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('add'), paths: z.array(path).max(MAX_CATEGORIES) }),
  /** To a path under another parent, this moves it. To a category that exists, it merges the two. */
  z.object({ kind: z.literal('rename'), path, to: path }),
  /** What lies under it goes too. Labels are kept, and count again if it comes back. */
  z.object({ kind: z.literal('remove'), path }),
  /** Categories that stay keep their former paths. */
  z.object({ kind: z.literal('replace'), paths: z.array(path).min(1).max(MAX_CATEGORIES) }),
  /** With null, the categories are taken from the labels again. */
  z.object({ kind: z.literal('restore'), categories: storedTaxonomy }),
]);
export type TaxonomyChange = z.infer<typeof taxonomyChange>;

/** A label that names no category, or several. Its rows count as unlabelled. */
export type UnusedLabel = Readonly<{ label: string; rowCount: number; isAmbiguous: boolean }>;

export type TaxonomyInfo = Readonly<{
  /** Each parent comes before its children. */
  paths: readonly string[];
  isFromLabels: boolean;
  unusedLabels: readonly UnusedLabel[];
}>;

/** Figures for a category with all that lies under it. `tested` of its examples were held out, and `correct` came out right. */
export type Tally = Readonly<{
  verified: number;
  predicted: number;
  total: string | null;
  tested: number;
  correct: number;
}>;

export type CategoryTotals = Readonly<{
  categories: readonly (Tally & Readonly<{ path: string }>)[];
  all: Tally;
  /** Rows with neither a label nor a prediction. */
  uncategorized: number;
  /** Of the last run, by cross-validation. Null if nothing could be held out. */
  accuracy: number | null;
  /** The attributes that the last run learnt from. */
  learntFrom: readonly string[];
  numericAttributes: readonly string[];
}>;

export const reviewFilter = {
  /** By default, the rows that have no label. */
  show: z.enum(['unverified', 'hand-labelled']).optional(),
  /** Only rows that are in this category, or under it. */
  category: path.optional(),
  search: z.string().optional(),
};
export type ReviewFilter = z.infer<z.ZodObject<typeof reviewFilter>>;

export type ReviewRecord = Readonly<{
  /** Its `tamr_id`. */
  id: string;
  values: readonly (string | null)[];
  handLabel: string | null;
  suggestions: readonly Readonly<{ category: string; confidence: number }>[];
}>;

/** `count` is of all the rows that pass the filter. */
export type ReviewQueue = Readonly<{ attributes: readonly string[]; records: readonly ReviewRecord[]; count: number }>;

/** A null category takes a hand label away. */
export const handLabels = z.array(z.object({ id: z.string(), category: path.nullable() })).max(10_000);
export type HandLabels = z.infer<typeof handLabels>;

export const percent = (fraction: number, digits = 0): string => `${(100 * fraction).toFixed(digits)}%`;

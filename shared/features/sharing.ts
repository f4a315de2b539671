import { z } from 'zod';
import { clearance, type Level } from './privacy.ts';

/** What a shareable copy does with a column. */
const treatment = z.enum(['keep', 'drop', 'pseudonym', 'mask', 'year', 'month', 'district', 'band']);
export type Treatment = z.infer<typeof treatment>;

export const generalisations: readonly Treatment[] = ['year', 'month', 'district', 'band'];

export const treatmentLabels: Readonly<Record<Treatment, string>> = {
  keep: 'Keep as it is',
  drop: 'Drop',
  pseudonym: 'Pseudonymise',
  mask: 'Mask',
  year: 'Year only',
  month: 'Month only',
  district: 'District only',
  band: 'Bands',
};

export const DEFAULT_K = 5;
export const MAX_K = 1_000_000;
/** It is recorded after a few words on the treatment, within the length of a name. */
export const MAX_REASON_LENGTH = 120;
export const bandWidth = z.number().min(1e-6).max(1e15);

const columnChoice = z.strictObject({
  attribute: z.string(),
  /** `generalise` is the first generalisation that suits the column. */
  treatment: z.enum([...treatment.options, 'generalise']),
  width: bandWidth.optional(),
});
export type ColumnChoice = z.infer<typeof columnChoice>;

/** What is not given is proposed. */
export const sharingChoices = z.strictObject({
  dataset: z.string(),
  level: clearance,
  columns: z.array(columnChoice).optional(),
  /** The indirect identifiers: attributes that single someone out in combination. */
  indirect: z.array(z.string()).optional(),
  /** The size below which a group of rows with equal indirect identifiers is too small. */
  k: z.int().min(2).max(MAX_K).optional(),
  /** Where one person has several rows: groups are measured in different values of this attribute. */
  person: z.string().optional(),
  /** Unless it is false, the rows of small groups are left out. */
  suppress: z.boolean().optional(),
  /** Pseudonyms for one purpose cannot be joined with those for another. */
  purpose: z.string().max(200).optional(),
});
export type SharingChoices = z.infer<typeof sharingChoices>;

export type SharedColumn = Readonly<{
  attribute: string;
  level: Level;
  /** What it seems to hold, such as "birth date". */
  kind: string | null;
  treatment: Treatment;
  /** Those that its type and the user's clearance allow. */
  treatments: readonly Treatment[];
  /** Of a band. */
  width: number;
  /** It counts only while the column is not dropped. */
  indirect: boolean;
}>;

/** Rows, before any is suppressed. */
type GroupCounts = Readonly<{ unique: number; underK: number }>;

export type SharingPlan = Readonly<{
  columns: readonly (SharedColumn & Readonly<{ example: string | null }>)[];
  rowCount: number;
  /** Null without an indirect identifier. */
  groups: GroupCounts | null;
  /** What the copy may give away in spite of its treatments. It is made only once these are accepted. */
  cautions: readonly string[];
}>;

/** For a project's name, from its dataset's. */
export function copyName(dataset: string, level: Level): string {
  return `${dataset.replace(/\.\w{2,7}$|_unified_dataset$/, '')}_${level}`;
}

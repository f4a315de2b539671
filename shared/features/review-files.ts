import { z } from 'zod';
import { countOf } from '../names.ts';
import { filePath, fileRef } from './import.ts';

// Hand labels and mastering decisions travel as tables that name each record by its input, key and values.

export const MAX_REVIEW_ROWS = 500_000;

export const reviewExport = {
  project: z.string(),
  /** A CSV file. Without it nothing is written, and only `privacy` is of use. */
  path: filePath.optional(),
};

export const reviewImport = { project: z.string(), file: fileRef, dryRun: z.boolean().optional() };

/** Counts of labels, or of decisions. `notes` say why any were left out. */
export type ReviewImported = Readonly<{
  added: number;
  replaced: number;
  unchanged: number;
  leftOut: number;
  notes: readonly string[];
}>;

export function describeImported({ added, replaced, unchanged, leftOut }: ReviewImported, noun: string): string {
  const others = Object.entries({ replaced, 'there already': unchanged, 'left out': leftOut });
  return [
    countOf(added, `new ${noun}`),
    ...others.filter(([, count]) => count > 0).map(([what, count]) => `${count.toLocaleString('en')} ${what}`),
  ].join(', ');
}

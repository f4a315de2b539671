import { z } from 'zod';
import { typeChoice, type DataType } from '../data-type.ts';

export const filePath = z
  .string()
  .min(1)
  .refine((path) => !path.includes('\0'), 'A path cannot hold a null character.');

/** A file to read. `uri` is its recorded origin where `path` is only a copy, as after a browser upload. */
export const fileRef = z.object({ path: filePath, uri: z.string().optional() });
export type FileRef = z.infer<typeof fileRef>;

export const decimalMark = z.enum(['.', ',']);
export type DecimalMark = z.infer<typeof decimalMark>;

/** Overrides for what an import would detect by itself. */
export const readOptions = z.object({
  encoding: z.string().min(1).optional(),
  delimiter: z.string().min(1).optional(),
  /** The line or sheet row that holds the names, from 1; 0 when there is none. */
  headerRow: z.int().min(0).optional(),
  sheet: z.string().optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  /** Settles numbers such as 1,234, which read either way. */
  decimalMark: decimalMark.optional(),
  types: z.array(z.object({ column: z.string(), type: typeChoice })).optional(),
});
export type ReadOptions = z.infer<typeof readOptions>;

export type FileFormat = 'csv' | 'parquet' | 'xlsx' | 'json' | 'jsonl';

/** How a file was read. A setting that its format lacks is absent. */
export type ReadSettings = Readonly<{
  format: FileFormat;
  encoding?: string;
  delimiter?: string;
  headerRow?: number;
  sheet?: string;
  sheets?: readonly string[];
}>;

export type PreviewColumn = Readonly<{
  name: string;
  /** Proposed from the first rows; the import confirms it on the whole column. */
  type: DataType;
  /** True when the values are dates whose day and month only `dateOrder` can tell apart. */
  needsDateOrder: boolean;
  /** True when the values are numbers, such as 1,234, whose size only `decimalMark` can settle. */
  needsDecimalMark?: boolean;
}>;

export type ImportPreview = Readonly<{
  fileName: string;
  size: number;
  settings: ReadSettings;
  columns: readonly PreviewColumn[];
  /** The first rows, as text. */
  rows: readonly (readonly (string | null)[])[];
  /** What was skipped or renamed, and why a column stays text. */
  notes: readonly string[];
}>;

export const writeMode = z.enum(['append', 'upsert', 'replace']);
export type WriteMode = z.infer<typeof writeMode>;

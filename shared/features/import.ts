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

const line = z.int().min(1);

/** Overrides for what an import would detect by itself. */
export const readOptions = z.object({
  encoding: z.string().min(1).optional(),
  delimiter: z.string().min(1).optional(),
  /** The widths of the columns of fixed-width text, in characters. */
  widths: z.array(z.int().min(1)).min(1).optional(),
  /** The line or sheet row on which the names start, from 1; 0 when there are none. */
  headerRow: z.int().min(0).optional(),
  /** How many rows high the header is. */
  headerRows: z.int().min(1).max(20).optional(),
  lastRow: line.optional(),
  /** From 1, for one of several tables that stand side by side. */
  firstColumn: line.optional(),
  lastColumn: line.optional(),
  skipRows: z.array(line).optional(),
  keepRows: z.array(line).optional(),
  /** A sheet of a workbook, a table of a database or a web page, or a member of an archive. */
  sheet: z.string().optional(),
  /** Reads several of those, or all that hold anything, each as a file of its own would be read. */
  sheets: z.union([z.literal('all'), z.array(z.string()).min(1)]).optional(),
  /** A table of a database, or a named table or a sheet of a workbook. */
  table: z.string().optional(),
  /** Where a JSON or XML file has its records, as in `data.items`. */
  records: z.string().optional(),
  /** Texts that are null in every column. */
  missing: z.array(z.string()).optional(),
  /** The first of the hundred years that two digits can mean. */
  yearsFrom: z.int().min(1000).max(9900).optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  /** Settles numbers such as 1,234, which read either way. */
  decimalMark: decimalMark.optional(),
  types: z.array(z.object({ column: z.string(), type: typeChoice })).optional(),
  /** Reads a value that does not fit its column's chosen type as null. */
  allowMisfits: z.boolean().optional(),
});
export type ReadOptions = z.infer<typeof readOptions>;

/**
 * Fills in the options that an uploader remembers. Unless the user named it, it gives only those that no file can show
 * by itself: another file for the same dataset may well have another encoding or header row.
 */
export function withRemembered(own: ReadOptions, remembered: ReadOptions, isNamed: boolean): ReadOptions {
  const { dateOrder, decimalMark, yearsFrom, missing } = remembered;
  const hasSheet = (own.sheet ?? own.sheets ?? own.table) !== undefined;
  const all = hasSheet ? { ...remembered, sheet: undefined, sheets: undefined, table: undefined } : remembered;
  const entries = [isNamed ? all : { dateOrder, decimalMark, yearsFrom, missing }, own].flatMap((options) =>
    Object.entries(options),
  );
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export const SPREADSHEET_FORMATS = ['xlsx', 'xls', 'xlsb', 'ods', 'excel-xml', 'html'] as const;

export type FileFormat =
  (typeof SPREADSHEET_FORMATS)[number] | 'csv' | 'json' | 'jsonl' | 'xml' | 'parquet' | 'arrow' | 'sqlite' | 'duckdb';

/** What the places in a file are called in messages. */
export function lineOrRow(format: FileFormat): 'line' | 'row' {
  return SPREADSHEET_FORMATS.some((one) => one === format) ? 'row' : 'line';
}

/** How a file was read. A setting that its format lacks is absent. */
export type ReadSettings = Readonly<{
  format: FileFormat;
  encoding?: string;
  delimiter?: string;
  widths?: readonly number[];
  headerRow?: number;
  /** Absent for a header of one row. */
  headerRows?: number;
  sheet?: string;
  sheets?: readonly string[];
  records?: string;
  /** Every place in a JSON or XML file that could hold its records. */
  recordPaths?: readonly string[];
}>;

/** What a row of a text file or a sheet is to the table. Only a `record` is imported. */
export type RowRole =
  | 'record'
  | 'header'
  | 'title'
  | 'descriptions'
  | 'units'
  | 'decoration'
  | 'blank'
  | 'repeated header'
  | 'total'
  | 'remark'
  | 'another table'
  | 'skipped'
  | 'past the end';

export type SourceRow = Readonly<{ line: number; role: RowRole; cells: readonly (string | null)[] }>;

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
  /** The file as it lies: its first and last rows, and those left out. Absent for a format that has no layout. */
  sourceRows?: readonly SourceRow[];
  /** For text that is not UTF-8: how one piece of it reads in each common encoding. */
  encodings?: readonly Readonly<{ name: string; sample: string }>[];
  /** What was skipped or renamed, and why a column stays text. */
  notes: readonly string[];
}>;

export const writeMode = z.enum(['append', 'upsert', 'replace']);
export type WriteMode = z.infer<typeof writeMode>;

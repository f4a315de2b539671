import { z } from 'zod';
import { UserError } from '../errors.ts';
import { exportFormat, view, type Exported, type ExportFormat } from '../view.ts';
import { decimalMark, filePath } from './import.ts';
import { privacyLimit } from './privacy.ts';

export const MAX_SHEETS = 250;

/** One table of an export. */
export const exportTable = view.extend({
  /** Its name in a workbook. */
  sheet: z.string().optional(),
  /** Keeps a project's system attributes beside lowered columns, although they lead back to the source's rows. */
  withSystem: z.boolean().optional(),
});
export type ExportTable = z.infer<typeof exportTable>;

/** Several tables make a workbook with a sheet each. */
export const exportTables = z.array(exportTable).min(1).max(MAX_SHEETS);

export const exportOptions = z.object({
  limit: privacyLimit.optional(),
  /** Adds the day of the export to the file's name. */
  dated: z.boolean().optional(),
  /** CSV and TSV: text that looks like a formula gets no apostrophe. */
  verbatim: z.boolean().optional(),
  /** CSV and TSV: a byte-order mark, without which Excel garbles accents. */
  bom: z.boolean().optional(),
  delimiter: z.string().optional(),
  decimalMark: decimalMark.optional(),
  /** A workbook ends with a sheet that says where its data came from. */
  sourcesSheet: z.boolean().optional(),
  /** A record of the export is written beside it, at `manifestPath`. */
  manifest: z.boolean().optional(),
});
export type ExportOptions = z.infer<typeof exportOptions>;

/** The format is the path's extension. */
const exportRequest = exportOptions.extend({ tables: exportTables, path: filePath });
export type ExportRequest = z.infer<typeof exportRequest>;

/** `path` is the file that was written. */
export type ExportedFile = Exported & Readonly<{ path: string; manifestPath?: string }>;

export function manifestPath(exportPath: string): string {
  return `${exportPath}.manifest.json`;
}

/** Each of its tables must be a dataset. */
export const exportDefinition = exportRequest.extend({ name: z.string() });
export type ExportDefinition = z.infer<typeof exportDefinition>;

export type SavedExport = Readonly<{
  id: number;
  definition: ExportDefinition;
  /** The highest privacy level that it may hold, in words. Null until a user has confirmed it. */
  agreedLevel: string | null;
  /** Why it will not run until it has been confirmed. */
  unconfirmed: string | null;
  lastRun: Readonly<{ at: string; path: string; rowCount: number }> | null;
  /** Why its file is out of date. */
  changes: readonly string[];
}>;

export function datasetsOf(tables: readonly ExportTable[]): string[] {
  return tables.flatMap(({ source }) => (source.kind === 'dataset' ? source.dataset : []));
}

const EXTENSION = /\.([^.\\/]*)$/;

export function formatOfPath(path: string): ExportFormat | undefined {
  return exportFormat.safeParse(EXTENSION.exec(path)?.[1]?.toLowerCase()).data;
}

/** `report.xlsx` as `report-2025-05-04.xlsx`, by the user's own calendar. */
export function withDate(path: string, now: Date = new Date()): string {
  const day = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return path.replace(EXTENSION, `-${day}.$1`);
}

/** The request's format. Refuses options that do not go with it. */
export function checkFormat({ path, tables, bom, delimiter, sourcesSheet, ...rest }: ExportRequest): ExportFormat {
  const refuse = (message: string, hint?: string): never => {
    throw new UserError('refused', message, { hint });
  };
  const format =
    formatOfPath(path) ??
    refuse(
      `The name "${path.split(/[\\/]/).at(-1)}" does not say which format to write.`,
      `End the name in ${exportFormat.options.map((extension) => `.${extension}`).join(', ')}.`,
    );
  if (format !== 'xlsx' && (tables.length > 1 || sourcesSheet)) {
    const what = tables.length > 1 ? 'several datasets' : 'a sheet of sources';
    refuse(`Only a workbook can hold ${what}.`, 'End the name in .xlsx.');
  }
  if (format !== 'csv' && format !== 'tsv' && (bom || (delimiter ?? rest.decimalMark) !== undefined))
    refuse('Only CSV and TSV files have a byte-order mark, a separator or a decimal mark.');
  if (delimiter !== undefined && !/^(?![\w"'])[\t -~]$/.test(delimiter))
    refuse(`"${delimiter}" cannot be a separator.`, 'Use a tab or one punctuation mark, such as ; or |.');
  return format;
}

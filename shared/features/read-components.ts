import { z } from 'zod';
import type { DataType } from '../data-type.ts';
import type { Failure } from '../errors.ts';
import type { WriteCounts } from './history.ts';
import { countOf } from '../names.ts';

export const connectionDefinition = z.object({
  name: z.string(),
  /** A local folder. */
  root: z.string().min(1),
  /** Where the folder is a copy of a bucket, what stands for it in source URIs. */
  uriPrefix: z.string().optional(),
});
export type ConnectionDefinition = z.infer<typeof connectionDefinition>;

export type FolderConnection = ConnectionDefinition & Readonly<{ usedBy: readonly string[] }>;

/** The blocks that say which files to read. They differ only in name. */
export const SOURCE_BLOCKS = ['local_file', 'gcs', 's3', 'abfs', 'generic_file'] as const;
export const SCHEMA_CHANGE_RULES = ['append_new_columns', 'sync_all_columns', 'ignore', 'fail'] as const;
export const SOURCE_COLUMN = '_ascend_source';
export const INGESTED_COLUMN = '_ascend_ingested_at';

export type ReadComponent = Readonly<{
  id: number;
  name: string;
  yaml: string;
  connection: string;
  /** Null once its dataset has been deleted. The next refresh makes it again. */
  dataset: string | null;
  rowCount: number;
  /** The last refresh that changed something. */
  lastRunAt: string | null;
}>;

/** Files by their paths in the connection's folder; a removed one by its URI. */
export type FileChanges = Readonly<Record<'added' | 'changed' | 'removed', readonly string[]> & { unchanged: number }>;

export type RefreshResult = WriteCounts &
  Readonly<{
    dataset: string;
    /** Null when nothing had changed. */
    writeIndex: number | null;
    files: FileChanges;
    /** Of the dataset, after the refresh. */
    rowCount: number;
    attributeCount: number;
    notes: readonly string[];
  }>;

export type ComponentPreview = Readonly<{
  fileCount: number;
  /** The first files. */
  files: readonly Readonly<{ path: string; size: number }>[];
  /** How many files, spread evenly over all, the columns and rows are taken from. */
  sampled: number;
  /** `files` number the sampled files that have the column. */
  columns: readonly Readonly<{ name: string; type: DataType; files: readonly number[] }>[];
  rows: readonly (readonly (string | null)[])[];
  notes: readonly string[];
  /** A `load_expr` that gives each file's date, where all the paths hold one. */
  date: Readonly<{ from: 'folders' | 'name'; loadExpr: string }> | null;
  /** Why the files that matched cannot be read. */
  failure: Failure | null;
}>;

/** As in "2 files added, 1 removed, 40 unchanged". */
export function describeChanges(
  files: Readonly<Record<'added' | 'changed' | 'removed', readonly unknown[]> & { unchanged?: number }>,
): string {
  const counts = {
    added: files.added.length,
    changed: files.changed.length,
    removed: files.removed.length,
    unchanged: files.unchanged ?? 0,
  };
  const parts = Object.entries(counts).filter(([, count]) => count > 0);
  return (
    parts
      .map(([what, count], index) => `${index === 0 ? countOf(count, 'file') : count.toLocaleString('en')} ${what}`)
      .join(', ') || 'no files'
  );
}

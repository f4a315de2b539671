import { randomBytes } from 'node:crypto';
import type { ReadSettings } from '#shared/import.ts';
import type { SourceFile } from '#shared/model.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { saveSchema, type TableSchema } from '#main/workspace/datasets.ts';
import { userId } from '#main/workspace/users.ts';

/** Attribute IDs: what each column was computed from, and what decided the rows and their order. */
export type Lineage = Readonly<{
  columns: Readonly<Record<number, readonly number[]>>;
  rows: readonly number[];
  order: readonly number[];
}>;

export type Author = Readonly<{ user: string; jobId: string }>;

export type NewWrite = Readonly<{
  dataset: number;
  kind: 'import' | 'append' | 'replace' | 'run';
  author: Author;
  /** The dataset after the write. */
  schema: TableSchema;
  rowCount: number;
  nextOrdinal: number;
  lineage?: Lineage;
}>;

/** Returns the write index, which rises across the workspace and is never used twice. */
export function recordWrite(catalog: Catalog, write: NewWrite): number {
  return catalog.insert('writes', {
    dataset_id: write.dataset,
    kind: write.kind,
    written_at: new Date().toISOString(),
    user_id: userId(catalog, write.author.user),
    job_id: write.author.jobId,
    seed: randomBytes(12).toString('base64url'),
    schema_id: saveSchema(catalog, write.dataset, write.schema),
    lineage_id: write.lineage ? catalog.saveDocument(write.lineage) : null,
    row_count: write.rowCount,
    next_ordinal: write.nextOrdinal,
  });
}

export function recordSourceFile(catalog: Catalog, write: number, file: SourceFile, settings: ReadSettings): number {
  const { uri, size, hash, rowCount } = file;
  return catalog.insert('source_files', {
    write_index: write,
    uri,
    size,
    hash,
    row_count: rowCount,
    settings: JSON.stringify(settings),
  });
}

/** The files that the dataset has been read from, newest first. */
export function sourceFilesOf(
  catalog: Catalog,
  dataset: number,
  limit: number,
): (SourceFile & { ingestedAt: string })[] {
  return catalog.all(
    `SELECT uri, size, hash, f.row_count AS rowCount, written_at AS ingestedAt
     FROM writes JOIN source_files f USING (write_index) WHERE dataset_id = ? ORDER BY f.id DESC LIMIT ?`,
    dataset,
    limit,
  );
}

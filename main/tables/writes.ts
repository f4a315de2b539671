import { randomBytes } from 'node:crypto';
import type { WriteCounts, WriteKind, WriteResult } from '#shared/history.ts';
import type { ReadSettings } from '#shared/import.ts';
import type { DatasetDetail, SourceFile } from '#shared/model.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { saveSchema, type TableSchema } from '#main/workspace/datasets.ts';
import { userId } from '#main/workspace/users.ts';
import { retireSegments } from './segments.ts';

/** Attribute IDs: what each column was computed from, and what decided the rows and their order. */
export type Lineage = Readonly<{
  columns: Readonly<Record<number, readonly number[]>>;
  rows: readonly number[];
  order: readonly number[];
}>;

export type Author = Readonly<{ user: string; jobId: string }>;

export type NewWrite = Readonly<{
  dataset: number;
  kind: WriteKind;
  summary: string;
  author: Author;
  dataflow?: number;
  /** The time of the write, where its rows already hold that. */
  at?: string;
  counts?: WriteCounts;
  /** Whether it writes every row anew. The segments so far are then retired. */
  replacesAll?: boolean;
  /** The dataset after the write. */
  after: TableSchema & Readonly<{ rowCount: number; nextOrdinal: number }>;
  lineage?: Lineage;
}>;

/** The write index rises across the workspace and is never used twice, whatever the clock does. */
export function recordWrite(catalog: Catalog, write: NewWrite): WriteResult {
  const { dataset, after, counts = { inserted: 0, updated: 0, deleted: 0 }, replacesAll = false } = write;
  const writeIndex = catalog.insert('writes', {
    dataset_id: dataset,
    kind: write.kind,
    summary: write.summary,
    written_at: write.at ?? new Date().toISOString(),
    user_id: userId(catalog, write.author.user),
    job_id: write.author.jobId,
    dataflow_id: write.dataflow ?? null,
    ...counts,
    replaces_all: Number(replacesAll),
    seed: randomBytes(12).toString('base64url'),
    schema_id: saveSchema(catalog, dataset, after),
    lineage_id: write.lineage ? catalog.saveDocument(write.lineage) : null,
    row_count: after.rowCount,
    next_ordinal: after.nextOrdinal,
  });
  if (replacesAll) retireSegments(catalog, dataset, writeIndex);
  return { ...counts, writeIndex };
}

/** From now on, the dataset can be read only as of this write or a later one. */
export function forgetBefore(catalog: Catalog, dataset: number, write: number): void {
  catalog.run('DELETE FROM segments WHERE dataset_id = ? AND removed_by <= ?', dataset, write);
  catalog.run('UPDATE datasets SET readable_from = ? WHERE id = ?', write, dataset);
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
export function sourceFilesOf(catalog: Catalog, dataset: number, limit: number): DatasetDetail['sourceFiles'] {
  return catalog.all(
    `SELECT uri, size, hash, f.row_count AS rowCount, written_at AS ingestedAt, write_index AS writeIndex
     FROM writes JOIN source_files f USING (write_index) WHERE dataset_id = ? ORDER BY f.id DESC LIMIT ?`,
    dataset,
    limit,
  );
}

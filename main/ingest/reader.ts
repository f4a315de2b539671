import type { ImportPreview, ReadOptions, ReadSettings } from '#shared/features/import.ts';
import { PREVIEW_LENGTH, PREVIEW_RECORDS, PREVIEW_WHOLE_BYTES } from './problems/limits.ts';
import type { IngestContext, StagedColumn, StagedFile } from './staged-file.ts';

/** The bytes to read, already unpacked if they came as gzip. */
export type ReadRequest = Readonly<{
  path: string;
  size: number;
  options: ReadOptions;
  /** True when the first records are enough. */
  preview: boolean;
  /** A small file's contents, where they have been read already. */
  bytes?: Buffer;
}>;

/** A request to a task that writes a file's cells into `folder`. */
export type PrepareTask = ReadRequest & Readonly<{ folder: string }>;

export function isEnough(
  { preview, size }: ReadRequest,
  read: Readonly<{ rowCount: number; length: number }>,
): boolean {
  return preview && ((read.rowCount >= PREVIEW_RECORDS && size > PREVIEW_WHOLE_BYTES) || read.length >= PREVIEW_LENGTH);
}

export type ReadColumn = StagedColumn &
  Readonly<{
    /** About the column's type. It lapses when the user chooses another. */
    note?: string;
  }>;

export type ReadResult = Readonly<{
  segmentPath: string;
  rowCount: number;
  columns: readonly ReadColumn[];
  settings: ReadSettings;
  lines?: StagedFile['lines'];
  key?: StagedFile['key'];
  properties: StagedFile['properties'];
  notes: readonly string[];
}> &
  Pick<ImportPreview, 'sourceRows' | 'encodings'>;

export type Reader = (request: ReadRequest, context: IngestContext) => Promise<ReadResult>;

/** Reports the progress of a stage that takes the job from one fraction to another. */
export function stageProgress(
  context: IngestContext,
  stage: string,
  from: number,
  to: number,
): Readonly<{ signal: AbortSignal; onProgress: (fraction: number) => void }> {
  const onProgress = (fraction: number): void => context.report({ stage, fraction: from + (to - from) * fraction });
  onProgress(0);
  return { signal: context.signal, onProgress };
}

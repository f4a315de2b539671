import { open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { nullIfMissing } from '#main/system/files.ts';

/** A segment's file, with a dataset that has it, or the project that keeps it. */
export type SegmentFile = Readonly<{
  file: string;
  checksum: number;
  rowCount: number;
  dataset: string;
  isDeleted: 0 | 1;
}>;

const CHUNK_BYTES = 4 << 20;

export function isSegmentName(file: string): boolean {
  return /^[0-9a-f-]{36}\.parquet$/.test(file);
}

const KEPT = `
  SELECT file, checksum, row_count AS rowCount, name AS dataset, min(deleted_at IS NOT NULL) AS isDeleted FROM (
    SELECT file, row_count, name, deleted_at, 0 AS ofProject, d.id FROM segments JOIN datasets d ON d.id = dataset_id
    UNION ALL SELECT file, row_count, p.name, deleted_at, 1, p.id FROM project_files JOIN projects p ON p.id = project_id
    UNION ALL SELECT file, row_count, name, deleted_at, 0, d.id FROM refused_rows JOIN datasets d ON d.id = dataset_id
  ) LEFT JOIN checksums USING (file) GROUP BY file ORDER BY ofProject, id`;

/** Every file that the catalog names. */
export function segmentFiles(catalog: Catalog): SegmentFile[] {
  return catalog.all(KEPT);
}

/** Undefined for a file that this catalog has never had, or has released and removed. */
export function storedChecksum(catalog: Catalog, file: string): number | undefined {
  return catalog.first<{ checksum: number }>('SELECT checksum FROM checksums WHERE file = ?', file)?.checksum;
}

/** DuckDB writes no page checksums, so without this a changed byte could be read as a different value. */
export async function checksumOf(path: string, signal?: AbortSignal): Promise<number> {
  await using file = await open(path);
  const size = Math.min(CHUNK_BYTES, (await file.stat()).size);
  let [checksum, spare] = [0, Buffer.allocUnsafe(size)];
  for (let chunk = await file.read(Buffer.allocUnsafe(size)); chunk.bytesRead > 0;) {
    signal?.throwIfAborted();
    // Reading takes as long as summing, so another thread reads the next chunk meanwhile.
    const next = file.read(spare);
    checksum = crc32(chunk.buffer.subarray(0, chunk.bytesRead), checksum);
    [spare, chunk] = [chunk.buffer, await next];
  }
  return checksum;
}

export function describeFault({ file, dataset }: SegmentFile, fault: string): string {
  return `The segment ${file} of "${dataset}" ${fault}.`;
}

/** A sentence that names the segment, or null if its bytes are those that were written. */
export async function faultOf(segment: SegmentFile, path: string, signal?: AbortSignal): Promise<string | null> {
  const checksum = await checksumOf(path, signal).catch(nullIfMissing);
  return checksum === segment.checksum ? null : describeFault(segment, checksum === null ? 'is missing' : 'is damaged');
}

import { open, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { makeFolder, move, nullIfMissing, syncFile, syncFolder } from '#main/system/files.ts';

/** A segment's file, with a dataset that has it, or the project that keeps it. */
export type SegmentFile = Readonly<{
  file: string;
  checksum: number;
  rowCount: number;
  dataset: string;
  isDeleted: 0 | 1;
}>;

/** A staged file, and the name that a write has given it. */
export type Adopted = Readonly<{ staged: string; file: string }>;

const CHUNK_BYTES = 4 << 20;

export function isSegmentName(file: string): boolean {
  return /^[0-9a-f-]{36}\.parquet$/.test(file);
}

export async function storedSegments(folder: string): Promise<string[]> {
  return ((await readdir(folder).catch(nullIfMissing)) ?? []).filter(isSegmentName);
}

/** How many segments the catalog has ever let go of. */
export function releasedSegments(catalog: Catalog): number {
  const query = `SELECT sum(seq) - (SELECT count(*) FROM segments) - (SELECT count(*) FROM project_files) AS released
    FROM sqlite_sequence WHERE name IN ('segments', 'project_files')`;
  return catalog.first<{ released: number }>(query)?.released ?? 0;
}

const KEPT = `
  SELECT file, checksum, row_count AS rowCount, name AS dataset, min(deleted_at IS NOT NULL) AS isDeleted FROM (
    SELECT file, row_count, name, deleted_at, 0 AS ofProject, d.id FROM segments JOIN datasets d ON d.id = dataset_id
    UNION ALL SELECT file, row_count, p.name, deleted_at, 1, p.id FROM project_files JOIN projects p ON p.id = project_id
  ) LEFT JOIN checksums USING (file) GROUP BY file ORDER BY ofProject, id`;

/** Every file that the catalog names. */
export function segmentFiles(catalog: Catalog): SegmentFile[] {
  return catalog.all(KEPT);
}

/** Undefined once the catalog has let go of the file. */
export function storedChecksum(catalog: Catalog, file: string): number | undefined {
  return catalog.first<{ checksum: number }>('SELECT checksum FROM checksums WHERE file = ?', file)?.checksum;
}

/** Parquet has none of its own here, so a changed byte could otherwise pass for a different value. */
export async function checksumOf(path: string, signal?: AbortSignal): Promise<number> {
  await using file = await open(path);
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, (await file.stat()).size));
  let checksum = 0;
  for (let length; (length = (await file.read(buffer)).bytesRead) > 0;) {
    signal?.throwIfAborted();
    checksum = crc32(buffer.subarray(0, length), checksum);
  }
  return checksum;
}

/** Moves the files into the folder, durably, and records their checksums. */
export async function placeSegments(catalog: Catalog, folder: string, adopted: readonly Adopted[]): Promise<void> {
  await makeFolder(folder);
  for (const { staged, file } of adopted) {
    const [checksum] = await Promise.all([checksumOf(staged), syncFile(staged)]);
    catalog.run('INSERT INTO checksums VALUES (?, ?)', file, checksum);
    await move(staged, join(folder, file));
  }
  await syncFolder(folder);
  if (catalog.first('SELECT 1 WHERE (SELECT count(*) FROM checksums) > (SELECT count(*) FROM segments)'))
    catalog.run('DELETE FROM checksums WHERE file NOT IN (SELECT file FROM kept_files)');
}

export function describeFault({ file, dataset }: SegmentFile, fault: string): string {
  return `The segment ${file} of "${dataset}" ${fault}.`;
}

/** A sentence that names the segment, or null if its bytes are those that were written. */
export async function faultOf(segment: SegmentFile, path: string, signal?: AbortSignal): Promise<string | null> {
  const checksum = await checksumOf(path, signal).catch(nullIfMissing);
  return checksum === segment.checksum ? null : describeFault(segment, checksum === null ? 'is missing' : 'is damaged');
}

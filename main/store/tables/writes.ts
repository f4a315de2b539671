import type { DatasetDetail } from '#shared/model.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';

export type Author = Readonly<{ user: string; jobId: string }>;

/** From now on, the dataset can be read only as of this write or a later one. */
export function forgetBefore(catalog: Catalog, dataset: number, write: number): void {
  catalog.run('DELETE FROM segments WHERE dataset_id = ? AND removed_by <= ?', dataset, write);
  catalog.run('UPDATE datasets SET readable_from = ? WHERE id = ?', write, dataset);
}

/** The files that the dataset has been read from, newest first. */
export function sourceFilesOf(catalog: Catalog, dataset: number, limit: number): DatasetDetail['sourceFiles'] {
  return catalog.all(
    `SELECT uri, size, hash, f.row_count AS rowCount, written_at AS ingestedAt, write_index AS writeIndex
     FROM writes JOIN source_files f USING (write_index) WHERE dataset_id = ? AND kind <> 'edit' ORDER BY write_index DESC, f.id DESC LIMIT ?`,
    dataset,
    limit,
  );
}

/** The first and last of the writes that a dataset's rows may have come from. */
export type WriteRange = readonly [first: number, last: number];

/** A write that replaced every row ends the search, unless the dataset has gone back to an earlier state since. */
export function contributingWrites(catalog: Catalog, dataset: number, last = Number.MAX_SAFE_INTEGER): WriteRange {
  // For an IN of three values SQLite builds a table, which would be most of this query's time.
  const start = catalog.first<{ first: number; wentBack: number }>(
    `SELECT write_index AS first, kind IN ('undo', 'redo') OR kind = 'restore' AS wentBack FROM writes
     WHERE dataset_id = ? AND write_index <= ? AND kind <> 'edit'
       AND (wentBack OR (replaces_all AND (kind IN ('import', 'replace') OR kind = 'run')))
     ORDER BY write_index DESC LIMIT 1`,
    dataset,
    last,
  );
  return [start === undefined || start.wentBack === 1 ? 0 : start.first, last];
}

/**
 * The `source_files` that a dataset's rows may have come from, as `f`, with their writes. It takes the dataset and a
 * `WriteRange`. A file that has left its folder is not among them, unless an undo or a restore may have brought it back.
 */
export const CONTRIBUTING_FILES = `
  writes w JOIN source_files f USING (write_index) LEFT JOIN read_files ON source_file_id = f.id
  WHERE dataset_id = ?1 AND write_index BETWEEN ?2 AND ?3 AND kind <> 'edit' AND (ifnull(removed_by > ?3, 1) OR removed_by < (
    SELECT max(write_index) FROM writes WHERE dataset_id = ?1 AND write_index <= ?3 AND kind IN ('undo', 'restore')))`;

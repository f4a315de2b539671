import type { SourceFiles } from '#shared/lineage.ts';
import { fileNameOf } from '#shared/names.ts';
import type { Catalog } from '#main/workspace/catalog.ts';

const LISTED_FILES = 5;

/** The first and last of the writes that a dataset's rows may have come from. */
export type WriteRange = readonly [first: number, last: number];

/** A write that replaced every row ends the search, unless the dataset has gone back to an earlier state since. */
export function contributingWrites(catalog: Catalog, dataset: number, last = Number.MAX_SAFE_INTEGER): WriteRange {
  const start = catalog.first<{ first: number; wentBack: number }>(
    `SELECT write_index AS first, kind IN ('restore', 'undo', 'redo') AS wentBack FROM writes
     WHERE dataset_id = ? AND write_index <= ?
       AND (kind IN ('restore', 'undo', 'redo') OR (replaces_all AND kind IN ('import', 'replace', 'run')))
     ORDER BY write_index DESC LIMIT 1`,
    dataset,
    last,
  );
  return [start === undefined || start.wentBack === 1 ? 0 : start.first, last];
}

export function filesOf(catalog: Catalog, dataset: number, range: WriteRange): SourceFiles {
  const rows = catalog.all<{ uri: string; count: number }>(
    `SELECT uri, count(*) OVER () AS count FROM writes JOIN source_files f USING (write_index)
     WHERE dataset_id = ? AND write_index BETWEEN ? AND ? GROUP BY uri ORDER BY max(f.id) DESC LIMIT ?`,
    dataset,
    ...range,
    LISTED_FILES,
  );
  return { count: rows[0]?.count ?? 0, newest: rows.map(({ uri }) => ({ uri, name: fileNameOf(uri) })) };
}

import type { SourceFiles } from '#shared/lineage.ts';
import { fileNameOf } from '#shared/names.ts';
import type { WriteRange } from '#main/tables/writes.ts';
import type { Catalog } from '#main/workspace/catalog.ts';

const LISTED_FILES = 5;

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

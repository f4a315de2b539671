import type { SourceFiles } from '#shared/features/lineage.ts';
import { fileNameOf } from '#shared/names.ts';
import { CONTRIBUTING_FILES, type WriteRange } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';

const LISTED_FILES = 5;

export function filesOf(catalog: Catalog, dataset: number, range: WriteRange): SourceFiles {
  const rows = catalog.all<{ uri: string }>(
    `SELECT uri FROM ${CONTRIBUTING_FILES} ORDER BY write_index DESC, f.id DESC`,
    dataset,
    ...range,
  );
  const uris = [...new Set(rows.map(({ uri }) => uri))];
  return { count: uris.length, newest: uris.slice(0, LISTED_FILES).map((uri) => ({ uri, name: fileNameOf(uri) })) };
}

import { fileNameOf } from '#shared/names.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { lineagesOf } from '#main/store/tables/lineage.ts';
import { CONTRIBUTING_FILES, contributingWrites, type WriteRange } from '#main/store/tables/writes.ts';
import type { OpenTable } from './output.ts';

/** A dataset as an exported table, or a dataset before it, read it. */
export type DatasetBehind = Readonly<{
  id: number;
  name: string;
  rows: number;
  at: string;
  write: number;
  /** The writes that its rows may have come from. */
  range: WriteRange;
}>;

/** Each dataset once, and before those that it was made from. */
export function datasetsBehind(catalog: Catalog, tables: readonly OpenTable[]): DatasetBehind[] {
  const found = new Map<number, DatasetBehind>();
  const visit = (id: number, asOf: number): void => {
    if (found.has(id)) return;
    const state = catalog.first<Omit<DatasetBehind, 'range'>>(
      `SELECT id, name, row_count AS rows, written_at AS at, write_index AS write FROM writes JOIN datasets ON id = dataset_id
       WHERE dataset_id = ? AND write_index <= ? ORDER BY write_index DESC LIMIT 1`,
      id,
      asOf,
    );
    if (state === undefined) return;
    const range = contributingWrites(catalog, id, state.write);
    found.set(id, { ...state, range });
    for (const { lineage, writeIndex } of lineagesOf(catalog, id, range).toReversed())
      for (const read of lineage.datasets) visit(read, writeIndex - 1);
  };
  for (const { checked } of tables)
    for (const { dataset } of checked.states.values()) visit(dataset.id, dataset.writeIndex);
  return [...found.values()];
}

export type FileRead = Readonly<{ name: string; rows: number; at: string; bytes: number; hash: string }>;

/** Oldest first. Names only, since a folder's path says more about a machine than about the data. */
export function filesRead(catalog: Catalog, { id, range }: Pick<DatasetBehind, 'id' | 'range'>): FileRead[] {
  return catalog
    .all<Omit<FileRead, 'name'> & { uri: string }>(
      `SELECT uri, f.row_count AS rows, written_at AS at, size AS bytes, hash, max(f.id) AS latest
       FROM ${CONTRIBUTING_FILES} GROUP BY uri ORDER BY latest`,
      id,
      ...range,
    )
    .map(({ uri, rows, at, bytes, hash }) => ({ name: fileNameOf(uri), rows, at, bytes, hash }));
}

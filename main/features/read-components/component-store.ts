import { UserError } from '#shared/errors.ts';
import type { ReadComponent } from '#shared/features/read-components.ts';
import { listDataflows, type Dataflow } from '#main/store/catalog/dataflows.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, type Dataset } from '#main/store/catalog/datasets.ts';

export const KIND = 'read component';

export type StoredComponent = Readonly<{
  yaml: string;
  connection: string;
  /** Whether the dataset's key came from the YAML, so that it goes when the YAML drops it. */
  hadKey: boolean;
  /** By attribute ID, the column that fills or once filled it, by which a renamed attribute is still found. */
  columns: Readonly<Record<number, string>>;
  /** By URI, the stamps of the files that held nothing at the last refresh. */
  emptyFiles?: Readonly<Record<string, string>>;
}>;

export function listComponents(catalog: Catalog): ReadComponent[] {
  return listDataflows<StoredComponent>(catalog, KIND).map(
    ({ id, name, lastRunAt, dataset: datasetId, definition }) => {
      const dataset = findDataset(catalog, datasetId ?? 0);
      const { yaml, connection } = definition;
      return {
        id,
        name,
        yaml,
        connection,
        lastRunAt,
        dataset: dataset?.name ?? null,
        rowCount: dataset?.rowCount ?? 0,
      };
    },
  );
}

/** A component follows its dataset through a rename, and takes over only one that a deleted component left behind. */
export function destinationOf(
  catalog: Catalog,
  name: string,
  saved: Dataflow<StoredComponent> | undefined,
): Readonly<{ dataset: Dataset | undefined; columns: StoredComponent['columns'] }> {
  const own = findDataset(catalog, saved?.dataset ?? 0);
  if (own && saved) return { dataset: own, columns: saved.definition.columns };
  const dataset = findDataset(catalog, name);
  if (dataset === undefined) return { dataset, columns: {} };
  const last = catalog.first<{ definition: string; deletedAt: string | null }>(
    'SELECT definition, deleted_at AS deletedAt FROM dataflows WHERE kind = ? AND dataset_id = ? ORDER BY deleted_at IS NULL DESC, id DESC',
    KIND,
    dataset.id,
  );
  if (last?.deletedAt) return { dataset, columns: (JSON.parse(last.definition) as StoredComponent).columns };
  throw new UserError('conflict', `There is already a dataset named "${name}", which this component did not make.`, {
    hint: 'Give the component another name (--name).',
  });
}

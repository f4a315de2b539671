import { UserError } from '#shared/errors.ts';
import { isCleared } from '#shared/features/privacy.ts';
import type { ReadComponent } from '#shared/features/read-components.ts';
import type { User } from '#shared/features/users.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { holdsPrivateValues } from '#main/privacy/private-scripts.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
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

/** Its tests may quote the values of any column. Without a dataset there is no telling how private those are. */
export function hasPrivateTests(catalog: Catalog, { yaml, dataset }: ReadComponent, { clearance }: User): boolean {
  if (clearance === 'P4' || !yaml.includes('tests')) return false;
  const id = dataset === null ? undefined : findDataset(catalog, dataset)?.id;
  return id === undefined || !isCleared(clearance, levelsOf(catalog).of(-id).level);
}

export function requireWholeComponent(catalog: Catalog, name: string, user: User, verb: 'change' | 'run'): void {
  const component = listComponents(catalog).find((one) => one.name === normalName(name));
  if (component && hasPrivateTests(catalog, component, user)) throw holdsPrivateValues(component.name, user, verb);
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

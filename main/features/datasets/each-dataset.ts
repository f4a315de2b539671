import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

const DATASETS_PER_TURN = 25;

/** Visits all datasets, a few at a time, so that a thousand do not hold up other work. One deleted meanwhile is left out. */
export async function eachDataset<Result>(
  workspace: Workspace,
  visit: (catalog: Catalog, dataset: Dataset) => Result,
): Promise<Result[]> {
  const waiting = await workspace.read((catalog) =>
    catalog.all<{ id: number }>('SELECT id FROM datasets WHERE deleted_at IS NULL ORDER BY id'),
  );
  const results: Result[] = [];
  while (waiting.length > 0) {
    await workspace.read((catalog) => {
      for (const { id } of waiting.splice(0, DATASETS_PER_TURN)) {
        const dataset = findDataset(catalog, id);
        if (dataset) results.push(visit(catalog, dataset));
      }
    });
  }
  return results;
}

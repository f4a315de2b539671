import { isStricter, PRIVACY_KEY } from '#shared/features/privacy.ts';
import type { Lineage } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { setProperty } from '#main/store/catalog/properties.ts';
import { levelsOf } from '#main/privacy/levels.ts';

/**
 * For just after a script has written a dataset. A column under a new name is a new attribute, so it is given the
 * tag of one that is no longer written and was made from the same sources, where that is stricter than its own level.
 */
export function followRenames(catalog: Catalog, dataset: number): void {
  const [now, before] = catalog
    .all<{ id: number }>(
      'SELECT lineage_id AS id FROM writes WHERE dataset_id = ? AND lineage_id IS NOT NULL ORDER BY write_index DESC LIMIT 2',
      dataset,
    )
    .map(({ id }) => catalog.document<Lineage>(id).columns);
  if (now === undefined || before === undefined) return;
  const levels = levelsOf(catalog);
  const left = Object.entries(before).flatMap(([id, sources]) => {
    const tag = levels.tagOf(Number(id));
    return tag === null || id in now || sources.length === 0 ? [] : [{ tag, sources }];
  });
  const { name, attributes } = requireDataset(catalog, dataset);
  const raised = attributes.flatMap(({ id, name: attribute }) => {
    const [strictest] = left
      .filter(({ sources }) => !(id in before) && sources.every((source) => now[id]?.includes(source)))
      .sort((a, b) => b.tag.localeCompare(a.tag));
    return strictest && isStricter(strictest.tag, levels.of(id).level) ? [{ attribute, value: strictest.tag }] : [];
  });
  for (const tag of raised) setProperty(catalog, { dataset: name, key: PRIVACY_KEY, ...tag });
}

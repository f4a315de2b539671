import { looseName } from '#shared/names.ts';
import type { Incoming } from '#main/features/uploads/upload.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import type { RefreshPlan } from './delivery.ts';

// What becomes of a dataset's attributes when the YAML gives their columns other names.

/** An attribute follows its column to a new spelling, as from `Site ID` to `site_id`, unless a user has named it. */
export function respelt(
  { state, stored }: RefreshPlan,
  incoming: readonly Incoming[],
): Pick<RefreshPlan, 'state' | 'stored'> {
  if (state === null) return { state, stored };
  const names = incoming.flatMap((one) => one.columns.map(({ name }) => name));
  const taken = new Set(state.dataset.attributes.map(({ name }) => name));
  const columns = { ...stored.columns };
  const attributes = state.dataset.attributes.map((attribute) => {
    if (columns[attribute.id] !== attribute.name || names.includes(attribute.name)) return attribute;
    const name = names.find((other) => looseName(other) === looseName(attribute.name) && !taken.has(other));
    if (name === undefined) return attribute;
    taken.add(name);
    columns[attribute.id] = name;
    return { ...attribute, name };
  });
  return { state: { ...state, dataset: { ...state.dataset, attributes } }, stored: { ...stored, columns } };
}

/** Values that an alias or `as` has moved to another attribute take their properties along. Its own stand. */
export function passOnProperties(catalog: Catalog, { state, stored, definition }: RefreshPlan, after: Dataset): void {
  for (const { id } of state?.dataset.attributes ?? []) {
    const column = looseName(stored.columns[id] ?? '');
    if (after.attributes.some((attribute) => attribute.id === id)) continue;
    const renamed = definition.columns.flatMap((item) =>
      item !== '*' && looseName(item.input) === column ? (item.as ?? []) : [],
    );
    const heirs = new Set([definition.aliases.get(column) ?? [], renamed].flat().map(looseName));
    for (const heir of after.attributes.filter((one) => heirs.has(looseName(stored.columns[one.id] ?? one.name)))) {
      catalog.run(
        'INSERT OR IGNORE INTO properties (dataset_id, attribute_id, key, value) SELECT dataset_id, ?, key, value FROM properties WHERE attribute_id = ?',
        heir.id,
        id,
      );
    }
  }
}

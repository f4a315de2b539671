import { PRIVACY_KEY } from '#shared/features/privacy.ts';
import type { Property } from '#shared/model.ts';
import type { View } from '#shared/view.ts';
import { resultColumns, type CheckedView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { listProperties } from '#main/store/catalog/properties.ts';

/**
 * A dataset's own properties go with its rows, and an attribute's with a column that is that attribute
 * unchanged. Each column carries the privacy level that it has here, however it came by it.
 */
export function propertiesOf(catalog: Catalog, { source }: View, checked: CheckedView): Omit<Property, 'dataset'>[] {
  const all = [...checked.context.datasets.keys()].flatMap((id) => listProperties(catalog, id));
  const columns = resultColumns(checked);
  const name = source.kind === 'dataset' ? findDataset(catalog, source.dataset)?.name : undefined;
  // A default level would classify, on import, a column that is not classified here.
  const hasUnclassified = columns.some(({ privacy }) => privacy === 'Unclassified');
  const own = all.filter(
    ({ dataset, attribute, key }) =>
      dataset === name && attribute === null && !(key === PRIVACY_KEY && hasUnclassified),
  );
  const fallback = own.find(({ key }) => key === PRIVACY_KEY)?.value ?? 'Unclassified';
  const ofColumns = columns.flatMap(({ name: attribute, privacy, change, sources: [only, ...others] }) => {
    const isUnchanged = change === null && others.length === 0;
    const kept = isUnchanged
      ? all.filter((one) => one.dataset === only?.dataset && one.attribute === only.attribute)
      : [];
    const needsLevel =
      privacy !== 'Unclassified' && (privacy !== fallback || kept.some(({ key }) => key === PRIVACY_KEY));
    const level = needsLevel ? [{ key: PRIVACY_KEY, value: privacy }] : [];
    return [...level, ...kept.filter(({ key }) => key !== PRIVACY_KEY)].map(({ key, value }) => ({
      attribute,
      key,
      value,
    }));
  });
  return [...own, ...ofColumns];
}

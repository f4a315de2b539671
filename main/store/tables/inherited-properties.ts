import { knownKeys, knownProperty, type KnownKey } from '#shared/features/property-keys.ts';
import type { InheritedProperty, Property } from '#shared/model.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { listProperties } from '#main/store/catalog/properties.ts';
import { distinctLineages, lineagesOf } from './lineage.ts';
import { contributingWrites } from './writes.ts';

// A description, unit or owner is never copied. It is looked up through lineage, so a correction shows everywhere at once.

/** A value, with the attribute on which it is set. */
type Found = Readonly<{ key: string; value: string; dataset: string; attribute: string }>;

/** For each attribute of the dataset that holds nothing but other attributes' values, those attributes. */
export function copiesIn(catalog: Catalog, dataset: number): ReadonlyMap<number, readonly number[]> {
  return catalog.memo(`copies ${dataset}`, () => {
    const lineages = distinctLineages(lineagesOf(catalog, dataset, contributingWrites(catalog, dataset)));
    const copies = new Map<number, number[]>();
    for (const [id, sources] of lineages.flatMap((lineage) => Object.entries(lineage.copies ?? {})))
      copies.set(Number(id), [...new Set([...(copies.get(Number(id)) ?? []), ...sources])]);
    for (const id of copies.keys()) {
      const isChanged = lineages.some(
        (lineage) => (id in lineage.columns && !lineage.copies?.[id]) || lineage.files?.filled.includes(id),
      );
      if (isChanged) copies.delete(id);
    }
    return copies;
  });
}

/**
 * The value that a copy of all these attributes has. Those that have one must agree. A unit must be on every one, since
 * numbers without it may be in another.
 */
export function sharedProperty(catalog: Catalog, attributes: Iterable<number>, key: KnownKey): Found | undefined {
  const all = Array.from(attributes, (id) => propertyOf(catalog, id, key));
  const found = key === 'unit' ? all : all.filter((one) => one !== undefined);
  return found.every((one) => one?.value === found[0]?.value) ? found[0] : undefined;
}

function propertyOf(catalog: Catalog, attribute: number, key: KnownKey): Found | undefined {
  const known = catalog.memo(`known ${key}`, () => new Map<number, Found | undefined>());
  if (known.has(attribute)) return known.get(attribute);
  // A pipeline can copy a dataset into one that it was made from, so the search may come back here.
  known.set(attribute, undefined);
  const { dataset, own } = holderOf(catalog, attribute);
  const found =
    knownProperty(own, key) ?? sharedProperty(catalog, copiesIn(catalog, dataset).get(attribute) ?? [], key);
  known.set(attribute, found);
  return found;
}

type Holder = Readonly<{ dataset: number; own: Found[] }>;

/** Deleted attributes count too. All of a dataset's are read at once, as it may have thousands. */
function holderOf(catalog: Catalog, attribute: number): Holder {
  const holders = catalog.memo('property holders', () => new Map<number, Holder>());
  if (!holders.has(attribute)) {
    const siblings = catalog.all<{ id: number; dataset: number }>(
      'SELECT id, dataset_id AS dataset FROM attributes WHERE dataset_id = (SELECT dataset_id FROM attributes WHERE id = ?)',
      attribute,
    );
    for (const { id, dataset } of siblings) holders.set(id, { dataset, own: [] });
    const properties = catalog.all<Found & { id: number }>(
      `SELECT a.id, d.name AS dataset, a.name AS attribute, key, value
       FROM properties p JOIN attributes a ON a.id = attribute_id JOIN datasets d ON d.id = p.dataset_id
       WHERE p.dataset_id = ? AND lower(key) IN (SELECT value FROM json_each(?))`,
      siblings[0]?.dataset ?? 0,
      JSON.stringify(knownKeys),
    );
    for (const property of properties) holders.get(property.id)?.own.push(property);
  }
  return holders.get(attribute) ?? { dataset: 0, own: [] };
}

export function inheritedProperties(catalog: Catalog, { id, name, attributes }: Dataset): InheritedProperty[] {
  const copies = copiesIn(catalog, id);
  return attributes
    .filter((attribute) => copies.has(attribute.id))
    .flatMap((own) =>
      knownKeys.flatMap((key) => {
        const found = propertyOf(catalog, own.id, key);
        if (found === undefined || (found.dataset === name && found.attribute === own.name)) return [];
        const { dataset, attribute, value } = found;
        return { dataset: name, attribute: own.name, key, value, from: { dataset, attribute } };
      }),
    );
}

/** A dataset's and its attributes' own properties, and then the inherited ones. */
export function shownProperties(catalog: Catalog, id: number): (Property | InheritedProperty)[] {
  const dataset = findDataset(catalog, id);
  return dataset ? [...listProperties(catalog, id), ...inheritedProperties(catalog, dataset)] : [];
}

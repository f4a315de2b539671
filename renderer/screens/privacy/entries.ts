import type { DatasetSummary, Property } from '#shared/model.ts';
import {
  isPrivacyKey,
  parseClearance,
  type AttributeLevel,
  type Clearance,
  type Level,
} from '#shared/features/privacy.ts';
import { objectId } from '#shared/features/bulk-properties.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';

/** An attribute, or with a null `attribute` a dataset, as the Privacy page lists it. */
export type Entry = Readonly<{
  id: string;
  dataset: string;
  attribute: string | null;
  /** For a dataset, the strictest of its attributes'. */
  level: Level;
  /** Its own `privacy` property, which on a dataset is the default. */
  tag: Clearance | null;
  detail: string;
  /** Without `privacy`. */
  properties: readonly KeyAndValue[];
}>;

const NONE: readonly KeyAndValue[] = [];

const reasons: Readonly<Record<AttributeLevel['because'], string>> = {
  tag: 'Tagged',
  'dataset-default': 'Dataset default',
  untagged: 'Not tagged',
  undecided: 'New, and not tagged',
  key: 'Pseudonym',
  lowered: 'Lowered with a reason',
  constant: 'Made from no attribute',
  values: 'From its sources',
  rows: 'From what chose its rows',
  order: 'From what ordered its rows',
};

export function attributeEntries(levels: readonly AttributeLevel[], properties: readonly Property[]): Entry[] {
  const owned = new Map<string, KeyAndValue[]>();
  for (const property of properties) {
    if (isPrivacyKey(property.key)) continue;
    const id = objectId(property);
    owned.set(id, [...(owned.get(id) ?? NONE), property]);
  }
  return levels.map(({ dataset, attribute, level, tag, because }) => {
    const id = objectId({ dataset, attribute });
    return {
      id,
      dataset,
      attribute,
      level,
      tag,
      detail: reasons[because],
      properties: owned.get(id) ?? NONE,
    };
  });
}

export function datasetEntries(datasets: readonly DatasetSummary[]): Entry[] {
  return datasets.map(({ name, privacy, properties, unclassifiedCount, attributeCount }) => ({
    id: objectId({ dataset: name, attribute: null }),
    dataset: name,
    attribute: null,
    level: privacy,
    tag: parseClearance(properties.find(({ key }) => isPrivacyKey(key))?.value ?? '') ?? null,
    detail: unclassifiedCount === 0 ? 'None' : `${unclassifiedCount} of ${attributeCount}`,
    properties: properties.filter(({ key }) => !isPrivacyKey(key)),
  }));
}

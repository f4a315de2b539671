import type { PropertyEdit } from '../commands.ts';
import type { Property } from '../model.ts';
import { countOf, listNames } from '../names.ts';
import { isPrivacyKey, parseClearance, PRIVACY_KEY } from './privacy.ts';
import type { KeyAndValue } from './property-keys.ts';

/** An attribute, or with a null `attribute` a dataset. */
export type PropertyObject = Pick<Property, 'dataset' | 'attribute'>;

export function objectId({ dataset, attribute }: PropertyObject): string {
  return `${dataset}\0${attribute ?? ''}`;
}

/** Each edit expects the value that was counted, so it is refused if that has changed since. */
export type BulkPlan = Readonly<{ additions: PropertyEdit[]; overwrites: PropertyEdit[] }>;

/** What setting one property on all the objects would do. Those that have the value already are left out. */
export function planBulk(
  objects: readonly PropertyObject[],
  existing: readonly Property[],
  entry: KeyAndValue,
): BulkPlan {
  const key = isPrivacyKey(entry.key) ? PRIVACY_KEY : entry.key.normalize().trim();
  const value = (key === PRIVACY_KEY && parseClearance(entry.value)) || entry.value.normalize().trim();
  const values = new Map(existing.filter((one) => one.key === key).map((one) => [objectId(one), one.value]));
  const edits = objects.map(({ dataset, attribute }) => {
    const expected = values.get(objectId({ dataset, attribute })) ?? null;
    return { dataset, attribute, key, value, expected };
  });
  return {
    additions: edits.filter(({ expected }) => expected === null),
    overwrites: edits.filter(({ expected }) => expected !== null && expected !== value),
  };
}

export function describeOverwrites(overwrites: readonly PropertyEdit[]): string {
  const values = [...new Set(overwrites.map(({ expected }) => expected ?? ''))];
  const brief = values.map((value) => (value.length > 40 ? `${value.slice(0, 40)}…` : value));
  return `This would overwrite ${countOf(overwrites.length, 'value')}: ${listNames(brief)}.`;
}

import { call } from '#renderer/api/connection.ts';
import { editProperties, withReason } from '#renderer/components/privacy-levels/reason-dialog.tsx';
import { plural } from '#renderer/ui/format.ts';
import type { PropertyObject } from '#shared/features/bulk-properties.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import type { Property } from '#shared/model.ts';

/** Offers Undo if that replaces a value. */
export async function setProperty(property: Property): Promise<void> {
  await editProperties([property], ([old]) =>
    old?.value ? `Changed ${old.key} from “${old.value}” to “${old.expected}”` : undefined,
  );
}

export async function renameProperty(property: Property, entry: KeyAndValue): Promise<void> {
  await withReason((reason) => call('property.set', { ...property, ...entry, previousKey: property.key, reason }));
}

/** They all have the same key. */
export async function deleteProperties(properties: readonly Property[]): Promise<void> {
  const from = properties.length > 1 ? ` from ${countObjects(properties)}` : '';
  await editProperties(
    properties.map((property) => ({ ...property, value: null })),
    ([first]) => `Deleted the property ${first?.key}${from}`,
  );
}

export function countObjects(objects: readonly PropertyObject[]): string {
  return plural(objects.length, objects[0]?.attribute === null ? 'dataset' : 'attribute');
}

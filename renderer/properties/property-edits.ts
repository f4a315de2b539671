import { call } from '#renderer/api/connection.ts';
import { offerUndo } from '#renderer/ui/toasts.ts';
import type { Property } from '#shared/model.ts';
import type { KeyAndValue } from '#shared/property-keys.ts';

/** Sets a property, with a way back if that replaces the value of one of `existing`. */
export async function setProperty(property: Property, existing: readonly Property[]): Promise<void> {
  const old = existing.find(({ attribute, key }) => attribute === property.attribute && key === property.key);
  await call('property.set', property);
  if (old && old.value !== property.value) {
    offerUndo(`Changed ${old.key} from “${old.value}” to “${property.value}”`, () => call('property.set', old));
  }
}

export async function renameProperty(property: Property, entry: KeyAndValue): Promise<void> {
  await call('property.set', { ...property, ...entry, previousKey: property.key });
}

export async function deleteProperty(property: Property): Promise<void> {
  const { dataset, attribute, key } = property;
  await call('property.unset', { dataset, attribute, key });
  offerUndo(`Deleted the property ${key}`, () => call('property.set', property));
}

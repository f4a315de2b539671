import { call } from '#renderer/api/connection.ts';
import { withReason } from '#renderer/components/privacy-levels/reason-dialog.tsx';
import { offerUndo } from '#renderer/ui/toasts.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import type { Property } from '#shared/model.ts';

/** False if it needed a reason and the user gave none. */
function write(property: Property & { previousKey?: string }): Promise<boolean> {
  return withReason((reason) => call('property.set', { ...property, reason }));
}

/** Sets a property, with a way back if that replaces the value of one of `existing`. */
export async function setProperty(property: Property, existing: readonly Property[]): Promise<void> {
  const old = existing.find(({ attribute, key }) => attribute === property.attribute && key === property.key);
  if ((await write(property)) && old && old.value !== property.value) {
    offerUndo(`Changed ${old.key} from “${old.value}” to “${property.value}”`, () => write(old));
  }
}

export async function renameProperty(property: Property, entry: KeyAndValue): Promise<void> {
  await write({ ...property, ...entry, previousKey: property.key });
}

export async function deleteProperty(property: Property): Promise<void> {
  const { dataset, attribute, key } = property;
  await call('property.unset', { dataset, attribute, key });
  offerUndo(`Deleted the property ${key}`, () => write(property));
}

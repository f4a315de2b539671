import { call } from '#renderer/api/connection.ts';
import { editProperties, withReason } from '#renderer/components/privacy-levels/reason-dialog.tsx';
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

export async function deleteProperty(property: Property): Promise<void> {
  await editProperties([{ ...property, value: null }], () => `Deleted the property ${property.key}`);
}

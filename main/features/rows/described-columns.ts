import { isNumeric } from '#shared/data-type.ts';
import { knownKeys } from '#shared/features/property-keys.ts';
import type { ResultColumn } from '#shared/view.ts';
import { resultColumns, type CheckedView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { sharedProperty } from '#main/store/tables/inherited-properties.ts';

/** A view's columns, each with the description, unit and owner of the attributes that it is an unchanged copy of. */
export function describedColumns(catalog: Catalog, checked: CheckedView): ResultColumn[] {
  return resultColumns(checked).map((column) => {
    const attributes = checked.table.columns.get(column.name)?.copyOf ?? [];
    const known = knownKeys
      .filter((key) => key !== 'unit' || isNumeric(column.type))
      .flatMap((key) => {
        const found = sharedProperty(catalog, attributes, key);
        return found ? [[key, found.value] as const] : [];
      });
    return { ...column, ...Object.fromEntries(known) };
  });
}

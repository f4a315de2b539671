import { isNumeric } from '#shared/data-type.ts';
import type { ResultColumn } from '#shared/view.ts';
import { resultColumns, type CheckedView } from '#main/query/checked-view.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** A number has a unit if every attribute that it stands for has the same one. */
export async function columnsWithUnits(checked: CheckedView, workspace: Workspace): Promise<ResultColumn[]> {
  const properties = await workspace.read((catalog) =>
    catalog.all<{ id: number; value: string }>(
      `SELECT attribute_id AS id, value FROM properties
       WHERE dataset_id IN (SELECT value FROM json_each(?)) AND key = 'unit'`,
      JSON.stringify([...checked.context.datasets.keys()]),
    ),
  );
  const units = new Map(properties.map(({ id, value }) => [id, value]));
  return resultColumns(checked).map((column) => {
    const attributes = checked.table.columns.get(column.name)?.standsFor ?? [];
    const [unit, ...others] = new Set(Array.from(attributes, (id) => units.get(id)));
    return unit && others.length === 0 && isNumeric(column.type) ? { ...column, unit } : column;
  });
}

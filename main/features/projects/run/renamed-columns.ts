import { parseScript } from '#shared/language/parse/parse-script.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import type { RunBasis } from './run-basis.ts';

/**
 * By the ID of each attribute that the output has lost, the ID of the new one that is the same column: its unified
 * attribute was renamed since the last run, or a step now gives it another name.
 */
export function renamedColumns(
  before: Dataset | undefined,
  after: Dataset,
  basis: RunBasis | null,
  { context, table, tableAt }: CheckedView,
): Map<number, number> {
  const lacking = (one?: Dataset, other?: Dataset): Dataset['attributes'] =>
    one?.attributes.filter(({ id }) => !other?.attributes.some((attribute) => attribute.id === id)) ?? [];
  const [lost, gained] = [lacking(before, after), lacking(after, before)];
  if (lost.length === 0 || gained.length === 0) return new Map();
  const steps = [...parseScript(context.source).map(({ span }) => tableAt(span.from)), table];
  return new Map(
    lost.flatMap(({ id, name }) => {
      const mapped = basis?.unified.find((one) => one.name === name)?.mapped ?? [];
      const unified = context.project?.unified.find((one) => [...one.mapped].some((own) => mapped.includes(own)));
      const columnNamed = (wanted = name): number | undefined =>
        steps.findLast(({ columns }) => columns.has(wanted))?.columns.get(wanted)?.id;
      const column = columnNamed() ?? columnNamed(unified?.name);
      const successor = gained.find((one) => table.columns.get(one.name)?.id === column);
      return successor ? [[id, successor.id] as const] : [];
    }),
  );
}

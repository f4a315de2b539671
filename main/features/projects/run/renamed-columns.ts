import { parseScript } from '#shared/language/parse/parse-script.ts';
import { followInExports } from '#main/features/export/export-store.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { attributeId, findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { outputIds } from '#main/store/catalog/projects.ts';
import { followAttributes } from '#main/store/catalog/rules.ts';
import { loadBasis, type RunBasis } from './run-basis.ts';

/** Makes rules and saved exports follow the columns that a run has renamed, on each of the project's outputs. */
export function followRenamedColumns(
  catalog: Catalog,
  project: number,
  [before, after]: readonly [Dataset | undefined, Dataset],
  checked: CheckedView,
): void {
  const successors = renamedColumns(before, after, loadBasis(catalog, project), checked);
  if (successors.size === 0) return;
  const nameIn = (dataset: Dataset | undefined, id: number): string =>
    dataset?.attributes.find((one) => one.id === id)?.name ?? '';
  const renames = Array.from(successors, ([from, to]) => [nameIn(before, from), nameIn(after, to)] as const);
  // The kind's own outputs are written later, and carry the unified columns under their names.
  for (const { id, attributes } of outputIds(catalog, project).flatMap((one) => findDataset(catalog, one.id) ?? [])) {
    const ids = new Map(attributes.map((one) => [one.name, one.id]));
    for (const [from, to] of renames) {
      const lost = ids.get(from);
      if (lost !== undefined && !ids.has(to)) successors.set(lost, attributeId(catalog, id, to));
    }
  }
  followAttributes(catalog, successors);
  followInExports(catalog, successors);
}

/**
 * By the ID of each attribute that the output has lost, the ID of the new one that is the same column: its unified
 * attribute was renamed since the last run, or a step now gives it another name.
 */
function renamedColumns(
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

import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkScript } from '#shared/language/check/check-script.ts';
import type { Context } from '#shared/language/check/context.ts';
import type { Columns } from '#shared/language/check/table.ts';
import type { Column } from '#shared/language/plan.ts';
import type { Property } from '#shared/model.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';

/** Takes the attributes that the columns became. */
type ByInput = (outputs: readonly Readonly<{ id: number; name: string }>[]) => Lineage['byInput'];

/** Beyond this, checking the script once more for each input would hold up the run. */
const MAX_CHECKED_COLUMNS = 20_000;

/**
 * What each column is made from in the rows of each input, found by checking the script with that input alone.
 * That holds only while rows do not affect one another, which is when each part of the run stands for one input.
 */
export async function lineageByInput(
  context: Context,
  partInputs: readonly (number | null)[],
  columns: Columns,
): Promise<ByInput | undefined> {
  const { project, source, schemas } = context;
  if (project === null || !partInputs.every((id) => project.inputs.some((input) => input.id === id))) return undefined;
  if (project.inputs.length < 2 || project.inputs.length * columns.size > MAX_CHECKED_COLUMNS) return undefined;
  // A label that is joined brings the values of one input into the rows of another.
  if (context.repeatedSteps > 0) return undefined;
  // The values that a PIVOT finds in one input become the names of columns for all.
  if (context.pivots.length > 0) return undefined;
  const inputOf = new Map(
    project.inputs.flatMap(({ id, attributes }) => [[-id, id], ...attributes.map((one) => [one.id, id] as const)]),
  );
  let properties: readonly Property[] | undefined;
  const asChecked = { ...schemas, properties: () => (properties ??= context.properties) };
  const byInput = new Map<number, Map<string, number[]>>();
  for (const input of project.inputs) {
    await nextTurn();
    const { result, problems } = checkScript(source, asChecked, { ...project, inputs: [input] });
    const alone = problems.length === 0 ? result?.columns : undefined;
    // Alone, an input's columns may have other types and properties, so the script may fail or choose other columns.
    const sourcesOf = (name: string, column: Column): number[] => {
      const own = [...column.sources].filter((id) => (inputOf.get(id) ?? input.id) === input.id);
      return [...new Set([...own, ...(alone?.get(name) ?? column).sources])];
    };
    byInput.set(input.id, new Map(Array.from(columns, ([name, column]) => [name, sourcesOf(name, column)])));
  }
  return (outputs) =>
    Object.fromEntries(
      Array.from(byInput, ([input, sources]) => [
        input,
        Object.fromEntries(outputs.map(({ id, name }) => [id, sources.get(name) ?? []])),
      ]),
    );
}

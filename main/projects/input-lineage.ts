import { checkScript } from '#shared/language/check/check-script.ts';
import type { Context } from '#shared/language/check/context.ts';
import type { Column } from '#shared/language/plan.ts';
import type { Lineage } from '#main/tables/writes.ts';

type Output = Readonly<{ id: number; name: string; column: Column }>;

/** Beyond this, checking the script once more for each input would hold up the commit. */
const MAX_CHECKED_COLUMNS = 20_000;

/**
 * What each column is made from in the rows of each input, found by checking the script with that input alone.
 * That holds only while rows do not affect one another, which is when each part of the run stands for one input.
 */
export function lineageByInput(
  context: Context,
  partInputs: readonly (number | null)[],
  outputs: readonly Output[],
): Lineage['byInput'] {
  const { project, source, schemas } = context;
  if (project === null || !partInputs.every((id) => project.inputs.some((input) => input.id === id))) return undefined;
  if (project.inputs.length < 2 || project.inputs.length * outputs.length > MAX_CHECKED_COLUMNS) return undefined;
  // A label that is joined brings the values of one input into the rows of another.
  if (context.repeatedSteps > 0) return undefined;
  const inputOf = new Map(
    project.inputs.flatMap(({ id, attributes }) => [[-id, id], ...attributes.map((one) => [one.id, id] as const)]),
  );
  return Object.fromEntries(
    project.inputs.map((input) => {
      const { result, problems } = checkScript(source, schemas, { ...project, inputs: [input] });
      const alone = problems.length === 0 ? result?.columns : undefined;
      // Alone, an input's columns may have other types and properties, so the script may fail or choose other columns.
      const sourcesOf = ({ name, column }: Output): number[] => {
        const own = [...column.sources].filter((id) => (inputOf.get(id) ?? input.id) === input.id);
        return [...new Set([...own, ...(alone?.get(name) ?? column).sources])];
      };
      return [input.id, Object.fromEntries(outputs.map((output) => [output.id, sourcesOf(output)]))];
    }),
  );
}

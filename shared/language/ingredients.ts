import { columnsIn, type Column, type Definition, type PropertyRead, type Relation, type Value } from './plan.ts';

/** What some columns' values were computed from: the IDs of the columns on the way, and the attributes and properties at its end. */
export type Ingredients = Readonly<{ columns: Set<number>; attributes: Set<number>; properties: PropertyRead[] }>;

export function ingredientsIn(...relations: readonly Relation[]): (columns: readonly Column[]) => Ingredients {
  const properties: [id: number, read: PropertyRead][] = [];
  const reads = new Map<number, Column[]>();
  const scanned = new Map<number, number>();
  const note = ({ id }: Column, from: readonly Column[]): void => {
    if (!reads.get(id)?.push(...from)) reads.set(id, [...from]);
  };
  const steps = new Set(relations);
  for (const step of steps) {
    for (const { column, value } of definitionsOf(step)) {
      note(column, columnsIn(value));
      for (const property of propertiesIn(value)) properties.push([column.id, property]);
    }
    if (step.op === 'values' && step.property) for (const { id } of step.columns) properties.push([id, step.property]);
    if (step.op === 'pivot') for (const { column, from } of step.cells) note(column, [from]);
    if (step.op === 'scan')
      for (const [id, field] of step.fields) if (typeof field === 'object') scanned.set(id, field.attribute);
    for (const input of inputsOf(step)) steps.add(input);
  }
  return (columns) => {
    const reached = new Set(columns.map(({ id }) => id));
    for (const id of reached) for (const column of reads.get(id) ?? []) reached.add(column.id);
    return {
      columns: reached,
      attributes: new Set([...reached].flatMap((id) => scanned.get(id) ?? [])),
      properties: properties.flatMap(([id, property]) => (reached.has(id) ? property : [])),
    };
  };
}

function propertiesIn(value: Value): PropertyRead[] {
  return value.property ? [value.property] : value.kind === 'call' ? value.args.flatMap(propertiesIn) : [];
}

function definitionsOf(step: Relation): readonly Definition[] {
  if (step.op === 'group') return [...step.keys, ...step.aggregates];
  if (step.op === 'union') return step.branches.flatMap(({ definitions }) => definitions);
  return step.op === 'unnest' ? step.arrays : 'definitions' in step ? step.definitions : [];
}

function inputsOf(step: Relation): readonly Relation[] {
  if (step.op === 'join') return [step.left, step.right];
  return step.op === 'union' ? step.branches.map(({ input }) => input) : 'input' in step ? [step.input] : [];
}

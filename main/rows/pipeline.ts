import { checkView } from '#shared/language/check/check-view.ts';
import type { Context } from '#shared/language/check/context.ts';
import type { Table } from '#shared/language/check/table.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { Column, Relation } from '#shared/language/plan.ts';
import type { ResultColumn, View } from '#shared/view.ts';
import { emitRelation, type EmitContext } from '#main/engine/emit-relation.ts';
import { idsOf, type Part, type Use } from '#main/engine/part.ts';
import { checkSource, refuseProblems, type CheckedSource, type Reader } from './checked-source.ts';

/** A view, checked and ready to become SQL. */
export type Pipeline = Readonly<{
  context: Context;
  table: Table;
  /** The table before the script changed it. */
  start: Table;
  /** The rows of the table, or of an earlier step of its script. */
  emit(columns: Iterable<Column>, use: Use, relation?: Relation): Promise<Part[]>;
}>;

/** The one way to rows: grids, previews, queries, exports and runs all start here. */
export async function openPipeline(view: View, reader: Reader): Promise<Pipeline> {
  const checked = await checkSource(view.source, reader);
  const { context, start, result, problems } = checked;
  refuseProblems(context.source, problems);
  if (start === null || result === null) throw new Error('A script without problems has a result.');
  const table = checkView(result, view);
  const emitContext = { scan: scanner(checked), engine: reader.engine, signal: reader.signal };
  return {
    context,
    table,
    start,
    emit: (columns, use, relation = table.relation) => emitRelation(relation, idsOf(columns), use, emitContext),
  };
}

function scanner({ scans }: CheckedSource): EmitContext['scan'] {
  return (dataset, fields) => scans.get(dataset)?.(fields) ?? [];
}

export function resultColumns({ context, table, start }: Pipeline): ResultColumn[] {
  const attributes = new Map(
    [...context.datasets.values()].flatMap((dataset) =>
      dataset.attributes.map(({ id, name }) => [id, { dataset: dataset.name, attribute: name }] as const),
    ),
  );
  return Array.from(table.columns, ([name, { id, type, sources }]) => {
    const before = start.columns.get(name) ?? start.hidden.get(name);
    const isUpkeep =
      context.project !== null && isSystemAttribute(name) && (name !== 'tamr_id' || context.assignedId === null);
    const change = before === undefined ? 'added' : before.id === id || isUpkeep ? null : 'changed';
    return { name, type, change, sources: [...sources].flatMap((source) => attributes.get(source) ?? []) };
  });
}

import { checkView } from '#shared/language/check/check-view.ts';
import type { Context } from '#shared/language/check/context.ts';
import type { Table } from '#shared/language/check/table.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { Column, Relation } from '#shared/language/plan.ts';
import type { ResultColumn, View } from '#shared/view.ts';
import { emitRelation, type EmitContext } from '#main/engine/emit-relation.ts';
import { idsOf, type Part, type Use, type Window } from '#main/engine/part.ts';
import { scanTable } from '#main/tables/scan.ts';
import { checkSource, refuseProblems, type Reader } from './checked-source.ts';

/** A view, checked and ready to become SQL. */
export type Pipeline = Readonly<{
  context: Context;
  table: Table;
  /** The table before the script changed it. */
  start: Table;
  /** The table that the first statement at or after this offset of the script reads, or the script's result. */
  tableAt(offset: number): Table;
  /** The rows of the table, or of an earlier step of its script. */
  emit(columns: Iterable<Column>, use: Use, relation?: Relation, focus?: Window): Promise<Part[]>;
}>;

/** The one way to rows: grids, previews, queries, exports and runs all start here. */
export async function openPipeline(view: View, reader: Reader): Promise<Pipeline> {
  const checked = await checkSource(view.source, reader);
  const { context, start, result, problems } = checked;
  refuseProblems(context.source, problems);
  if (start === null || result === null) throw new Error('A script without problems has a result.');
  const table = checkView(result, view);
  const { engine, results, signal } = reader;
  const scanner =
    (focus: Window | undefined): EmitContext['scan'] =>
    async (dataset, fields, use) => {
      const state = checked.states.get(dataset);
      return state
        ? scanTable(state, fields, { use, focus, remember: (key, query) => results.remember(key, query, signal) })
        : [];
    };
  return {
    context,
    table,
    start,
    tableAt: (offset) => checked.statements.find(({ span }) => span.from >= offset)?.input ?? result,
    emit: (columns, use, relation = table.relation, focus) =>
      emitRelation(relation, idsOf(columns), use, { scan: scanner(focus), engine, signal }),
  };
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

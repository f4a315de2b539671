import { UserError, notFound } from '#shared/errors.ts';
import { checkView } from '#shared/language/check/check-view.ts';
import type { Context } from '#shared/language/check/context.ts';
import { isMisfit } from '#shared/language/check/misfits.ts';
import { anyOf } from '#shared/language/check/operators.ts';
import type { Table } from '#shared/language/check/table.ts';
import { hiddenNameIn, hiddenNames, isSystemAttribute, type HiddenName } from '#shared/language/hidden-columns.ts';
import type { InputScript } from '#shared/language/schema.ts';
import type { Column, Relation, Sources, Value } from '#shared/language/plan.ts';
import type { ExportPlan, PrivacyLimit } from '#shared/features/privacy.ts';
import type { CellAddress, ResultColumn, RowSource, View } from '#shared/view.ts';
import { emitContext } from './emit/emit-context.ts';
import { emitRelation } from './emit/emit-relation.ts';
import { idsOf, type Part, type Use, type Window } from '#main/engine/part.ts';
import { aboveClearance } from '#main/privacy/actor.ts';
import type { Gate } from '#main/privacy/gate.ts';
import { keepInputs, lineageByInput } from '#main/privacy/input-levels.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import { digestOf } from '#main/system/digest.ts';
import { checkSource, refuseProblems, type CheckedSource, type Reader } from './checked-source.ts';
import { checkFailures } from './failing-rows.ts';
import { ruleFailures } from './failing-values.ts';
import { propertiesBehind } from './properties-behind.ts';
import { checkRecords } from './source-records.ts';
import { traceCell, type Trace } from './trace-cell.ts';

/** A view, checked and ready to become SQL. */
export type CheckedView = Readonly<{
  context: Context;
  states: CheckedSource['states'];
  /** Without the columns that the reader may not see. */
  table: Table;
  gate: Gate;
  privacy(): ExportPlan;
  /** For each rule about this column alone, whether a row fails it. Only a dataset's own rows have rules. */
  ruleFailures(column: Column): Value[];
  /** The table before the script changed it, or before the statement at which a preview stops. */
  start: Table;
  /** The table that the first statement at or after this offset of the script reads, or the script's result. */
  tableAt(offset: number): Table;
  /** The rows of the table, or of an earlier step of its script. */
  emit(columns: Iterable<Column>, use: Use, relation?: Relation, focus?: Window): Promise<Part[]>;
}>;

/** The one way to rows: grids, previews, queries, exports and runs all start here, so this is where privacy applies. */
export async function openView(view: View, reader: Reader, limit?: PrivacyLimit): Promise<CheckedView> {
  const { source } = view;
  if (source.kind === 'failing rows') return arrange(await checkFailures(source, reader), view, reader, limit);
  if (source.kind !== 'source records') return arrange(await checkSource(source, reader), view, reader, limit);
  const { only } = source;
  const trace = await traceView(source.of, reader);
  const found = trace.found.filter(({ state }) => !only || state.dataset.writeIndex === only.writeIndex);
  return arrange(await checkRecords({ ...trace, found }, !only, reader), view, reader, limit);
}

export async function traceView(cell: CellAddress, reader: Reader): Promise<Trace> {
  const checked = await openView(cell.view, reader);
  return traceCell(checked, cell, cell.column === undefined ? undefined : requireColumn(checked, cell.column), reader);
}

/** Passes a checked source through the gate, and applies the view's filters, search and sort to what is left. */
export function arrange(checked: CheckedSource, view: View, reader: Reader, limit?: PrivacyLimit): CheckedView {
  const { context, start, result, problems, gate } = checked;
  refuseProblems(context.source, problems);
  if (start === null || result === null) throw new Error('A script without problems has a result.');
  const admitted = gate.admit(result, view);
  const own = view.source.kind === 'dataset' ? [...checked.states.values()][0] : undefined;
  const failures = (column: Column): Value[] => (own ? ruleFailures(context, admitted.table, column, own) : []);
  const arranged = checkView(admitted.table, view, (column) => anyOf([isMisfit(context, column), ...failures(column)]));
  const kept = limit?.withhold === 'rows' ? keepInputs(own, arranged, limit.level) : null;
  if (kept) gate.narrow(kept.explainedLevels);
  const { table, withheld } = limit ? gate.limit(arranged, limit.level) : { table: arranged, withheld: [] };
  const stateOf = (dataset: number): TableState | undefined => kept?.state ?? checked.states.get(dataset);
  return {
    context,
    states: checked.states,
    table,
    gate,
    ruleFailures: failures,
    privacy() {
      const described = gate.describe(table, [...admitted.withheld, ...withheld]);
      return {
        ...described,
        highestTagged: gate.highestTagged(table, described.level),
        canWithholdRows: own !== undefined && lineageByInput(own) !== undefined,
        withheldInputs: kept?.withheld ?? [],
      };
    },
    start: stoppedAfter(view.source, checked) ?? start,
    tableAt: (offset) => checked.statements.find(({ span }) => span.from >= offset)?.input ?? result,
    emit: (columns, use, relation = table.relation, focus) =>
      emitRelation(relation, idsOf(columns), use, emitContext(stateOf, reader, focus)),
  };
}

/** For a write: it must not quietly leave out what the user may not see. */
export async function openWholeView(view: View, reader: Reader): Promise<CheckedView> {
  const checked = await openView(view, reader);
  const [first] = checked.privacy().withheld;
  if (first === undefined) return checked;
  throw new UserError(
    'forbidden',
    aboveClearance(`This would write "${first.name}", which`, first.level, reader.actor),
  );
}

/** What the write log keeps of a view whose columns became attributes. */
export function lineageOf(
  { context, table }: CheckedView,
  columns: Iterable<readonly [attribute: number, Column]>,
): Lineage {
  const stored = [...columns];
  const found = new Set([...table.columns].flatMap(([name, { id }]) => (context.foundNames.has(name) ? id : [])));
  const namedByValue = stored.flatMap(([attribute, { id }]) => (found.has(id) ? attribute : []));
  return {
    ...(namedByValue.length > 0 && { namedByValue }),
    ...(context.propertyReads.length > 0 && { properties: propertiesBehind(context, table.relation, stored) }),
    columns: Object.fromEntries(stored.map(([attribute, { sources }]) => [attribute, [...sources]])),
    copies: Object.fromEntries(stored.flatMap(([attribute, { copyOf }]) => (copyOf ? [[attribute, [...copyOf]]] : []))),
    rows: [...table.rowSources],
    order: [...table.orderSources],
    datasets: [...context.datasets.keys()],
    definition: scriptDigest(context.source, context.project?.inputScripts),
    ...(table.origin === null && { isSummary: true }),
    ...(context.unlinks && { unlinks: true }),
  };
}

/** For a lineage's `definition`. Only a project has input scripts. */
export function scriptDigest(script: string, inputScripts: readonly InputScript[] | undefined): string {
  return digestOf([script, inputScripts]);
}

/** What the last statement read, if the source stops there and that statement did not choose new rows. */
function stoppedAfter(source: RowSource, { statements, start }: CheckedSource): Table | null {
  // An input script's start already allows for the stop.
  if (source.kind !== 'script' || source.statements === undefined || source.inputScript) return null;
  return statements.some(({ input }) => input === start) ? (statements.at(-1)?.input ?? null) : null;
}

export function sourceNames(context: Context): (sources: Sources) => ResultColumn['sources'] {
  const attributes = new Map(
    [...context.datasets.values()].flatMap((dataset) =>
      dataset.attributes.map(({ id, name }) => [id, { dataset: dataset.name, attribute: name }] as const),
    ),
  );
  return (sources) => [...sources].flatMap((source) => attributes.get(source) ?? []);
}

export function resultColumns({ context, table, start, gate }: CheckedView): ResultColumn[] {
  const floor = gate.floorOf(table);
  const namesOf = sourceNames(context);
  // A column that a join brings is no change to an earlier one of its name.
  const since = context.steps.slice(
    Math.max(
      0,
      context.steps.findLastIndex(({ before }) => before?.columns === start.columns),
    ),
  );
  const wasDropped = (name: string): boolean =>
    since.some(({ before, after }) => before?.columns.has(name) && !after.columns.has(name));
  return Array.from(table.columns, ([name, column]) => {
    const { type, sources } = column;
    const before = start.columns.get(name) ?? start.hidden.get(name);
    const isUpkeep =
      context.project !== null && isSystemAttribute(name) && (name !== 'tamr_id' || context.assignedId === null);
    const isNew = before === undefined || (originalOf(before) !== originalOf(column) && !isUpkeep && wasDropped(name));
    const change = isNew ? 'added' : originalOf(before) === originalOf(column) || isUpkeep ? null : 'changed';
    const metadata = metadataOf(name, column, start);
    return {
      name,
      type,
      privacy: gate.levelOf({ sources }, floor).level,
      change,
      sources: namesOf(sources),
      ...(metadata && { metadata }),
    };
  });
}

function originalOf({ id, original = id }: Column): number {
  return original;
}

function metadataOf(name: string, { id, sources }: Column, start: Table): HiddenName | undefined {
  return hiddenNames.find(
    (hidden) =>
      start.hidden.get(hiddenNameIn(hidden, (taken) => start.columns.has(taken)))?.id === id ||
      // Grouping or joining makes a new column of it, which only its name gives away.
      (sources.size === 0 && !start.columns.has(name) && name.split('.').at(-1) === hidden),
  );
}

/** A shown or hidden column of the view. */
export function requireColumn({ table }: CheckedView, name: string): Column {
  const column = table.columns.get(name) ?? table.hidden.get(name);
  if (column === undefined) throw notFound('column', name, table.columns.keys());
  return column;
}

import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import type { Table } from '#shared/language/check/table.ts';
import { unite } from '#shared/language/check/unite.ts';
import { hiddenNameIn } from '#shared/language/hidden-columns.ts';
import { compute, literal, read, unary, type Column, type Relation } from '#shared/language/plan.ts';
import { sql, type Sql } from '#shared/sql.ts';
import { unionAll } from '#main/engine/part.ts';
import { checkWith, type CheckedSource, type Reader } from './checked-source.ts';
import type { FoundRows, Trace } from './trace-cell.ts';

/** The columns that say where a record lies. */
export const PLACE_COLUMNS = ['_source_uri', '_source_sheet', '_source_row'] as const;

/**
 * The rows at which a trace ended, as a source like any other, so that a grid or an export reads them through the gate.
 * They have their values, or are a `list` of datasets and places.
 */
export async function checkRecords(
  { found, decidedBy }: Trace,
  isList: boolean,
  reader: Reader,
): Promise<CheckedSource> {
  if (found.length === 0)
    throw new UserError('not-found', 'No source record is behind this. The script itself made it.');
  const checked = await checkWith(reader, (_, schemas) => {
    const context = new Context(schemas, null, '');
    const tables = found.map((rows) => recordsTable(context, rows, isList));
    const table = { ...((tables.length === 1 && tables[0]) || unite(context, tables)), rowSources: decidedBy.sources };
    const script = { context, problems: [], statements: [], start: table, result: table };
    return { script, datasets: decidedBy.datasets };
  });
  return { ...checked, states: new Map(found.map(({ state }) => [scanIdOf(state), state])) };
}

/** One dataset can be reached as of two writes, so these scans go by the write. */
function scanIdOf({ dataset }: FoundRows['state']): number {
  return dataset.writeIndex;
}

function recordsTable(context: Context, { state, ordinals, attributes }: FoundRows, isList: boolean): Table {
  const table = datasetTable(context, state.dataset);
  const { relation: scan, columns, hidden } = table;
  const [ordinal] = scan.order;
  if (scan.op !== 'scan' || ordinal === undefined) throw new Error('A dataset is a scan in the order of its ordinals.');
  const isFound = (value: Sql): Sql => sql`(${value} IN (${unionAll(ordinals)}))`;
  const condition = unary(read(ordinal.column), types.boolean, isFound);
  const { order } = scan;
  const input = { ...scan, dataset: scanIdOf(state) };
  // The engine makes a join of that condition, which loses the order.
  const relation: Relation = { op: 'sort', input: { op: 'filter', input, condition, order }, order };
  const places = PLACE_COLUMNS.flatMap((name): [string, Column][] => {
    const own = hiddenNameIn(name, (taken) => columns.has(taken));
    const column = hidden.get(own);
    return column ? [[isList ? name : own, column]] : [];
  });
  const giving = [...columns].filter(([, { sources }]) => [...sources].some((id) => attributes.has(id)));
  // The record's number stays in sight beside the values, however wide the dataset is.
  if (!isList) return { ...table, relation, columns: new Map([...giving, ...places.slice(-1), ...columns, ...places]) };
  const name = context.define(literal(state.dataset.name, types.string));
  return {
    ...table,
    relation: compute(relation, [name]),
    columns: new Map([['dataset', name.column], ...places]),
    hidden: new Map(),
  };
}

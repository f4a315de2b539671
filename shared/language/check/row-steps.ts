import { types } from '../../data-type.ts';
import { sql } from '../../sql.ts';
import { implementationOf } from '../functions/index.ts';
import {
  ascending,
  compute,
  mergeSources,
  read,
  sourcesOf,
  unary,
  type Column,
  type Relation,
  type Definition,
  type SortKey,
  type Value,
} from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, StatementOf } from '../syntax.ts';
import { checkCondition, checkExpression } from './check-expression.ts';
import { chooseColumns } from './columns.ts';
import { scopeOf, type Scope } from './scope.ts';
import type { Context } from './context.ts';
import { withoutRemovedInputs } from './kept-inputs.ts';
import type { Table } from './table.ts';

export function filterTable(table: Table, condition: Value): Table {
  const { relation: input } = table;
  const rowSources = mergeSources([table.rowSources, sourcesOf(condition)]);
  return { ...table, relation: { op: 'filter', input, condition, order: input.order }, rowSources };
}

/** Ties keep the order that they had. */
export function sortTable(table: Table, keys: readonly SortKey[]): Table {
  const { relation: input } = table;
  const order = [...keys, ...input.order].filter(
    (key, place, all) => all.findIndex(({ column }) => column.id === key.column.id) === place,
  );
  const orderSources = mergeSources([table.orderSources, ...keys.map(({ column }) => column.sources)]);
  return { ...table, relation: { op: 'sort', input, order }, orderSources };
}

export function checkFilter({ condition, span }: StatementOf<'filter'>, table: Table, context: Context): Table {
  const scope = scopeOf(context, table);
  const test = checkCondition(condition, scope, 'FILTER');
  const result = withoutRemovedInputs(filterTable(table, test), test);
  context.watchConversions(table.relation, scope.conversions);
  if (context.project !== null) context.watch({ kind: 'filter', relation: result.relation, span });
  return result;
}

/** A constant is most likely a column's name in the wrong quotes. */
function checkKey(expression: Expression, scope: Scope, outcome: string): Value {
  const value = checkExpression(expression, scope);
  if (value.kind !== 'literal') return value;
  const hint = 'Name a column, in double quotes if need be.';
  throw new ScriptError(expression.span, `This is the same in every row, so it ${outcome}.`, hint);
}

export function checkOrder(statement: StatementOf<'order'>, table: Table, context: Context): Table {
  const scope = scopeOf(context, table);
  const definitions: Definition[] = [];
  const keys = statement.keys.map(({ expression, descending, nullsFirst }) => {
    const value = checkKey(expression, scope, 'orders nothing');
    return { column: context.columnOf(value, definitions), descending, nullsFirst };
  });
  context.watchConversions(table.relation, scope.conversions);
  return sortTable({ ...table, relation: compute(table.relation, definitions) }, keys);
}

/** Without BY, rows are equal if all their columns are, the system attributes apart. */
export function checkDistinct({ keys: items, span }: StatementOf<'distinct'>, table: Table, context: Context): Table {
  const scope = scopeOf(context, table);
  const definitions: Definition[] = [];
  const keys = (items ?? [{ kind: 'star', qualifier: null, span } as const]).flatMap((item) =>
    item.kind === 'expression'
      ? context.columnOf(checkKey(item.expression, scope, 'tells no rows apart'), definitions)
      : chooseColumns(context, table, [item]).map(({ column }) => column),
  );
  context.watchConversions(table.relation, scope.conversions);
  const input = compute(table.relation, definitions);
  // The order decides which of the equal rows is kept.
  const rowSources = mergeSources([table.rowSources, table.orderSources, ...keys.map(({ sources }) => sources)]);
  return {
    ...table,
    relation: { op: 'distinct', input, keys, order: input.order },
    key: items ? keys : table.key,
    rowSources,
  };
}

export function checkLimit({ count }: StatementOf<'limit'>, table: Table, context: Context): Table {
  const { relation: input } = table;
  // The order now decides which rows exist.
  const rowSources = mergeSources([table.rowSources, table.orderSources]);
  const relation: Relation = { op: 'limit', input, count, order: input.order };
  return {
    ...table,
    relation: input.order.length > MAX_ORDER_KEYS ? renumbered(context, relation).relation : relation,
    rowSources,
  };
}

/** Each sort adds its keys to those that break its ties. Past this many, a LIMIT replaces them with the row's number. */
const MAX_ORDER_KEYS = 8;

/** The rows in the order of a new column, which counts them from 1. */
export function renumbered(context: Context, input: Relation): Readonly<{ relation: Relation; number: Column }> {
  const number = context.define({
    kind: 'call',
    operation: implementationOf('row_number'),
    args: [],
    type: types.long,
  });
  const numbered: Relation = {
    op: 'window',
    input,
    keys: [],
    within: [],
    frame: null,
    definitions: [number],
    order: input.order,
  };
  return { relation: { op: 'sort', input: numbered, order: [ascending(number.column)] }, number: number.column };
}

const LOTS = 1e9;

/** Rows are drawn by a hash of their identity, so the same ones come each time. They keep their order. */
export function checkSample({ size, isPercent, seed }: StatementOf<'sample'>, table: Table, context: Context): Table {
  const lot = unary(
    read(table.identity),
    types.long,
    (identity) => sql`CAST(hash(${identity}, ${String(seed)}) % ${LOTS} AS BIGINT)`,
  );
  if (isPercent)
    return filterTable(
      table,
      unary(lot, types.boolean, (drawn) => sql`(${drawn} < ${Math.round((size * LOTS) / 100)})`),
    );
  const definition = context.define(lot);
  const { order } = table.relation;
  const shuffled: Relation = {
    op: 'sort',
    input: compute(table.relation, [definition]),
    order: [ascending(definition.column), ...order],
  };
  const drawn: Relation = { op: 'limit', input: shuffled, count: size, order: shuffled.order };
  return {
    ...table,
    relation: { op: 'sort', input: drawn, order },
    rowSources: mergeSources([table.rowSources, sourcesOf(lot)]),
  };
}

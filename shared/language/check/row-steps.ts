import { types } from '../../data-type.ts';
import { sql } from '../../sql.ts';
import {
  ascending,
  compute,
  mergeSources,
  read,
  sourcesOf,
  unary,
  type Relation,
  type Definition,
  type SortKey,
  type Value,
} from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { StatementOf } from '../syntax.ts';
import { checkCondition, checkExpression } from './check-expression.ts';
import { scopeOf } from './scope.ts';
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

export function checkOrder(statement: StatementOf<'order'>, table: Table, context: Context): Table {
  const scope = scopeOf(context, table);
  const definitions: Definition[] = [];
  const keys = statement.keys.map(({ expression, descending, nullsFirst }) => {
    const value = checkExpression(expression, scope);
    if (value.kind === 'literal') {
      throw new ScriptError(
        expression.span,
        'This is the same in every row, so it orders nothing.',
        'Name a column, in double quotes if need be.',
      );
    }
    return { column: context.columnOf(value, definitions), descending, nullsFirst };
  });
  context.watchConversions(table.relation, scope.conversions);
  return sortTable({ ...table, relation: compute(table.relation, definitions) }, keys);
}

export function checkLimit({ count }: StatementOf<'limit'>, table: Table): Table {
  const { relation: input } = table;
  // The order now decides which rows exist.
  const rowSources = mergeSources([table.rowSources, table.orderSources]);
  return { ...table, relation: { op: 'limit', input, count, order: input.order }, rowSources };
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

import { compute, mergeSources, sourcesOf, type Definition, type SortKey, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { StatementOf } from '../syntax.ts';
import { checkCondition, checkExpression, scopeOf } from './check-expression.ts';
import type { Context } from './context.ts';
import type { Table } from './table.ts';

export function filterTable(table: Table, condition: Value): Table {
  const { relation: input } = table;
  const rowSources = mergeSources([table.rowSources, sourcesOf(condition)]);
  return { ...table, relation: { op: 'filter', input, condition, order: input.order }, rowSources };
}

/** Ties keep the order that they had. */
export function sortTable(table: Table, keys: readonly SortKey[]): Table {
  const { relation: input } = table;
  const orderSources = mergeSources([table.orderSources, ...keys.map(({ column }) => column.sources)]);
  return { ...table, relation: { op: 'sort', input, order: [...keys, ...input.order] }, orderSources };
}

export function checkFilter({ condition, span }: StatementOf<'filter'>, table: Table, context: Context): Table {
  const scope = scopeOf(context, table);
  const result = filterTable(table, checkCondition(condition, scope, 'FILTER'));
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

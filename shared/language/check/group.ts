import {
  ascending,
  compute,
  mergeSources,
  read,
  sourcesOf,
  type Column,
  type Definition,
  type Relation,
  type Value,
} from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { NamedExpression, StatementOf } from '../syntax.ts';
import { checkExpression, scopeOf, type Scope } from './check-expression.ts';
import type { Context } from './context.ts';
import { outputName, outputValue, repeatedName } from './select.ts';
import { tupleText, withSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';

export function checkGroup(statement: StatementOf<'group'>, table: Table, context: Context): Table {
  const inner = scopeOf(context, table);
  const columns = new Map<string, Column>();
  const afterwards: Definition[] = [];
  const addOutput = (item: NamedExpression, value: Value): void => {
    const name = outputName(context, item);
    if (columns.has(name.text)) throw repeatedName(name);
    columns.set(name.text, context.columnOf(outputValue(context, name, value), afterwards));
    if (name.text === 'tamr_id') context.assignedId = name.span;
  };

  context.assignedId = null;
  const keys = statement.keys.map((item) => {
    const key = context.define(checkExpression(item.expression, inner));
    addOutput(item, read(key.column));
    return key;
  });

  const aggregates: Definition[] = [];
  const outer: Scope = {
    ...inner,
    conversions: [],
    grouping: { inner, add: (aggregate) => context.columnOf(aggregate, aggregates) },
    column(reference) {
      const earlier = reference.qualifier ? undefined : columns.get(reference.name.text);
      if (earlier !== undefined) return earlier;
      const { id } = inner.column(reference);
      const key = keys.find(({ value }) => value.kind === 'column' && value.column.id === id);
      if (key !== undefined) return key.column;
      const hint = 'List it after BY, or put it inside an aggregate such as max(…).';
      throw new ScriptError(reference.span, `"${reference.name.text}" can have several values in one group.`, hint);
    },
  };
  for (const item of statement.aggregates) {
    const value = checkExpression(item.expression, outer);
    addOutput(item, value);
  }

  const keyColumns = keys.map(({ column }) => column);
  const identity = context.columnOf(tupleText(keyColumns), afterwards);
  const grouped: Relation = { op: 'group', input: table.relation, keys, aggregates, order: keyColumns.map(ascending) };
  const relation = compute(grouped, afterwards);
  context.watchConversions(table.relation, inner.conversions);
  context.watchConversions(relation, outer.conversions);
  const keySources = sourcesOf(...keys.map(({ value }) => value));
  const result: Table = {
    relation,
    columns,
    hidden: new Map(),
    aliases: new Map(),
    identity,
    origin: null,
    key: keyColumns,
    rowSources: mergeSources([table.rowSources, keySources]),
    orderSources: keySources,
  };
  return withSystemAttributes(context, result, null);
}

import { arrayOf } from '../../data-type.ts';
import { implementationOf } from '../functions/index.ts';
import { ascending, compute, mergeSources, noSources, read, sourcesOf } from '../plan.ts';
import type { Column, Definition, Operation, Relation, RelationOf, Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { NamedExpression, StatementOf } from '../syntax.ts';
import { checkExpression } from './check-expression.ts';
import { successor } from './columns.ts';
import type { Context } from './context.ts';
import { overColumns, pickedFraction } from './fractions.ts';
import { scopeOf, type Scope } from './scope.ts';
import { outputName, outputValue, repeatedName } from './select.ts';
import { tupleText, withSystemAttributes } from './system-attributes.ts';
import type { Columns, Table } from './table.ts';

/** Builds a GROUP BY step from keys and aggregates. */
export class Grouping {
  readonly keys: Definition[] = [];
  /** Evaluated once for each group. */
  readonly afterwards: Definition[] = [];
  readonly #aggregates: Definition[] = [];
  readonly #context: Context;
  readonly #table: Table;

  constructor(context: Context, table: Table) {
    this.#context = context;
    this.#table = table;
  }

  addKey(value: Value): Column {
    const key = this.#context.define(value);
    this.keys.push(key);
    if (value.kind !== 'column') return key.column;
    const { id, standsFor, copyOf, original = id } = value.column;
    return { ...key.column, standsFor, copyOf, original };
  }

  /** A key that is a quotient takes the fraction of one of its group's rows. */
  withKeyFraction(key: Column): Column {
    const value = this.keys.find(({ column }) => column.id === key.id)?.value;
    const pick = (record: Value): Column =>
      this.add({ kind: 'call', operation: implementationOf('min'), args: [record], type: record.type });
    const fraction = value && pickedFraction(value, pick);
    if (fraction === undefined) return key;
    return { ...key, fraction: overColumns(fraction, (operand) => this.#context.columnOf(operand, this.afterwards)) };
  }

  add(aggregate: Value): Column {
    const order = aggregate.kind === 'call' && aggregate.operation.ordered ? this.#table.orderSources : noSources;
    const column = this.#context.newColumn(aggregate.type, mergeSources([sourcesOf(aggregate), order]));
    this.#aggregates.push({ column, value: aggregate });
    return column;
  }

  /** An array for each group, which keeps the column's properties. */
  gather(column: Column, operation: Operation, value: Value, element = value.type): Column {
    return {
      ...this.add({ kind: 'call', operation, args: [value], type: arrayOf(element) }),
      standsFor: column.standsFor,
    };
  }

  isAggregate({ id }: Column): boolean {
    return this.#aggregates.some(({ column }) => column.id === id);
  }

  /** A grouping with the same keys so far, over rows that have been made from the table's. */
  over(relation: Relation): Grouping {
    const other = new Grouping(this.#context, { ...this.#table, relation });
    other.keys.push(...this.keys);
    return other;
  }

  relation(): RelationOf<'group'> {
    const order = this.keys.map(({ column }) => ascending(column));
    return { op: 'group', input: this.#table.relation, keys: this.keys, aggregates: this.#aggregates, order };
  }

  /** `grouped` may be a pivot, whose rows no longer have the last key. */
  finish(columns: Columns, grouped: Relation = this.relation()): Table {
    const { keys, afterwards } = this;
    const { rowSources } = this.#table;
    const keyColumns = grouped.order.map(({ column }) => column);
    const identity = this.#context.columnOf(tupleText(keyColumns), afterwards);
    const keySources = mergeSources(keys.map(({ column }) => column.sources));
    return {
      relation: compute(grouped, afterwards),
      columns,
      hidden: new Map(),
      aliases: new Map(),
      identity,
      origin: null,
      key: keyColumns,
      rowSources: mergeSources([rowSources, keySources]),
      orderSources: keySources,
    };
  }
}

function addOutput(
  context: Context,
  grouping: Grouping,
  columns: Map<string, Column>,
  item: NamedExpression,
  value: Value,
): void {
  const name = outputName(context, item);
  if (columns.has(name.text)) throw repeatedName(name);
  columns.set(name.text, context.columnOf(outputValue(context, name, value), grouping.afterwards));
  if (name.text === 'tamr_id') context.assignedId = name.span;
}

export function checkKeys(
  items: readonly NamedExpression[],
  grouping: Grouping,
  table: Table,
  scope: Scope,
): Map<string, Column> {
  const { context } = scope;
  const columns = new Map<string, Column>();
  context.assignedId = null;
  for (const item of items) {
    const value = checkExpression(item.expression, scope);
    const key = successor(grouping.addKey(value), value, table.columns.get(item.alias?.text ?? ''));
    addOutput(context, grouping, columns, item, read(key));
  }
  return columns;
}

/** Where aggregates stand. They can read the keys, and the `columns` that the statement has made so far. */
export function aggregateScope(inner: Scope, grouping: Grouping, columns: Columns): Scope {
  return {
    ...inner,
    source: undefined,
    conversions: [],
    grouping: { statement: 'GROUP', isSorted: false, inner, add: (aggregate) => grouping.add(aggregate) },
    column(reference) {
      const earlier = reference.qualifier ? undefined : columns.get(reference.name.text);
      if (earlier !== undefined) return earlier;
      const { id } = inner.column(reference);
      const key = grouping.keys.find(({ value }) => value.kind === 'column' && value.column.id === id);
      if (key !== undefined) return key.column;
      const hint = 'List it after BY, or put it inside an aggregate such as max(…).';
      throw new ScriptError(reference.span, `"${reference.name.text}" can have several values in one group.`, hint);
    },
  };
}

export function checkGroup(statement: StatementOf<'group'>, table: Table, context: Context): Table {
  const inner = scopeOf(context, table);
  const grouping = new Grouping(context, table);
  const columns = checkKeys(statement.keys, grouping, table, inner);
  for (const [name, column] of columns) columns.set(name, grouping.withKeyFraction(column));
  const outer = aggregateScope(inner, grouping, columns);
  for (const item of statement.aggregates)
    addOutput(context, grouping, columns, item, checkExpression(item.expression, outer));
  const result = grouping.finish(columns);
  context.watchConversions(table.relation, inner.conversions);
  context.watchConversions(result.relation, outer.conversions);
  return withSystemAttributes(context, result, null);
}

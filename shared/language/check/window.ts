import { sql } from '../../sql.ts';
import { isNumeric, types } from '../../data-type.ts';
import { isMoment } from '../../widen.ts';
import { isEmpty } from '../functions/nulls.ts';
import { binary, compute, mergeSources, noSources, read, sourcesOf, unary, withOperation } from '../plan.ts';
import type { Column, Definition, Operation, Relation, SortKey, Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, FrameBound, SortItem, StatementOf, WindowFrame } from '../syntax.ts';
import { checkExpression } from './check-expression.ts';
import { changeColumns, chooseColumns, successor } from './columns.ts';
import type { Context } from './context.ts';
import { pickedFraction } from './fractions.ts';
import { alsoKnowing, scopeOf, type Scope } from './scope.ts';
import { outputName, outputValue, repeatedName } from './select.ts';
import type { Table } from './table.ts';

/** Near enough to tell which of two bounds is the earlier. */
const SECONDS = { second: 1, day: 86_400, month: 2_629_800 };

type Window = Readonly<{
  scope: Scope;
  /** Makes a column of an aggregate or window function. */
  add: (value: Value) => Column;
  /** The rows with every column that has been added. */
  finish(): Relation;
}>;

function openWindow(
  context: Context,
  table: Table,
  by: readonly Expression[],
  order: readonly SortItem[],
  frame: WindowFrame | null,
): Window {
  const scope = scopeOf(context, table);
  const prepared: Definition[] = [];
  const columnOf = (expression: Expression): Column => context.columnOf(checkExpression(expression, scope), prepared);
  const keys = by.map(columnOf);
  const within = order.map(({ expression, ...direction }): SortKey => ({ ...direction, column: columnOf(expression) }));
  if (frame) checkFrame(frame, within);
  const deciding = [...keys, ...within.map(({ column }) => column)].map(({ sources }) => sources);
  const definitions: Definition[] = [];
  return {
    scope,
    add: (aggregate) => {
      // Which rows are in a frame of ROWS depends on how ties are ordered.
      const value = frame?.unit === 'rows' ? withOperation(aggregate, { ordered: true }) : aggregate;
      const ties = value.kind === 'call' && value.operation.ordered ? table.orderSources : noSources;
      const column = context.newColumn(value.type, mergeSources([sourcesOf(value), ...deciding, ties]));
      definitions.push({ column, value });
      return column;
    },
    finish: () => {
      const input = compute(table.relation, prepared);
      context.watchConversions(input, scope.conversions);
      return { op: 'window', input, keys, within, frame, definitions, order: input.order };
    },
  };
}

function checkFrame({ unit, start, end, span }: WindowFrame, within: readonly SortKey[]): void {
  const placeOf = ({ distance, timeUnit, follows }: FrameBound): number =>
    Number(distance ?? Infinity) *
    (timeUnit
      ? timeUnit.size * SECONDS[timeUnit.base]
      : unit === 'range' && within[0]?.column.type.kind === 'date'
        ? SECONDS.day
        : 1) *
    (follows ? 1 : -1);
  if (placeOf(start) > placeOf(end) || placeOf(start) === Infinity || placeOf(end) === -Infinity)
    throw new ScriptError(span, 'This frame ends before it starts.', 'Write the earlier bound first.');
  const measured = [start, end].filter(({ distance }) => Number(distance) > 0);
  if (unit === 'rows' || measured.length === 0) return;
  const type = within.length === 1 ? within[0]?.column.type : undefined;
  if (type === undefined || !(isMoment(type) || isNumeric(type)))
    throw new ScriptError(
      span,
      'RANGE needs ORDER BY with one date, timestamp or number.',
      'To count rows, write ROWS.',
    );
  for (const { distance, timeUnit } of measured) {
    if (isNumeric(type) && timeUnit)
      throw new ScriptError(span, 'The rows are ordered by a number, so RANGE takes no unit of time.');
    if (isMoment(type) && !timeUnit && (type.kind !== 'date' || distance?.includes('.')))
      throw new ScriptError(
        span,
        'RANGE needs a whole number and a unit of time here.',
        'Write RANGE 6 DAYS PRECEDING.',
      );
  }
}

export function checkWindow(
  { items, keys, order, frame }: StatementOf<'window'>,
  table: Table,
  context: Context,
): Table {
  const window = openWindow(context, table, keys, order, frame);
  const listed = new Map<string, Column>();
  const afterwards: Definition[] = [];
  const grouping = { statement: 'WINDOW', isSorted: order.length > 0, inner: window.scope, add: window.add } as const;
  const scope: Scope = { ...alsoKnowing(window.scope, table, listed), conversions: [], grouping };
  for (const item of items) {
    const name = outputName(context, item);
    if (listed.has(name.text)) throw repeatedName(name);
    const value = outputValue(context, name, checkExpression(item.expression, scope));
    listed.set(name.text, successor(context.columnOf(value, afterwards), value, table.columns.get(name.text)));
    if (name.text === 'tamr_id') context.assignedId = name.span;
  }
  const relation = compute(window.finish(), afterwards);
  context.watchConversions(relation, scope.conversions);
  return { ...table, relation, columns: new Map([...table.columns, ...listed]) };
}

/** FILL … DOWN and FILL … UP. An empty value with nothing to take stays as it is. */
export function checkFillAlong(
  { columns, upwards, keys }: StatementOf<'fill-along'>,
  table: Table,
  context: Context,
): Table {
  const window = openWindow(context, table, keys, [], null);
  const chosen = chooseColumns(context, table, columns);
  const toSql: Operation['toSql'] = ([value], _, rows) => rows.nearest(value?.sql ?? sql`NULL`, upwards);
  const nearest = (value: Value): Column =>
    window.add({
      kind: 'call',
      type: value.type.kind === 'null' ? types.string : value.type,
      args: [value],
      operation: { toSql, ordered: true, streams: !upwards, takesFrom: 'nearest value' },
    });
  const filled = new Map(
    chosen.map(({ text, column }): [string, Value] => {
      const [own, { type }] = [read(column), column];
      const unlessEmpty =
        type.kind === 'null'
          ? own
          : unary(own, type, (value) => sql`CASE WHEN NOT ${isEmpty({ sql: value, type })} THEN ${value} END`);
      const value = binary(read(nearest(unlessEmpty)), own, type, (a, b) => sql`coalesce(${a}, ${b})`);
      return [text, { ...value, fraction: pickedFraction(own, nearest) }];
    }),
  );
  const input = { ...table, relation: window.finish() };
  return changeColumns(context, input, chosen, ({ text, column }) => filled.get(text) ?? read(column));
}

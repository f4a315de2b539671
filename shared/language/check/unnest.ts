import { arrayOf, elementOf, types } from '../../data-type.ts';
import { sql, sqlList, sqlType } from '../../sql.ts';
import {
  ascending,
  call,
  compute,
  mergeSources,
  read,
  sourcesOf,
  unary,
  type Column,
  type Definition,
  type Value,
} from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, StatementOf } from '../syntax.ts';
import { operandOf } from './check-expression.ts';
import { coerce } from './coerce.ts';
import { isKeptUp, refuseKeptUp, successor } from './columns.ts';
import type { Context } from './context.ts';
import { hashOfPair, withIdentity } from './identity.ts';
import { recording, scopeOf } from './scope.ts';
import { outputName } from './select.ts';
import type { Columns, Table } from './table.ts';
import { alignRows } from './written-rows.ts';

/** Each row becomes one row for each of `places`, in that order. */
function unnested(
  context: Context,
  table: Table,
  places: Value,
  arrays: readonly Definition[],
  columns: Columns,
): Table {
  const { relation: input } = table;
  const place = context.newColumn(types.long);
  const relation = {
    op: 'unnest',
    input,
    arrays: [...arrays, { column: place, value: places }],
    order: [...input.order, ascending(place)],
  } as const;
  const rowSources = mergeSources([table.rowSources, sourcesOf(places)]);
  return withIdentity(context, { ...table, relation, columns, rowSources }, (own) => hashOfPair(own, read(place)));
}

function elementsOf(context: Context, name: Name, value: Value): Definition {
  refuseKeptUp(context, name, 'made by this statement');
  return { column: context.newColumn(elementOf(value.type), sourcesOf(value)), value };
}

export function checkExplode({ item, outer }: StatementOf<'explode'>, table: Table, context: Context): Table {
  if (item.alias === null && item.expression.kind !== 'column') {
    throw new ScriptError(item.expression.span, 'The elements need a name.', 'Write EXPLODE … AS name.');
  }
  const scope = scopeOf(context, table);
  const written = coerce(operandOf(item.expression, scope), 'array', 'EXPLODE');
  context.watchConversions(table.relation, scope.conversions);
  const definitions: Definition[] = [];
  const define = (value: Value): Value => read(context.columnOf(value, definitions));
  const given = define(written);
  const { type } = given;
  const array = outer
    ? define(
        unary(
          given,
          type,
          (all) => sql`CASE WHEN len(${all}) > 0 THEN ${all} ELSE CAST([NULL] AS ${sqlType(type)}) END`,
        ),
      )
    : given;
  const name = outputName(context, item);
  const elements = elementsOf(context, name, array);
  const column: Column =
    written.kind === 'column'
      ? { ...elements.column, standsFor: written.column.standsFor }
      : successor(elements.column, written, table.columns.get(name.text));
  const places = unary(array, arrayOf(types.long), (all) => sql`range(len(${all}))`);
  const input = { ...table, relation: compute(table.relation, definitions) };
  return unnested(context, input, places, [elements], new Map(table.columns).set(name.text, column));
}

export function checkUnpivot({ rows }: StatementOf<'unpivot'>, table: Table, context: Context): Table {
  const { scope, mentioned } = recording(scopeOf(context, table), table);
  const outputs = alignRows(rows, scope);
  context.watchConversions(table.relation, scope.conversions);
  const columns = new Map([...table.columns].filter(([name]) => !mentioned.has(name) || isKeptUp(context, name)));
  const arrays = outputs.map(({ name, type, values }) => {
    const elements = elementsOf(
      context,
      name,
      call(
        (args) => sql`CAST([${sqlList(args.map((one) => one.sql))}] AS ${sqlType(arrayOf(type))})`,
        values,
        arrayOf(type),
      ),
    );
    columns.set(name.text, elements.column);
    return elements;
  });
  return unnested(
    context,
    table,
    call(() => sql`range(${rows.length})`, [], arrayOf(types.long)),
    arrays,
    columns,
  );
}

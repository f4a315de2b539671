import { arrayOf, elementOf, types, type DataType } from '../../data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import type { Series } from '../functions/define.ts';
import {
  ascending,
  binary,
  call,
  compute,
  literal,
  mergeSources,
  noSources,
  read,
  sourcesOf,
  unary,
  type Column,
  type Definition,
  type Operation,
  type Relation,
  type Value,
} from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, StatementOf } from '../syntax.ts';
import { operandOf } from './check-expression.ts';
import { coerce } from './coerce.ts';
import { chooseColumns, isSystemColumn, refuseBlank, refuseSystemColumn, successor, takenName } from './columns.ts';
import type { Context } from './context.ts';
import { hashOfPair, withIdentity } from './identity.ts';
import { recording, scopeOf } from './scope.ts';
import { outputName } from './select.ts';
import type { Columns, Table } from './table.ts';
import { sharedType, valueAs } from './unite.ts';
import { alignRows, withFractionsByPlace } from './written-rows.ts';

/** A series is made in blocks of this many rows, so that no array is long. */
const SERIES_BLOCK = 2048;

/** Each row becomes one row for each of `places`, in that order. */
function unnest(
  context: Context,
  input: Relation,
  places: Value,
  arrays: readonly Definition[] = [],
): { relation: Relation; place: Value } {
  const place = context.newColumn(types.long);
  const order = [...input.order, ascending(place)];
  return {
    relation: { op: 'unnest', input, arrays: [...arrays, { column: place, value: places }], order },
    place: read(place),
  };
}

/** The table with its rows multiplied. A new row's identity comes from its place, or from the column that tells them apart. */
function unnested(
  context: Context,
  table: Table,
  places: Value,
  arrays: readonly Definition[],
  columns: Columns,
  distinguishedBy?: Column,
): Table {
  const { relation, place } = unnest(context, table.relation, places, arrays);
  const rowSources = mergeSources([table.rowSources, sourcesOf(places)]);
  const own = distinguishedBy ? read(distinguishedBy) : place;
  return withIdentity(context, { ...table, relation, columns, rowSources }, (identity) => hashOfPair(identity, own));
}

function explodeSeries(
  context: Context,
  table: Table,
  name: Name,
  { args, type }: Extract<Value, { kind: 'call' }>,
  series: Series,
  outer: boolean,
): Table {
  refuseSystemColumn(context, name, 'made by this statement');
  const definitions: Definition[] = [];
  const bounds = args.map((one) => (one.kind === 'literal' ? one : read(context.columnOf(one, definitions))));
  const count = read(context.columnOf(call(series.count, bounds, types.long), definitions));
  const rows = (length: Sql): Sql => (outer ? sql`greatest(${length}, 1)` : length);
  const places = arrayOf(types.long);
  const starts = unary(count, places, (length) => sql`range(0, ${rows(length)}, ${SERIES_BLOCK})`);
  const blocks = unnest(context, compute(table.relation, definitions), starts);
  const inBlock = binary(
    blocks.place,
    count,
    places,
    (start, length) => sql`range(${start}, least(${start} + ${SERIES_BLOCK}, ${rows(length)}))`,
  );
  const { relation, place } = unnest(context, blocks.relation, inBlock);
  const toSql: Operation['toSql'] = ([at, length, ...others]) => {
    const value = series.nth(others, at?.sql ?? sql`NULL`, elementOf(type));
    return outer ? sql`CASE WHEN ${length?.sql ?? null} > 0 THEN ${value} END` : value;
  };
  const element = context.define(
    call(toSql, [place, outer ? count : literal(null, types.long), ...bounds], elementOf(type)),
  );
  const result = {
    ...table,
    relation: compute(relation, [element]),
    columns: new Map(table.columns).set(name.text, { ...element.column, sources: sourcesOf(count) }),
    rowSources: mergeSources([table.rowSources, sourcesOf(count)]),
  };
  return withIdentity(context, result, (identity) => hashOfPair(identity, place));
}

function elementsOf(context: Context, name: Name, value: Value): Definition {
  refuseSystemColumn(context, name, 'made by this statement');
  return { column: context.newColumn(elementOf(value.type), sourcesOf(value)), value };
}

export function checkExplode({ item, outer }: StatementOf<'explode'>, table: Table, context: Context): Table {
  if (item.alias === null && item.expression.kind !== 'column' && item.expression.kind !== 'field') {
    throw new ScriptError(item.expression.span, 'The elements need a name.', 'Write EXPLODE … AS name.');
  }
  const scope = scopeOf(context, table);
  const written = coerce(operandOf(item.expression, scope), 'array', 'EXPLODE');
  context.watchConversions(table.relation, scope.conversions);
  if (written.kind === 'call' && written.operation.series)
    return explodeSeries(context, table, outputName(context, item), written, written.operation.series, outer);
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
  const columns = new Map([...table.columns].filter(([name]) => !mentioned.has(name) || isSystemColumn(context, name)));
  const arrays = outputs.map(({ name, type, values }) => {
    const elements = elementsOf(context, name, arrayValue(values, type));
    columns.set(name.text, elements.column);
    return elements;
  });
  return withFractionsByPlace(context, unnested(context, table, placesUpTo(rows.length), arrays, columns), outputs);
}

export function checkUnpivotColumns(statement: StatementOf<'unpivot-columns'>, table: Table, context: Context): Table {
  const excepted = new Set(chooseColumns(context, table, statement.except).map(({ text }) => text));
  const chosen = chooseColumns(context, table, statement.columns).filter(({ text }) => !excepted.has(text));
  if (chosen.length === 0) throw new ScriptError(statement.span, 'This leaves no column to turn into rows.');
  const columns = new Map(table.columns);
  for (const one of chosen) {
    refuseSystemColumn(context, one, 'turned into rows');
    columns.delete(one.text);
  }
  const add = (name: Name, values: readonly Value[], type: DataType): Definition => {
    refuseBlank(name);
    if (columns.has(name.text)) throw takenName(name);
    const elements = elementsOf(context, name, arrayValue(values, type));
    columns.set(name.text, elements.column);
    return elements;
  };
  const sources = chosen.map(({ column }) => column);
  const type = sharedType(context, sources);
  const names = add(
    statement.name,
    chosen.map(({ text }) => literal(text, types.string)),
    types.string,
  );
  const values = add(
    statement.value,
    sources.map((column) => valueAs(context, column, type)),
    type,
  );
  columns.set(statement.value.text, {
    ...values.column,
    standsFor: mergeSources(sources.map(({ standsFor }) => standsFor ?? noSources)),
  });
  // A row is known by its column's name, which stays the same when a later file brings more columns.
  const result = unnested(context, table, placesUpTo(chosen.length), [names, values], columns, names.column);
  return withFractionsByPlace(context, result, [{ name: statement.value, written: sources.map(read) }]);
}

function arrayValue(values: readonly Value[], element: DataType): Value {
  const type = arrayOf(element);
  return call((args) => sql`CAST([${sqlList(args.map((one) => one.sql))}] AS ${sqlType(type)})`, values, type);
}

function placesUpTo(count: number): Value {
  return call(() => sql`range(${count})`, [], arrayOf(types.long));
}

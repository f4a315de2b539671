import { types } from '../../data-type.ts';
import { freeName } from '../../names.ts';
import { sql, sqlList } from '../../sql.ts';
import {
  ascending,
  binary,
  call,
  columnsIn,
  compute,
  deferred,
  literal,
  mergeSources,
  read,
  sourcesOf,
} from '../plan.ts';
import type { Column, Definition, Operation, Relation, Sources, Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, Name, StatementOf } from '../syntax.ts';
import { bucketsOf, typoLimitsOf } from './buckets.ts';
import { checkCondition, checkExpression } from './check-expression.ts';
import { isSystemColumn } from './columns.ts';
import type { Context } from './context.ts';
import { Grouping } from './group.ts';
import { hashOfPair, withIdentity } from './identity.ts';
import { scopeOf, type Scope } from './scope.ts';
import { findOtherSource, type Source } from './source-table.ts';
import { systemValues } from './system-attributes.ts';
import { asJoined, type Columns, type Table } from './table.ts';

type Join = Pick<StatementOf<'join'>, 'join' | 'source' | 'alias' | 'condition' | 'span'> &
  Partial<Pick<StatementOf<'match'>, 'closeness'>>;

export function checkJoin(statement: StatementOf<'join'>, left: Table, context: Context): Table {
  return joinTables(statement, left, findOtherSource(context, statement.source), context);
}

/** A full join in which each row has one partner at most. */
export function checkMatch(statement: StatementOf<'match'>, left: Table, context: Context): Table {
  return joinTables({ ...statement, join: 'full' }, left, findOtherSource(context, statement.source), context);
}

/** The emitter builds these arrays itself, from one list of whole rows. */
const gatherInOrder: Operation = { ordered: true, gathers: true, toSql: ([value]) => value?.sql ?? sql`NULL` };

/** A left join with the other table, grouped by the columns that the condition reads. */
export function checkLookup(statement: StatementOf<'lookup'>, left: Table, context: Context): Table {
  const join = { ...statement, join: 'left' } as const;
  const found = findOtherSource(context, statement.source);
  const { table } = found;
  const condition = checkCondition(statement.condition, scopeBeside(context, left, aliasOf(join), table), 'ON');
  const readIds = new Set(columnsIn(condition).map(({ id }) => id));
  if (table.key?.every(({ id }) => readIds.has(id))) return joinTables(join, left, found, context);

  const grouping = new Grouping(context, table);
  const grouped = (columns: Columns): Columns =>
    new Map(
      Array.from(columns, ([name, column]) => [
        name,
        readIds.has(column.id) ? grouping.addKey(read(column)) : grouping.gather(column, gatherInOrder, read(column)),
      ]),
    );
  const [columns, hidden] = [grouped(table.columns), grouped(table.hidden)];
  return joinTables(join, left, { ...found, table: { ...grouping.finish(columns), hidden } }, context);
}

function aliasOf({ alias, source }: Join): Name {
  return alias ?? (source.kind === 'dataset' ? source.name : { text: 'metadata', span: source.span });
}

function scopeBeside(context: Context, left: Table, alias: Name, right: Table): Scope {
  return scopeOf(context, {
    ...left,
    aliases: new Map(left.aliases).set(alias.text, asJoined(right)),
  });
}

function joinTables(join: Join, given: Table, found: Source, context: Context): Table {
  const { join: kind, source, span } = join;
  const alias = aliasOf(join);
  // A script may join the properties again and again under one alias; its columns are not in the result.
  if (given.aliases.has(alias.text) && source.kind === 'dataset') {
    throw new ScriptError(
      alias.span,
      `A table is already joined as "${alias.text}".`,
      'Give this one another alias with AS.',
    );
  }
  const right = found.table;
  const propertyRead =
    source.kind === 'metadata' ? context.propertyReads.findLast(({ key }) => key === undefined) : undefined;
  const joined = asJoined(right);
  const scope = scopeBeside(context, given, alias, right);
  const condition = checkCondition(join.condition, scope, 'ON');
  const closeness = join.closeness?.map(({ expression, ...direction }) => ({
    ...direction,
    ...context.define(checkExpression(expression, scope)),
  }));
  const addsRows = kind === 'right' || kind === 'full';
  const left = addsRows ? withUnmatchedLast(context, given) : given;

  const rightIds = new Set([...joined.columns.values()].map((column) => column.id));
  const isRight = (column: Column): boolean => rightIds.has(column.id);
  const pinned = pinnedColumns(join.condition, { ...scope, conversions: [] }, isRight);
  for (const part of ['attribute', 'key'] as const) {
    const value = pinned.get(right.columns.get(part)?.id ?? -1);
    if (propertyRead === undefined || addsRows) break;
    if (value === null) propertyRead[part] = null;
    else if (value?.kind === 'literal' && value.type.kind === 'string') propertyRead[part] = value.text;
  }
  const onlyFilters = kind === 'semi' || kind === 'anti';
  const single = !addsRows && (right.key?.every((column) => pinned.has(column.id)) ?? false);
  const keepsOrder = single || onlyFilters;
  const order = keepsOrder ? left.relation.order : [...left.relation.order, ...right.relation.order];
  const relation: Relation = {
    op: 'join',
    kind,
    left: left.relation,
    right: right.relation,
    condition,
    single,
    closeness,
    buckets: bucketsOf(join.condition, (side) => checkExpression(side, { ...scope, conversions: [] }), isRight),
    typoLimits: typoLimitsOf(join.condition, (side) => checkExpression(side, { ...scope, conversions: [] }), isRight),
    order,
  };

  const reading = (wanted: (column: Column) => boolean): Scope['conversions'] =>
    scope.conversions.filter(({ input, reached }) => [input, ...reached].flatMap(columnsIn).every(wanted));
  context.watchConversions(
    left.relation,
    reading((column) => !isRight(column)),
  );
  context.watchConversions(
    right.relation,
    reading(isRight).filter(({ input }) => columnsIn(input).length > 0),
  );
  if (source.kind === 'metadata' && !addsRows && !onlyFilters) {
    const key = pinned.get(right.columns.get('key')?.id ?? -1);
    context.watch({
      kind: 'property-join',
      relation,
      span,
      matched: right.identity,
      key: key?.kind === 'literal' ? key.text : null,
    });
  }

  // Which row a joined value comes from depends on the condition.
  // In a MATCH it also depends on which rows came first.
  const rivalry = closeness
    ? [left.rowSources, left.orderSources, right.orderSources, ...closeness.map(({ column }) => column.sources)]
    : [];
  const deciding = mergeSources([sourcesOf(condition), right.rowSources, ...rivalry]);
  const rowSources = single && kind === 'left' ? left.rowSources : mergeSources([left.rowSources, deciding]);
  if (onlyFilters) return { ...left, relation, rowSources };
  const columns = new Map(left.columns);
  for (const [name, column] of source.kind === 'metadata' ? [] : withSources(right.columns, deciding)) {
    if (found.isLabel && isSystemColumn(context, name)) continue;
    const isTaken = columns.has(name) || left.hidden.has(name);
    columns.set(isTaken ? freeName(`${alias.text}.${name}`, (taken) => columns.has(taken)) : name, column);
  }
  const table: Table = {
    ...left,
    relation,
    columns,
    aliases: new Map(left.aliases).set(alias.text, { ...joined, columns: withSources(joined.columns, deciding) }),
    rowSources,
    orderSources: keepsOrder ? left.orderSources : mergeSources([left.orderSources, right.orderSources]),
  };
  if (single) return table;
  if (closeness) {
    // A left row stays itself, whichever partner it gets.
    const alone = hashOfPair(context.newTag(), read(right.identity));
    const matched = withIdentity(context, withMatchStatus(context, table, left, right, deciding), (own) =>
      firstPresent([own, alone]),
    );
    return withRightOrigins(context, matched, found);
  }
  // A row that matched is a new row, told apart by both sides. One that did not match stays itself.
  const other = read(right.identity);
  const alone = addsRows ? [hashOfPair(context.newTag(), other)] : [];
  const paired = withIdentity(context, table, (own) => firstPresent([hashOfPair(own, other), own, ...alone]));
  return addsRows ? withRightOrigins(context, paired, found) : paired;
}

function withMatchStatus(context: Context, table: Table, left: Table, right: Table, sources: Sources): Table {
  // The first key of the left side's order is a constant, so it is null only where there is no left row.
  const [hasLeft = left.identity] = left.relation.order.map(({ column }) => column);
  const value = binary(
    read(hasLeft),
    read(right.identity),
    types.string,
    (own, other) =>
      sql`CASE WHEN ${own} IS NULL THEN 'right only' WHEN ${other} IS NULL THEN 'left only' ELSE 'matched' END`,
  );
  const column = context.newColumn(types.string, sources);
  const columns = new Map(table.columns).set(
    freeName('match_status', (name) => table.columns.has(name)),
    column,
  );
  return { ...table, columns, relation: compute(table.relation, [{ column, value }]) };
}

function firstPresent(values: readonly Value[]): Value {
  return deferred(
    call((args) => sql`coalesce(${sqlList(args.map((one) => one.sql))})`, values, values[0]?.type ?? types.string),
  );
}

/** Whatever is constant on the left becomes a column, to be null in the rows that only the right side has. */
function withUnmatchedLast(context: Context, left: Table): Table {
  const definitions: Definition[] = [];
  const present = context.columnOf(literal('0', types.integer), definitions);
  const source = left.source && { ...left.source, id: read(context.columnOf(left.source.id, definitions)) };
  return {
    ...left,
    source,
    relation: { op: 'compute', input: left.relation, definitions, order: [ascending(present), ...left.relation.order] },
  };
}

/** Gives an unmatched right row the origin attributes of the right table. */
function withRightOrigins(context: Context, table: Table, { table: right, dataset, isLabel }: Source): Table {
  if (context.project === null) return table;
  const values = systemValues(context, context.project, right, dataset);
  const columns = new Map(table.columns);
  const definitions: Definition[] = [];
  for (const name of ['origin_source_name', 'origin_entity_id'] as const) {
    const [own, theirs] = [columns.get(name), isLabel ? right.columns.get(name) : undefined];
    if (own?.type.kind !== 'string') continue;
    columns.set(name, context.columnOf(firstPresent([read(own), theirs ? read(theirs) : values[name]]), definitions));
  }
  return { ...table, columns, relation: compute(table.relation, definitions) };
}

function withSources(columns: Columns, sources: Sources): Columns {
  return new Map(
    [...columns].map(([name, column]) => [name, { ...column, sources: mergeSources([column.sources, sources]) }]),
  );
}

/** By column ID: the one value that the condition allows a right column to have, for a given left row. */
function pinnedColumns(
  condition: Expression,
  scope: Scope,
  isRight: (column: Column) => boolean,
): Map<number, Value | null> {
  const pinned = new Map<number, Value | null>();
  const pin = (side: Expression, other: Expression | null): void => {
    if (side.kind !== 'column' || scope.readsField(side)) return;
    const column = scope.column(side);
    const value = other && checkExpression(other, scope);
    if (!isRight(column) || (value && columnsIn(value).some(isRight))) return;
    pinned.set(column.id, value);
  };
  const visit = (term: Expression): void => {
    if (term.kind === 'unary' && term.operator === 'IS NULL') pin(term.operand, null);
    if (term.kind !== 'binary') return;
    if (term.operator === 'AND') [term.left, term.right].forEach(visit);
    if (term.operator !== '==') return;
    pin(term.left, term.right);
    pin(term.right, term.left);
  };
  visit(condition);
  return pinned;
}

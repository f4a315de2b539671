import { sameType, types } from '../../data-type.ts';
import { freeName } from '../../names.ts';
import { sql } from '../../sql.ts';
import { binary, columnsIn, compute, mergeSources, read, sourcesOf } from '../plan.ts';
import type { Column, Definition, Relation, Sources, Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Expression, StatementOf } from '../syntax.ts';
import { checkCondition, checkExpression, scopeOf, type Scope } from './check-expression.ts';
import type { Context } from './context.ts';
import { sourceTable } from './source-table.ts';
import type { Columns, Table } from './table.ts';

export function checkJoin(statement: StatementOf<'join'>, left: Table, context: Context): Table {
  const { join: kind, source, span } = statement;
  const right = sourceTable(context, source);
  const alias = statement.alias ?? (source.kind === 'dataset' ? source.name : { text: 'metadata', span: source.span });
  // A script may join the properties again and again under one alias; its columns are not in the result.
  if (left.aliases.has(alias.text) && source.kind === 'dataset') {
    throw new ScriptError(
      alias.span,
      `A table is already joined as "${alias.text}".`,
      'Give this one another alias with AS.',
    );
  }
  const rightColumns = new Map([...right.columns, ...right.hidden]);
  const withAlias = (columns: Columns): Table['aliases'] => new Map([...left.aliases, [alias.text, columns]]);
  const scope = scopeOf(context, { ...left, aliases: withAlias(rightColumns) });
  const condition = checkCondition(statement.condition, scope, 'ON');

  const rightIds = new Set([...rightColumns.values()].map((column) => column.id));
  const isRight = (column: Column): boolean => rightIds.has(column.id);
  const pinned = pinnedColumns(statement.condition, { ...scope, conversions: [] }, isRight);
  const single = right.key?.every((column) => pinned.has(column.id)) ?? false;
  const order = single ? left.relation.order : [...left.relation.order, ...right.relation.order];
  const relation: Relation = { op: 'join', kind, left: left.relation, right: right.relation, condition, single, order };

  const reading = (wanted: (column: Column) => boolean): Scope['conversions'] =>
    scope.conversions.filter(({ input, reached }) => [input, ...reached].flatMap(columnsIn).every(wanted));
  context.watchConversions(
    left.relation,
    reading((column) => !isRight(column)),
  );
  context.watchConversions(right.relation, reading(isRight));
  if (source.kind === 'metadata') {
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
  const deciding = mergeSources([sourcesOf(condition), right.rowSources]);
  const joined = withSources(rightColumns, deciding);
  const columns = new Map(left.columns);
  for (const [name, column] of source.kind === 'metadata' ? [] : withSources(right.columns, deciding)) {
    columns.set(
      columns.has(name) || left.hidden.has(name)
        ? freeName(`${alias.text}.${name}`, (taken) => columns.has(taken))
        : name,
      column,
    );
  }
  const table: Table = {
    ...left,
    relation,
    columns,
    aliases: withAlias(joined),
    rowSources: single && kind === 'left' ? left.rowSources : mergeSources([left.rowSources, deciding]),
    orderSources: single ? left.orderSources : mergeSources([left.orderSources, right.orderSources]),
  };
  return single ? table : withPairIdentity(context, table, right.identity);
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
    if (side.kind !== 'column') return;
    const column = scope.column(side);
    const value = other && checkExpression(other, scope);
    if (!isRight(column) || (value && columnsIn(value).some(isRight))) return;
    // Two keys can be equal to one value once they are rounded to doubles.
    if (value?.type.kind !== 'double' || sameType(column.type, value.type)) pinned.set(column.id, value);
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

/** A row that matched is a new row, told apart by both sides. One that did not match stays itself. */
function withPairIdentity(context: Context, table: Table, rightIdentity: Column): Table {
  const definitions: Definition[] = [];
  const pairOf = (own: Column): Column => {
    const value = binary(
      read(own),
      read(rightIdentity),
      types.string,
      (a, b) => sql`coalesce(md5(${a} || ':' || ${b}), ${a})`,
    );
    return context.columnOf(value, definitions);
  };
  const columns = new Map(table.columns);
  const tamrId = context.project && columns.get('tamr_id');
  const identity = pairOf(tamrId ?? table.identity);
  if (tamrId) columns.set('tamr_id', identity);
  return { ...table, relation: compute(table.relation, definitions), columns, identity, key: null };
}

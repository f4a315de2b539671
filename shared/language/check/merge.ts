import { arrayOf, types } from '../../data-type.ts';
import type { Span } from '../../errors.ts';
import { sql, sqlList } from '../../sql.ts';
import { sortedArray } from '../../text-order.ts';
import { implementationOf } from '../functions/index.ts';
import { binary, call, mergeSources, read, sourcesOf, unary } from '../plan.ts';
import type { Column, Operation, Relation, Value } from '../plan.ts';
import type { NamedExpression, StatementOf } from '../syntax.ts';
import { coerce, widen } from './coerce.ts';
import { isSystemColumn } from './columns.ts';
import type { Context } from './context.ts';
import { checkKeys, Grouping } from './group.ts';
import { scopeOf } from './scope.ts';
import { spread } from './spread.ts';
import { withSystemAttributes } from './system-attributes.ts';
import type { Columns, Table } from './table.ts';

/** DuckDB keeps a list for each column and key. Past this many columns, one for each filled cell takes less. */
const MAX_MERGED_APART = 24;

const TEXTS = arrayOf(types.string);

const mergeTexts: Operation = {
  ifEmpty: sql`[]`,
  toSql: ([value], _, rows) => {
    const own = value?.sql ?? sql`NULL`;
    const different = value?.type.kind === 'array' ? sql`list_distinct(flatten(list(${own})))` : rows.distinct(own);
    return sortedArray(different, types.string);
  },
};

export function checkMerge({ keys, span }: StatementOf<'merge'>, table: Table, context: Context): Table {
  return merged(context, table, keys, table.columns, span);
}

/** `carried` are the columns to keep beside the keys. */
export function merged(
  context: Context,
  table: Table,
  items: readonly NamedExpression[],
  carried: Columns,
  span: Span,
): Table {
  const scope = scopeOf(context, table);
  const grouping = new Grouping(context, table);
  const keys = checkKeys(items, grouping, table, scope);
  context.watchConversions(table.relation, scope.conversions);
  const gathered = [...table.columns].filter(
    ([name]) => carried.has(name) && !keys.has(name) && !(name === 'tamr_id' && isSystemColumn(context, name)),
  );
  watchRepeats(
    context,
    grouping,
    table,
    gathered.filter(([name]) => !isSystemColumn(context, name)),
    span,
  );

  const all = gathered.map(([, column]) => column);
  const { arrays, relation } =
    all.length > MAX_MERGED_APART
      ? mergeCells(context, grouping, table, all)
      : {
          arrays: all.map((column) => grouping.gather(column, mergeTexts, textsOf(column), types.string)),
          relation: undefined,
        };
  const made = new Map(gathered.map(([name], place) => [name, arrays[place]]));
  const columns = new Map([...keys].filter(([name]) => !table.columns.has(name)));
  for (const name of table.columns.keys()) {
    const column = keys.get(name) ?? made.get(name);
    if (column !== undefined) columns.set(name, column);
  }
  return withSystemAttributes(context, grouping.finish(columns, relation), null);
}

function textsOf(column: Column): Value {
  return widen(read(column), column.type.kind === 'array' ? TEXTS : types.string);
}

/** A row for each of the columns' filled cells, and for each cell of the first, so that every key keeps a row. */
function cellRows(
  context: Context,
  { relation: input }: Table,
  columns: readonly Column[],
): { relation: Relation; text: Column; place: Column } {
  const type = columns.some((column) => column.type.kind === 'array') ? TEXTS : types.string;
  const texts = columns.map((column) =>
    type === TEXTS ? coerce({ value: read(column), span: { from: 0, to: 0 } }, 'texts', '') : textsOf(column),
  );
  const [text, place] = [context.newColumn(type), context.newColumn(types.long)];
  const arrays = [
    { column: text, value: call((args) => sql`[${sqlList(args.map((one) => one.sql))}]`, texts, arrayOf(type)) },
    { column: place, value: call(() => sql`range(${columns.length})`, [], arrayOf(types.long)) },
  ];
  const condition = binary(read(text), read(place), types.boolean, (a, b) => sql`(${a} IS NOT NULL OR ${b} = 0)`);
  return {
    relation: { op: 'filter', input: { op: 'unnest', input, arrays, order: [] }, condition, order: [] },
    text,
    place,
  };
}

function mergeCells(
  context: Context,
  grouping: Grouping,
  table: Table,
  columns: readonly Column[],
): { arrays: Column[]; relation: Relation } {
  const cells = cellRows(context, table, columns);
  const byCell = grouping.over(cells.relation);
  const tag = context.define(widen(read(byCell.addKey(read(cells.place))), types.string));
  const texts = byCell.gather(cells.text, mergeTexts, read(cells.text), types.string);
  const { relation, cell } = spread(
    context,
    byCell,
    tag,
    columns.map((_, place) => String(place)),
  );
  const arrays = columns.map(({ sources, standsFor }, place) => ({
    ...(cell(place, texts) ?? texts),
    sources,
    standsFor,
  }));
  return { arrays, relation };
}

/** Merging keeps equal values once, which loses an amount that comes twice. */
function watchRepeats(
  context: Context,
  grouping: Grouping,
  table: Table,
  named: readonly (readonly [string, Column])[],
  span: Span,
): void {
  if (named.length === 0) return;
  const cells = cellRows(
    context,
    table,
    named.map(([, column]) => column),
  );
  const element = context.newColumn(types.string);
  const relation: Relation =
    cells.text.type.kind === 'array'
      ? { op: 'unnest', input: cells.relation, arrays: [{ column: element, value: read(cells.text) }], order: [] }
      : cells.relation;
  const text = read(relation === cells.relation ? cells.text : element);
  const byValue = grouping.over(relation);
  const place = byValue.addKey(read(cells.place));
  byValue.addKey(text);
  const count = byValue.add({ kind: 'call', operation: implementationOf('count'), args: [text], type: types.long });
  const repeats = unary(read(count), types.boolean, (one) => sql`(${one} > 1)`);
  const keySources = sourcesOf(...grouping.keys.map(({ value }) => value));
  context.watch({
    kind: 'merged-values',
    relation: { op: 'filter', input: byValue.relation(), condition: repeats, order: [] },
    span,
    place,
    count,
    columns: named.map(([name, { sources }]) => ({ name, sources: mergeSources([sources, keySources]) })),
  });
}

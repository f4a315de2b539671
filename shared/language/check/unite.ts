import { sameType, types, type DataType } from '../../data-type.ts';
import { checkedUnionType } from '../../widen.ts';
import { ascending, literal, mergeSources, noSources, read, sourcesOf } from '../plan.ts';
import type { Column, Definition, Fraction, SortKey, Value } from '../plan.ts';
import { widen } from './coerce.ts';
import type { Context } from './context.ts';
import { chooseFraction, fractionOf, overColumns } from './fractions.ts';
import type { Columns, RowOrigin, Table } from './table.ts';

/** One entry for each table of the union, undefined where it lacks the column. */
type Across<Item> = readonly (Item | undefined)[];

/** The column's value as a type that holds it. As text, it is spelt as in its file. */
export function valueAs(context: Context, column: Column, type: DataType, name?: string): Value {
  if (type.kind !== 'string')
    return context.untyped.has(column.id) ? literal(null, type) : widen(read(column), type, name);
  const spelling = context.spellings.get(column.id);
  return widen(read(spelling ? { ...spelling, sources: column.sources } : column), type);
}

/** What a column that takes each value from one of these is a copy of. */
export function copiedBy(context: Context, columns: Across<Column>): Column['copyOf'] {
  const copies = columns.flatMap((one) => (one && (one.copyOf || !context.untyped.has(one.id)) ? [one.copyOf] : []));
  return copies.length > 0 && copies.every((copy) => copy !== undefined) ? mergeSources(copies) : undefined;
}

export function sharedType(context: Context, columns: Across<Column>): DataType {
  return typeAtUnion(
    context,
    columns.flatMap((column) => (column ? read(column) : [])),
  );
}

/** The type of values that share a column. Where it is a double that may round, `widen` checks each value. */
export function typeAtUnion(context: Context, values: readonly Value[]): DataType {
  const typed = values.filter((value) => value.kind !== 'column' || !context.untyped.has(value.column.id));
  // Arithmetic gives a decimal room for many digits, which does not say that its values have them.
  const isComputed = (value: Value): boolean =>
    value.type.kind === 'decimal' && (value.kind !== 'column' || !context.spellings.has(value.column.id));
  const hasDouble = typed.some(({ type }) => type.kind === 'double');
  return checkedUnionType(typed.filter((value) => !hasDouble || !isComputed(value)).map(({ type }) => type));
}

/**
 * The tables' rows one after the other, with columns aligned by name. Every column is new, so uniting one table
 * gives a copy that can be joined with the original. The caller sees to it that no two rows share an identity.
 */
export function unite(context: Context, tables: readonly Table[]): Table {
  const branches = tables.map(({ relation }) => ({ input: relation, definitions: [] as Definition[] }));
  const define = (type: DataType, values: Across<Value>): Column => {
    const column = context.newColumn(type, sourcesOf(...values.filter((value) => value !== undefined)));
    const missing = literal(null, type);
    branches.forEach(({ definitions }, index) => definitions.push({ column, value: values[index] ?? missing }));
    return column;
  };
  const fractionAcross = (columns: Across<Column>): Fraction | undefined => {
    const filled = columns.flatMap((one, table) => (one && !context.untyped.has(one.id) ? { one, table } : []));
    const exact = filled.flatMap(({ one }) => fractionOf(read(one)) ?? []);
    if (exact.length === 0 || exact.length < filled.length) return undefined;
    const placeOf = (table: number): number => filled.findIndex((one) => one.table === table);
    const index = define(
      types.integer,
      tables.map((_, table) => literal(String(placeOf(table)), types.integer)),
    );
    const fractions = exact.map((fraction, place) =>
      overColumns(fraction, (operand) =>
        define(
          operand.type,
          tables.map((_, table) => (placeOf(table) === place ? operand : undefined)),
        ),
      ),
    );
    return chooseFraction(read(index), fractions);
  };
  const align = (columns: Across<Column>, name?: string): Column => {
    const type = sharedType(context, columns);
    const as = (wanted: DataType): Across<Value> => columns.map((one) => one && valueAs(context, one, wanted, name));
    const column = define(type, as(type));
    if (columns.every((one) => one === undefined || context.untyped.has(one.id))) context.untyped.add(column.id);
    if (columns.some((one) => one && context.spellings.has(one.id)) && type.kind !== 'string') {
      context.spellings.set(column.id, define(types.string, as(types.string)));
    }
    const [first] = columns.map((one) => one && context.asRead.get(one.id));
    if (first && columns.every((one) => one && context.asRead.get(one.id) === first))
      context.asRead.set(column.id, first);
    const fraction = type.kind === 'double' ? fractionAcross(columns) : undefined;
    const standsFor = mergeSources(columns.map((one) => one?.standsFor ?? noSources));
    return { ...column, fraction, standsFor, copyOf: copiedBy(context, columns) };
  };
  const byName = (all: readonly Columns[]): Map<string, Column> => {
    const names = new Set(all.flatMap((columns) => [...columns.keys()]));
    return new Map(
      Array.from(names, (name) => [
        name,
        align(
          all.map((columns) => columns.get(name)),
          name,
        ),
      ]),
    );
  };

  const columns = byName(tables.map((table) => table.columns));
  const hidden = new Map([...byName(tables.map((table) => table.hidden))].filter(([name]) => !columns.has(name)));
  const fact = (name: keyof RowOrigin): Column => align(tables.map(({ origin }) => origin?.[name]));
  const datasets = [...new Set(tables.flatMap(({ source }) => source?.datasets ?? []))];
  const place = define(
    types.integer,
    tables.map((_, index) => literal(String(index), types.integer)),
  );
  const keys = sharedOrder(tables).map(({ key, members }) => ({ ...key, column: define(key.column.type, members) }));
  const only = tables.length === 1 ? tables[0] : undefined;
  const names = new Map(Array.from(only?.columns ?? [], ([name, { id }]) => [id, name]));
  return {
    relation: { op: 'union', branches, order: [ascending(place), ...keys] },
    columns,
    hidden,
    aliases: new Map(),
    identity: align(tables.map(({ identity }) => identity)),
    origin: tables.some(({ origin }) => origin !== null)
      ? {
          ordinal: fact('ordinal'),
          createdBy: fact('createdBy'),
          serial: fact('serial'),
          sourceFile: fact('sourceFile'),
          sourceRow: fact('sourceRow'),
        }
      : null,
    source:
      datasets.length === 0
        ? undefined
        : {
            datasets,
            id: read(
              define(
                types.long,
                tables.map(({ source }) => source?.id),
              ),
            ),
          },
    key: only?.key?.map((column) => columns.get(names.get(column.id) ?? '') ?? align([column])) ?? null,
    hasFoundColumns: tables.some((table) => table.hasFoundColumns),
    rowSources: mergeSources(tables.map((table) => table.rowSources)),
    orderSources: mergeSources(tables.map((table) => table.orderSources)),
  };
}

/** Sort keys that order each table's rows as its own keys do. Tables share a key where theirs are alike. */
function sharedOrder(tables: readonly Table[]): { key: SortKey; members: (Value | undefined)[] }[] {
  const levels: ReturnType<typeof sharedOrder>[] = [];
  tables.forEach(({ relation }, index) => {
    relation.order.forEach((key, depth) => {
      const level = (levels[depth] ??= []);
      let shared = level.find(
        ({ key: { column, descending, nullsFirst } }) =>
          descending === key.descending && nullsFirst === key.nullsFirst && sameType(column.type, key.column.type),
      );
      if (shared === undefined) level.push((shared = { key, members: [] }));
      shared.members[index] = read(key.column);
    });
  });
  return levels.flat();
}

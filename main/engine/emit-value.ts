import type { DataType } from '#shared/data-type.ts';
import { shapeOf } from '#shared/language/check/check-expression.ts';
import { columnsIn, type Definition, type Value } from '#shared/language/plan.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { cellOf, seal, type Cell, type Part } from './part.ts';

/** SQL longer than this is never written twice, or nesting would double it at each level. */
const MAX_REPEATED_LENGTH = 2_000;

export function constantCell(text: string | null, type: DataType): Cell {
  const untyped = type.kind === 'null' || (type.kind === 'string' && text !== null);
  return { sql: untyped ? sql`${text}` : sql`CAST(${text} AS ${sqlType(type)})`, form: 'constant', known: text };
}

export function emitValue(value: Value, cellFor: (id: number) => Cell): Cell {
  if (value.kind === 'column') return cellFor(value.column.id);
  if (value.kind === 'literal') return constantCell(value.text, value.type);
  const cells = value.args.map((argument) => emitValue(argument, cellFor));
  const emitted = emitCall(
    value,
    cells.map((cell) => cell.sql),
  );
  const isConstant = cells.length > 0 && cells.every((cell) => cell.form === 'constant');
  return { sql: emitted, form: isConstant && emitted.text.length < MAX_REPEATED_LENGTH ? 'constant' : 'computed' };
}

function emitCall({ operation, args, type }: Extract<Value, { kind: 'call' }>, emitted: readonly Sql[]): Sql {
  const withArguments = (texts: readonly Sql[]): Sql =>
    operation.toSql(
      args.map((argument, index) => ({ ...shapeOf(argument), sql: texts[index] ?? sql`NULL` })),
      type,
    );
  const isLong = (text: Sql): boolean => text.text.length > MAX_REPEATED_LENGTH;
  if (!emitted.some(isLong)) return withArguments(emitted);

  const bound = emitted.map((text, index) =>
    args[index]?.kind === 'literal' ? text : sql`struct_extract_at(once, ${index + 1})`,
  );
  const body = withArguments(bound);
  const repeats = (text: Sql, index: number): boolean =>
    isLong(text) && body.text.split(bound[index]?.text ?? '').length > 2;
  if (!emitted.some(repeats)) return withArguments(emitted);
  return sql`list_transform([row(${sqlList(emitted)})], lambda once: ${body})[1]`;
}

/** The part, sealed if the values read a cell that should not be evaluated again. */
export function readyFor(part: Part, values: readonly Value[]): Part {
  const readsComputed = values.some(
    (value) => value.kind === 'call' && columnsIn(value).some((column) => cellOf(part, column.id).form === 'computed'),
  );
  return readsComputed ? seal(part) : part;
}

export function emitIn(part: Part, value: Value): Cell {
  return emitValue(value, (id) => cellOf(part, id));
}

export function withDefinitions(start: Part, definitions: readonly Definition[]): Part {
  let cells = new Map(start.cells);
  let part: Part = { ...start, cells };
  for (const { column, value } of definitions) {
    const ready = readyFor(part, [value]);
    if (ready !== part) part = { ...ready, cells: (cells = new Map(ready.cells)) };
    // A bare NULL has no type that a Parquet file could record.
    cells.set(column.id, value.type.kind === 'null' ? constantCell(null, { kind: 'string' }) : emitIn(part, value));
  }
  return part;
}

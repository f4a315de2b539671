import { isNested } from '#shared/data-type.ts';
import { shapeOf } from '#shared/language/check/check-call.ts';
import { noRows, type RowSet } from '#shared/language/functions/row-set.ts';
import { columnsIn, ownName, type Definition, type Value } from '#shared/language/plan.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { cellOf, constantCell, evaluate, extend, idsOf, type Cell, type Part } from '#main/engine/part.ts';

/** SQL longer than this is never written twice, or nesting would double it at each level. */
const MAX_REPEATED_LENGTH = 2_000;
/** Each subquery costs the engine time and memory for every column. Past this many, repeating short SQL is cheaper. */
const MAX_CHEAP_WIDTH = 60;
const MAX_INLINED_GROWTH = 4_000;
const ONCE = ownName('once');

export function emitValue(value: Value, cellFor: (id: number) => Cell, rows = noRows): Cell {
  if (value.kind === 'column') return cellFor(value.column.id);
  if (value.kind === 'literal') return constantCell(value.text, value.type);
  const cells = value.args.map((argument) => emitValue(argument, cellFor));
  const { fold } = value.operation;
  if (fold && cells.every(({ known }) => known !== undefined))
    return constantCell(fold(cells.map(({ known }) => known ?? null)), value.type);
  const bare = emitCall(
    value,
    cells.map((cell) => cell.sql),
    rows,
  );
  // The engine folds a call on null to a null with no type, which the next call may refuse.
  const mayLoseType = value.type.kind !== 'null' && (isNested(value.type) || cells.some(({ known }) => known === null));
  const emitted = mayLoseType ? sql`CAST(${bare} AS ${sqlType(value.type)})` : bare;
  const isConstant = cells.length > 0 && cells.every((cell) => cell.form === 'constant');
  return { sql: emitted, form: isConstant && emitted.text.length < MAX_REPEATED_LENGTH ? 'constant' : 'computed' };
}

function emitCall(
  { operation, args, type }: Extract<Value, { kind: 'call' }>,
  emitted: readonly Sql[],
  rows: RowSet,
): Sql {
  const withArguments = (texts: readonly Sql[]): Sql =>
    operation.toSql(
      args.map((argument, index) => ({ ...shapeOf(argument), sql: texts[index] ?? sql`NULL` })),
      type,
      rows,
    );
  const isLong = (text: Sql): boolean => text.text.length > MAX_REPEATED_LENGTH;
  if (rows !== noRows || !emitted.some(isLong)) return withArguments(emitted);

  const bound = emitted.map((text, index) =>
    args[index]?.kind === 'literal' ? text : sql`struct_extract_at(${ONCE}, ${index + 1})`,
  );
  const body = withArguments(bound);
  const repeats = (text: Sql, index: number): boolean =>
    isLong(text) && body.text.split(bound[index]?.text ?? '').length > 2;
  if (!emitted.some(repeats)) return withArguments(emitted);
  return sql`list_transform([row(${sqlList(emitted)})], lambda ${ONCE}: ${body})[1]`;
}

/** The part, with the computed cells that the values read evaluated, so that none is evaluated twice. */
export function readyFor(part: Part, values: readonly Value[]): Part {
  const isLong = (id: number): boolean => cellOf(part, id).sql.text.length > MAX_REPEATED_LENGTH / 2;
  const ids = values.flatMap((value) => {
    if (value.kind !== 'call') return [];
    const read = columnsIn(value).map(({ id }) => id);
    return value.operation.deferred || part.cells.size > MAX_CHEAP_WIDTH ? read.filter(isLong) : read;
  });
  return evaluate(part, ids);
}

export function emitIn(part: Part, value: Value, rows?: RowSet): Cell {
  return emitValue(value, (id) => cellOf(part, id), rows);
}

/**
 * To try a filter early, DuckDB copies into it the SQL of each column that it reads, and of those that these read. If
 * each step reads its column twice, the filter doubles with each step. No filter can be tried before the `unnest` that
 * makes its column, so a column that has grown too long is given as the one element of a list.
 */
export function withDefinitions(
  start: Part,
  definitions: readonly Definition[],
  inlinedLengths: Map<number, number>,
): Part {
  let cells = new Map(start.cells);
  let part: Part = { ...start, cells };
  const moveTo = (next: Part): void => {
    if (next !== part) part = { ...next, cells: (cells = new Map(next.cells)) };
  };
  // Whatever can be evaluated at once is, so that a statement over many columns adds one subquery and not many.
  for (const layer of layersOf(definitions)) {
    moveTo(
      readyFor(
        part,
        layer.map(({ value }) => value),
      ),
    );
    const fenced: [number, Sql][] = [];
    for (const { column, value } of layer) {
      const cell = emitIn(part, value);
      const growth = inliningGrowth(part, value, cell, inlinedLengths);
      if (growth > MAX_INLINED_GROWTH) fenced.push([column.id, sql`unnest([${cell.sql}])`]);
      inlinedLengths.set(column.id, growth > MAX_INLINED_GROWTH ? 0 : cell.sql.text.length + growth);
      cells.set(column.id, cell);
    }
    if (fenced.length > 0) moveTo(extend(part, fenced));
  }
  return part;
}

/** How much longer the cell's SQL would be with the columns that it reads written out. */
function inliningGrowth(part: Part, value: Value, cell: Cell, inlinedLengths: ReadonlyMap<number, number>): number {
  return idsOf(columnsIn(value)).reduce((sum, id) => {
    const { text } = cellOf(part, id).sql;
    const unseen = (inlinedLengths.get(id) ?? 0) - text.length;
    // Some of DuckDB's functions repeat an argument themselves, hence one copy more than can be seen.
    return unseen > 0 ? sum + unseen * (value.kind === 'call' ? cell.sql.text.split(text).length : 1) : sum;
  }, 0);
}

/** Each definition comes in the layer after the last one that it reads. */
function layersOf(definitions: readonly Definition[]): Definition[][] {
  const depths = new Map<number, number>();
  const layers: Definition[][] = [];
  for (const definition of definitions) {
    const depth = columnsIn(definition.value).reduce(
      (deepest, { id }) => Math.max(deepest, (depths.get(id) ?? -1) + 1),
      0,
    );
    depths.set(definition.column.id, depth);
    (layers[depth] ??= []).push(definition);
  }
  return layers;
}

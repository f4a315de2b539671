import type { DataType } from '#shared/data-type.ts';
import { ownName, type Column, type SortKey } from '#shared/language/plan.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { fuseAlike, type PartFile } from './alike-parts.ts';

/** A column's SQL within a part. */
export type Cell = Readonly<{
  sql: Sql;
  /** A constant needs no FROM. A computed cell is put in a subquery before it is read, so it is evaluated once. */
  form: 'constant' | 'plain' | 'computed';
  /** A constant's value, where it is known without the engine. */
  known?: string | null;
  /** Set when the cell is the row's place among the stored rows that the part reads, from 0, plus this. */
  positionOffset?: number;
}>;

/**
 * A stretch of a relation's rows, as one query. A relation is a list of parts, one after the other. Keeping each
 * input apart for as long as possible keeps its order without a sort, and makes its name and properties constants.
 */
export type Part = Readonly<{
  from: Sql;
  where: readonly Sql[];
  /** By column ID. */
  cells: ReadonlyMap<number, Cell>;
  /** Whether the engine gives its rows in the relation's order without being told to. */
  sorted: boolean;
  /** Null when only a scan can tell. */
  rowCount: number | null;
  /** How many stored rows it reads. Its POSITION cell, if it has one, numbers them from 0. */
  extent: number;
  /** The one dataset that its rows stand for. */
  dataset: number | null;
  /** A column of `from` that cells may read although `*` leaves it out. */
  implicit?: Sql;
  file?: PartFile;
  /** The parts that `from` is the union of. A preview takes the first rows of each before it merges them. */
  merged?: Readonly<{ from: Sql; parts: readonly Part[] }>;
}>;

export const POSITION = -1;

/** How a relation's rows will be used. */
export type Use =
  /** In any order. */
  | 'unordered'
  | 'ordered'
  /** In order, and in parts whose queries stay the same when rows elsewhere change, so that results can be kept. */
  | 'piecemeal'
  /** In order, and probably only the first few. */
  | 'preview';

export type Window = Readonly<{ offset: number; limit: number | null }>;

/** Below this many rows, evaluating every cell costs less than a second step. */
const MIN_DEFERRED_ROWS = 10_000;

export function constantCell(text: string | null, type: DataType): Cell {
  const untyped = type.kind === 'string' && text !== null;
  return { sql: untyped ? sql`${text}` : sql`CAST(${text} AS ${sqlType(type)})`, form: 'constant', known: text };
}

/** What a column is called in a subquery. */
export function cellName(id: number): Sql {
  return ownName(id === POSITION ? 'position' : `v${id}`);
}

export function cellOf(part: Part, id: number): Cell {
  const cell = part.cells.get(id);
  if (cell === undefined) throw new Error(`Column ${id} is not in the plan.`);
  return cell;
}

export function selectFrom(part: Part, outputs: readonly Sql[]): Sql {
  const where = part.where.length === 0 ? sql`` : sql` WHERE ${sqlList(part.where, sql` AND `)}`;
  return sql`SELECT ${outputs.length === 0 ? sql`1` : sqlList(outputs)} FROM ${part.from}${where}`;
}

function selectCells(part: Part, ids: readonly number[]): Sql {
  return selectFrom(
    part,
    ids.map((id) => sql`${cellOf(part, id).sql} AS ${cellName(id)}`),
  );
}

function plainCells(ids: readonly number[]): [number, Cell][] {
  return ids.map((id) => [id, { sql: cellName(id), form: 'plain' }]);
}

/**
 * The same rows from a subquery that also gives these values as plain cells. Other cells stay as they are, so that
 * what no step reads is evaluated last, and only for the rows that are left.
 */
export function extend(part: Part, values: readonly (readonly [id: number, value: Sql])[]): Part {
  const cells = new Map(part.cells);
  for (const [id, plain] of plainCells(values.map(([one]) => one))) cells.set(id, plain);
  const outputs = [everything(part), ...values.map(([id, value]) => sql`${value} AS ${cellName(id)}`)];
  const over = (inner: Sql): Sql => sql`(${selectFrom({ ...part, from: inner }, outputs)})`;
  const from = over(part.from);
  const own = part.file;
  const file =
    own?.from === part.from
      ? { ...own, from, fromAll: (paths: readonly string[]) => over(own.fromAll(paths)) }
      : undefined;
  return { ...part, from, where: [], cells, implicit: undefined, file };
}

function everything({ implicit }: Part): Sql {
  return implicit ? sql`*, ${implicit}` : sql`*`;
}

/** The part with these cells evaluated once, however often they are then read. */
export function evaluate(part: Part, ids: Iterable<number>): Part {
  const computed = [...new Set(ids)].filter((id) => part.cells.get(id)?.form === 'computed');
  return computed.length === 0
    ? part
    : extend(
        part,
        computed.map((id) => [id, cellOf(part, id).sql]),
      );
}

/** A part over a query that gives the columns under their cell names. */
export function partOver(query: Sql, ids: readonly number[], rest: Pick<Part, 'sorted' | 'rowCount' | 'extent'>): Part {
  return { ...rest, from: sql`(${query})`, where: [], cells: new Map(plainCells(ids)), dataset: null };
}

export function totalRows(parts: readonly Part[]): number | null {
  return parts.every((part) => part.rowCount !== null)
    ? parts.reduce((sum, part) => sum + (part.rowCount ?? 0), 0)
    : null;
}

export function totalExtent(parts: readonly Part[]): number {
  return parts.reduce((sum, part) => sum + part.extent, 0);
}

export function unionAll(queries: readonly Sql[]): Sql {
  return sqlList(
    queries.map((query) => sql`(${query})`),
    sql` UNION ALL `,
  );
}

/** All the parts as one, in no particular order. Constants become ordinary columns. */
export function merge(all: readonly Part[]): Part {
  const ids = idsIn(all);
  const parts = fuseAlike(all, ids);
  const query = unionAll(parts.map((part) => selectCells(part, ids)));
  const part = partOver(query, ids, { sorted: false, rowCount: totalRows(parts), extent: totalExtent(parts) });
  return { ...part, merged: { from: part.from, parts } };
}

/** All the parts as one whose rows must be sorted. A single part keeps its constants and its unevaluated cells. */
export function unsorted(all: readonly Part[]): Part {
  const parts = fuseAlike(all, idsIn(all));
  const [only] = parts;
  if (only === undefined || parts.length > 1) return merge(parts);
  const cells = new Map(only.cells);
  cells.delete(POSITION);
  return { ...only, cells, sorted: false };
}

/** The part's rows that come from stored rows `from` up to `to`. The engine skips the rest of the file. */
export function slice(part: Part, from: number, to: number): Part {
  const position = cellOf(part, POSITION).sql;
  const extent = Math.min(to, part.extent) - from;
  const shifted = (cell: Cell): Cell =>
    cell.positionOffset === undefined ? cell : { ...cell, positionOffset: cell.positionOffset + from };
  const cells = new Map(Array.from(part.cells, ([id, cell]) => [id, shifted(cell)]));
  cells.delete(POSITION);
  const where = [...part.where, sql`${position} >= ${from}`, sql`${position} < ${to}`];
  return { ...part, where, cells, extent, rowCount: part.rowCount === part.extent ? extent : null };
}

/** Whether any window of it can be read without reading the rows before. */
export function canSeek(part: Part): boolean {
  return part.cells.has(POSITION) && part.rowCount === part.extent;
}

/** A query for the part's rows in order, with the columns under their cell names. */
export function rowsOf(part: Part, ids: readonly number[], order: readonly SortKey[], window?: Window): Sql {
  if (window && canSeek(part)) {
    return rowsOf(
      slice(part, window.offset, window.limit === null ? part.extent : window.offset + window.limit),
      ids,
      order,
    );
  }
  const range = window
    ? sql`${window.limit === null ? sql`` : sql` LIMIT ${window.limit}`} OFFSET ${window.offset}`
    : sql``;
  if (part.sorted || orderTerms(part, order).length === 0) return sql`${selectCells(part, ids)}${range}`;
  const keyIds = order.map(({ column }) => column.id);
  const sortOf = (ready: Part): Sql => sql` ORDER BY ${sqlList(orderTerms(ready, order))}${range}`;
  if (window === undefined || window.limit === null || part.extent < MIN_DEFERRED_ROWS) {
    const ready = evaluate(part, keyIds);
    return sql`${selectCells(ready, ids)}${sortOf(ready)}`;
  }
  // The rows are chosen by their keys alone, and the other cells evaluated for those few.
  const ready = evaluate(withHeadsOnly(part, order, window.offset + window.limit), keyIds);
  return selectCells(
    { ...ready, from: sql`(${selectFrom(ready, [everything(ready)])}${sortOf(ready)})`, where: [] },
    ids,
  );
}

/** Where nothing has happened to merged parts but a sort, only the first rows of each can be among the first of all. */
function withHeadsOnly(part: Part, order: readonly SortKey[], limit: number): Part {
  const { merged, from, where } = part;
  if (merged?.from !== from || where.length > 0) return part;
  const ids = idsIn(merged.parts);
  if (!order.every(({ column }) => ids.includes(column.id))) return part;
  const heads = merged.parts.map((one) =>
    one.extent < MIN_DEFERRED_ROWS ? selectCells(one, ids) : rowsOf(unsorted([one]), ids, order, { offset: 0, limit }),
  );
  return { ...part, from: sql`(${unionAll(heads)})` };
}

export function orderTerms(part: Part, order: readonly SortKey[]): Sql[] {
  return order.flatMap(({ column, descending, nullsFirst }) => {
    const cell = cellOf(part, column.id);
    return cell.form === 'constant'
      ? []
      : sql`${cell.sql} ${descending ? sql`DESC` : sql`ASC`} NULLS ${nullsFirst ? sql`FIRST` : sql`LAST`}`;
  });
}

/** One query for all the parts' rows in order. */
export function allRows(parts: readonly Part[], ids: readonly number[], order: readonly SortKey[]): Sql {
  const queries = fuseAlike(parts, ids).map((part) => rowsOf(part, ids, order));
  return inTurn(queries, parts, order);
}

/**
 * The rows of these queries over the parts, one query after the other. The engine keeps the order of a UNION ALL of
 * scans and sorts. One branch of another kind, such as a limit or a group, can move the rows of all the others.
 */
export function inTurn(queries: readonly Sql[], parts: readonly Part[], order: readonly SortKey[]): Sql {
  const isScanOrSort = (part: Part): boolean =>
    part.sorted ? part.file?.from === part.from : orderTerms(part, order).length > 0;
  return queries.length < 2 || parts.every(isScanOrSort) ? unionAll(queries) : gathered(unionAll(queries));
}

/** The same rows from one source. Numbering them makes the engine collect them in order before it passes any on. */
export function gathered(query: Sql): Sql {
  const turn = ownName('turn');
  return sql`SELECT * EXCLUDE (${turn}) FROM (SELECT *, row_number() OVER () AS ${turn} FROM (${query})) WHERE ${turn} > 0`;
}

/** The columns that the parts of one relation hold. */
export function idsIn(parts: readonly Part[]): number[] {
  return [...(parts[0]?.cells.keys() ?? [])].filter((id) => id !== POSITION);
}

export function idsOf(columns: Iterable<Column>): number[] {
  return [...new Set(Array.from(columns, (column) => column.id))];
}

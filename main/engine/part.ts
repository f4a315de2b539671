import type { Column, SortKey } from '#shared/language/plan.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';

/** A column's SQL within a part. */
export type Cell = Readonly<{
  sql: Sql;
  /** A constant needs no FROM. A computed cell is put in a subquery before it is read, so it is evaluated once. */
  form: 'constant' | 'plain' | 'computed';
  /** A constant's value, where it is known without the engine. */
  known?: string | null;
  /** Set when the cell is the row's POSITION plus this. */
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
}>;

export const POSITION = -1;

/** How a relation's rows will be used. */
export type Use =
  /** In any order. */
  | 'unordered'
  | 'ordered'
  /** In order, and probably only the first few. */
  | 'preview';

export type Window = Readonly<{ offset: number; limit: number | null }>;

/** What a column is called in a subquery. */
export function cellName(id: number): Sql {
  return sqlName(id === POSITION ? 'position' : `v${id}`);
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

/** The same rows from a subquery, in which every cell but the constants has been evaluated. */
export function seal(part: Part): Part {
  const ids = [...part.cells].filter(([, cell]) => cell.form !== 'constant').map(([id]) => id);
  const cells = new Map(part.cells);
  for (const [id, plain] of plainCells(ids)) cells.set(id, { ...cells.get(id), ...plain });
  return { ...part, from: sql`(${selectCells(part, ids)})`, where: [], cells };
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
export function merge(parts: readonly Part[]): Part {
  const ids = idsIn(parts);
  const query = unionAll(parts.map((part) => selectCells(part, ids)));
  return partOver(query, ids, { sorted: false, rowCount: totalRows(parts), extent: totalExtent(parts) });
}

/** The part's rows that come from stored rows `from` up to `to`. The engine skips the rest of the file. */
export function slice(part: Part, from: number, to: number): Part {
  const position = cellOf(part, POSITION).sql;
  const extent = Math.min(to, part.extent) - from;
  const cells = new Map(Array.from(part.cells, ([id, cell]) => [id, { ...cell, positionOffset: undefined }]));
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
  const keys = part.sorted ? [] : order.filter(({ column }) => cellOf(part, column.id).form !== 'constant');
  const terms = keys.map(({ column, descending, nullsFirst }) => {
    return sql`${cellName(column.id)} ${descending ? sql`DESC` : sql`ASC`} NULLS ${nullsFirst ? sql`FIRST` : sql`LAST`}`;
  });
  const rows =
    terms.length === 0 ? selectCells(part, ids) : sql`${selectCells(seal(part), ids)} ORDER BY ${sqlList(terms)}`;
  if (window === undefined) return rows;
  return sql`${rows}${window.limit === null ? sql`` : sql` LIMIT ${window.limit}`} OFFSET ${window.offset}`;
}

/** One query for all the parts' rows in order. The engine keeps the order of UNION ALL. */
export function allRows(parts: readonly Part[], ids: readonly number[], order: readonly SortKey[]): Sql {
  return unionAll(parts.map((part) => rowsOf(part, ids, order)));
}

/** The columns that the parts of one relation hold. */
export function idsIn(parts: readonly Part[]): number[] {
  return [...(parts[0]?.cells.keys() ?? [])].filter((id) => id !== POSITION);
}

export function idsOf(columns: Iterable<Column>): number[] {
  return [...new Set(Array.from(columns, (column) => column.id))];
}

import type { DataType } from '#shared/data-type.ts';
import { ownName, type Column } from '#shared/language/plan.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';

/** The SQL expression for a column within a part. */
export type Cell = Readonly<{
  sql: Sql;
  /** A constant needs no FROM, and a plain cell is cheap to repeat. A computed one goes in a subquery before it is reused. */
  form: 'constant' | 'plain' | 'computed';
  /** A constant's value, where it is known without the engine. */
  known?: string | null;
  /** Set when the cell's value is the row's index among the part's stored rows plus this number, so it need not be stored. */
  positionOffset?: number;
}>;

/**
 * Consecutive rows of a relation, as one query. A relation is a list of parts, one after the other. Keeping each
 * input apart for as long as possible keeps its order without a sort, and makes its name and properties constants.
 */
export type Part = Readonly<{
  from: Sql;
  where: readonly Sql[];
  /** By column ID. */
  cells: ReadonlyMap<number, Cell>;
  /** Whether its rows come in the relation's order as they are. See `row-order.ts`. */
  sorted: boolean;
  /** Null when only a scan can tell. */
  rowCount: number | null;
  /** How many stored rows it reads. Its POSITION cell, if it has one, numbers them from 0. */
  extent: number;
  /** The dataset that its rows come from, or null if there is no single one. */
  dataset: number | null;
  /** A virtual column of `from`, such as `file_row_number`, which `*` leaves out. */
  implicit?: Sql;
  file?: PartFile;
  /** The parts that `from` is the union of, valid until `from` changes. A sort with a limit is pushed down into each. */
  merged?: Readonly<{ from: Sql; parts: readonly Part[] }>;
}>;

/** The one file that a part scans. It is valid only while the part's `from` is the same as this `from`. */
type PartFile = Readonly<{
  from: Sql;
  path: string;
  /** Equal for files with the same columns and types. Null where that is not known. */
  schema: () => string | null;
  /** `from`, over these files in turn and with the column FILE_PLACE. */
  fromAll: (paths: readonly string[]) => Sql;
}>;

/** The ID of the cell that numbers the rows of a part's file. */
export const POSITION = -1;

/** The index of a row's file among those that one scan reads. */
export const FILE_PLACE = ownName('file');

/** How a relation's rows will be used. */
export type Use =
  /** In any order. */
  | 'unordered'
  | 'ordered'
  /** In order, and in parts whose queries stay the same when rows elsewhere change, so that results can be reused. */
  | 'incremental'
  /** In order, and probably only the first few. */
  | 'preview';

export type Window = Readonly<{ offset: number; limit: number | null }>;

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

export function selectCells(part: Part, ids: readonly number[]): Sql {
  return selectFrom(
    part,
    ids.map((id) => sql`${cellOf(part, id).sql} AS ${cellName(id)}`),
  );
}

export function plainCells(ids: readonly number[]): [number, Cell][] {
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

export function everything({ implicit }: Part): Sql {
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

/** Whether the part only reads, filters and computes over the rows of one file. */
export function isFileScan({ file, from, sorted }: Part): boolean {
  return sorted && file?.from === from;
}

/**
 * The same rows in the same order, with neighbouring scans of like files made one scan of up to `maxExtent` rows.
 * Planning a query takes longer than reading a small file, so hundreds of them are slow to read apart.
 */
export function fuseScans(parts: readonly Part[], maxExtent = Infinity): Part[] {
  if (parts.length < 2) return [...parts];
  const runs: { key: string | null; extent: number; parts: [Part, ...Part[]] }[] = [];
  for (const part of parts) {
    const [key, last] = [scanKey(part), runs.at(-1)];
    if (key !== null && key === last?.key && (last.extent += part.extent) <= maxExtent) last.parts.push(part);
    else runs.push({ key, extent: part.extent, parts: [part] });
  }
  return runs.map((run) => fuse(run.parts));
}

/** Equal for scans that differ only in their file and cells. */
function scanKey(part: Part): string | null {
  const { file, where } = part;
  const schema = isFileScan(part) ? file?.schema() : null;
  return file && schema ? [schema, file.fromAll([]).text, ...where.map(({ text }) => text)].join('\n') : null;
}

function fuse(parts: readonly [Part, ...Part[]]): Part {
  const [first] = parts;
  if (parts.length === 1 || first.file === undefined) return first;
  const cells = idsIn(parts).flatMap((id) => {
    const each = parts.flatMap((part) => part.cells.get(id) ?? []);
    return each.length === parts.length ? [[id, byFile(each, 0)] as const] : [];
  });
  return {
    from: first.file.fromAll(parts.flatMap(({ file }) => file?.path ?? [])),
    where: first.where,
    cells: new Map(cells),
    sorted: true,
    rowCount: totalRows(parts),
    extent: totalExtent(parts),
    dataset: null,
  };
}

/** Each file's own cell, chosen by a binary search on the file's index. */
function byFile(cells: readonly Cell[], start: number): Cell {
  const [first] = cells;
  if (first && cells.every((cell) => cell.sql.text === first.sql.text)) return { ...first, positionOffset: undefined };
  const half = cells.length >> 1;
  const [before, after] = [byFile(cells.slice(0, half), start), byFile(cells.slice(half), start + half)];
  return {
    sql: sql`CASE WHEN ${FILE_PLACE} < ${start + half} THEN ${before.sql} ELSE ${after.sql} END`,
    form: 'computed',
  };
}

/** All the parts as one, in no particular order. Constants become ordinary columns. */
export function merge(all: readonly Part[]): Part {
  const ids = idsIn(all);
  const parts = fuseScans(all);
  const query = unionAll(parts.map((part) => selectCells(part, ids)));
  const part = partOver(query, ids, { sorted: false, rowCount: totalRows(parts), extent: totalExtent(parts) });
  return { ...part, merged: { from: part.from, parts } };
}

/** All the parts as one whose rows must be sorted. A single part keeps its constants and its unevaluated cells. */
export function unsorted(all: readonly Part[]): Part {
  const parts = fuseScans(all);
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

/** The same rows in the same order, with large scans cut into slices of `sliceRows` and small ones fused. */
export function inSlices(parts: readonly Part[], sliceRows: number): Part[] {
  const slicesOf = (part: Part): Part[] =>
    part.cells.has(POSITION) && part.extent >= 2 * sliceRows
      ? Array.from({ length: Math.ceil(part.extent / sliceRows) }, (_, index) =>
          slice(part, index * sliceRows, (index + 1) * sliceRows),
        )
      : [part];
  return fuseScans(parts.flatMap(slicesOf), sliceRows);
}

/** The columns that the parts of one relation hold. */
export function idsIn(parts: readonly Part[]): number[] {
  return [...(parts[0]?.cells.keys() ?? [])].filter((id) => id !== POSITION);
}

export function idsOf(columns: Iterable<Column>): number[] {
  return [...new Set(Array.from(columns, (column) => column.id))];
}

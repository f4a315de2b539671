import type { SortKey } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import {
  cellOf,
  evaluate,
  everything,
  fuseScans,
  idsIn,
  POSITION,
  selectCells,
  selectFrom,
  slice,
  unionAll,
  unsorted,
  type Part,
  type Window,
} from './part.ts';
import { sortExpressions } from '#shared/text-order.ts';

// DuckDB keeps the order of rows through a scan, SELECT, WHERE, LIMIT and COPY, and loses it in a join or a group:
// see "Order Preservation" in its manual. So a part's query is a plain scan or ends in a sort, and `inTurn` runs
// the queries of a result one after the other.

/** In a part with fewer rows, it is quicker to evaluate all cells before a sort with a limit than to defer some. */
const MIN_DEFERRED_ROWS = 10_000;

/** Queries whose rows, one after the other, are the parts' rows in order. */
export function orderedQueries(parts: readonly Part[], ids: readonly number[], order: readonly SortKey[]): Sql[] {
  return fuseScans(parts).map((part) => rowsOf(part, ids, order));
}

/**
 * The parts, as far as they may reach into the window. The one in which it starts is not fused with the next, since it
 * can then be entered in the middle, and often fills the window alone.
 */
export function partsUpTo(parts: readonly Part[], { offset, limit }: Window): Part[] {
  let rowsSoFar = 0;
  const ends = parts.map(({ rowCount }) => (rowsSoFar += rowCount ?? NaN));
  const first = ends.findIndex((end) => !(end <= offset));
  const last = ends.findIndex((end) => end >= offset + (limit ?? Infinity));
  if (first < 0) return parts.slice(0, 1);
  return [...parts.slice(0, first + 1), ...fuseScans(parts.slice(first + 1, last < 0 ? undefined : last + 1))];
}

/** Whether the part can be read from any offset without scanning the rows before it. */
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

/** Pushes a sort and its limit down into each branch of a union, unless a step after the union filters or makes keys. */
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
    const direction = sql`${descending ? sql`DESC` : sql`ASC`} NULLS ${nullsFirst ? sql`FIRST` : sql`LAST`}`;
    return cell.form === 'constant' ? [] : sortExpressions(cell.sql, column.type).map((by) => sql`${by} ${direction}`);
  });
}

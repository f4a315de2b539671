import { isNumeric } from '#shared/data-type.ts';
import type { ColumnTotal } from '#shared/features/profile.ts';
import type { Column } from '#shared/language/plan.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { cellName, idsOf, merge, selectCells, unsorted } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import { countRows } from '#main/query/read-rows.ts';

/** The count and sum of each column over consecutive rows of a view. */
export async function totalsOf(
  checked: CheckedView,
  columns: readonly Column[],
  window: Readonly<{ offset: number; limit: number }>,
  reader: Reader,
): Promise<ColumnTotal[]> {
  const { order } = checked.table.relation;
  const isWhole = window.offset === 0 && window.limit >= (await countRows(checked, reader));
  const parts = await (isWhole
    ? checked.emit(columns, 'unordered')
    : checked.emit([...columns, ...order.map(({ column }) => column)], 'ordered'));
  const rows = isWhole
    ? selectCells(merge(parts), idsOf(columns))
    : rowsOf((parts.length === 1 && parts[0]) || unsorted(parts), idsOf(columns), order, window);
  const totals = columns.map(({ id, type }) => {
    const value = cellName(id);
    const sum = type.kind === 'double' ? sql`fsum(${value})` : isNumeric(type) ? sql`sum(${value})` : null;
    return sql`[CAST(count(${value}) AS VARCHAR), CAST(${sum} AS VARCHAR)]`;
  });
  const [row = []] = await reader.engine.rows(sql`SELECT ${sqlList(totals)} FROM (${rows})`, { signal: reader.signal });
  return (row as [count: string, sum: string | null][]).map(([count, sum]) => ({ count: Number(count), sum }));
}

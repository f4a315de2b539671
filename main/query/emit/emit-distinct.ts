import { ownName, type RelationOf } from '#shared/language/plan.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { cellName, idsIn, idsOf, isFileScan, partOver, selectCells, unsorted, type Part } from '#main/engine/part.ts';
import { sortKeyOf } from './emit-group.ts';

/** The parts hold the keys and the order's columns. */
export function emitDistinct({ keys, order }: RelationOf<'distinct'>, parts: readonly Part[]): Part {
  const input = unsorted(parts);
  const [ids, keyIds, orderIds] = [idsIn(parts), idsOf(keys), idsOf(order.map(({ column }) => column))];
  const rest = { sorted: false, rowCount: null, extent: input.extent };
  const rows = partOver(selectCells(input, ids), ids, rest);
  // An order column that is constant in the input cannot decide anything.
  const deciding = order.filter(({ column }) => input.cells.get(column.id)?.form !== 'constant');
  const isScan = parts.every(isFileScan);
  // The one key of a scan is its rows' ordinal, which is quicker to compare as it is.
  const place =
    isScan && deciding.length === 1 && deciding[0] ? cellName(deciding[0].column.id) : sortKeyOf(rows, deciding);
  const groupBy = sql`GROUP BY ${keyIds.length === 0 ? sql`()` : sqlList(keyIds.map(cellName))} HAVING count(*) > 0`;

  const carried = ids.filter((id) => !keyIds.includes(id));
  if (carried.every((id) => orderIds.includes(id))) {
    const firsts = carried.map((id) => sql`arg_min_null(${cellName(id)}, ${place}) AS ${cellName(id)}`);
    return partOver(
      sql`SELECT ${sqlList([...keyIds.map(cellName), ...firsts, sql`count(*)`])} FROM ${rows.from} ${groupBy}`,
      ids,
      rest,
    );
  }
  // An aggregate would hold every kept row in memory, while a join can spill. A file is quicker to read twice than to keep.
  const name = ownName(`distinct${keyIds[0] ?? ''}`);
  const query = sql`WITH ${name} AS ${isScan ? sql`NOT` : sql``} MATERIALIZED ${rows.from}
    FROM ${name} WHERE ${place} IN (SELECT min(${place}) FROM ${name} ${groupBy})`;
  return partOver(query, ids, rest);
}

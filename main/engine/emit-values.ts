import type { RelationOf } from '#shared/language/plan.ts';
import { sql, sqlList, sqlType } from '#shared/sql.ts';
import { cellName, idsOf, partOver, type Part } from './part.ts';

export function emitValues({ columns, rows }: RelationOf<'values'>): Part {
  // VALUES cannot be empty.
  const tuples = (rows.length > 0 ? rows : [columns.map(() => null)]).map((row) => sql`(${sqlList(row)})`);
  const typed = columns.map(({ id, type }) => sql`CAST(${cellName(id)} AS ${sqlType(type)}) AS ${cellName(id)}`);
  const names = sqlList(columns.map(({ id }) => cellName(id)));
  const query = sql`SELECT ${sqlList(typed)} FROM (VALUES ${sqlList(tuples)}) AS listed(${names}) WHERE ${rows.length > 0}`;
  return partOver(query, idsOf(columns), { sorted: false, rowCount: rows.length, extent: rows.length });
}

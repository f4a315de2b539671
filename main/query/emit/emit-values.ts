import type { RelationOf, Value } from '#shared/language/plan.ts';
import { sql, sqlList, sqlType, type SqlValue } from '#shared/sql.ts';
import { emitValue } from './emit-value.ts';
import { cellName, idsOf, partOver, type Part } from '#main/engine/part.ts';

export function emitValues({ columns, rows }: RelationOf<'values'>): Part {
  // VALUES cannot be empty.
  const tuples = (rows.length > 0 ? rows : [columns.map(() => null)]).map(
    (row) => sql`(${sqlList(row.map(entrySql))})`,
  );
  const typed = columns.map(({ id, type }) => sql`CAST(${cellName(id)} AS ${sqlType(type)}) AS ${cellName(id)}`);
  const names = sqlList(columns.map(({ id }) => cellName(id)));
  const query = sql`SELECT ${sqlList(typed)} FROM (VALUES ${sqlList(tuples)}) AS listed(${names}) WHERE ${rows.length > 0}`;
  return partOver(query, idsOf(columns), { sorted: false, rowCount: rows.length, extent: rows.length });
}

function entrySql(entry: string | null | Value): SqlValue {
  if (entry === null || typeof entry === 'string') return entry;
  return emitValue(entry, (id) => {
    throw new Error(`A listed row reads column ${id}.`);
  }).sql;
}

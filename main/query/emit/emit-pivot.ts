import { ownName, type RelationOf } from '#shared/language/plan.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { cellName, cellOf, idsOf, merge, partOver, selectFrom, type Part } from '#main/engine/part.ts';

type Cells = RelationOf<'pivot'>['cells'];

/** The input has one row at most for each cell, so DuckDB's PIVOT only has to put it in its place. */
export function emitPivot({ keys, subject }: RelationOf<'pivot'>, cells: Cells, parts: readonly Part[]): Part {
  const input = merge(parts);
  const keyIds = idsOf(keys);
  const named = (id: number): Sql => sql`${cellOf(input, id).sql} AS ${cellName(id)}`;
  const rest = { sorted: keys.length === 0, rowCount: keys.length === 0 ? 1 : null, extent: input.extent };
  if (cells.length === 0) {
    const groupBy = keys.length === 0 ? sql`()` : sqlList(keyIds.map(cellName));
    return partOver(sql`${selectFrom(input, [...keyIds.map(named), sql`count(*)`])} GROUP BY ${groupBy}`, keyIds, rest);
  }

  const values = [...new Set(cells.map(({ value }) => value))];
  const fromIds = idsOf(cells.map(({ from }) => from));
  const wanted = new Map(cells.map(({ value, from, column }) => [`${from.id} ${value}`, cellName(column.id)]));
  // PIVOT gives the keys, and then for each value each aggregate.
  const names = values.flatMap((value, place) =>
    fromIds.map((id) => wanted.get(`${id} ${value}`) ?? ownName(`unused${id}_${place}`)),
  );
  const rows = selectFrom(input, [...keyIds, subject.id, ...fromIds].map(named));
  const headings = values.map((value, place) => sql`${value} AS ${ownName(`value${place}`)}`);
  const using = fromIds.map((id) => sql`first(${cellName(id)})`);
  const query = sql`FROM (PIVOT (${rows}) ON ${cellName(subject.id)} IN (${sqlList(headings)}) USING ${sqlList(using)})
    AS pivoted(${sqlList([...keyIds.map(cellName), ...names])})`;
  return partOver(query, [...keyIds, ...idsOf(cells.map(({ column }) => column))], rest);
}

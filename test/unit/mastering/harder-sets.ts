import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';

/** Ways to make a table of `entity`, `source` and text attributes harder to match. The same rows give the same result. */

const chance = (share: number, ...keys: Sql[]): Sql => sql`hash(${sqlList(keys)}) % 1000 < ${1000 * share}`;
const numbered = (table: Sql): Sql => sql`(SELECT *, row_number() OVER () AS place FROM (${table}))`;

/** Only `share` of the things that both sources have stay in both. Each of the others leaves one source. */
export function withFewerPartners(table: Sql, share: number): Sql {
  return sql`SELECT * EXCLUDE (place) FROM ${numbered(table)}
    QUALIFY count(DISTINCT source) OVER (PARTITION BY entity) = 1 OR ${chance(share, sql`entity`)}
      OR source = CAST(${chance(0.7, sql`entity`, sql`1`)} AS INTEGER)
    ORDER BY place`;
}

/** Half of the values of `others` stand at the end of `title` instead of in their own attribute. */
export function withMovedValues(table: Sql, title: string, others: readonly string[]): Sql {
  const moves = (name: string): Sql => chance(0.5, sql`place`, sql`${name}`);
  const moved = others.map((name) => sql`CASE WHEN ${moves(name)} THEN ${sqlName(name)} END`);
  const left = others.map((name) => sql`CASE WHEN NOT ${moves(name)} THEN ${sqlName(name)} END AS ${sqlName(name)}`);
  return sql`SELECT * EXCLUDE (place) REPLACE (concat_ws(' ', ${sqlName(title)}, ${sqlList(moved)}) AS ${sqlName(title)}, ${sqlList(left)})
    FROM ${numbered(table)}`;
}

/** A further `share` of all values is missing. */
export function withBlanks(table: Sql, share: number): Sql {
  const value = sql`COLUMNS(* EXCLUDE (entity, source, place))`;
  return sql`SELECT entity, source, CASE WHEN NOT ${chance(share, sql`place`, value)} THEN ${value} END FROM ${numbered(table)}`;
}

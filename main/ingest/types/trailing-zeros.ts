import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { BATCH_FIELDS, type IngestContext } from '#main/ingest/staged-file.ts';

/**
 * Two values of one file that are the same number but for zeros at the end, as the codes 345.1 and 345.10 are.
 * A column with a sign, a thousands mark or an exponent holds quantities, and 0 beside 0.00 is common in amounts.
 */
export async function twoSpellingsOfOne(
  scan: Sql,
  field: string,
  mark: string,
  isBatch: boolean,
  { engine, signal }: Pick<IngestContext, 'engine' | 'signal'>,
): Promise<readonly string[] | undefined> {
  const cells = sql`(SELECT ${isBatch ? sqlName(BATCH_FIELDS.member) : 0} AS file, ${sqlName(field)} AS text FROM ${scan})`;
  const [hasMark, endsInZero] = [sql`contains(text, ${mark})`, sql`suffix(text, '0')`];
  const onlyZero = sql`suffix(text, ${`${mark}0`})`;
  // Most columns have no spare zero, or write every whole number as 7.0. This spares them the grouping below.
  const suspects = await engine.rows(
    sql`SELECT 1 FROM ${cells} GROUP BY file HAVING bool_or(${endsInZero} AND ${hasMark} AND NOT ${onlyZero})
      OR (bool_or(${onlyZero}) AND bool_or(NOT ${hasMark})) LIMIT 1`,
    { signal },
  );
  if (suspects.length === 0) return undefined;
  const number = sql`CASE WHEN ${hasMark} THEN rtrim(rtrim(text, '0'), ${mark}) ELSE text END`;
  const [pair] = await engine.rows(
    sql`WITH numbers AS NOT MATERIALIZED (SELECT file, trim(text) AS text FROM ${cells} WHERE regexp_matches(text, '[1-9]'))
      SELECT min(text), max(text) FROM numbers
      WHERE file NOT IN (SELECT file FROM numbers WHERE regexp_matches(text, ${`[^\\d${mark}]`}))
      GROUP BY file, ${number} HAVING min(text) <> max(text) ORDER BY ALL LIMIT 1`,
    { signal },
  );
  return pair?.filter((text) => typeof text === 'string');
}

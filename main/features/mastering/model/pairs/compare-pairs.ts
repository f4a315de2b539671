import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { BAND_WIDTH, comparisonStages, MISSING, SAME } from '../levels.ts';
import type { Prepared } from '../records/prepare-records.ts';
import { numbered } from '../step-runner.ts';

/** Within a band of similarity, the weight rises by this many bits, so that the closer of two rivals wins. */
const BITS_PER_BAND = 1.5;

/**
 * Adds to pairs of rows each field's `level`, and its `shift`: the bits by which this pair's weight differs from its
 * level's. Agreement on a rare value counts for more than on a common one.
 */
export function comparePairs({ records, fields }: Prepared, pairs: Sql, across: boolean, standsFor: Sql = sql`1`): Sql {
  const shifts = fields.map((field, index) => {
    const [level, similarity] = [numbered('level', index), numbered('similarity', index)];
    const rarity = sql`log2(${Math.max(1, field.namesakes)} / greatest(${numbered('a_count', index)} - 1, 1))`;
    const inBand = sql`${BITS_PER_BAND} * (least(${similarity}, 0.999) / ${BAND_WIDTH} % 1 - 0.5)`;
    const shift = sql`CASE WHEN ${level} = ${SAME} THEN ${rarity}
      WHEN ${field.kind === 'words'} AND ${level} <> ${MISSING} AND ${similarity} >= 0.2 THEN ${inBand} ELSE 0 END`;
    return sql`CAST(${shift} AS FLOAT) AS ${numbered('shift', index)}`;
  });
  const side = (prefix: string): Sql => sql`(SELECT COLUMNS(*) AS ${sqlName(`${prefix}\\0`)} FROM ${records})`;
  const joined = sql`FROM ${pairs} JOIN ${side('a_')} ON a_row = left_row JOIN ${side('b_')} ON b_row = right_row
    WHERE ${across ? sql`a_source <> b_source` : sql`true`}`;
  const stages = fields.map(comparisonStages);
  const worked = [...[0, 1, 2].map((stage) => stages.flatMap((own) => own[stage]!)), shifts].reduce(
    (query, columns) => sql`SELECT ${sqlList([sql`*`, ...columns])} FROM (${query})`,
    joined,
  );
  return sql`SELECT left_row, right_row, a_source AS left_source, b_source AS right_source, ${standsFor} AS stands_for,
    ${sqlList(outcomeColumns(fields.length))} FROM (${worked})`;
}

/** Every field's level, then every field's shift. */
export function outcomeColumns(fieldCount: number): Sql[] {
  return ['level', 'shift'].flatMap((name) => Array.from({ length: fieldCount }, (_, index) => numbered(name, index)));
}

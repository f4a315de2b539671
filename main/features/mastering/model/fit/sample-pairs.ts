import { sql, sqlList } from '#shared/sql.ts';
import { comparePairs, outcomeColumns } from '../pairs/compare-pairs.ts';
import type { PairSample } from './sample.ts';
import { SAME } from '../levels.ts';
import type { Prepared } from '../records/prepare-records.ts';
import { isAmong } from '../pairs/scored-pairs.ts';
import type { MatchTask } from '../task.ts';
import { numbered, sampled, type WorkFile, type StepRunner } from '../step-runner.ts';

const MAX_CANDIDATES = 150_000;
/** With several sources, rivals for one record teach much, and they are seen only if no pair is left out. */
const MAX_RIVAL_CELLS = 9_000_000;
const RANDOM_PAIRS = 30_000;
const MAX_RANDOM_DRAWS = 2_000_000;
const AGREEING_PAIRS = 40_000;

/**
 * Pairs that stand for all pairs of records: the candidates, or some of them, and a sample of the rest. That sample
 * has random pairs, and pairs that agree on one field, which show what else then agrees by chance.
 */
export async function samplePairs(
  shop: StepRunner,
  { settings, labels }: MatchTask,
  prepared: Prepared,
  compared: WorkFile,
  sourceSizes: readonly number[],
): Promise<PairSample> {
  const { fields, records, count } = prepared;
  const across = settings.acrossSources;
  const rows = sourceSizes.reduce((sum, size) => sum + size);
  const allPairs = across
    ? (rows ** 2 - sourceSizes.reduce((sum, size) => sum + size ** 2, 0)) / 2
    : (count * (count - 1)) / 2;
  const draws = Math.ceil(
    Math.min(MAX_RANDOM_DRAWS, (Math.min(RANDOM_PAIRS, 4 * allPairs) * rows ** 2) / 2 / Math.max(1, allPairs)),
  );
  const share = Math.min(1, AGREEING_PAIRS / fields.length / count);
  const drawn = [
    sql`SELECT hash(draw, 'one') % ${rows} AS one, hash(hash(draw), 'other') % ${rows} AS other FROM range(${draws}) AS draws(draw)`,
    ...fields.map(
      (
        _,
        index,
      ) => sql`SELECT row, lead(row) OVER (PARTITION BY ${numbered('key', index)} ORDER BY hash(row + ${index * rows}))
        FROM ${records} WHERE ${numbered('key', index)} IS NOT NULL AND ${sampled(sql`row + ${index * rows}`, share)}`,
    ),
  ];
  const others = await shop.step(0, 0.3).save(
    'others',
    sql`FROM (SELECT CAST(least(one, other) AS INTEGER) AS left_row, CAST(greatest(one, other) AS INTEGER) AS right_row
        FROM (${sqlList(drawn, sql` UNION ALL `)}) WHERE one <> other)
      ANTI JOIN ${compared.scan} USING (left_row, right_row)`,
  );
  // A pair stands for the inverse of the number of times that it is expected to be drawn.
  const expected = fields.map(
    (_, index) => sql`CASE WHEN ${numbered('level', index)} = ${SAME}
      THEN ${2 * share ** 2} / (2 + (coalesce(${numbered('a_count', index)}, 2) - 2) * CAST(${share} AS DOUBLE)) ELSE 0 END`,
  );
  const standsFor = sql`1 / (CAST(${(2 * draws) / rows ** 2} AS DOUBLE) + ${sqlList(expected, sql` + `)})`;
  const background = await shop
    .step(0.3, 0.8)
    .save('background', comparePairs(prepared, others.scan, across, standsFor), 2 * fields.length);
  const keepsRivals = sourceSizes.length > 1 && compared.count * (fields.length + 3) <= MAX_RIVAL_CELLS;
  const kept = keepsRivals ? 1 : Math.min(1, MAX_CANDIDATES / compared.count);
  const outcomes = sqlList(outcomeColumns(fields.length));
  const labelled = isAmong(labels);
  const sample = await shop.step(0.8, 1).save(
    'sample',
    sql`SELECT true AS candidate, left_row, right_row, left_source, right_source,
        CAST(CASE WHEN ${labelled} THEN 1 ELSE ${1 / kept} END AS DOUBLE) AS stands_for, ${outcomes}
      FROM ${compared.scan} WHERE ${sampled(sql`hash(left_row) // 2 + right_row`, kept)} OR ${labelled}
      UNION ALL SELECT false, left_row, right_row, left_source, right_source, stands_for, ${outcomes} FROM ${background.scan}
      ORDER BY candidate DESC, left_row, right_row`,
    2 * fields.length,
  );
  const [candidate, left, right, leftSource, rightSource, notUndone, ...rest] = await shop.columns(
    sql`SELECT * REPLACE (CAST(candidate AS INTEGER) AS candidate) FROM ${sample.scan}`,
    sample.count,
    6 + 2 * fields.length,
  );
  return {
    ends: { left: left!, right: right!, leftSource: leftSource!, rightSource: rightSource! },
    candidateCount: candidate!.lastIndexOf(1) + 1,
    standsFor: notUndone!,
    levels: rest.slice(0, fields.length),
    shifts: rest.slice(fields.length),
    hasRivals: keepsRivals,
    oneToOne: across && keepsRivals ? sourceSizes : null,
    allPairs,
  };
}

import type { ReviewPairs } from '#shared/features/mastering.ts';
import type { Accuracy, ScoredPair } from '#shared/features/matching.ts';
import { sql } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { rowsIn } from './clusters.ts';
import { constraintsOf } from './decisions/constraints.ts';
import { placesOf, readLog, notUndone } from './decisions/decision-log.ts';
import { readRecords, type LastRun } from './last-run.ts';
import { Review, type RowPair } from './model/review.ts';
import { Resolution } from './decisions/resolve-decisions.ts';

const MAX_EXPLAINED_RECORDS = 100;

async function openReview(
  last: LastRun,
  reader: Reader,
): Promise<{ review: Review; isSettled: (pair: RowPair) => boolean }> {
  const decisions = notUndone(await readLog(last.decisions, reader));
  const places = await placesOf(decisions, last.members, reader);
  const keyOf = new Map(Array.from(places, ([key, { row }]) => [row, key]));
  const resolution = new Resolution(decisions);
  const known = decisions.filter(({ id }) => id <= last.summary.lastDecision);
  const learnt = new Set(constraintsOf(known, places).labels.map((label) => JSON.stringify(label)));
  const answers = constraintsOf(decisions, places).labels.map((label) => ({
    ...label,
    isLearnt: learnt.has(JSON.stringify(label)),
  }));
  return {
    review: await Review.open(reader.engine, last.scored, answers, { signal: reader.signal }),
    isSettled: ({ left, right }) => resolution.settles(keyOf.get(left), keyOf.get(right)),
  };
}

/** The most doubtful pairs that no decision settles, directly or through others. */
export async function reviewPairs(last: LastRun, limit: number, reader: Reader): Promise<ReviewPairs> {
  const { review, isSettled } = await openReview(last, reader);
  return withRecords(
    last,
    review,
    (await review.doubtful()).filter((pair) => !isSettled(pair)).slice(0, limit),
    reader,
  );
}

/** Among the cluster's first records. */
export async function pairsWithin(last: LastRun, cluster: number, limit: number, reader: Reader): Promise<ReviewPairs> {
  const rows = await rowsIn(last, cluster, MAX_EXPLAINED_RECORDS, reader);
  const { review } = await openReview(last, reader);
  const scored = await review.explain(
    rows.flatMap((left, index) => rows.slice(index + 1).map((right) => ({ left, right }))),
  );
  return withRecords(last, review, scored.sort((a, b) => a.probability - b.probability).slice(0, limit), reader);
}

export async function estimateAccuracy(last: LastRun, reader: Reader): Promise<Accuracy> {
  const { review } = await openReview(last, reader);
  return review.accuracy(sql`SELECT row, cluster_id AS cluster FROM ${last.members}`);
}

async function withRecords(
  last: LastRun,
  review: Review,
  pairs: readonly ScoredPair[],
  reader: Reader,
): Promise<ReviewPairs> {
  const records = await readRecords(
    last,
    pairs.flatMap(({ left, right }) => [left, right]),
    reader,
  );
  return {
    attributes: last.shown.map(({ name }) => name),
    priorWeight: review.priorWeight,
    pairs: pairs.map((pair) => ({ ...pair, left: records.get(pair.left)!, right: records.get(pair.right)! })),
  };
}

import type { ReviewPairs } from '#shared/features/mastering.ts';
import type { ScoredPair } from '#shared/features/matching.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { rowsIn } from './clusters.ts';
import { pairOf } from './decisions/constraints.ts';
import { placesOf, readLog, notUndone } from './decisions/decision-log.ts';
import { readRecords, type LastRun } from './last-run.ts';
import { explainPairs, informativePairs } from './model/pairs/scored-pairs.ts';
import { Resolution } from './decisions/resolve-decisions.ts';

const MAX_CONSIDERED = 10_000;
const MAX_EXPLAINED_RECORDS = 100;

/** The most informative pairs that no decision settles, directly or through others. */
export async function reviewPairs(last: LastRun, limit: number, reader: Reader): Promise<ReviewPairs> {
  const { engine, signal } = reader;
  const decisions = notUndone(await readLog(last.decisions, reader));
  const places = await placesOf(decisions, last.members, reader);
  const keyOf = new Map(Array.from(places, ([key, { row }]) => [row, key]));
  const resolution = new Resolution(decisions);
  const except = decisions.flatMap((decision) => pairOf(decision, places) ?? []);

  let open: ScoredPair[] = [];
  for (let asked = limit; ; asked *= 8) {
    const offered = await informativePairs(engine, last.scored, { limit: asked, except }, { signal });
    open = offered.filter(({ left, right }) => !resolution.settles(keyOf.get(left), keyOf.get(right))).slice(0, limit);
    if (open.length === limit || offered.length < asked || asked * 8 > MAX_CONSIDERED) break;
  }
  return withRecords(last, open, reader);
}

/** Among the cluster's first records. */
export async function pairsWithin(last: LastRun, cluster: number, limit: number, reader: Reader): Promise<ReviewPairs> {
  const rows = await rowsIn(last, cluster, MAX_EXPLAINED_RECORDS, reader);
  const pairs = rows.flatMap((left, index) => rows.slice(index + 1).map((right) => ({ left, right })));
  const scored = await explainPairs(reader.engine, last.scored, pairs, { signal: reader.signal });
  return withRecords(last, scored.sort((a, b) => a.probability - b.probability).slice(0, limit), reader);
}

async function withRecords(last: LastRun, pairs: readonly ScoredPair[], reader: Reader): Promise<ReviewPairs> {
  const records = await readRecords(
    last,
    pairs.flatMap(({ left, right }) => [left, right]),
    reader,
  );
  return {
    attributes: last.shown.map(({ name }) => name),
    priorWeight: last.scored.model.priorWeight,
    pairs: pairs.map((pair) => ({ ...pair, left: records.get(pair.left)!, right: records.get(pair.right)! })),
  };
}

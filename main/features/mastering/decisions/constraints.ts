import type { Place } from './decision-log.ts';
import type { MatchTask, PairLabel } from '../model/task.ts';
import type { RowPair } from '../model/review.ts';
import { Resolution, type DecisionFacts } from './resolve-decisions.ts';

type Places = ReadonlyMap<string, Place>;

/** The rows of a decision about a pair, if it is one and both are there. */
function pairOf({ kind, records, others }: DecisionFacts, places: Places): RowPair | undefined {
  if (kind !== 'match' && kind !== 'not-match') return undefined;
  const [a, b] = [...records, ...others].map((key) => places.get(key)?.row);
  return a === undefined || b === undefined ? undefined : { left: Math.min(a, b), right: Math.max(a, b) };
}

/** The decisions as the model takes them: by row number, and free of contradictions. */
export function constraintsOf(
  decisions: readonly DecisionFacts[],
  places: Places,
): Pick<MatchTask, 'labels' | 'constraints'> {
  const { groups, overruled } = new Resolution(decisions);
  const rowsOf = new Map(
    Array.from(groups, (group) => [group, group.members.flatMap((key) => places.get(key)?.row ?? [])]),
  );
  const [together, apart, locked] = [[], [], []] as [number[][], number[][], number[][]];
  for (const [group, rows] of rowsOf) {
    const [first] = rows;
    if (first === undefined) continue;
    if (group.isLocked) locked.push(rows);
    else if (rows.length > 1) together.push(rows);
    for (const other of group.apart) {
      const second = rowsOf.get(other)?.[0];
      if (second !== undefined && first < second) apart.push([first, second]);
    }
  }
  const labels = new Map<string, PairLabel>();
  for (const decision of decisions.filter(({ id }) => !overruled.has(id))) {
    const pair = pairOf(decision, places);
    if (pair) labels.set(`${pair.left} ${pair.right}`, { ...pair, match: decision.kind === 'match' });
  }
  return { labels: [...labels.values()], constraints: { together, apart, locked } };
}

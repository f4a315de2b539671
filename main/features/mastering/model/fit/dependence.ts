import { MISSING } from '../levels.ts';
import { CLOSE, gradeOf, type FieldFacts, type PairSample } from './sample.ts';

/** The pairs in which the field `parent` is at one of these levels. */
export type Context = Readonly<{ parent: number; levels: readonly number[] }>;

const MAX_CONTEXTS = 8;
/** Two fields must agree together this many times more often than by chance. */
const MIN_LIFT = 1.5;
/** Fewer such pairs than this share of the matches are more likely to be matches that were missed. */
const MIN_SHARE_OF_MATCHES = 0.1;

/**
 * Among pairs whose parent field has one grade of agreement and whose child field is present: the non-matches, and the
 * matches and non-matches in which the child agrees.
 */
type Tally = { others: number; agreeingOthers: number; agreeingMatches: number };

/**
 * Finds, for each field, the contexts in which it agrees between different things far more often than by chance, as a
 * city does when the postal code is the same. Counting both in full would make neighbours look like duplicates.
 * A field depends only on more informative ones, so that there are no cycles.
 */
export function findContexts(
  sample: PairSample,
  fields: readonly FieldFacts[],
  bits: readonly number[],
  chances: Float64Array,
): Context[][] {
  const order = [...fields.keys()].sort(
    (a, b) => bits[b]! - bits[a]! || fields[b]!.holds.length - fields[a]!.holds.length,
  );
  return fields.map((field, child) =>
    order
      .slice(0, order.indexOf(child))
      .flatMap((parent) => {
        const isHeld = fields[parent]!.holds.includes(child) || field.holds.includes(parent);
        const tallies = tally(sample, fields, parent, child, chances);
        const depends = tallies.map(({ others, agreeingOthers, agreeingMatches }) => {
          const excess = agreeingOthers - MIN_LIFT * others * 2 ** -bits[child]!;
          return excess > 1 + MIN_SHARE_OF_MATCHES * agreeingMatches || (isHeld && agreeingOthers > 0);
        });
        return tallies.flatMap(({ others, agreeingOthers }, grade) => {
          if (!depends[grade]) return [];
          // A typo in the parent does not end the dependence, even if too few pairs show it.
          const grades = grade === 0 && !depends[1] ? [0, 1] : [grade];
          const levels = [...fields[parent]!.levels.keys()].filter((level) =>
            grades.includes(gradeOf(fields[parent]!, level)),
          );
          return [{ context: { parent, levels }, rate: isHeld && grade === 0 ? 2 : agreeingOthers / others }];
        });
      })
      .sort((a, b) => b.rate - a.rate)
      .slice(0, MAX_CONTEXTS)
      .map(({ context }) => context),
  );
}

/** By the parent's grade. */
function tally(
  sample: PairSample,
  fields: readonly FieldFacts[],
  parent: number,
  child: number,
  chances: Float64Array,
): Tally[] {
  const tallies = [0, 1, 2].map(() => ({ others: 0, agreeingOthers: 0, agreeingMatches: 0 }));
  const byLevel = fields[parent]!.levels.map((_, level) => tallies[gradeOf(fields[parent]!, level)]);
  const [parents, children] = [sample.levels[parent]!, sample.levels[child]!];
  for (let pair = 0; pair < parents.length; pair += 1) {
    const own = parents[pair] === MISSING ? undefined : byLevel[parents[pair]!];
    if (own === undefined || children[pair] === MISSING) continue;
    const amount = sample.standsFor[pair]!;
    const matches = pair < chances.length ? amount * chances[pair]! : 0;
    own.others += amount - matches;
    if (fields[child]!.levels[children[pair]!]!.closeness < CLOSE) continue;
    own.agreeingOthers += amount - matches;
    own.agreeingMatches += matches;
  }
  return tallies;
}

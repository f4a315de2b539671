import { MISSING } from '../pairs/levels.ts';
import { probabilityOf, sum, type FieldFacts, type PairSample } from './sample.ts';
import { lowered, type Weights } from './weights.ts';

const DIFFERENT = 0.3;
/** The weights may find this many more such matches than the mixture does. */
const SLACK = 1.25;
const MAX_PENALTY = 30;

/**
 * An address in ten columns can outweigh a different name, although the mixture knows those pairs for neighbours.
 * This lowers the weight of a different name until about as many such pairs match as the mixture found.
 */
export function penaliseDifferentName(
  sample: PairSample,
  { levels }: FieldFacts,
  index: number,
  weights: Weights,
  found: Readonly<{ odds: Float64Array; chances: Float64Array }>,
): Weights {
  const isDifferent = (level: number): boolean => level !== MISSING && levels[level]!.closeness < DIFFERENT;
  const pairs = Int32Array.from(found.odds.keys()).filter((pair) => isDifferent(sample.levels[index]![pair]!));
  const matches = (among: Int32Array, chanceOf: (pair: number) => number): number =>
    sum(Float64Array.from(among, (pair) => chanceOf(pair) * sample.standsFor[pair]!));
  const allowed = SLACK * matches(pairs, (pair) => found.chances[pair]!) + 1;
  const likely = pairs.filter((pair) => found.odds[pair]! > 0);
  let penalty = 0;
  while (penalty < MAX_PENALTY && matches(likely, (pair) => probabilityOf(found.odds[pair]! - penalty)) > allowed)
    penalty += 1;
  return lowered(weights, index, isDifferent, penalty);
}

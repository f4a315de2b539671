import { SAME, MISSING } from '../levels.ts';
import type { PairLabel } from '../task.ts';
import { findContexts } from './dependence.ts';
import { firstGuess } from './first-guess.ts';
import { information, leadingNames } from './information.ts';
import { matchChances } from './kinds-of-pair.ts';
import { learnFromLabels } from './learn-labels.ts';
import { discountLookAlikes } from './look-alikes.ts';
import { OneToOne } from './one-to-one.ts';
import { bitsOf, levelTotals, probabilityOf, sum, type FieldFacts, type PairSample } from './sample.ts';
import { cellsOf, evidence, fieldWeights, lowered, type Weights } from './weights.ts';

const DIFFERENT = 0.3;
/** The weights may find this many more such matches than the mixture does. */
const SLACK = 1.25;
const MAX_PENALTY = 30;

export type FitInput = Readonly<{ sample: PairSample; fields: readonly FieldFacts[]; labels: readonly PairLabel[] }>;

const RIVALRY_STEPS = 10;
/** The weight that the mixture's estimate keeps in each round, which settles what the data leaves undetermined. */
const ANCHOR = 0.3;
/** A pseudo-count of matches, small enough that data without duplicates gives none. */
const PSEUDO_MATCHES = 0.001;
/** A label may be a mistake, so its error is clipped to this many bits. */
const MAX_LABEL_BITS = 8;
const CERTAIN_BITS = 100;
/** A floor on the share of records that count as still unmatched. */
const MIN_FREE_SHARE = 0.1;

/** Fellegi-Sunter weights by expectation-maximisation, over all pairs of records as the sample stands for them. */
export function fitModel({ sample, fields, labels }: FitInput): Weights {
  const { candidateCount, standsFor } = sample;
  const labelled = findLabelled(sample, labels);
  const oneToOne = sample.oneToOne && new OneToOne(sample.ends, candidateCount);
  const probabilities = (bits: Float64Array, rounds: number): Float64Array => {
    for (const [pair, match] of labelled) bits[pair] = match ? CERTAIN_BITS : -CERTAIN_BITS;
    return oneToOne ? oneToOne.probabilities(bits, rounds) : bits.map(probabilityOf);
  };
  const bits = information(sample, fields);
  const first = probabilities(firstGuess(sample, fields, bits), 10);
  const { chances: mixed, ofAnyKind, isOpen } = matchChances(sample, fields, bits, first);
  const guessed = probabilities(mixed.map(bitsOf), 10);
  const contexts = findContexts(sample, fields, bits, guessed);
  const cells = fields.map((field, index) => cellsOf(sample, index, field, contexts[index]!));
  const sizes = fields.map(({ levels }, index) => levels.length * (contexts[index]!.length + 1));
  const totals = cells.map((own, index) => [...levelTotals(own, sizes[index]!, standsFor)]);
  const weigh = (chances: Float64Array): Weights => {
    const matches = chances.map((chance, pair) => ((1 - ANCHOR) * chance + ANCHOR * guessed[pair]!) * standsFor[pair]!);
    return {
      prior: priorOf(sample, matches),
      fields: fields.map((field, index) => {
        const inMatches = [...levelTotals(cells[index]!, sizes[index]!, matches)];
        const others = totals[index]!.map((total, cell) => Math.max(0, total - inMatches[cell]!));
        return fieldWeights(field, bits[index]!, contexts[index]!, inMatches, others);
      }),
    };
  };
  let weights = weigh(guessed);
  // With few fields the mixture learns little, but the one-to-one constraint still separates matches from near misses.
  for (let round = 0; oneToOne && !isOpen && round < RIVALRY_STEPS; round += 1) {
    weights = weigh(probabilities(evidence(sample, cells, weights), 4));
  }
  const oddsUnder = (given: Weights): Float64Array => {
    const own = evidence(sample, cells, given);
    return oneToOne ? oneToOne.probabilities(own, 10).map(bitsOf) : own;
  };
  for (const name of isOpen ? leadingNames(fields, bits) : []) {
    weights = penaliseDifferentName(sample, fields[name]!, name, weights, {
      odds: oddsUnder(weights),
      chances: ofAnyKind,
    });
  }
  for (const [index, { isKey }] of fields.entries()) {
    if (isKey) weights = lowered(weights, index, (level) => level !== SAME, CERTAIN_BITS);
  }
  weights = discountLookAlikes(sample, fields, bits, weights, { oddsUnder, labelled });
  if (labelled.size === 0) return weights;
  const odds = oddsUnder(weights);
  const examples = [...labelled].map(([pair, match]) => ({
    pair,
    target: Number(match),
    bits: Math.max(-MAX_LABEL_BITS, Math.min(MAX_LABEL_BITS, odds[pair]!)),
  }));
  return learnFromLabels(sample, fields, weights, examples);
}

function findLabelled({ ends, candidateCount }: PairSample, labels: readonly PairLabel[]): Map<number, boolean> {
  const found = new Map<number, boolean>();
  if (labels.length === 0) return found;
  const keyOf = (left: number, right: number): string => `${Math.min(left, right)} ${Math.max(left, right)}`;
  const said = new Map(labels.map(({ left, right, match }) => [keyOf(left, right), match]));
  for (let pair = 0; pair < candidateCount; pair += 1) {
    const match = said.get(keyOf(ends.left[pair]!, ends.right[pair]!));
    if (match !== undefined) found.set(pair, match);
  }
  return found;
}

/**
 * The prior log odds of a match, always negative. Under the one-to-one constraint they are for two unmatched records.
 */
function priorOf({ oneToOne, allPairs, ends }: PairSample, matches: Float64Array): number {
  const found = sum(matches) + PSEUDO_MATCHES;
  if (oneToOne === null) return Math.log2(found / Math.max(2 * found, allPairs - found));
  const between = new Map<number, number>();
  matches.forEach((amount, pair) => {
    const [one, other] = [ends.leftSource[pair]!, ends.rightSource[pair]!];
    const key = Math.min(one, other) * oneToOne.length + Math.max(one, other);
    between.set(key, (between.get(key) ?? 0) + amount);
  });
  let open = allPairs;
  for (const [key, matched] of between) {
    const [one, other] = [oneToOne[Math.floor(key / oneToOne.length)]!, oneToOne[key % oneToOne.length]!];
    const free = (size: number): number => Math.max(size - matched, MIN_FREE_SHARE * size, 1);
    open -= one * other - free(one) * free(other);
  }
  return Math.log2(found / Math.max(2 * found, open));
}

/**
 * An address in ten columns can outweigh a different name, although the mixture knows those pairs for neighbours.
 * This lowers the weight of a different name until about as many such pairs match as the mixture found.
 */
function penaliseDifferentName(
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

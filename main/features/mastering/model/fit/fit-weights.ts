import type { Outcomes, Pairs } from '../compare/comparisons.ts';
import { isWordy, type Records } from '../compare/records.ts';
import { sum, type Agreement } from './agreement.ts';
import { mixtureChances, type Sample } from './mixture.ts';
import { oneToOne } from './one-to-one.ts';
import { Weights } from './weights.ts';

export type Compared = Readonly<{ records: Records; pairs: Pairs; outcomes: Outcomes; agreement: Agreement }>;
type Clusterer = (weights: Weights, bits: Float32Array) => { clusters: { rootOf: (record: number) => number } };

/** Pairs with some agreement say the most, so more of them are sampled. */
const SAMPLED = { share: 0.35, above: 25_000, below: 10_000 };
/** Across sources, titles are first guessed to match from this share. It is low, as a better rival would win. */
const GUESSED_SHARE = 0.42;
/** At least this part of real matches agrees on so large a share. */
const CORE = { part: 0.12, usual: 0.85, titles: 0.7 };
const RIVALRY_ROUNDS = 4;
/** A floor on the share of a source's records that count as still unmatched. */
const MIN_FREE_SHARE = 0.1;

function sharesOf({ outcomes, agreement }: Compared): Float32Array {
  return new Float32Array(outcomes.count).map((_, pair) => agreement.share(pair));
}

export function bitsUnder(weights: Weights, outcomes: Outcomes): Float32Array {
  return new Float32Array(outcomes.count).map((_, pair) => weights.ofPair(outcomes, pair));
}

function stratified(shares: Float32Array): Sample {
  const strata = [true, false].map((isAbove) => {
    const size = shares.reduce((count, share) => count + Number(share > SAMPLED.share === isAbove), 0);
    const step = Math.max(1, size / (isAbove ? SAMPLED.above : SAMPLED.below));
    const pairs: number[] = [];
    for (let pair = 0, seen = 0; pair < shares.length; pair += 1)
      if (shares[pair]! > SAMPLED.share === isAbove && seen++ >= pairs.length * step) pairs.push(pair);
    return { pairs, amounts: pairs.map(() => step) };
  });
  return {
    pairs: Int32Array.from(strata.flatMap(({ pairs }) => pairs)),
    amounts: Float64Array.from(strata.flatMap(({ amounts }) => amounts)),
  };
}

/**
 * Errors strike by chance, so real matches include many that agree almost wholly. Look-alikes never do. Where that core
 * is lacking, the chances of the other pairs are cut.
 */
function borneOut(
  chances: Float64Array,
  { pairs, amounts }: Sample,
  shares: Float32Array,
  least: number,
): Float64Array {
  const isCore = (at: number): boolean => shares[pairs[at]!]! >= least;
  const found = chances.reduce((total, chance, at) => total + chance * amounts[at]!, 1e-9);
  const core = amounts.reduce((total, amount, at) => total + (isCore(at) ? amount : 0), 0);
  const credit = Math.min(1, (core / found / CORE.part) ** 2);
  return chances.map((chance, at) => (isCore(at) ? chance : chance * credit));
}

function fitMixture({ records, outcomes, agreement }: Compared, sample: Sample, shares: Float32Array): Weights {
  const [weights, chances] = [new Weights(agreement), mixtureChances(outcomes, records.fields, agreement, sample)];
  weights.fit(outcomes, sample.pairs, borneOut(chances, sample, shares, CORE.usual));
  return weights;
}

/** Where any record may repeat: learns from the mixture's classes, and then again from the clusters that this gives. */
export function fitWithin(compared: Compared, cluster: Clusterer): Weights {
  const { records, pairs, outcomes } = compared;
  const shares = sharesOf(compared);
  const sample = stratified(shares);
  const weights = fitMixture(compared, sample, shares);
  // In a large table, only the sample's neighbourhood needs clustering.
  const isSampled = new Uint8Array(records.count);
  for (const pair of sample.pairs) isSampled[pairs.left[pair]!] = isSampled[pairs.right[pair]!] = 1;
  const bits = shares.map((_, pair) =>
    isSampled[pairs.left[pair]!] || isSampled[pairs.right[pair]!] ? weights.ofPair(outcomes, pair) : -Infinity,
  );
  const { clusters } = cluster(weights, bits);
  const targets = sample.pairs.map((pair) =>
    Number(clusters.rootOf(pairs.left[pair]!) === clusters.rootOf(pairs.right[pair]!)),
  );
  weights.fit(outcomes, sample.pairs, targets);
  return weights;
}

/**
 * Where a record has at most one match in each other source, its runners-up show how alike different things can be. Each
 * round learns what sets the winners apart from them.
 */
export function fitAcross(compared: Compared): Weights {
  const { records, pairs, outcomes, agreement } = compared;
  const sizes: number[] = [];
  for (const source of records.sources) sizes[source] = (sizes[source] ?? 0) + 1;
  const shares = sharesOf(compared);
  const sample = stratified(shares);
  // The mixture tells households apart, but finds no class that agrees on titles which each shop words its own way.
  const hasTitles = records.width === 1 || records.fields.some(isWordy);
  const weights = hasTitles ? new Weights(agreement) : fitMixture(compared, sample, shares);
  for (let round = 0; round < RIVALRY_ROUNDS; round += 1) {
    const bits =
      round === 0 && hasTitles ? shares.map((share) => 30 * (share - GUESSED_SHARE)) : bitsUnder(weights, outcomes);
    const chances = oneToOne(pairs, records.sources, bits);
    const targets = Float64Array.from(sample.pairs, (pair) => chances[pair]!);
    weights.fit(outcomes, sample.pairs, borneOut(targets, sample, shares, hasTitles ? CORE.titles : CORE.usual));
    // The fit gives the odds of any pair. Rivalry needs those of two records that are both still free.
    const matched = (2 * chances.reduce((total, chance) => total + chance, 0)) / (sizes.length * (sizes.length - 1));
    const lifts = sizes.map((size) => -Math.log2(Math.max(MIN_FREE_SHARE, 1 - matched / size)));
    weights.correct({ scale: 1, prior: (2 * sum(lifts)) / sizes.length, tables: [] });
  }
  return weights;
}

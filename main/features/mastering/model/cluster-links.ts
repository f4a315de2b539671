import { Clusters } from './clusters.ts';
import { MISSING, type Comparer, type Pairs } from './compare/comparisons.ts';
import { sampleOf } from './fit/agreement.ts';
import { probabilityOf } from './fit/regression.ts';
import type { Weights } from './fit/weights.ts';
import type { Constraints } from './task.ts';

/** The probability that two groups of records are one thing, given the link that brought them up. */
export type Judge = (one: readonly number[], other: readonly number[], link: number) => number;

export type ClusterInput = Readonly<{
  recordCount: number;
  links: Pairs;
  chances: Float32Array;
  threshold: number;
  constraints: Constraints;
  judge: Judge;
}>;

/** `chanceOf` is a link's probability in the light of its records' clusters. */
export type Clustering = Readonly<{ clusters: Clusters; chanceOf: (link: number) => number }>;

/** A link with this part of the threshold's probability is reason enough to look at its two clusters. */
const WORTH_A_LOOK = 0.05;
/** The judge is shown no more of a cluster, so that a huge one costs no more than a large one. */
const MAX_MEMBERS = 256;
const JUDGED_RECORDS = 8;
/** Near 0 a field's evidence is its mean over the pairs, and near 1 that of the best pair. */
const OPTIMISM = 0.1;

/** Applies the decisions, and then joins clusters along the likeliest links first, where the judge agrees. */
export function clusterLinks({ recordCount, links, chances, threshold, constraints, judge }: ClusterInput): Clustering {
  const clusters = new Clusters(recordCount, constraints.apart);
  const locked = new Set(constraints.locked.flat());
  const together = constraints.together.map((group) => group.filter((record) => !locked.has(record)));
  for (const group of [...constraints.locked, ...together])
    for (const record of group) clusters.join(group[0]!, record, 1);
  const keyOf = (one: number, other: number): number => Math.min(one, other) * recordCount + Math.max(one, other);
  const order = sampleOf(chances.length)
    .filter(
      (link) =>
        chances[link]! >= threshold * WORTH_A_LOOK && !locked.has(links.left[link]!) && !locked.has(links.right[link]!),
    )
    .sort((a, b) => chances[b]! - chances[a]! || a - b);
  /** Two clusters are judged again only if one has grown. */
  const refused = new Map<number, Readonly<{ size: number; chance: number }>>();
  for (const link of order) {
    const one = clusters.rootOf(links.left[link]!);
    const other = clusters.rootOf(links.right[link]!);
    const size = clusters.sizeOf(one) + clusters.sizeOf(other);
    if (one === other || refused.get(keyOf(one, other))?.size === size || clusters.areApart(one, other)) continue;
    const chance = judge(clusters.members(one, MAX_MEMBERS), clusters.members(other, MAX_MEMBERS), link);
    if (chance >= threshold) clusters.join(one, other, chance);
    else if (size > 2) refused.set(keyOf(one, other), { size, chance });
  }
  const chanceOf = (link: number): number => {
    const one = clusters.rootOf(links.left[link]!);
    const other = clusters.rootOf(links.right[link]!);
    if (one === other) return clusters.chanceOf(links.left[link]!, links.right[link]!);
    return refused.get(keyOf(one, other))?.chance ?? chances[link]!;
  };
  return { clusters, chanceOf };
}

/**
 * Weighs each field over pairs from both groups, and adds the fields up. So records that each lack something still
 * make up whole evidence, and one stray link does not outweigh what the other records say.
 */
export function judgeByEvidence(comparer: Comparer, weights: Weights, chances: Float32Array): Judge {
  const width = comparer.levels.length;
  const outcome = { count: 1, width, levels: new Int8Array(width), details: new Int8Array(width) };
  const [totals, counts] = [new Float64Array(width), new Float64Array(width)];
  return (one, other, link) => {
    if (one.length + other.length === 2) return chances[link]!;
    totals.fill(0);
    counts.fill(0);
    const others = sampleOf(other.length, JUDGED_RECORDS);
    for (const a of sampleOf(one.length, JUDGED_RECORDS)) {
      for (const b of others) {
        comparer.compare(one[a]!, other[b]!, outcome, 0);
        for (let field = 0; field < width; field += 1) {
          if (outcome.levels[field] === MISSING) continue;
          totals[field]! += 2 ** (OPTIMISM * weights.of(field, outcome.levels[field]!, outcome.details[field]!));
          counts[field]! += 1;
        }
      }
    }
    // A stray record more probably belongs to a large cluster than to a small one.
    const pull = Math.abs(Math.log2(one.length / other.length)) / 2;
    return probabilityOf(
      totals.reduce(
        (bits, total, field) => bits + (total && Math.log2(total / counts[field]!) / OPTIMISM),
        weights.prior + pull,
      ),
    );
  };
}

/**
 * A cluster takes one record from each source. Equally good rivals share one probability, so a link that would do alone
 * needs only half of the threshold, and one of them is taken.
 */
export function judgeBySource(
  sources: Int32Array,
  bits: Float32Array,
  chances: Float32Array,
  threshold: number,
): Judge {
  return (one, other, link) => {
    if (one.some((a) => other.some((b) => sources[a] === sources[b]))) return 0;
    return Math.max(chances[link]!, Math.min(threshold, 2 * chances[link]!, probabilityOf(bits[link]!)));
  };
}

import { open } from 'node:fs/promises';
import { Clusters } from './clusters.ts';
import { OneToOne } from './fit/one-to-one.ts';
import { bitsOf, probabilityOf } from './fit/sample.ts';
import type { Constraints, PairLabel } from './task.ts';

export type ClusterInput = Readonly<{
  /** Scored pairs, in order of their rows. */
  links: Readonly<Record<'left' | 'right' | 'bits' | 'isCopy', Float64Array>>;
  recordCount: number;
  /** Each row's source, if a cluster takes at most one record from each. */
  sources: Float64Array | null;
  threshold: number;
  labels: readonly PairLabel[];
  constraints: Constraints;
  /** CSV to write: each row's cluster and confidence, and across sources each link's probability. */
  clustersFile: string;
  probabilitiesFile: string;
}>;

const RIVALRY_ROUNDS = 40;
/** Blocking compares a record with all of a small cluster, but only with some of a large one. */
const EXPECTED_LINKS = { least: 4, perRecord: 2, most: 24 };
/** Two clusters join only if their links reach this share of those expected, at the threshold's probability. */
const MIN_SUPPORT = 0.65;
const CLEAR_BITS = 6;
const MAX_PASSES = 4;
const LINES_PER_WRITE = 50_000;

/** Joins records along the likeliest links first. A few links are not enough to join two large clusters. */
export async function clusterLinks(input: ClusterInput): Promise<void> {
  const { links, recordCount, sources, threshold, labels, constraints } = input;
  const { left, right } = links;
  const refused = labels.filter(({ match }) => !match).map((label) => [label.left, label.right]);
  const clusters = new Clusters(recordCount, [...constraints.apart, ...refused]);
  const locked = new Set(constraints.locked.flat());
  const decided = new Set(locked);
  const free = (rows: readonly number[]): number[] => rows.filter((row) => !locked.has(row));
  const unite = (rows: readonly number[]): void => {
    for (const row of rows.length > 1 ? rows : []) {
      clusters.join(rows[0]!, row);
      decided.add(row);
    }
  };
  [...constraints.locked, ...constraints.together.map(free)].forEach(unite);
  for (const label of labels)
    if (label.match && !clusters.areApart(label.left, label.right)) unite(free([label.left, label.right]));

  // A pair that a user decided is certain, and does not compete with other links.
  const bits = links.bits.map((own, link) => {
    const [one, other] = [left[link]!, right[link]!];
    if (clusters.rootOf(one) === clusters.rootOf(other)) return Infinity;
    return locked.has(one) || locked.has(other) || clusters.areApart(one, other) ? -Infinity : own;
  });
  const sourcesOf = (rows: Float64Array): Float64Array => rows.map((row) => sources![row]!);
  const probabilities = sources
    ? new OneToOne(
        { left, right, leftSource: sourcesOf(left), rightSource: sourcesOf(right) },
        bits.length,
      ).probabilities(bits, RIVALRY_ROUNDS)
    : bits.map(probabilityOf);
  const linksOf = byRecord(left, right, recordCount);
  const sharesSource = (one: number, other: number): boolean => {
    if (sources === null) return false;
    const held = new Set(clusters.members(one).map((row) => sources[row]));
    return clusters.members(other).some((row) => held.has(sources[row]));
  };
  const isSupported = (one: number, other: number): boolean => {
    const [small, large] = clusters.sizeOf(one) <= clusters.sizeOf(other) ? [one, other] : [other, one];
    if (clusters.sizeOf(large) === 1) return true;
    let support = 0;
    for (const row of clusters.members(small)) {
      for (const link of linksOf(row)) {
        if (clusters.rootOf(left[link]! + right[link]! - row) === large) support += probabilities[link]!;
      }
    }
    const { least, perRecord, most } = EXPECTED_LINKS;
    const size = clusters.sizeOf(small);
    return support >= MIN_SUPPORT * threshold * size * Math.min(least + perRecord * size, most, clusters.sizeOf(large));
  };
  // Equally good candidates share one probability. If each would be a clear match alone, one is still accepted.
  const isStrong = (link: number): boolean =>
    probabilities[link]! >= (sources && bits[link]! >= bitsOf(threshold) + CLEAR_BITS ? threshold ** 2 : threshold);
  const strong = Int32Array.from(bits.keys())
    .filter(isStrong)
    .sort((a, b) => probabilities[b]! - probabilities[a]! || bits[b]! - bits[a]! || a - b);
  for (let pass = 0, joined = true; joined && pass < MAX_PASSES; pass += 1) {
    joined = false;
    const tried = new Set<number>();
    for (const link of strong) {
      const [one, other] = [clusters.rootOf(left[link]!), clusters.rootOf(right[link]!)];
      const key = Math.min(one, other) * recordCount + Math.max(one, other);
      if (one === other || links.isCopy[link] || tried.has(key)) continue;
      if (clusters.areApart(one, other) || sharesSource(one, other) || !isSupported(one, other)) tried.add(key);
      else joined = clusters.join(one, other);
    }
  }
  // Exact copies join last. Each has only one link, which would lower its cluster's average support.
  for (const link of strong) if (links.isCopy[link]) clusters.join(left[link]!, right[link]!);

  const lowest = new Int32Array(recordCount).fill(-1);
  await writeLines(input.clustersFile, recordCount, (row) => {
    const root = clusters.rootOf(row);
    if (lowest[root] === -1) lowest[root] = row;
    const alone = clusters.sizeOf(root) === 1;
    let best = 0;
    for (const link of linksOf(row)) {
      if (alone || clusters.rootOf(left[link]! + right[link]! - row) === root)
        best = Math.max(best, probabilities[link]!);
    }
    return `${row},${lowest[root]},${decided.has(row) ? 1 : (alone ? 1 - best : best).toFixed(4)}`;
  });
  if (sources)
    await writeLines(
      input.probabilitiesFile,
      bits.length,
      (link) => `${left[link]},${right[link]},${probabilities[link]}`,
    );
}

function byRecord(left: Float64Array, right: Float64Array, recordCount: number): (row: number) => Int32Array {
  const starts = new Int32Array(recordCount + 1);
  for (const side of [left, right]) for (const row of side) starts[row + 1]! += 1;
  for (let row = 0; row < recordCount; row += 1) starts[row + 1]! += starts[row]!;
  const [links, next] = [new Int32Array(left.length * 2), starts.slice()];
  for (const side of [left, right]) side.forEach((row, link) => (links[next[row]!++] = link));
  return (row) => links.subarray(starts[row], starts[row + 1]);
}

async function writeLines(path: string, count: number, lineOf: (index: number) => string): Promise<void> {
  await using file = await open(path, 'w');
  for (let from = 0; from < count; from += LINES_PER_WRITE) {
    const lines = Array.from({ length: Math.min(LINES_PER_WRITE, count - from) }, (_, index) => lineOf(from + index));
    await file.appendFile(`${lines.join('\n')}\n`);
  }
}

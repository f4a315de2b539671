import type { Pairs } from '../compare/comparisons.ts';

/** Higher odds would swallow their rivals' in a floating-point sum. */
const MAX_BITS = 40;
const ROUNDS = 15;

/**
 * Turns the odds of single pairs into probabilities, given that a record has at most one match in each other source.
 * It uses belief propagation.
 */
export function oneToOne({ left, right }: Pairs, sources: Int32Array, bits: Float32Array): Float32Array {
  const sourceCount = sources.reduce((most, source) => Math.max(most, source + 1), 0);
  const chances = new Float32Array(bits.length);
  const live = Int32Array.from(bits.keys()).filter((pair) => bits[pair]! > -14);
  const odds = Float64Array.from(live, (pair) => 2 ** Math.min(bits[pair]!, MAX_BITS));
  // A place is what pairs compete for: one record's match in one source.
  const leftPlaces = live.map((pair) => left[pair]! * sourceCount + sources[right[pair]!]!);
  const rightPlaces = live.map((pair) => right[pair]! * sourceCount + sources[left[pair]!]!);
  /** For each pair, the chance that no rival takes its place on that side. */
  const [leftFree, rightFree] = [new Float64Array(live.length).fill(1), new Float64Array(live.length).fill(1)];
  const demand = new Float64Array(sources.length * sourceCount);
  for (let round = 0; round < ROUNDS; round += 1) {
    demand.fill(0);
    for (let at = 0; at < live.length; at += 1) {
      demand[leftPlaces[at]!]! += odds[at]! * rightFree[at]!;
      demand[rightPlaces[at]!]! += odds[at]! * leftFree[at]!;
    }
    for (let at = 0; at < live.length; at += 1) {
      const onLeft = odds[at]! * rightFree[at]!;
      const onRight = odds[at]! * leftFree[at]!;
      leftFree[at] = 1 / (1 + Math.max(0, demand[leftPlaces[at]!]! - onLeft));
      rightFree[at] = 1 / (1 + Math.max(0, demand[rightPlaces[at]!]! - onRight));
    }
  }
  live.forEach((pair, at) => (chances[pair] = 1 - 1 / (1 + odds[at]! * leftFree[at]! * rightFree[at]!)));
  return chances;
}

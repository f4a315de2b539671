import type { Pairs } from '../compare/comparisons.ts';

/** Higher odds would swallow their rivals' in a floating-point sum. */
const MAX_BITS = 40;
const ROUNDS = 15;

/** For each pair, the place that it wants, and the chance that no rival takes it. */
type Side = Readonly<{ places: Int32Array; free: Float64Array }>;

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
  const [lower, higher] = [true, false].map((isLower) => ({
    places: live.map((pair) => {
      const [one, other] = [left[pair]!, right[pair]!];
      const [own, partner] = sources[one]! < sources[other]! === isLower ? [one, other] : [other, one];
      return own * sourceCount + sources[partner]!;
    }),
    free: new Float64Array(live.length).fill(1),
  })) as [Side, Side];
  const demand = new Float64Array(sources.length * sourceCount);
  const compete = ({ places, free }: Side, other: Side): void => {
    demand.fill(0);
    for (let at = 0; at < live.length; at += 1) demand[places[at]!]! += odds[at]! * other.free[at]!;
    for (let at = 0; at < live.length; at += 1)
      free[at] = 1 / (1 + Math.max(0, demand[places[at]!]! - odds[at]! * other.free[at]!));
  };
  // The sides take turns. Updated together, two equal pairs of rivals would each yield to the other.
  for (let round = 0; round < ROUNDS; round += 1) {
    compete(lower, higher);
    compete(higher, lower);
  }
  live.forEach((pair, at) => (chances[pair] = 1 - 1 / (1 + odds[at]! * lower.free[at]! * higher.free[at]!)));
  return chances;
}

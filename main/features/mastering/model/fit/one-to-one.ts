import type { Ends } from './sample.ts';

/** Log odds beyond this are compressed, so that small terms survive in a floating-point sum. */
const COMPRESSED_BITS = 30;
const MAX_BITS = 46;

/**
 * The one-to-one constraint: turns the odds of single pairs into probabilities, given that a record has at most one
 * match in each other source. It uses belief propagation, and keeps its messages as a warm start for the next call.
 */
export class OneToOne {
  /** For each side, and each pair: the place that it competes for, which is a record's match in one source. */
  readonly #places: readonly [Int32Array, Int32Array];
  /** For each side, and each pair: the chance that no rival takes that place. */
  readonly #free: readonly [Float64Array, Float64Array];
  readonly #demand: Float64Array;

  constructor({ left, right, leftSource, rightSource }: Ends, count: number) {
    const numbers = new Map<number, number>();
    const places = (rows: Float64Array, sources: Float64Array): Int32Array =>
      Int32Array.from(rows.subarray(0, count), (row, pair) => {
        const key = sources[pair]! * 2 ** 31 + row;
        if (!numbers.has(key)) numbers.set(key, numbers.size);
        return numbers.get(key)!;
      });
    this.#places = [places(left, rightSource), places(right, leftSource)];
    this.#free = [new Float64Array(count).fill(1), new Float64Array(count).fill(1)];
    this.#demand = new Float64Array(numbers.size);
  }

  probabilities(bits: Float64Array, rounds: number): Float64Array {
    const odds = bits.map((b) => 2 ** Math.min(b, COMPRESSED_BITS + (b - COMPRESSED_BITS) / 5, MAX_BITS));
    const [leftPlaces, rightPlaces] = this.#places;
    const [leftFree, rightFree] = this.#free;
    const demand = this.#demand;
    for (let round = 0; round < rounds; round += 1) {
      demand.fill(0);
      for (let pair = 0; pair < odds.length; pair += 1) {
        demand[leftPlaces[pair]!]! += odds[pair]! * rightFree[pair]!;
        demand[rightPlaces[pair]!]! += odds[pair]! * leftFree[pair]!;
      }
      for (let pair = 0; pair < odds.length; pair += 1) {
        const [onLeft, onRight] = [odds[pair]! * rightFree[pair]!, odds[pair]! * leftFree[pair]!];
        leftFree[pair] = 1 / (1 + Math.max(0, demand[leftPlaces[pair]!]! - onLeft));
        rightFree[pair] = 1 / (1 + Math.max(0, demand[rightPlaces[pair]!]! - onRight));
      }
    }
    return odds.map((own, pair) => 1 - 1 / (1 + own * leftFree[pair]! * rightFree[pair]!));
  }
}

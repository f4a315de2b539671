import type { Vector } from './encoder.ts';
import { best, shuffled } from './ranking.ts';
import type { Weights } from './weights.ts';

export type Example = Readonly<{ vector: Vector; category: number }>;

/** An example has dual variables for at most this many wrong categories, which keeps the weights sparse. */
const MAX_RIVALS = 4;
const PASSES = 3;
/** With many categories, this many multiplications choose a shortlist, and only that is scored in full. */
const SEARCH_BUDGET = 24_000;
const SHORTLIST = 8;

/** The categories whose scores are exact: the likeliest, going by the record's rarest features, and the `wanted`. */
export function scoreLikely(
  weights: Weights,
  vector: Vector,
  wanted: readonly number[],
  scores: Float64Array,
): number[] {
  const { features, values } = vector;
  scores.fill(0);
  let dense = features.length;
  for (; dense > 0 && features[dense - 1]! >= weights.denseCount; dense--)
    weights.addRow(features[dense - 1]!, values[dense - 1]!, scores);
  const left = Math.max(0, dense - Math.floor(SEARCH_BUDGET / weights.categories));
  weights.addDenseRows(vector, left, dense, scores);
  const likely = best(scores, SHORTLIST);
  for (const category of wanted) if (!likely.includes(category)) likely.push(category);
  weights.addDenseRows(vector, 0, left, scores, likely);
  return likely;
}

/** An example with its dual variables, one for each wrong category that violates its margin. */
type DualExample = Example & { readonly squares: number; rivals: number[]; multipliers: number[] };

function pusherOf({ vector, category }: Example): DualExample {
  const squares = vector.values.reduce((sum, value) => sum + value * value, 0);
  return { vector, category, squares, rivals: [], multipliers: [] };
}

/**
 * A multi-class support vector machine (Weston-Watkins, squared hinge), by coordinate descent on its dual. `cost` weighs
 * a margin that falls short against the size of the weights.
 */
export class Svm {
  readonly #weights: Weights;
  readonly #scores: Float64Array;
  readonly #steps: Float64Array;
  #duals: DualExample[] = [];

  constructor(weights: Weights) {
    this.#weights = weights;
    this.#scores = new Float64Array(weights.categories);
    this.#steps = new Float64Array(weights.categories);
  }

  /** Learns anew. */
  fit(examples: readonly Example[], cost: number, onPass: (fraction: number) => void): void {
    this.#weights.clear();
    this.#duals = examples.map(pusherOf);
    for (let pass = 0; pass < PASSES; pass++) {
      this.#pass(this.#duals, cost, pass);
      onPass((pass + 1) / PASSES);
    }
  }

  /** Warm start with a few more examples. The others have nearly converged, so one pass over them will do. */
  extend(examples: readonly Example[], cost: number): void {
    const added = examples.map(pusherOf);
    this.#duals = [...this.#duals, ...added];
    this.#pass(added, cost, 0);
    this.#pass(this.#duals, cost, PASSES);
  }

  #pass(duals: readonly DualExample[], cost: number, seed: number): void {
    for (const dual of shuffled(duals, seed)) this.#step(dual, 1 / (2 * cost));
  }

  /** One coordinate-descent step: optimises one example's dual variables with all others fixed. */
  #step(dual: DualExample, slack: number): void {
    const [weights, scores, steps] = [this.#weights, this.#scores, this.#steps];
    const { vector, category, squares } = dual;
    const moved = [category, ...dual.rivals];
    const likely = scoreLikely(weights, vector, moved, scores);
    // The example's own part is taken out of the scores first.
    dual.rivals.forEach((rival, at) => {
      const multiplier = dual.multipliers[at]!;
      scores[rival]! += squares * multiplier;
      scores[category]! -= squares * multiplier;
      steps[rival] = multiplier;
      steps[category]! -= multiplier;
    });
    const margin = 1 - scores[category]!;
    scores[category] = -Infinity;
    const rivals: number[] = [];
    let shortfall = 0;
    let total = 0;
    for (const rival of best(scores, MAX_RIVALS, likely)) {
      if (margin + scores[rival]! <= squares * total) break;
      rivals.push(rival);
      shortfall += margin + scores[rival]!;
      total = shortfall / (squares * (rivals.length + 1) + slack);
    }
    dual.rivals = rivals;
    dual.multipliers = rivals.map((rival) => (margin + scores[rival]! - squares * total) / (squares + slack));
    steps[category]! += total;
    rivals.forEach((rival, at) => {
      steps[rival]! -= dual.multipliers[at]!;
      if (!moved.includes(rival)) moved.push(rival);
    });
    for (const one of moved) {
      if (steps[one] !== 0) weights.move(vector, one, steps[one]!);
      steps[one] = 0;
    }
  }
}

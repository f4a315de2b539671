import type { Vector } from './encoder.ts';

/** The dense rows together hold at most this many numbers. */
const MAX_DENSE = 32_000_000;
/** A feature is stored densely once it has one example for every so many categories, as a sparse entry costs more. */
const CATEGORIES_PER_EXAMPLE = 20;
const FIRST_CAPACITY = 8;

/** A weight for each feature and category. Common features have a full row; the rest list the categories that they touch. */
export class Weights {
  readonly categories: number;
  /** The features below this have full rows. */
  readonly denseCount: number;
  readonly #dense: Float32Array;
  readonly #starts: Int32Array;
  readonly #lengths: Int32Array;
  #listed = new Uint16Array(1 << 16);
  #sparse = new Float32Array(1 << 16);
  #used = 0;

  /** `counts` has the number of examples with each feature, in falling order. */
  constructor(counts: Int32Array, categories: number) {
    const firstRare = counts.findIndex((count) => count * CATEGORIES_PER_EXAMPLE < categories);
    this.categories = categories;
    this.denseCount = Math.min(firstRare < 0 ? counts.length : firstRare, Math.floor(MAX_DENSE / categories));
    this.#dense = new Float32Array(this.denseCount * categories);
    this.#starts = new Int32Array(counts.length);
    this.#lengths = new Int32Array(counts.length);
  }

  clear(): void {
    this.#dense.fill(0);
    this.#lengths.fill(0);
    this.#used = 0;
  }

  /** Adds a feature's row, times `value`, to the scores of all categories. */
  addRow(feature: number, value: number, scores: Float64Array): void {
    if (feature < this.denseCount) {
      const { categories } = this;
      const dense = this.#dense;
      const start = feature * categories;
      for (let category = 0; category < categories; category++) scores[category]! += value * dense[start + category]!;
      return;
    }
    const listed = this.#listed;
    const sparse = this.#sparse;
    const start = this.#starts[feature]!;
    for (let at = start, end = start + this.#lengths[feature]!; at < end; at++)
      scores[listed[at]!]! += value * sparse[at]!;
  }

  /**
   * Adds the rows of the dense features from `from` to `to` of a vector, to the scores of all
   * categories or only some. Four at a time is over twice as fast.
   */
  addDenseRows(
    { features, values }: Vector,
    from: number,
    to: number,
    scores: Float64Array,
    among?: readonly number[],
  ): void {
    const count = among?.length ?? this.categories;
    const { categories } = this;
    const dense = this.#dense;
    let at = from;
    for (; at + 4 <= to; at += 4) {
      const rowA = features[at]! * categories;
      const rowB = features[at + 1]! * categories;
      const rowC = features[at + 2]! * categories;
      const rowD = features[at + 3]! * categories;
      const a = values[at]!;
      const b = values[at + 1]!;
      const c = values[at + 2]!;
      const d = values[at + 3]!;
      for (let i = 0; i < count; i++) {
        const k = among === undefined ? i : among[i]!;
        scores[k]! += a * dense[rowA + k]! + b * dense[rowB + k]! + (c * dense[rowC + k]! + d * dense[rowD + k]!);
      }
    }
    for (; at < to; at++) {
      if (among === undefined) this.addRow(features[at]!, values[at]!, scores);
      else for (const k of among) scores[k]! += values[at]! * dense[features[at]! * categories + k]!;
    }
  }

  /** Adds a vector, times `step`, to a category's weights. */
  move({ features, values }: Vector, category: number, step: number): void {
    const { categories, denseCount } = this;
    const dense = this.#dense;
    let at = 0;
    for (; at < features.length && features[at]! < denseCount; at++)
      dense[features[at]! * categories + category]! += step * values[at]!;
    for (; at < features.length; at++) {
      const place = this.#placeOf(features[at]!, category);
      this.#sparse[place]! += step * values[at]!;
    }
  }

  /** A row is kept in order of category. */
  #placeOf(feature: number, category: number): number {
    const length = this.#lengths[feature]!;
    let low = 0;
    let start = this.#starts[feature]!;
    for (let high = length; low < high;) {
      const middle = (low + high) >> 1;
      const found = this.#listed[start + middle]!;
      if (found === category) return start + middle;
      if (found < category) low = middle + 1;
      else high = middle;
    }
    const isFull = length === 0 || (length >= FIRST_CAPACITY && (length & (length - 1)) === 0);
    if (isFull) start = this.#relocate(feature, Math.max(FIRST_CAPACITY, 2 * length));
    const listed = this.#listed;
    const sparse = this.#sparse;
    for (let at = start + length; at > start + low; at--) {
      listed[at] = listed[at - 1]!;
      sparse[at] = sparse[at - 1]!;
    }
    listed[start + low] = category;
    sparse[start + low] = 0;
    this.#lengths[feature] = length + 1;
    return start + low;
  }

  #relocate(feature: number, capacity: number): number {
    if (this.#used + capacity > this.#listed.length) {
      const size = Math.ceil(1.5 * (this.#used + capacity));
      const [listed, sparse] = [new Uint16Array(size), new Float32Array(size)];
      listed.set(this.#listed);
      sparse.set(this.#sparse);
      [this.#listed, this.#sparse] = [listed, sparse];
    }
    const from = this.#starts[feature]!;
    const start = this.#used;
    this.#listed.copyWithin(start, from, from + this.#lengths[feature]!);
    this.#sparse.copyWithin(start, from, from + this.#lengths[feature]!);
    this.#starts[feature] = start;
    this.#used += capacity;
    return start;
  }
}

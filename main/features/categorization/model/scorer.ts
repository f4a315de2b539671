import type { Encoder, Sink, Word } from './encoder.ts';
import { best } from './ranking.ts';
import { scoreLikely } from './svm.ts';
import type { Values } from './terms.ts';
import type { Weights } from './weights.ts';

/** The cache of word scores holds at most this many numbers. */
const MAX_CACHED_SCORES = 16_000_000;
/** With more categories than this, a shortlist is faster. */
const MAX_SCORED_IN_FULL = 700;
const BATCH = 64;

/** Scores records. The model is linear, so the n-grams of a word that keeps coming are summed only once. */
export class Scorer {
  readonly #encoder: Encoder;
  readonly #shares: readonly number[];
  readonly #weights: Weights;
  readonly #scores: Float64Array;
  readonly #wordScores: Float64Array;
  /** Dense features wait here, because they are faster to add together. */
  readonly #waiting = { features: new Int32Array(BATCH), values: new Float32Array(BATCH) };
  #waitingCount = 0;
  #summed: Word[] = [];
  readonly #sink: Sink = {
    feature: (feature, value) => this.#addFeature(feature, value),
    word: (word, scale) => this.#addWord(word, scale),
  };

  constructor(encoder: Encoder, shares: readonly number[], weights: Weights) {
    this.#encoder = encoder;
    this.#shares = shares;
    this.#weights = weights;
    this.#scores = new Float64Array(weights.categories);
    this.#wordScores = new Float64Array(weights.categories);
  }

  /** The best categories for a record, and their scores. */
  rank(values: Values, count: number): Readonly<{ top: number[]; scores: number[] }> {
    const scores = this.#scores;
    let likely: number[] | undefined;
    if (scores.length > MAX_SCORED_IN_FULL) {
      likely = scoreLikely(this.#weights, this.#encoder.vectorOf(values, this.#shares), [], scores);
    } else {
      scores.fill(0);
      this.#encoder.encode(values, this.#shares, this.#sink);
      this.#addWaiting();
    }
    const top = best(scores, count, likely);
    return { top, scores: top.map((category) => scores[category]!) };
  }

  /** Must follow any change to the weights. */
  forgetWords(): void {
    for (const word of this.#summed) word.scores = null;
    this.#summed = [];
  }

  #addFeature(feature: number, value: number): void {
    if (feature >= this.#weights.denseCount) return this.#weights.addRow(feature, value, this.#scores);
    this.#waiting.features[this.#waitingCount] = feature;
    this.#waiting.values[this.#waitingCount] = value;
    if (++this.#waitingCount === BATCH) this.#addWaiting();
  }

  #addWaiting(): void {
    this.#weights.addDenseRows(this.#waiting, 0, this.#waitingCount, this.#scores);
    this.#waitingCount = 0;
  }

  #addWord(word: Word, scale: number): void {
    const { vocabulary } = this.#encoder;
    if (word.scores === null && word.uses++ < 2) {
      for (const feature of word.features) this.#addFeature(feature, scale * vocabulary.rarityOf(feature));
      return;
    }
    const scores = this.#scores;
    const sums = word.scores ?? this.#sum(word);
    for (let category = 0; category < sums.length; category++) scores[category]! += scale * sums[category]!;
  }

  #sum(word: Word): Float32Array {
    const sums = this.#wordScores.fill(0);
    for (const feature of word.features)
      this.#weights.addRow(feature, this.#encoder.vocabulary.rarityOf(feature), sums);
    if (this.#summed.length * sums.length > MAX_CACHED_SCORES) this.forgetWords();
    this.#summed.push(word);
    word.uses = 0;
    return (word.scores = new Float32Array(sums));
  }
}

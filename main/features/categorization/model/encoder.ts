import { termsOf, type Cuts, type Values } from './terms.ts';
import { BIAS, UNKNOWN, Vocabulary } from './vocabulary.ts';
import { gramsOf } from './words.ts';

/** A sparse vector, in order of feature. */
export type Vector = Readonly<{ features: Int32Array; values: Float32Array }>;

/** A word's character n-grams. `scores` is the scorer's cache of their summed weights. */
export type Word = {
  readonly features: readonly number[];
  readonly squares: number;
  uses: number;
  scores: Float32Array | null;
};

/** Receives a record as a sum of features and of words. */
export type Sink = Readonly<{
  feature: (feature: number, value: number) => void;
  word: (word: Word, scale: number) => void;
}>;

const BIAS_VALUE = 0.2;
/** Of an attribute's squared length, the part that its character n-grams have. */
const GRAM_SHARE = 0.7;
const MAX_REMEMBERED_WORDS = 100_000;

/** Each distinct item with its sublinear term frequency. */
function damped<Item>(items: readonly Item[]): Readonly<{ distinct: Item[]; weights: number[] }> {
  const distinct: Item[] = [];
  const weights: number[] = [];
  for (const item of items) {
    const at = distinct.indexOf(item);
    if (at >= 0) weights[at]!++;
    else {
      distinct.push(item);
      weights.push(1);
    }
  }
  return {
    distinct,
    weights: distinct.length === items.length ? weights : weights.map((count) => 1 + Math.log(count)),
  };
}

/** TF-IDF. Each attribute is brought to its own length, so that a long text does not drown a short one. */
export class Encoder {
  readonly vocabulary: Vocabulary;
  readonly #cuts: readonly Cuts[];
  readonly #words = new Map<string, Word>();
  readonly #sums: Float32Array;

  constructor(examples: readonly Values[], cuts: readonly Cuts[]) {
    this.#cuts = cuts;
    this.vocabulary = new Vocabulary(this.#termsOfEach(examples));
    this.#sums = new Float32Array(this.vocabulary.counts.length);
  }

  /** `shares` says how much each attribute counts. */
  encode(values: Values, shares: readonly number[], sink: Sink): void {
    const { vocabulary } = this;
    sink.feature(BIAS, BIAS_VALUE);
    const total = shares.reduce((sum, share, attribute) => (values[attribute] ? sum + share : sum), 0);
    for (const [attribute, share] of shares.entries()) {
      if (share === 0) continue;
      const found = termsOf(values[attribute] ?? '', attribute, this.#cuts[attribute] ?? null);
      const gramShare = found.words.length === 0 ? 0 : GRAM_SHARE;

      const terms = damped(found.terms);
      const features = terms.distinct.map((term) => vocabulary.featureOf(term));
      const valueOf = (at: number): number => terms.weights[at]! * vocabulary.rarityOf(features[at]!);
      const termSquares = features.reduce((sum, _, at) => sum + valueOf(at) * valueOf(at), 0);
      const termScale = Math.sqrt(((1 - gramShare) * share) / total / termSquares);
      features.forEach((feature, at) => {
        if (feature !== UNKNOWN) sink.feature(feature, valueOf(at) * termScale);
      });

      const { distinct: words, weights } = damped(found.words.map((text) => this.#wordOf(text)));
      const wordSquares = words.reduce((sum, word, at) => sum + weights[at]! * weights[at]! * word.squares, 0);
      const wordScale = Math.sqrt((gramShare * share) / total / wordSquares);
      words.forEach((word, at) => sink.word(word, weights[at]! * wordScale));
    }
  }

  vectorOf(values: Values, shares: readonly number[]): Vector {
    const sums = this.#sums;
    const present: number[] = [];
    const add = (feature: number, value: number): void => {
      if (sums[feature] === 0) present.push(feature);
      sums[feature]! += value;
    };
    this.encode(values, shares, {
      feature: add,
      word: (word, scale) => {
        for (const feature of word.features) add(feature, scale * this.vocabulary.rarityOf(feature));
      },
    });
    const features = new Int32Array(present).sort();
    const vector = { features, values: new Float32Array(features.length) };
    features.forEach((feature, at) => {
      vector.values[at] = sums[feature]!;
      sums[feature] = 0;
    });
    return vector;
  }

  #wordOf(text: string): Word {
    const known = this.#words.get(text);
    if (known !== undefined) return known;
    if (this.#words.size >= MAX_REMEMBERED_WORDS) this.#words.clear();
    const all = gramsOf(text).map((gram) => this.vocabulary.featureOf(gram));
    const squares = all.reduce((sum, feature) => sum + this.vocabulary.rarityOf(feature) ** 2, 0);
    const word = { features: all.filter((feature) => feature !== UNKNOWN), squares, uses: 0, scores: null };
    this.#words.set(text, word);
    return word;
  }

  *#termsOfEach(examples: readonly Values[]): Generator<number[]> {
    for (const values of examples) {
      const all: number[] = [];
      for (const [attribute, cuts] of this.#cuts.entries()) {
        const { terms, words } = termsOf(values[attribute] ?? '', attribute, cuts);
        all.push(...terms);
        for (const word of words) all.push(...gramsOf(word));
      }
      yield all;
    }
  }
}

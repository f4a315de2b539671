import { groupBy } from '#shared/group-by.ts';
import { attributeShares } from './attribute-shares.ts';
import { calibrate, type Trial } from './calibration.ts';
import { Encoder } from './encoder.ts';
import { shuffled } from './ranking.ts';
import { Scorer } from './scorer.ts';
import { Svm, type Example } from './svm.ts';
import { cutsOf, type Values } from './terms.ts';
import { Weights } from './weights.ts';

/** Categories are numbered from 0, and each has an example. */
export type Labelled = Readonly<{
  records: readonly Values[];
  categories: readonly number[];
  numeric: readonly boolean[];
}>;

export type Guess = Readonly<{ category: number; probability: number }>;

/** By category: how many examples were held out, and how many of those came out right. */
export type Validation = Readonly<{ tested: number[]; correct: number[] }>;

const FOLDS = 5;
/** Folds are tried until this many examples have been held out, which gives accuracy to about a point. */
const ENOUGH_TRIALS = 4000;
const GUESSES = 5;
const USUAL_COST = 2;
/** Stronger regularisation, which pays where labels are often wrong or categories overlap. */
const REGULARISED_COST = 0.2;
/** That is tried only below this accuracy, and where a category has enough examples to outvote a wrong one. */
const CLEAN_ACCURACY = 0.85;
const MIN_EXAMPLES_TO_REGULARISE = 15;

const rightIn = (trials: readonly Trial[]): number => trials.filter(({ truth }) => truth === 0).length;

/** Stratified folds: each category is spread evenly over them. */
function foldsOf(categories: readonly number[]): number[][] {
  const groups = [...groupBy(shuffled([...categories.keys()], 0), (example) => categories[example]).values()];
  // Categories with one example are held out too, as they stand for unseen ones. But if most have only one, the
  // examples are hand-picked seeds, and holding them out would understate the accuracy.
  const areSeeds = 2 * groups.filter((group) => group.length === 1).length > categories.length;
  const dealt = groups.filter((group) => !areSeeds || group.length > 1).flat();
  const folds = [...groupBy(dealt.entries(), ([place]) => place % FOLDS).values()];
  return folds
    .slice(0, Math.ceil((FOLDS * ENOUGH_TRIALS) / dealt.length))
    .map((fold) => fold.map(([, example]) => example));
}

/** A linear model on word and character n-grams. The same examples always give the same one. */
export class Classifier {
  readonly validation: Validation;
  /** How much each attribute counts, from 0 to 1. */
  readonly shares: readonly number[];
  readonly #scorer: Scorer;
  readonly #probabilitiesOf: (scores: readonly number[]) => number[];

  constructor({ records, categories, numeric }: Labelled, onProgress: (fraction: number) => void = () => {}) {
    const count = categories.reduce((most, category) => Math.max(most, category + 1), 0);
    const cuts = numeric.map((is, attribute) => (is ? cutsOf(records.map((values) => values[attribute] ?? '')) : null));
    const encoder = new Encoder(records, cuts);
    const shares = attributeShares(encoder, records, categories);
    const weights = new Weights(encoder.vocabulary.counts, count);
    this.#scorer = new Scorer(encoder, shares, weights);
    this.shares = shares;
    const examples = records.map((values, at): Example => ({
      vector: encoder.vectorOf(values, shares),
      category: categories[at]!,
    }));

    const folds = foldsOf(categories);
    const svm = new Svm(weights);
    const holdOut = (fold: readonly number[], cost: number, round: number): Trial[] => {
      const heldOut = new Set(fold);
      const rest = examples.filter((_, at) => !heldOut.has(at));
      svm.fit(rest, cost, (fraction) => onProgress((round + fraction) / (folds.length + 1.5)));
      this.#scorer.forgetWords();
      return fold.map((example) => {
        const { top, scores } = this.#scorer.rank(records[example]!, GUESSES);
        return { scores, truth: top.indexOf(categories[example]!) };
      });
    };

    const [first = [], ...others] = folds;
    let cost = USUAL_COST;
    let trials = holdOut(first, cost, 0);
    const mayBeNoisy =
      rightIn(trials) < CLEAN_ACCURACY * first.length &&
      examples.length >= MIN_EXAMPLES_TO_REGULARISE * Math.max(count, MIN_EXAMPLES_TO_REGULARISE);
    const doubting = mayBeNoisy ? holdOut(first, REGULARISED_COST, 1) : [];
    if (rightIn(doubting) > rightIn(trials)) [cost, trials] = [REGULARISED_COST, doubting];
    trials = [...trials, ...others.flatMap((fold, at) => holdOut(fold, cost, at + 2))];

    this.validation = { tested: Array<number>(count).fill(0), correct: Array<number>(count).fill(0) };
    folds.flat().forEach((example, at) => {
      this.validation.tested[categories[example]!]!++;
      if (trials[at]!.truth === 0) this.validation.correct[categories[example]!]!++;
    });
    this.#probabilitiesOf = calibrate(trials);
    const unseen = (folds.at(-1) ?? []).map((at) => examples[at]!);
    svm.extend(unseen, cost);
    this.#scorer.forgetWords();
    onProgress(1);
  }

  /** The likeliest categories, best first. */
  guess(values: Values): Guess[] {
    const { top, scores } = this.#scorer.rank(values, GUESSES);
    return this.#probabilitiesOf(scores).map((probability, at) => ({ category: top[at]!, probability }));
  }
}

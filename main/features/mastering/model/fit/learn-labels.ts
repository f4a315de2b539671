import { MISSING } from '../levels.ts';
import { probabilityOf, type FieldFacts, type PairSample } from './sample.ts';
import type { Weights } from './weights.ts';

/** A labelled candidate of the sample, 1 if it is a match or else 0, and its odds in bits under the weights so far. */
export type Example = Readonly<{ pair: number; target: number; bits: number }>;

/** The standard deviations, in bits, of the Gaussian priors on the intercept, a field's slope, and a single level. */
const SPREADS = { prior: 2, slope: 3, level: 2 };

const ROUNDS = 60;

/** One regression coefficient, with its feature value in each example that has it. */
type Term = { readonly spread: number; readonly places: number[]; readonly values: number[]; change: number };

/**
 * Corrects the weights by a logistic regression on the examples that starts from them. Unlike counting, this is not
 * misled by examples that were picked for being doubtful.
 */
export function learnFromLabels(
  sample: PairSample,
  fields: readonly FieldFacts[],
  weights: Weights,
  examples: readonly Example[],
): Weights {
  const term = (spread: number): Term => ({ spread, places: [], values: [], change: 0 });
  const prior = term(SPREADS.prior);
  const terms = fields.map(({ levels }) => ({
    slope: term(SPREADS.slope),
    levels: levels.map(() => term(SPREADS.level)),
  }));
  const slopeAt = (index: number, level: number): number => fields[index]!.levels[level]!.closeness - 0.5;
  examples.forEach(({ pair }, place) => {
    const touch = ({ places, values }: Term, value: number): void => {
      places.push(place);
      values.push(value);
    };
    touch(prior, 1);
    terms.forEach(({ slope, levels }, index) => {
      const level = sample.levels[index]![pair]!;
      if (level === MISSING) return;
      touch(slope, slopeAt(index, level));
      touch(levels[level]!, 1);
    });
  });
  const all = [prior, ...terms.flatMap(({ slope, levels }) => [slope, ...levels])];
  const odds = Float64Array.from(examples, ({ bits }) => bits);
  for (let round = 0; round < ROUNDS; round += 1) for (const one of all) descend(one, examples, odds);
  return {
    prior: weights.prior + prior.change,
    fields: weights.fields.map((field, index) => {
      const { slope, levels } = terms[index]!;
      const change = (level: number): number => slope.change * slopeAt(index, level) + levels[level]!.change;
      return { ...field, tables: field.tables.map((table) => table.map((bits, level) => bits + change(level))) };
    }),
  };
}

/** One Newton step along one term, of at most a bit. */
function descend(term: Term, examples: readonly Example[], odds: Float64Array): void {
  const { places, values, spread } = term;
  let [slope, curve] = [-term.change / spread ** 2, 1 / spread ** 2];
  for (let at = 0; at < places.length; at += 1) {
    const [probability, value] = [probabilityOf(odds[places[at]!]!), Math.LN2 * values[at]!];
    slope += value * (examples[places[at]!]!.target - probability);
    curve += value * value * probability * (1 - probability);
  }
  const step = Math.max(-1, Math.min(1, slope / curve));
  term.change += step;
  for (let at = 0; at < places.length; at += 1) odds[places[at]!]! += step * values[at]!;
}

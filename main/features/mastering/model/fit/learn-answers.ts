import { MISSING } from '../compare/comparisons.ts';
import { mix } from '../compare/records.ts';
import { bitsOf, designOf, regress, solveBack, type Entry } from './regression.ts';
import type { Correction } from './weights.ts';

/** A pair with its level in each field, the model's probability, and the right one. */
export type Example = Readonly<{ levels: ArrayLike<number>; probability: number; target: number }>;

/** How far answers may move each kind of term, as a standard deviation in bits. */
const SPREADS = { scale: 0.15, prior: 0.7, present: 0.35, closeness: 1, level: 0.5 };
/** An answer may be a mistake, so one that the model finds very unlikely counts as only this unlikely. */
const MAX_BITS = 8;

export const doubted = (probability: number): number => Math.max(-MAX_BITS, Math.min(MAX_BITS, bitsOf(probability)));

/**
 * Corrects the model by a logistic regression that starts from its odds. Unlike counting, this is not misled by examples
 * that were picked for being doubtful. `closeness` is by field and level. `plausible` gives other corrections that the
 * examples allow, drawn from the posterior.
 */
export function learnAnswers(
  closeness: readonly (readonly number[])[],
  examples: readonly Example[],
): Readonly<{ best: Correction; plausible: (draw: number) => Correction }> {
  const spreads = [SPREADS.scale, SPREADS.prior];
  const firsts = closeness.map(
    (own) => spreads.push(SPREADS.present, SPREADS.closeness, ...own.map(() => SPREADS.level)) - own.length - 2,
  );
  const entriesOf = (field: number, level: number): Entry[] =>
    level === MISSING
      ? []
      : [
          [firsts[field]!, 1],
          [firsts[field]! + 1, closeness[field]![level]! - 0.5],
          [firsts[field]! + 2 + level, 1],
        ];
  const rows = examples.map(({ levels, probability }): Entry[] => [
    [0, doubted(probability)],
    [1, 1],
    ...closeness.flatMap((_, field) => entriesOf(field, levels[field]!)),
  ]);
  const { coefficients, factor } = regress(
    designOf(rows),
    examples.map(({ target }) => target),
    { means: spreads.map((_, term) => Number(term === 0)), spreads },
  );
  const correctionOf = (terms: Float64Array): Correction => ({
    scale: terms[0]!,
    prior: terms[1]!,
    tables: closeness.map((own, field) =>
      own.map((_, level) => entriesOf(field, level).reduce((bits, [term, value]) => bits + terms[term]! * value, 0)),
    ),
  });
  return {
    best: correctionOf(coefficients),
    plausible(draw) {
      // Random signs have the variance of a normal draw, and their sums are close to one.
      const noise = solveBack(
        factor,
        coefficients.map((_, term) => (mix(draw * spreads.length + term + 1) & 2) - 1),
      );
      return correctionOf(coefficients.map((own, term) => own + noise[term]!));
    },
  };
}

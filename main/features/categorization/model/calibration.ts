/** A held-out record's top scores, and the index of its true category among them, or -1. */
export type Trial = Readonly<{ scores: readonly number[]; truth: number }>;

/** A softmax over the best scores, times `sharpness`, and over `rest`, which stands for every other answer. */
type Softmax = Readonly<{ sharpness: number; rest: number }>;

/** Regularises the fit: the parameters to shrink towards when there are few trials, and how strongly. */
type Prior = Softmax & Readonly<{ precision: number }>;

/** A little more cautious than most data proves to be. */
const OF_SCORES: Prior = { sharpness: 6, rest: 1, precision: 0.1 };
/** The prior for Platt scaling, which is the identity. */
const OF_ODDS: Prior = { sharpness: 1, rest: 0, precision: 2 };
const MIN_SHARPNESS = 0.1;
const NEAR_CERTAIN = 1e-9;
const NEWTON_STEPS = 40;

function probabilities(scores: readonly number[], { sharpness, rest }: Softmax): number[] {
  const highest = Math.max(sharpness * (scores[0] ?? 0), rest);
  const odds = scores.map((score) => Math.exp(sharpness * score - highest));
  const total = odds.reduce((sum, one) => sum + one, Math.exp(rest - highest));
  return odds.map((one) => one / total);
}

/** Maximum-likelihood fit by damped Newton steps. The problem is convex. */
function fitSoftmax(trials: readonly Trial[], prior: Prior): Softmax {
  let { sharpness, rest } = prior;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let bySharpness = prior.precision * (sharpness - prior.sharpness);
    let byRest = prior.precision * (rest - prior.rest);
    let [curveSharpness, curveRest, curveBoth] = [prior.precision, prior.precision, 0];
    for (const { scores, truth } of trials) {
      let [mean, meanSquare, other] = [0, 0, 1];
      probabilities(scores, { sharpness, rest }).forEach((probability, at) => {
        mean += probability * scores[at]!;
        meanSquare += probability * scores[at]! ** 2;
        other -= probability;
      });
      bySharpness += mean - (scores[truth] ?? 0);
      byRest += other - (truth < 0 ? 1 : 0);
      curveSharpness += meanSquare - mean * mean;
      curveRest += other * (1 - other);
      curveBoth -= mean * other;
    }
    const determinant = curveSharpness * curveRest - curveBoth * curveBoth;
    const sharpnessStep = (curveRest * bySharpness - curveBoth * byRest) / determinant;
    const restStep = (curveSharpness * byRest - curveBoth * bySharpness) / determinant;
    const length = Math.hypot(sharpnessStep, restStep);
    sharpness -= sharpnessStep / Math.max(1, length);
    rest -= restStep / Math.max(1, length);
    if (length < 1e-4) break;
  }
  return { sharpness: Math.max(MIN_SHARPNESS, sharpness), rest };
}

/**
 * Gives the probabilities of a record's best scores. Labels that are wrong flatten the softmax, so the probability of
 * the first is then corrected by a logistic fit of its own (Platt scaling), and the others make room for it.
 */
export function calibrate(trials: readonly Trial[]): (scores: readonly number[]) => number[] {
  const softmax = fitSoftmax(trials, OF_SCORES);
  const logOdds = ([first = 0]: readonly number[]): number[] => [
    Math.log((first + NEAR_CERTAIN) / (1 - first + NEAR_CERTAIN)),
  ];
  const correction = fitSoftmax(
    trials.map(({ scores, truth }) => ({
      scores: logOdds(probabilities(scores, softmax)),
      truth: truth === 0 ? 0 : -1,
    })),
    OF_ODDS,
  );
  return (scores) => {
    const rough = probabilities(scores, softmax);
    const [first = 0] = probabilities(logOdds(rough), correction);
    const room = (1 - first) / (1 - rough[0]! + NEAR_CERTAIN);
    return rough.map((probability, at) => (at === 0 ? first : Math.min(first, probability * room)));
  };
}

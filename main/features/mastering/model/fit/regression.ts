export const probabilityOf = (bits: number): number => 1 / (1 + Math.exp(-bits * Math.LN2));
export const bitsOf = (probability: number): number => Math.log2((probability + 1e-9) / (1 - probability + 1e-9));

/** Sparse rows of features. Row `r` has the entries from `starts[r]` on, in rising order of `terms`. */
export type Design = Readonly<{ starts: ArrayLike<number>; terms: ArrayLike<number>; values: ArrayLike<number> }>;
/** Independent Gaussian priors on the coefficients, in bits. */
export type Prior = Readonly<{ means: readonly number[]; spreads: readonly number[] }>;
/** `factor` is the Cholesky factor of the posterior's precision, by rows. */
export type Posterior = Readonly<{ coefficients: Float64Array; factor: Float64Array }>;

export type Entry = readonly [term: number, value: number];

export function designOf(rows: readonly (readonly Entry[])[]): Design {
  const [entries, starts] = [rows.flatMap((row) => row.toSorted((a, b) => a[0] - b[0])), [0]];
  for (const row of rows) starts.push(starts.at(-1)! + row.length);
  return { starts, terms: entries.map(([term]) => term), values: entries.map(([, value]) => value) };
}

const MAX_STEPS = 25;
const SETTLED = 0.01;

/** Logistic regression by Newton's method. A target is a probability, and the odds of a row are in bits. */
export function regress(
  { starts, terms, values }: Design,
  targets: ArrayLike<number>,
  { means, spreads }: Prior,
  from: ArrayLike<number> = means,
): Posterior {
  const size = means.length;
  const odds = new Float64Array(targets.length);
  const lossOf = (tried: Float64Array): number => {
    let loss = tried.reduce((sum, own, term) => sum + ((own - means[term]!) / spreads[term]!) ** 2 / 2, 0);
    for (let row = 0; row < odds.length; row += 1) {
      let bits = 0;
      for (let at = starts[row]!; at < starts[row + 1]!; at += 1) bits += tried[terms[at]!]! * values[at]!;
      odds[row] = bits;
      const nats = bits * Math.LN2;
      loss +=
        Math.max(nats, 0) - targets[row]! * nats + (Math.abs(nats) < 15 ? Math.log1p(Math.exp(-Math.abs(nats))) : 0);
    }
    return loss;
  };
  let coefficients = Float64Array.from(from);
  let loss = lossOf(coefficients);
  const factor = new Float64Array(size * size);
  for (let step = 0, gain = Infinity; step < MAX_STEPS && gain > SETTLED + loss / 1000; step += 1) {
    const slope = coefficients.map((own, term) => (means[term]! - own) / spreads[term]! ** 2);
    factor.fill(0);
    spreads.forEach((spread, term) => (factor[term * size + term] = spread ** -2));
    for (let row = 0; row < odds.length; row += 1) {
      const chance = probabilityOf(odds[row]!);
      const error = (targets[row]! - chance) * Math.LN2;
      const curve = chance * (1 - chance) * Math.LN2 ** 2;
      for (let at = starts[row]!; at < starts[row + 1]!; at += 1) {
        slope[terms[at]!]! += error * values[at]!;
        if (curve < 1e-4) continue;
        const [line, scaled] = [terms[at]! * size, curve * values[at]!];
        for (let other = starts[row]!; other <= at; other += 1)
          factor[line + terms[other]!]! += scaled * values[other]!;
      }
    }
    cholesky(factor, size);
    for (let i = 0; i < size; i += 1) {
      for (let j = 0; j < i; j += 1) slope[i]! -= factor[i * size + j]! * slope[j]!;
      slope[i]! /= factor[i * size + i]!;
    }
    const change = solveBack(factor, slope);
    // Far from the best fit, a whole step may overshoot.
    for (let share = 1; ; share /= 3) {
      const tried = coefficients.map((own, term) => own + share * change[term]!);
      const after = lossOf(tried);
      if (after > loss && share > 1e-6) continue;
      [coefficients, gain, loss] = [tried, (loss - after) / share, after];
      break;
    }
  }
  return { coefficients, factor };
}

function cholesky(matrix: Float64Array, size: number): void {
  for (let i = 0; i < size; i += 1) {
    for (let j = 0; j <= i; j += 1) {
      let rest = matrix[i * size + j]!;
      for (let k = 0; k < j; k += 1) rest -= matrix[i * size + k]! * matrix[j * size + k]!;
      matrix[i * size + j] = i === j ? Math.sqrt(rest) : rest / matrix[j * size + j]!;
    }
  }
}

/** Solves with the factor's transpose, in place. */
export function solveBack(factor: Float64Array, vector: Float64Array): Float64Array {
  const size = vector.length;
  for (let i = size - 1; i >= 0; i -= 1) {
    for (let j = i + 1; j < size; j += 1) vector[i]! -= factor[j * size + i]! * vector[j]!;
    vector[i]! /= factor[i * size + i]!;
  }
  return vector;
}

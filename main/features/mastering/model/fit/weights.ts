import { MISSING, SAME } from '../levels.ts';
import type { Context } from './dependence.ts';
import { sum, type FieldFacts, type PairSample } from './sample.ts';

export type FieldWeights = Readonly<{
  contexts: readonly Context[];
  /** Bits by level: for each context, of which the first that fits applies, and lastly for a pair in none. */
  tables: readonly (readonly number[])[];
  /** By level, over all contexts. */
  m: readonly number[];
  u: readonly number[];
}>;

export type Weights = Readonly<{ prior: number; fields: readonly FieldWeights[] }>;

/** Pseudo-counts that smooth a context's weights towards those of the field as a whole. */
const CONTEXT_PAIRS = 2;

/** For each pair, its place in the field's tables laid end to end, or MISSING. */
export function cellsOf(
  sample: PairSample,
  index: number,
  field: FieldFacts,
  contexts: readonly Context[],
): Int16Array {
  return Int16Array.from(sample.levels[index]!, (level, pair) => {
    if (level === MISSING) return MISSING;
    const place = contexts.findIndex(({ parent, levels }) => levels.includes(sample.levels[parent]![pair]!));
    return (place < 0 ? contexts.length : place) * field.levels.length + level;
  });
}

/** The evidence of each candidate, in bits. score-pairs.ts does the same in SQL. */
export function evidence(sample: PairSample, cells: readonly Int16Array[], weights: Weights): Float64Array {
  const bits = new Float64Array(sample.candidateCount).fill(weights.prior);
  weights.fields.forEach(({ tables }, index) => {
    const table = Float64Array.from(tables.flat());
    const levelCount = tables[0]!.length;
    // In a context, the parent has already said how rare the shared value is.
    const shifted = table.map((_, cell) => Number(cell % levelCount !== SAME || cell >= table.length - levelCount));
    const [own, shifts] = [cells[index]!, sample.shifts[index]!];
    for (let pair = 0; pair < bits.length; pair += 1) {
      const cell = own[pair]!;
      if (cell !== MISSING) bits[pair]! += table[cell]! + shifted[cell]! * shifts[pair]!;
    }
  });
  return bits;
}

/** One field's weights, from how many matches and how many other pairs lie in each cell. `bits` is its information. */
export function fieldWeights(
  field: FieldFacts,
  bits: number,
  contexts: readonly Context[],
  matches: readonly number[],
  others: readonly number[],
): FieldWeights {
  const size = field.levels.length;
  const slices = (totals: readonly number[]): number[][] =>
    Array.from({ length: contexts.length + 1 }, (_, place) => totals.slice(place * size, (place + 1) * size));
  const overall = (totals: readonly number[]): number[] =>
    field.levels.map((_, level) => sum(slices(totals).map((slice) => slice[level]!)));
  const usual = shares(field.levels.map(({ closeness }) => (closeness === 0 ? 0.1 : 0.02 + closeness ** 4)));
  const m = shares(overall(matches).map((total, level) => total + usual[level]!));
  // Smoothing: one pseudo-match, and enough pseudo-non-matches to give an unseen level a weight that suits its
  // closeness.
  const ratio = (sum(others) + 1) / (sum(matches) + 1);
  const imagined = field.levels.map(
    ({ closeness }, level) => (usual[level]! * ratio) / 2 ** (closeness * (bits + 5) - 4),
  );
  const u = shares(overall(others).map((total, level) => total + imagined[level]!));
  const tables = slices(matches).map((inMatches, place) => {
    const smoothed = (totals: readonly number[], general: readonly number[]): number[] =>
      shares(totals.map((total, level) => total + CONTEXT_PAIRS * general[level]!));
    return ordered(field, smoothed(inMatches, m), smoothed(slices(others)[place]!, u));
  });
  return { contexts, tables, m, u };
}

/** The weights with some levels of one field made to count for so many bits less. */
export function lowered(weights: Weights, index: number, isLowered: (level: number) => boolean, by: number): Weights {
  const { tables, ...field } = weights.fields[index]!;
  const after = tables.map((table) => table.map((bits, level) => (isLowered(level) ? bits - by : bits)));
  return { ...weights, fields: weights.fields.with(index, { ...field, tables: after }) };
}

function shares(totals: readonly number[]): number[] {
  const all = sum(totals);
  return totals.map((total) => total / all);
}

/** The weights m / u, made monotonic by pooling adjacent levels, so that closer agreement never counts for less. */
function ordered({ levels }: FieldFacts, m: readonly number[], u: readonly number[]): number[] {
  const weights = m.map((share, level) => Math.log2(share / u[level]!));
  for (const name of ['main', 'conflict']) {
    const pools: { levels: number[]; m: number; u: number }[] = [];
    levels.forEach(({ ladder }, level) => {
      if (ladder !== name) return;
      let pool = { levels: [level], m: m[level]!, u: u[level]! };
      for (let last = pools.at(-1); last && last.m * pool.u < pool.m * last.u; last = pools.at(-1)) {
        pool = { levels: [...last.levels, ...pool.levels], m: last.m + pool.m, u: last.u + pool.u };
        pools.pop();
      }
      pools.push(pool);
    });
    for (const pool of pools) for (const level of pool.levels) weights[level] = Math.log2(pool.m / pool.u);
  }
  return weights.map((bits) => Math.min(bits, weights[SAME]!));
}

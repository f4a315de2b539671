import { open, readFile } from 'node:fs/promises';
import type { OnProgress } from '#main/system/workers/tasks.ts';
import { clusterLinks, judgeByEvidence, judgeBySource, type Clustering } from './cluster-links.ts';
import { findCandidates, type Rule } from './compare/candidates.ts';
import { Comparer, MISSING, SAME, type Level } from './compare/comparisons.ts';
import { Records, type Field } from './compare/records.ts';
import { Agreement, sampleOf, sum } from './fit/agreement.ts';
import { bitsUnder, fitAcross, fitWithin, type Compared } from './fit/fit-weights.ts';
import { learnAnswers, type Example } from './fit/learn-answers.ts';
import { learnWords, type WordBits } from './fit/learn-words.ts';
import { oneToOne } from './fit/one-to-one.ts';
import { probabilityOf } from './fit/regression.ts';
import type { Weights } from './fit/weights.ts';
import type { Constraints, PairLabel } from './task.ts';

export type LinkInput = Readonly<{
  /** The lines of `cleanedLines`. */
  recordsFile: string;
  recordCount: number;
  fields: readonly Field[];
  rules: readonly Rule[] | null;
  across: boolean;
  threshold: number;
  labels: readonly PairLabel[];
  constraints: Constraints;
  /** CSV to write. For each row its cluster and confidence; for each pair its probability, levels and weights. */
  clustersFile: string;
  pairsFile: string;
}>;

export type Linked = Readonly<{
  /** For each field, and then for the whole record if that was compared. */
  levels: readonly (readonly (Level & Readonly<{ m: number; u: number; weight: number }>)[])[];
  prior: number;
  rules: readonly Rule[];
  countsByRule: readonly number[];
  pairCount: number;
}>;

const CERTAIN_BITS = 100;
const HOPELESS_BITS = -8;
const NO_DECISIONS: Constraints = { together: [], apart: [], locked: [] };
/** Pairs less likely than this are kept for review only if there are few, so that even a sure model has some to show. */
const KEPT = { chance: 2 ** -8, all: 20_000 };
const SAMPLED_PAIRS = 100_000;
const LINES_PER_WRITE = 20_000;

/** Blocks, compares, fits and clusters. docs/matching.md describes the steps. */
export async function linkRecords(input: LinkInput, onProgress: OnProgress): Promise<Linked> {
  const { recordCount, fields, across, threshold } = input;
  const records = new Records(await readFile(input.recordsFile), recordCount, fields);
  const { labels, constraints } = byRecord(input, records);
  records.setApart(new Set(Object.values(constraints).flat(2)));
  const pairs = findCandidates(records, input.rules, {
    across,
    labels,
    onProgress: (done) => onProgress(0.1 + 0.3 * done),
  });
  const comparer = new Comparer(records, across);
  const outcomes = comparer.compareAll(pairs, (done) => onProgress(0.4 + 0.3 * done));
  const compared = { records, pairs, outcomes, agreement: new Agreement(records, comparer, outcomes) };
  const chancesOf = (bits: Float32Array): Float32Array =>
    across ? oneToOne(pairs, records.sources, bits) : bits.map(probabilityOf);
  const cluster = (weights: Weights, bits: Float32Array, decisions = NO_DECISIONS, least = 0.5): Clustering => {
    const chances = chancesOf(bits);
    const judge = across
      ? judgeBySource(records.sources, bits, chances, least)
      : judgeByEvidence(comparer, weights, chances);
    const found = clusterLinks({ recordCount, links: pairs, chances, threshold: least, constraints: decisions, judge });
    return across ? { ...found, chanceOf: (link) => chances[link]! } : found;
  };

  const weights = across ? fitAcross(compared) : fitWithin(compared, cluster);
  onProgress(0.8);
  const keptApart = fields.map(({ isKey }, field) =>
    comparer.levels[field]!.map((_, level) => (isKey && level !== SAME ? -CERTAIN_BITS : 0)),
  );
  weights.correct({ scale: 1, prior: 0, tables: keptApart });
  const answered = new Map<number, number>();
  const examplesBy = (chanceOf: (pair: number) => number): (Example & { pair: number })[] =>
    pairs.labelled.map((pair, at) => ({
      pair,
      levels: outcomes.levels.subarray(pair * outcomes.width),
      probability: chanceOf(pair),
      target: Number(labels[at]!.match),
    }));
  if (labels.length > 0) {
    // Review chose the pairs by their probability in the light of the clusters, so that is what the answers correct.
    const examples = examplesBy(cluster(weights, bitsUnder(weights, outcomes)).chanceOf);
    const closeness = comparer.levels.map((own) => own.map((level) => level.closeness));
    weights.correct(learnAnswers(closeness, examples).best);
    for (const { pair, probability } of examples) answered.set(pair, probability);
  }
  const bits = bitsUnder(weights, outcomes);
  let wordBits: WordBits = () => [];
  if (labels.length > 0 && across) {
    const chances = chancesOf(bits);
    const learnt = learnWords(
      records,
      pairs,
      examplesBy((pair) => chances[pair]!),
    );
    wordBits = (pair) => (weights.ofPair(outcomes, pair) > HOPELESS_BITS ? learnt(pair) : []);
    bits.forEach((own, pair) => (bits[pair] = own + sum(wordBits(pair))));
  }
  // An answered pair is certain, which settles its rivals too.
  labels.forEach(({ match }, at) => (bits[pairs.labelled[at]!] = match ? CERTAIN_BITS : -CERTAIN_BITS));
  const { clusters, chanceOf } = cluster(weights, bits, constraints, threshold);
  const chances = bits.map((_, pair) => chanceOf(pair));
  onProgress(0.9);
  const placed = new Set([...constraints.locked, ...constraints.together.filter((group) => group.length > 1)].flat());
  await writeClusters(input.clustersFile, compared, clusters, chances, placed);
  // The pairs keep the model's own opinion of an answer, from which Review tells how well it is known.
  for (const [pair, chance] of answered) chances[pair] = chance;
  await writePairs(input.pairsFile, compared, weights, wordBits, chances, answered);

  const { rules, countsByRule } = pairs;
  return {
    levels: describeLevels(compared, weights, chances),
    prior: weights.prior,
    rules,
    countsByRule,
    pairCount: outcomes.count,
  };
}

/** The decisions by record instead of by row. Labels bind too, but give way to the other decisions. */
function byRecord({ labels, constraints }: LinkInput, { rows }: Records): Pick<LinkInput, 'labels' | 'constraints'> {
  const recordAt = new Int32Array(rows.length);
  rows.forEach((row, record) => (recordAt[row] = record));
  const own = labels.map(({ left, right, match }) => ({ left: recordAt[left]!, right: recordAt[right]!, match }));
  const groups = (of: Constraints['apart']): number[][] => of.map((group) => group.map((row) => recordAt[row]!));
  const apart = groups(constraints.apart);
  const said = (wanted: boolean): number[][] =>
    own.filter(({ match }) => match === wanted).map(({ left, right }) => [left, right]);
  const allowed = said(true).filter((pair) => !apart.some((group) => pair.every((record) => group.includes(record))));
  return {
    labels: own,
    constraints: {
      locked: groups(constraints.locked),
      together: [...groups(constraints.together), ...allowed],
      apart: [...apart, ...said(false)],
    },
  };
}

function writeClusters(
  path: string,
  { records, pairs }: Compared,
  clusters: Clustering['clusters'],
  chances: Float32Array,
  placed: ReadonlySet<number>,
): Promise<void> {
  const { count, rows } = records;
  const [lowest, recordAt, best] = [new Int32Array(count).fill(count), new Int32Array(count), new Float32Array(count)];
  rows.forEach((row, record) => {
    recordAt[row] = record;
    lowest[clusters.rootOf(record)] = Math.min(lowest[clusters.rootOf(record)]!, row);
  });
  const isAlone = (record: number): boolean => clusters.sizeOf(clusters.rootOf(record)) === 1;
  pairs.left.forEach((left, pair) => {
    const right = pairs.right[pair]!;
    const chance = chances[pair]!;
    if (chance <= best[left]! && chance <= best[right]!) return;
    const areTogether = clusters.rootOf(left) === clusters.rootOf(right);
    if (chance > best[left]! && (areTogether || isAlone(left))) best[left] = chance;
    if (chance > best[right]! && (areTogether || isAlone(right))) best[right] = chance;
  });
  return writeLines(path, recordAt, (record) => {
    const confidence = placed.has(record) ? 1 : isAlone(record) ? 1 - best[record]! : best[record]!;
    return `${rows[record]},${lowest[clusters.rootOf(record)]},${confidence.toFixed(4)}`;
  });
}

function writePairs(
  path: string,
  { records: { rows }, pairs, outcomes }: Compared,
  weights: Weights,
  wordBits: WordBits,
  chances: Float32Array,
  answered: ReadonlyMap<number, number>,
): Promise<void> {
  const { count, width, levels, details } = outcomes;
  const kept = sampleOf(count).filter(
    (pair) => count <= KEPT.all || chances[pair]! >= KEPT.chance || answered.has(pair),
  );
  return writeLines(path, kept, (pair) => {
    const [one, other] = [rows[pairs.left[pair]!]!, rows[pairs.right[pair]!]!];
    // Whole numbers are written fastest: millionths for the probability, and hundredths for weights.
    let line = `${Math.min(one, other)},${Math.max(one, other)},${Math.max(1, Math.min(999_999, Math.round(chances[pair]! * 1e6)))}`;
    const ofWords = wordBits(pair);
    for (let field = 0, at = pair * width; field < width; field += 1, at += 1) {
      const bits = weights.of(field, levels[at]!, details[at]!) + (ofWords[field] ?? 0);
      line += `,${levels[at] === MISSING ? '' : levels[at]},${Math.round(100 * bits)}`;
    }
    return line;
  });
}

async function writeLines(path: string, items: Int32Array, lineOf: (item: number) => string): Promise<void> {
  await using file = await open(path, 'w');
  for (let from = 0; from < items.length; from += LINES_PER_WRITE)
    await file.appendFile(`${Array.from(items.subarray(from, from + LINES_PER_WRITE), lineOf).join('\n')}\n`);
}

function describeLevels({ outcomes, agreement }: Compared, weights: Weights, chances: Float32Array): Linked['levels'] {
  const sample = sampleOf(outcomes.count, SAMPLED_PAIRS);
  return agreement.levels.map((own, field) => {
    const matches = own.map(() => 0);
    for (const pair of sample) {
      const level = outcomes.levels[pair * outcomes.width + field]!;
      if (level !== MISSING) matches[level]! += chances[pair]!;
    }
    const all = matches.reduce((total, amount) => total + amount, 1e-9);
    return own.map((level, at) => ({
      ...level,
      m: matches[at]! / all,
      u: agreement.byChance[field]![at]!,
      weight: weights.of(field, at, 0),
    }));
  });
}

import { UserError } from '#shared/errors.ts';
import type { Comparison } from '#shared/features/matching.ts';
import { sql, sqlPath, type Sql } from '#shared/sql.ts';
import { workerPath } from '#main/system/install-paths.ts';
import { taskRunner } from '#main/system/workers/task-runner.ts';
import { candidatePairs } from './pairs/candidate-pairs.ts';
import { chooseBlocking, resolveRules } from './pairs/choose-blocking.ts';
import { chooseComparisons } from './records/choose-comparisons.ts';
import { comparePairs } from './pairs/compare-pairs.ts';
import type { Weights } from './fit/weights.ts';
import { readHeading } from './records/headings.ts';
import { levelsOf } from './levels.ts';
import { prepareRecords, type PreparedField } from './records/prepare-records.ts';
import { samplePairs } from './fit/sample-pairs.ts';
import { scorePairs } from './score-pairs.ts';
import { isAmong } from './pairs/scored-pairs.ts';
import type { MatchResult, MatchTask } from './task.ts';
import type { tasks } from './tasks.ts';
import { StepRunner, type WorkFile } from './step-runner.ts';

const MIN_RECORDS = 2;
const AUTOMATIC_THRESHOLD = 0.5;
/** Pairs with lower odds than this, in bits, play no part in clustering. */
const MIN_LINK_BITS = -7;
/** Up to this many pairs, all are kept for review, so that even a confident model has near misses to show. */
const ALL_KEPT_PAIRS = 200_000;

const runInWorker = taskRunner<typeof tasks>(workerPath('matching'));

/** Finds the records that are the same thing. docs/matching.md describes the steps. */
export async function matchRecords(task: MatchTask): Promise<MatchResult> {
  const { settings, labels } = task;
  const shop = new StepRunner(task.engine, task.folder, { signal: task.signal, onProgress: task.onProgress });
  const sourceSizes = await countRecords(shop, task);
  const recordCount = sourceSizes.reduce((sum, size) => sum + size);
  const choice = await chooseComparisons(shop, task, recordCount);
  const prepared = await prepareRecords(shop.step(0.03, 0.25), task, choice.fields, recordCount);
  const { fields } = prepared;
  const rules = settings.blocking ? resolveRules(settings.blocking, fields) : await chooseBlocking(shop, prepared);
  const candidates = await candidatePairs(shop.step(0.27, 0.42), task, prepared, rules);
  const compared = await shop
    .step(0.42, 0.8)
    .save('compared', comparePairs(prepared, candidates.pairs.scan, false), 2 * fields.length);
  const sample = await samplePairs(shop.step(0.8, 0.85), task, prepared, compared, sourceSizes);
  const facts = fields.map((field) => ({
    kind: field.kind,
    words: field.words,
    filled: field.filled,
    isName: field.isName && ['spelling', 'words'].includes(field.kind),
    heading: readHeading(field.name),
    isKey: field.isKey,
    holds: field.holds,
    levels: levelsOf(field),
  }));
  const weights = await runInWorker('fitModel', { sample, fields: facts, labels }, shop.step(0.85, 0.9).options);
  // Results list the fields in the order of the columns.
  const shown = task.attributes.flatMap(({ name }) =>
    [...fields.keys()].filter((index) => fields[index]!.name === name),
  );
  const floor = compared.count <= ALL_KEPT_PAIRS ? sql`true` : sql`bits >= ${MIN_LINK_BITS} OR ${isAmong(labels)}`;
  const scored = await shop.step(0.9, 0.94).save(
    'scored',
    sql`SELECT left_row, coalesce(copies.row, right_row) AS right_row, bits, levels, weights, copies.row IS NOT NULL AS is_copy
      FROM (SELECT *, CASE WHEN left_row = right_row THEN left_row END AS original FROM (${scorePairs(compared.scan, weights, shown)}) WHERE ${floor})
      LEFT JOIN ${prepared.copies.scan} AS copies USING (original)`,
    2 * fields.length,
  );
  const threshold = settings.threshold ?? AUTOMATIC_THRESHOLD;
  const files = await cluster(shop.step(0.94, 1), task, scored, recordCount, threshold);
  return {
    ...files,
    model: {
      recordCount,
      comparisons: shown.map((index) => describe(fields[index]!, fields, weights.fields[index]!)),
      leftOut: choice.leftOut,
      blocking: rules.map((rule, place) => ({
        rule: rule.map(({ field, part }) => ({ attribute: fields[field]!.name, part })),
        pairCount: candidates.countsByRule[place]!,
      })),
      pairCount: compared.count,
      priorWeight: weights.prior,
      threshold,
      labelCount: labels.length,
    },
  };
}

/** By source. */
async function countRecords(shop: StepRunner, { records, settings }: MatchTask): Promise<number[]> {
  const counts = new Map(
    (await shop.numbers(sql`SELECT source, count(*) FROM (${records}) GROUP BY source`)) as [number, number][],
  );
  const sizes = Array.from({ length: Math.max(0, ...counts.keys()) + 1 }, (_, source) => counts.get(source) ?? 0);
  const total = sizes.reduce((sum, size) => sum + size);
  if (total < MIN_RECORDS) {
    throw new UserError(
      'refused',
      `Mastering needs at least ${MIN_RECORDS} records, and there ${total === 1 ? 'is 1' : 'are none'}.`,
      { hint: 'Add data to an input, or check what the scripts filter out.' },
    );
  }
  if (settings.acrossSources && counts.size < 2) {
    throw new UserError('refused', 'Matching across sources needs records from at least 2 inputs.', {
      hint: 'Add another input, or look for duplicates within this one.',
    });
  }
  return sizes;
}

async function cluster(
  shop: StepRunner,
  { records, settings, labels, constraints }: MatchTask,
  scored: WorkFile,
  recordCount: number,
  threshold: number,
): Promise<Omit<MatchResult, 'model'>> {
  const floor = Math.min(MIN_LINK_BITS, Math.log2(threshold));
  const [left, right, bits, isCopy] = await shop.columns(
    sql`SELECT left_row, right_row, bits, CAST(is_copy AS INTEGER) FROM ${scored.scan} WHERE bits >= ${floor} ORDER BY ALL`,
    scored.count,
    4,
  );
  const [sources = null] = settings.acrossSources
    ? await shop.columns(sql`SELECT CAST(source AS INTEGER) FROM (${records}) ORDER BY row`, recordCount, 1)
    : [];
  const [clustersFile, probabilitiesFile] = [shop.path('clusters.csv'), shop.path('probabilities.csv')];
  const links = { left: left!, right: right!, bits: bits!, isCopy: isCopy! };
  await runInWorker(
    'clusterLinks',
    { links, recordCount, sources, threshold, labels, constraints, clustersFile, probabilitiesFile },
    shop.options,
  );
  const clusters = await shop
    .step(0.6, 0.7)
    .save('clusters', readLines(clustersFile, sql`{row: 'INTEGER', cluster: 'INTEGER', match_confidence: 'DOUBLE'}`));
  const alone = sql`1 / (1 + pow(2, -bits))`;
  const amongRivals = readLines(probabilitiesFile, sql`{left_row: 'INTEGER', right_row: 'INTEGER', chance: 'DOUBLE'}`);
  const pairs = await shop.step(0.7, 1).save(
    'pairs',
    sources
      ? sql`SELECT left_row, right_row, coalesce(chance, ${alone}) AS probability, levels, weights
          FROM ${scored.scan} LEFT JOIN (${amongRivals}) USING (left_row, right_row)`
      : sql`SELECT left_row, right_row, ${alone} AS probability, levels, weights FROM ${scored.scan}`,
    32,
  );
  return { clustersFile: clusters.path, pairsFile: pairs.path };
}

function readLines(path: string, columns: Sql): Sql {
  return sql`FROM read_csv(${sqlPath(path)}, columns = ${columns}, header = false, auto_detect = false, hive_partitioning = false)`;
}

function describe(
  field: PreparedField,
  fields: readonly PreparedField[],
  { contexts, tables, m, u }: Weights['fields'][number],
): Comparison {
  return {
    attribute: field.name,
    kind: field.kind,
    automatic: field.automatic,
    dependsOn: [...new Set(contexts.map(({ parent }) => fields[parent]!.name))],
    levels: levelsOf(field).map(({ label }, level) => ({
      label,
      m: m[level]!,
      u: u[level]!,
      weight: tables.at(-1)![level]!,
    })),
  };
}

import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { BlockingRule } from '#shared/features/matching.ts';
import { sql, sqlList, sqlName, sqlPath, type Sql } from '#shared/sql.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { workerPath } from '#main/system/install-paths.ts';
import { taskRunner } from '#main/system/workers/task-runner.ts';
import { chooseComparisons, type ChosenField } from './attributes/choose-comparisons.ts';
import { cleanedLines } from './attributes/clean-values.ts';
import type { Rule } from './compare/candidates.ts';
import type { MatchResult, MatchTask } from './task.ts';
import type { tasks } from './tasks.ts';

const MIN_RECORDS = 2;
/** The most that Node reads from a file at once. */
const MAX_BYTES = 2 ** 31 - 1;
const AUTOMATIC_THRESHOLD = 0.5;

const runInWorker = taskRunner<typeof tasks>(workerPath('matching'));

/** Finds the records that are the same thing. The engine cleans the values, and a worker does the rest. */
export async function matchRecords(task: MatchTask): Promise<MatchResult> {
  const { engine, signal, settings, labels, constraints } = task;
  const path = (name: string): string => join(task.folder, name);
  const step = (from: number, to: number): QueryOptions => {
    task.onProgress?.(from);
    return { signal, onProgress: (fraction: number) => task.onProgress?.(from + (to - from) * fraction) };
  };
  const recordCount = await countRecords(task);
  const { fields, leftOut } = await chooseComparisons(task, recordCount);
  const rules = settings.blocking && resolveRules(settings.blocking, fields);
  const files = { recordsFile: path('records.tsv'), clustersFile: path('clusters.csv'), pairsFile: path('pairs.csv') };
  await engine.count(
    sql`COPY (${cleanedLines(task.records, fields)}) TO ${files.recordsFile} (FORMAT csv, HEADER false, DELIMITER ${'\t'}, QUOTE '', ESCAPE '')`,
    step(0.03, 0.25),
  );
  if ((await stat(files.recordsFile)).size > MAX_BYTES) {
    throw new UserError('refused', 'The values to compare come to more than 2 GB.', {
      hint: 'Ignore attributes that hold long text, or master the records in parts, such as by country.',
    });
  }
  const threshold = settings.threshold ?? AUTOMATIC_THRESHOLD;
  const plain = fields.map(({ kind, words, isKey }) => ({ kind, words, isKey }));
  const linked = await runInWorker(
    'linkRecords',
    { ...files, recordCount, fields: plain, rules, across: settings.acrossSources, threshold, labels, constraints },
    step(0.25, 0.95),
  );

  // Results list the fields in the order of the columns, and then the whole record.
  const placeOf = (field: number): number => task.attributes.findIndex(({ name }) => name === fields[field]!.name);
  const shown = [
    ...[...fields.keys()].sort((a, b) => placeOf(a) - placeOf(b)),
    ...[...linked.levels.keys()].slice(fields.length),
  ];
  const [clustersFile, pairsFile] = [path('clusters.parquet'), path('pairs.parquet')];
  const clusters = sql`SELECT row, cluster, match_confidence FROM ${readLines(files.clustersFile, ['row', 'cluster'], ['match_confidence'])}`;
  await writeParquet(engine, clusters, clustersFile, step(0.95, 0.96));
  const outcomes = [...linked.levels.keys()].flatMap((field) => [`level${field}`, `weight${field}`]);
  const pairs = sql`SELECT left_row, right_row, millionths / 1e6 AS probability,
      [${sqlList(shown.map((field) => sql`CAST(${sqlName(`level${field}`)} AS TINYINT)`))}] AS levels,
      [${sqlList(shown.map((field) => sql`${sqlName(`weight${field}`)} / 100`))}] AS weights
    FROM ${readLines(files.pairsFile, ['left_row', 'right_row', 'millionths', ...outcomes], [])}`;
  await writeParquet(engine, pairs, pairsFile, { ...step(0.96, 1), columns: 2 * outcomes.length });
  return {
    clustersFile,
    pairsFile,
    model: {
      recordCount,
      comparisons: shown.map((field) => ({
        attribute: fields[field]?.name ?? null,
        kind: fields[field]?.kind ?? 'words',
        automatic: fields[field]?.automatic ?? true,
        levels: linked.levels[field]!,
      })),
      leftOut,
      blocking: linked.rules.map((rule, place) => ({
        rule: rule.map(({ field, part }) => ({ attribute: fields[field]!.name, part })),
        pairCount: linked.countsByRule[place]!,
      })),
      pairCount: linked.pairCount,
      priorWeight: linked.prior,
      threshold,
      labelCount: labels.length,
    },
  };
}

async function countRecords({ engine, signal, records, settings }: MatchTask): Promise<number> {
  const [counts] = await engine.rows(sql`SELECT count(*), count(DISTINCT source) FROM (${records})`, { signal });
  const [total = 0, sources = 0] = counts!.map(Number);
  if (total < MIN_RECORDS) {
    throw new UserError(
      'refused',
      `Mastering needs at least ${MIN_RECORDS} records, and there ${total === 1 ? 'is 1' : 'are none'}.`,
      { hint: 'Add data to an input, or check what the scripts filter out.' },
    );
  }
  if (settings.acrossSources && sources < 2) {
    throw new UserError('refused', 'Matching across sources needs records from at least 2 inputs.', {
      hint: 'Add another input, or look for duplicates within this one.',
    });
  }
  return total;
}

function resolveRules(rules: readonly BlockingRule[], fields: readonly ChosenField[]): Rule[] {
  return rules.map((rule) =>
    rule.map(({ attribute, part }) => {
      const field = fields.findIndex(({ name }) => name === attribute);
      if (field >= 0) return { field, part };
      throw new UserError('refused', `A blocking rule uses "${attribute}", which is not compared.`, {
        hint: 'Remove it from the rule, or stop ignoring it.',
      });
    }),
  );
}

function readLines(path: string, integers: readonly string[], doubles: readonly string[]): Sql {
  const columns = [
    ...integers.map((name) => sql`${name}: 'INTEGER'`),
    ...doubles.map((name) => sql`${name}: 'DOUBLE'`),
  ];
  return sql`read_csv(${sqlPath(path)}, columns = {${sqlList(columns)}}, header = false, auto_detect = false, hive_partitioning = false)`;
}

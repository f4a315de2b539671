import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { isNumeric } from '#shared/data-type.ts';
import { sql, sqlList, sqlPath, type Sql } from '#shared/sql.ts';
import { workerPath } from '#main/system/install-paths.ts';
import { taskRunner } from '#main/system/workers/task-runner.ts';
import type { RowAttribute } from '#main/features/stages/gated-rows.ts';
import type { StageRun } from '#main/features/stages/stage.ts';
import { CHANCE_STEPS, GUESS_NUMBERS } from './categorize-files.ts';
import { listOf, valueText } from './labels.ts';
import type { tasks } from './tasks.ts';

const MAX_EXAMPLES = 100_000;
/** When there are more labels than that, each category still keeps this many. */
const KEPT_EXAMPLES = 20;
const MAX_WORKERS = 3;

const runInWorker = taskRunner<typeof tasks>(workerPath('categorization'));
const MAX_VALUE_LENGTH = 2000;
/** Learning from an example takes about as long as categorizing this many rows. */
const EXAMPLE_COST = 10;

export type ModelInput = Readonly<{
  /** Gives the unified rows with `id`, `hand` and `verified`. */
  rows: Sql;
  attributes: readonly RowAttribute[];
  /** Those that have an example. */
  categories: readonly string[];
  exampleCount: number;
  recordCount: number;
}>;

export type ModelOutput = Readonly<{
  /** Gives `row`, and three of `guess_N` and `chance_N`. */
  guesses: Sql;
  /** Gives `category`, `tested` and `correct`. */
  validation: Sql;
  learntFrom: readonly RowAttribute[];
  exampleCount: number;
}>;

/** Learns from the verified rows, and guesses for all but those that the label attribute settles. */
export async function runModel(
  input: ModelInput,
  { engine, folder, signal, report }: StageRun,
  span: readonly [from: number, to: number],
): Promise<ModelOutput> {
  const { rows, attributes, categories, recordCount } = input;
  const [examplesPath, recordsPath] = [join(folder, 'examples'), join(folder, 'records')];
  const texts = attributes.map(
    (attribute) =>
      sql`coalesce(trim(regexp_replace(left(${valueText(attribute)}, ${MAX_VALUE_LENGTH}), '[\\p{Cc}\\p{Zl}\\p{Zp}]', ' ', 'g')), '')`,
  );
  const write = (path: string, number: Sql, rest: Sql): Promise<number> =>
    engine.count(
      sql`COPY (SELECT ${number}, ${sqlList(texts)} ${rest}) TO ${path} (FORMAT csv, HEADER false, DELIMITER ${'\t'}, QUOTE '', ESCAPE '')`,
      { signal },
    );
  const numbered = sql`(SELECT ${listOf(categories, sql`VARCHAR`)} AS category, unnest(range(${categories.length})) AS number)`;
  const shuffle = sql`md5(CAST(row AS VARCHAR))`;
  const chosen = sql`SELECT row, number, hand IS NULL AS is_given, ${shuffle} AS lot,
      least(row_number() OVER (PARTITION BY number ORDER BY is_given, lot), ${KEPT_EXAMPLES + 1}) AS turn
    FROM (${rows}) JOIN ${numbered} ON category = verified ORDER BY turn, is_given, lot LIMIT ${MAX_EXAMPLES}`;
  await write(examplesPath, sql`number`, sql`FROM (${rows}) JOIN (${chosen}) USING (row) ORDER BY turn, is_given, lot`);
  await write(recordsPath, sql`row`, sql`FROM (${rows}) WHERE verified IS NULL OR hand IS NOT NULL`);

  const training = EXAMPLE_COST * Math.min(input.exampleCount, MAX_EXAMPLES);
  const trainingShare = training / (training + recordCount);
  const onProgress = (fraction: number): void =>
    report({
      stage: fraction <= trainingShare ? 'Learning' : 'Categorizing',
      fraction: span[0] + fraction * (span[1] - span[0]),
    });
  onProgress(0);
  const numeric = attributes.map(({ type }) => isNumeric(type));
  // Training is deterministic, so workers that share the records each learn the same model, side by side.
  const parts = trainingShare < 0.5 ? Math.min(MAX_WORKERS, availableParallelism()) : 1;
  const guessPaths = Array.from({ length: parts }, (_, part) => join(folder, `guesses-${part}`));
  const failed = new AbortController();
  const running = guessPaths.map((guessesPath, part) =>
    runInWorker(
      'categorize',
      { examplesPath, recordsPath, recordCount, part, parts, numeric, guessesPath, trainingShare },
      { signal: AbortSignal.any([signal, failed.signal]), onProgress: part === 0 ? onProgress : undefined },
    ),
  );
  await Promise.all(running).finally(() => {
    failed.abort();
    return Promise.allSettled(running);
  });
  const result = await running[0]!;

  const fields = GUESS_NUMBERS.map((n) => sql`number_${n}: 'INTEGER', steps_${n}: 'INTEGER'`);
  const named = GUESS_NUMBERS.map(
    (n) => sql`n${n}.category AS guess_${n}, steps_${n} / ${CHANCE_STEPS} AS chance_${n}`,
  );
  const joins = GUESS_NUMBERS.map((n) => sql`LEFT JOIN numbered n${n} ON n${n}.number = number_${n}`);
  const { tested, correct } = result.validation;
  return {
    guesses: sql`WITH numbered AS ${numbered} SELECT row, ${sqlList(named)}
      FROM read_csv([${sqlList(guessPaths.map(sqlPath))}], auto_detect = false, header = false, hive_partitioning = false, columns = {'row': 'BIGINT', ${sqlList(fields)}})
      ${sqlList(joins, sql` `)}`,
    validation: sql`SELECT ${listOf(
      result.categories.map((number) => categories[number]!),
      sql`VARCHAR`,
    )} AS category,
      ${listOf(tested, sql`INTEGER`)} AS tested, ${listOf(correct, sql`INTEGER`)} AS correct`,
    learntFrom: attributes.filter((_, at) => result.shares[at]! > 0),
    exampleCount: result.exampleCount,
  };
}

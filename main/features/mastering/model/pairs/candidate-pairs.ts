import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { pairBudgets, termsKey, usesWords, type Rule } from './choose-blocking.ts';
import type { Prepared } from '../records/prepare-records.ts';
import type { MatchTask } from '../task.ts';
import { numbered, type WorkFile, type StepRunner } from '../step-runner.ts';

export type Candidates = Readonly<{
  /** `left_row` and `right_row`, each pair once. A record that has copies is paired with itself. */
  pairs: WorkFile;
  countsByRule: readonly number[];
}>;

/** Blocks of this size are compared whole, whatever the budget. */
const MIN_BLOCK = 4;
/** In a block that is too large, each record is compared with this many that follow it in sorted order. */
const NEIGHBOURS = 2;

/** A block is compared whole if the budget allows, smallest first, so the work is linear however common a value is. */
export async function candidatePairs(
  shop: StepRunner,
  { settings, labels }: MatchTask,
  prepared: Prepared,
  rules: readonly Rule[],
): Promise<Candidates> {
  const across = settings.acrossSources;
  const blocks = (rule: Rule): Sql => sql`SELECT key, sum(held) AS size,
      (size * size - ${across ? sql`sum(held * held)` : sql`size`}) // 2 AS pairs
    FROM (SELECT key, count(*) AS held FROM (${keyed(prepared, rule)}) GROUP BY key${across ? sql`, source` : sql``})
    GROUP BY key HAVING pairs > 0`;
  const sized: Readonly<{ blocks: WorkFile; histogram: number[][] }>[] = [];
  for (const [place, rule] of rules.entries()) {
    const saved = await shop
      .step((0.3 * place) / rules.length, (0.3 * (place + 1)) / rules.length)
      .save(
        `blocks${place}`,
        sql`SELECT key, CAST(size AS INTEGER) AS size, CAST(pairs AS BIGINT) AS pairs FROM (${blocks(rule)})`,
      );
    sized.push({
      blocks: saved,
      histogram: await shop.numbers(sql`SELECT size, sum(pairs) FROM ${saved.scan} GROUP BY size`),
    });
  }
  const budgets = pairBudgets(prepared, rules);
  const [byValue, byWord] = [false, true].map((words) =>
    largestAffordable(
      sized.flatMap(({ histogram }, place) => (usesWords(rules[place]!) === words ? histogram : [])),
      words ? budgets.words : budgets.values,
    ),
  );
  const found: WorkFile[] = [];
  for (const [place, rule] of rules.entries()) {
    const largest = usesWords(rule) ? byWord! : byValue!;
    const members = (sizes: Sql, columns?: Sql): Sql =>
      sql`FROM (${keyed(prepared, rule, columns)}) SEMI JOIN (FROM ${sized[place]!.blocks.scan} WHERE ${sizes}) USING (key)`;
    const whole = allPairs(members(sql`size <= ${largest}`), across);
    const crowded = sized[place]!.histogram.some(([size]) => size! > largest) && !usesWords(rule);
    const query = crowded
      ? sql`(${whole}) UNION ALL (${neighbours(members(sql`size > ${largest}`, sortText(prepared, rule, place)), across)})`
      : whole;
    const step = shop.step(0.3 + (0.6 * place) / rules.length, 0.3 + (0.6 * (place + 1)) / rules.length);
    found.push(await step.save(`found${place}`, query));
  }
  const labelled = sql`SELECT unnest(CAST([${sqlList(labels.map(({ left, right }) => Math.min(left, right)))}] AS INTEGER[])),
    unnest(CAST([${sqlList(labels.map(({ left, right }) => Math.max(left, right)))}] AS INTEGER[]))`;
  const pairs = await shop.step(0.9, 1).save(
    'candidates',
    sql`FROM ${parquetScan(...found.map(({ path }) => path))} UNION ${labelled}
      UNION SELECT original, original FROM ${prepared.copies.scan}`,
  );
  return { pairs, countsByRule: found.map(({ count }) => count) };
}

function largestAffordable(histogram: readonly number[][], budget: number): number {
  let spent = 0;
  for (const [size, pairs] of histogram.toSorted(([a], [b]) => a! - b!)) {
    spent += pairs!;
    if (spent > budget && size! > MIN_BLOCK) return size! - 1;
  }
  return Number.MAX_SAFE_INTEGER;
}

/** A row for each block that a record is in. */
function keyed({ records, fields }: Prepared, rule: Rule, sortBy: Sql = sql`NULL`): Sql {
  const wordKeys = rule
    .filter(({ part }) => part === 'word')
    .map(({ field }) => {
      if (fields[field]!.kind !== 'words') return sql`[CAST(${numbered('key', field)} >> 32 AS BIGINT)]`;
      // Each rare word, and each two of them, for the texts in which no one word is rare enough.
      const words = numbered('rare_words', field);
      return sql`flatten(list_transform(${words}, lambda word, i:
        list_append(list_transform(${words}[i + 1:], lambda other: word + other), word)))`;
    });
  const fixed = termsKey(rule.filter(({ part }) => part !== 'word'));
  const keys = wordKeys.reduce(
    (sofar, words) => sql`flatten(list_transform(${sofar}, lambda known:
      list_transform(${words}, lambda added: known + CAST(added AS UBIGINT))))`,
    sql`[${fixed}]`,
  );
  const key = wordKeys.length > 0 ? sql`unnest(${keys})` : fixed;
  return sql`FROM (SELECT row, source, ${key} AS key, ${sortBy} AS sort_text FROM ${records}) WHERE key IS NOT NULL`;
}

/** Each rule sorts by a different field first, so that together they find more. */
function sortText({ fields }: Prepared, rule: Rule, place: number): Sql {
  const others = [...fields.keys()]
    .filter((index) => !rule.some(({ field, part }) => field === index && part === 'value'))
    .sort((a, b) => fields[a]!.namesakes - fields[b]!.namesakes)
    .slice(0, 3);
  const turned = others.map((_, index) => numbered('value', others[(index + place) % others.length]!));
  return sql`left(concat(${sqlList([sql`''`, ...turned])}), 24)`;
}

/** Across sources the join is on the source too, or a block of very many records from one would be quadratic. */
function allPairs(members: Sql, across: boolean): Sql {
  const seekers = sql`SELECT row, key, held.source
    FROM members JOIN (SELECT DISTINCT key, source FROM members) AS held USING (key) WHERE held.source > members.source`;
  return sql`WITH members AS MATERIALIZED (${members}) ${across ? sql`, seekers AS MATERIALIZED (${seekers})` : sql``}
    SELECT DISTINCT least(a.row, b.row) AS left_row, greatest(a.row, b.row) AS right_row
    FROM ${across ? sql`seekers AS a JOIN members AS b USING (key, source)` : sql`members AS a JOIN members AS b USING (key) WHERE a.row < b.row`}`;
}

function neighbours(members: Sql, across: boolean): Sql {
  const next = Array.from({ length: NEIGHBOURS }, (_, index) => {
    const lead = (column: Sql): Sql => sql`lead(${column}, ${index + 1}) OVER sorted`;
    return across ? sql`CASE WHEN ${lead(sql`source`)} <> source THEN ${lead(sql`row`)} END` : lead(sql`row`);
  });
  return sql`SELECT least(row, other), greatest(row, other) FROM (
      SELECT row, unnest(next) AS other FROM (
        SELECT row, [${sqlList(next)}] AS next FROM (${members}) WINDOW sorted AS (PARTITION BY key ORDER BY sort_text, row)))
    WHERE other IS NOT NULL`;
}

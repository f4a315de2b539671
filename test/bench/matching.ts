import { Review, type Answer } from '#main/features/mastering/model/review.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { tableMatcher } from '#test/unit/mastering/table-matcher.ts';
import type { Setting } from './data.ts';
import { matchingSets } from './matching-sets.ts';

type Matcher = ReturnType<typeof tableMatcher>;
type Matched = Awaited<ReturnType<Matcher['match']>>;

const ROUNDS = 5;
const ANSWERS_PER_ROUND = 10;

const line = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);
const figure = (score: number) => score.toFixed(3);

function f1Of(entities: readonly unknown[], clusters: readonly number[]): number {
  const pairs = (keys: readonly unknown[]) => {
    const seen = new Map<unknown, number>();
    return keys.reduce<number>((sum, key) => sum + seen.set(key, (seen.get(key) ?? -1) + 1).get(key)!, 0);
  };
  return (
    (2 * pairs(entities.map((entity, row) => `${String(entity)} ${clusters[row]}`))) /
    (pairs(entities) + pairs(clusters))
  );
}

/**
 * TF-IDF over pieces of 3 and 4 characters. Across sources it reads the first attribute, and takes pairs one to one from
 * the closest down to a cosine of 0.5. In one table it reads all attributes, and joins every pair from 0.7.
 */
function baseline(rows: readonly (string | null)[][], across: boolean): number[] {
  const postings = new Map<string, number[]>();
  const pieces = rows.map(([, , ...values], row) => {
    const text = ` ${(across ? values.slice(0, 1) : values).join(' ').toLowerCase().replaceAll(/\s+/g, ' ').trim()} `;
    const own = [
      ...new Set(
        [3, 4].flatMap((size) => Array.from({ length: text.length - size + 1 }, (_, at) => text.slice(at, at + size))),
      ),
    ];
    return own.map((piece) => {
      if (!postings.has(piece)) postings.set(piece, []);
      postings.get(piece)!.push(row);
      return postings.get(piece)!;
    });
  });
  const weightOf = (holders: number[]) => (1 + Math.log(rows.length / holders.length)) ** 2;
  const norms = pieces.map((own) => Math.sqrt(own.reduce((sum, holders) => sum + weightOf(holders), 0)));
  const links = pieces.flatMap((own, row) => {
    const dots = new Float32Array(row);
    for (const holders of own)
      for (let at = 0, weight = weightOf(holders); holders[at] < row; at += 1) dots[holders[at]] += weight;
    const close = [];
    for (let other = 0; other < row; other += 1) {
      const cosine = dots[other] / norms[row] / norms[other];
      if (across ? cosine >= 0.5 && rows[row][1] !== rows[other][1] : cosine >= 0.7) close.push({ row, other, cosine });
    }
    return close;
  });
  const [parents, taken] = [[...rows.keys()], new Set<number>()];
  const rootOf = (row: number): number => (parents[row] === row ? row : (parents[row] = rootOf(parents[row])));
  for (const { row, other } of links.sort((a, b) => b.cosine - a.cosine)) {
    if (across && (taken.has(row) || taken.has(other))) continue;
    taken.add(row).add(other);
    parents[rootOf(row)] = rootOf(other);
  }
  return parents.map((_, row) => rootOf(row));
}

/** Answers the pairs that Review offers, from the truth, in rounds and without a run between them. */
async function answer({ engine }: Matcher, matched: Matched) {
  const answers: Answer[] = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const offered = await (await Review.open(engine, matched, answers)).doubtful();
    for (const { left, right } of offered.slice(0, ANSWERS_PER_ROUND))
      answers.push({ left, right, match: matched.entities[left] === matched.entities[right], isLearnt: false });
  }
  const { estimate } = await (
    await Review.open(engine, matched, answers)
  ).accuracy(sql`FROM ${parquetScan(matched.clustersFile)}`);
  return { labels: answers, estimate };
}

async function disguised({ engine }: Matcher, table: Sql): Promise<Sql> {
  const names = (await engine.columns(table)).slice(2).map(({ name }) => sqlName(name));
  const mixed = [...names.filter((_, at) => at % 2 === 1), ...names.filter((_, at) => at % 2 === 0)].reverse();
  return sql`SELECT entity, source, ${sqlList(mixed.map((name, at) => sql`${name} AS ${sqlName(`c${at}`)}`))} FROM (${table})`;
}

/** Accuracy with default settings. COLOPHON_SETS is a pattern for the names of the sets to score. */
export async function matching({ folder }: Setting) {
  const matcher = tableMatcher(folder);
  const sets = matchingSets(matcher.tableOf).filter(({ name }) =>
    new RegExp(process.env.COLOPHON_SETS ?? '').test(name),
  );
  const header = (...titles: string[]) =>
    console.log(`\n| ${titles.join(' | ')} |\n${'| --- '.repeat(titles.length)}|`);
  header(
    'Set',
    'F1',
    'Baseline',
    'After 50 answers',
    'Columns shuffled and renamed',
    'Precision (estimate)',
    'Recall (estimate)',
  );
  for (const { name, table, across = false } of sets.filter(({ hasNoDuplicates }) => !hasNoDuplicates)) {
    const settings = { acrossSources: across };
    const matched = await matcher.match(table, { settings });
    const { labels, estimate } = await answer(matcher, matched);
    const plain = baseline((await matcher.engine.rows(table)) as (string | null)[][], across);
    const [taught, renamed] = [
      await matcher.match(table, { settings, labels }),
      await matcher.match(await disguised(matcher, table), { settings }),
    ];
    const measures = (['precision', 'recall'] as const).map(
      (measure) => `${matched[measure].toFixed(2)} (${estimate?.[measure].map((end) => end.toFixed(2)).join(' to ')})`,
    );
    line(name, ...[matched.f1, f1Of(matched.entities, plain), taught.f1, renamed.f1].map(figure), ...measures);
  }
  header('Table without duplicates', 'Records', 'False pairs');
  for (const { name, table, across = false } of sets.filter(({ hasNoDuplicates }) => hasNoDuplicates)) {
    const { clusters, pairsFound } = await matcher.match(table, { settings: { acrossSources: across } });
    line(name, clusters.length, pairsFound);
  }
  await matcher.engine.close();
}

import {
  TIER_SEPARATOR,
  type ReviewFilter,
  type ReviewQueue,
  type ReviewRecord,
} from '#shared/features/categorization.ts';
import { groupBy } from '#shared/group-by.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { joinedIn, sql, sqlList } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { currentRows } from './current-rows.ts';
import { valueText } from './labels.ts';
import { requireUnified, type OpenProject } from './open-project.ts';

const MAX_SHOWN_LENGTH = 4000;

type Listed = [row: string, id: string, hand: string | null, guesses: (string | null)[], chances: number[]];

/** The least sure first. Rows that the model has not seen come before those, in an order that mixes the inputs. */
export async function reviewQueue(
  opened: OpenProject,
  { show = 'unverified', category, search = '', limit }: ReviewFilter & Readonly<{ limit: number }>,
  reader: Reader,
): Promise<ReviewQueue> {
  const { engine, signal } = reader;
  const unified = requireUnified(opened);
  const { rows, taxonomy } = await currentRows(opened, reader);
  const attributes = unified.attributes.filter(({ name }) => !isSystemAttribute(name));
  const texts = attributes.map(valueText);
  const within = category === undefined ? undefined : taxonomy.require(category) + TIER_SEPARATOR;
  const conditions = [
    show === 'unverified' ? sql`verified IS NULL` : sql`hand IS NOT NULL`,
    within === undefined || sql`starts_with(coalesce(verified, predicted) || ${TIER_SEPARATOR}, ${within})`,
    search.trim() === '' || sql`contains(lower(concat_ws(chr(10), '', ${sqlList(texts)})), lower(${search.trim()}))`,
  ];
  const passing = sql`FROM (${rows}) WHERE ${sqlList(conditions, sql` AND `)}`;
  const [count, listed] = await Promise.all([
    engine.count(sql`SELECT count(*) ${passing}`, { signal }),
    engine.rows(
      sql`SELECT row, id, hand, [guess_1, guess_2, guess_3], [chance_1, chance_2, chance_3] ${passing}
        ORDER BY if(predicted IS NULL, -1, chance_1), hash(row) LIMIT ${limit}`,
      { signal },
    ) as Promise<Listed[]>,
  ]);
  const shown = (await engine.rows(
    sql`SELECT row, [${sqlList(texts.map((text) => sql`left(${text}, ${MAX_SHOWN_LENGTH})`))}] FROM (${unified.query})
      WHERE ${joinedIn(
        sql`row`,
        listed.map(([row]) => Number(row)),
      )}`,
    { signal },
  )) as [row: string, values: (string | null)[]][];
  const valuesOf = new Map(shown);
  const records = listed.map(([row, id, handLabel, guesses, chances]): ReviewRecord => {
    // Categories may have been merged or removed since the run.
    const byCategory = groupBy(guesses.keys(), (at) => taxonomy.resolve(guesses[at] ?? ''));
    const suggestions = [...byCategory].flatMap(([path, places]) =>
      path === undefined ? [] : [{ category: path, confidence: places.reduce((sum, at) => sum + chances[at]!, 0) }],
    );
    return {
      id,
      values: valuesOf.get(row) ?? [],
      handLabel,
      suggestions: suggestions.sort((a, b) => b.confidence - a.confidence),
    };
  });
  return { attributes: attributes.map(({ name }) => name), records, count };
}

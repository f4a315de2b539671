import { TIER_SEPARATOR, pathOf, tiersOf, type CategoryTotals, type Tally } from '#shared/features/categorization.ts';
import { isNumeric, MAX_DECIMAL_DIGITS, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { listNames } from '#shared/names.ts';
import { sql, sqlName } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { currentRows } from './current-rows.ts';
import { requireUnified, type OpenProject } from './open-project.ts';

/** The path under which everything lies. */
const ALL = '';

export async function categoryTotals(
  opened: OpenProject,
  totalled: string | undefined,
  reader: Reader,
): Promise<CategoryTotals> {
  const { attributes, dataset } = requireUnified(opened);
  const numeric = attributes.filter(({ id, type }) => isNumeric(type) && id !== opened.labelAttribute?.id);
  const numericAttributes = numeric.map(({ name }) => name);
  const amount = numeric.find(({ name }) => name === totalled);
  if (totalled !== undefined && amount === undefined)
    throw new UserError('not-found', `There is no numeric attribute named "${totalled}" to total.`, {
      hint: numeric.length > 0 ? `There is ${listNames(numericAttributes)}.` : undefined,
    });
  const { rows, taxonomy, validation } = await currentRows(opened, reader);
  const sumType: DataType | undefined =
    amount?.type.kind === 'decimal' ? { ...amount.type, precision: MAX_DECIMAL_DIGITS } : amount?.type;
  const counted = (await reader.engine.rows(
    sql`WITH own AS (
        SELECT string_split(coalesce(verified, predicted), ${TIER_SEPARATOR}) AS tiers, sum(n) AS n, sum(sure) AS sure, sum(amount) AS amount
        FROM (SELECT verified, predicted, count(*) AS n, count(verified) AS sure, sum(${amount ? sqlName(amount.column) : 0}) AS amount
          FROM (${rows}) GROUP BY ALL) GROUP BY tiers)
      SELECT coalesce(array_to_string(tiers[:depth], ${TIER_SEPARATOR}), ${ALL}) AS path, sum(sure), sum(n - sure), ${sumType ? textOf(sql`sum(amount)`, sumType) : null}
      FROM (SELECT *, unnest(range(len(tiers) + 1)) AS depth FROM own) GROUP BY path`,
    { signal: reader.signal },
  )) as [path: string, verified: string, predicted: string, total: string | null][];
  const counts = new Map(
    counted.map(([path, verified, predicted, total]) => [
      path,
      { verified: Number(verified), predicted: Number(predicted), total },
    ]),
  );

  const trials = new Map<string, Pick<Tally, 'tested' | 'correct'>>();
  for (const { category, tested, correct } of validation) {
    const tiers = tiersOf(taxonomy.resolve(category) ?? ALL);
    for (const path of [ALL, ...tiers.map((_, at) => pathOf(tiers.slice(0, at + 1)))]) {
      const before = trials.get(path);
      trials.set(path, { tested: tested + (before?.tested ?? 0), correct: correct + (before?.correct ?? 0) });
    }
  }
  const tallyOf = (path: string): Tally => ({
    verified: 0,
    predicted: 0,
    total: null,
    tested: 0,
    correct: 0,
    ...counts.get(path),
    ...trials.get(path),
  });
  const all = tallyOf(ALL);
  return {
    categories: taxonomy.categories.map(({ path }) => ({ path, ...tallyOf(path) })),
    all,
    uncategorized: dataset.rowCount - all.verified - all.predicted,
    accuracy: all.tested > 0 ? all.correct / all.tested : null,
    learntFrom: opened.lastRun?.learntFrom ?? [],
    numericAttributes,
  };
}

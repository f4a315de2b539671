import { pathOf, tiersOf, type Category, type HandLabels } from '#shared/features/categorization.ts';
import type { Input, Output } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { transact, type Change, type Transaction } from '#main/commit/transaction.ts';
import { changeProjectFile, projectFilesLock, stageProjectFile } from '#main/features/stages/project-files.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';
import { changeTaxonomy } from './taxonomy/change-taxonomy.ts';
import { FILES, idOf, listOf, loadLabels, meaningsTable, NO_HAND_LABELS, valueText, type Labels } from './labels.ts';
import { requireUnified, type OpenProject } from './open-project.ts';
import { Taxonomy, unrenamed } from './taxonomy/taxonomy.ts';

/** Gives the stored taxonomy as it was and as it is, for undoing. */
export function editTaxonomy(
  opened: OpenProject,
  { change, expected }: Input<'taxonomy.change'>,
  reader: Reader,
): Promise<Output<'taxonomy.change'>> {
  return transact(reader, { locks: () => [projectFilesLock(opened.project)] }, async (transaction) => {
    const { taxonomy, stored } = await loadLabels(opened, reader);
    const before = stored && [...stored];
    requireUnchanged('The taxonomy', expected, () => before);
    const categories = changeTaxonomy(taxonomy, change)?.categories ?? [];
    const after = categories.length > 0 ? [...categories] : null;
    const keep = await stageTaxonomy(after, opened, transaction);
    return (commit) => {
      keep(opened.project)(commit);
      return { before, after };
    };
  });
}

/** Null takes the categories from the labels. `opened` is undefined for a project that is about to be made. */
export async function stageTaxonomy(
  categories: readonly Category[] | null,
  opened: OpenProject | undefined,
  transaction: Reader & Transaction,
): Promise<(project: number) => Change<void>> {
  const formers = sqlList((categories ?? []).map(({ formerPaths }) => sql`[${sqlList(formerPaths)}]`));
  const paths = listOf(categories?.map(({ path }) => path) ?? [], sql`VARCHAR`);
  const rows = sql`SELECT ${paths} AS path, unnest(CAST([${formers}] AS VARCHAR[][])) AS former_paths`;
  const changes = [await stageProjectFile(transaction, FILES.taxonomy, rows)];
  if (categories === null && opened)
    changes.push(await stageProjectFile(transaction, FILES.handLabels, await respeltHandLabels(opened, transaction)));
  return (project) => (commit) => changes.forEach((keep) => keep(project)(commit));
}

/** Only the taxonomy knows that `Office > Paper` and `Paper` are one category. Before it goes, they get one spelling. */
async function respeltHandLabels(opened: OpenProject, reader: Reader): Promise<Sql> {
  const { unified, labelAttribute } = opened;
  const { taxonomy, hand, spellings } = await loadLabels(opened, reader);
  const given =
    unified && labelAttribute
      ? sql`(SELECT ${valueText(labelAttribute)} AS label FROM (${unified.query}))`
      : NO_HAND_LABELS;
  return sql`WITH meanings AS ${meaningsTable(taxonomy, spellings)},
    commonest AS (
      SELECT category, first(label ORDER BY n DESC, label) AS label
      FROM (SELECT label, count(*) AS n FROM ${given} GROUP BY label) JOIN meanings ON name = label GROUP BY category)
    SELECT h.id, coalesce(c.label, m.category, h.label) AS label
    FROM ${hand} h LEFT JOIN meanings m ON m.name = h.label LEFT JOIN commonest c ON c.category = m.category`;
}

/** While the categories come from the labels, a new name makes a new category. */
export function categoryNamed({ taxonomy, stored }: Labels, name: string): string | undefined {
  if (stored || taxonomy.meaningsOf(name).length > 0) return taxonomy.resolve(name);
  return pathOf(tiersOf(name)) || undefined;
}

/** Labels by `tamr_id`, as a table. What would make the taxonomy too large or too deep is refused now. */
export function labelTable(labels: ReadonlyMap<string, string | null>, { taxonomy }: Labels): Sql {
  new Taxonomy([...taxonomy.categories, ...unrenamed([...new Set(labels.values())].filter((one) => one !== null))]);
  return sql`(SELECT ${listOf([...labels.keys()], sql`VARCHAR`)} AS id, ${listOf([...labels.values()], sql`VARCHAR`)} AS label)`;
}

export async function setHandLabels(opened: OpenProject, given: HandLabels, reader: Reader): Promise<void> {
  const unified = requireUnified(opened);
  const current = await loadLabels(opened, reader);
  const categoryOf = (name: string): string => {
    if (tiersOf(name).length === 0) throw new UserError('refused', "A category's name cannot be blank.");
    return categoryNamed(current, name) ?? current.taxonomy.require(name);
  };
  const labels = new Map(given.map(({ id, category }) => [id, category === null ? null : categoryOf(category)]));
  const changes = labelTable(labels, current);

  await changeProjectFile(reader, opened.project, FILES.handLabels, async (file) => {
    const before = file ?? NO_HAND_LABELS;
    const firstUnknownId = async (known: Sql): Promise<string | undefined> => {
      const query = sql`SELECT id FROM ${changes} ANTI JOIN (SELECT id FROM ${before} UNION ALL ${known}) USING (id) LIMIT 1`;
      return (await reader.engine.rows(query, { signal: reader.signal }))[0]?.[0] as string | undefined;
    };
    // The last run stored the IDs of the rows under review, while the unified dataset must work out every one.
    const wereGuessed =
      opened.lastRun && (await firstUnknownId(sql`SELECT id FROM ${opened.lastRun.guesses}`)) === undefined;
    const unknownId = wereGuessed
      ? undefined
      : await firstUnknownId(sql`SELECT ${idOf(unified)} FROM (${unified.query})`);
    if (unknownId !== undefined) throw new UserError('not-found', `No row has the tamr_id "${unknownId}".`);
    return sql`FROM ${before} ANTI JOIN ${changes} USING (id) UNION ALL FROM ${changes} WHERE label IS NOT NULL`;
  });
}

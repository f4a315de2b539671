import { pathOf, tiersOf, type HandLabels } from '#shared/features/categorization.ts';
import type { Input, Output } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { changeProjectFile } from '#main/features/stages/project-files.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';
import { changeTaxonomy } from './taxonomy/change-taxonomy.ts';
import { FILES, idOf, listOf, loadLabels, NO_HAND_LABELS } from './labels.ts';
import { requireUnified, type OpenProject } from './open-project.ts';
import { Taxonomy, unrenamed } from './taxonomy/taxonomy.ts';

/** Gives the stored taxonomy as it was and as it is, for undoing. */
export async function editTaxonomy(
  opened: OpenProject,
  { change, expected }: Input<'taxonomy.change'>,
  reader: Reader,
): Promise<Output<'taxonomy.change'>> {
  const result: Output<'taxonomy.change'> = { before: null, after: null };
  await changeProjectFile(reader, opened.project, FILES.taxonomy, async () => {
    const { taxonomy, stored } = await loadLabels(opened, reader);
    result.before = stored && [...stored];
    requireUnchanged('The taxonomy', expected, () => result.before);
    const categories = changeTaxonomy(taxonomy, change)?.categories ?? [];
    result.after = categories.length > 0 ? [...categories] : null;
    const formers = sqlList(categories.map(({ formerPaths }) => sql`[${sqlList(formerPaths)}]`));
    return sql`SELECT ${listOf(
      categories.map(({ path }) => path),
      sql`VARCHAR`,
    )} AS path, unnest(CAST([${formers}] AS VARCHAR[][])) AS former_paths`;
  });
  return result;
}

/** While the categories come from the labels, a new name makes a new category. */
export async function setHandLabels(opened: OpenProject, given: HandLabels, reader: Reader): Promise<void> {
  const unified = requireUnified(opened);
  const { taxonomy, stored } = await loadLabels(opened, reader);
  const categoryOf = (name: string): string => {
    if (tiersOf(name).length === 0) throw new UserError('refused', "A category's name cannot be blank.");
    return stored || taxonomy.meaningsOf(name).length > 0 ? taxonomy.require(name) : pathOf(tiersOf(name));
  };
  const labels = new Map(given.map(({ id, category }) => [id, category === null ? null : categoryOf(category)]));
  // What would make the taxonomy too large or too deep is refused now.
  new Taxonomy(unrenamed([...labels.values()].filter((label) => label !== null)));
  const changes = sql`(SELECT ${listOf([...labels.keys()], sql`VARCHAR`)} AS id, ${listOf([...labels.values()], sql`VARCHAR`)} AS label)`;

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

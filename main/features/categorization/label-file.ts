import type { Input } from '#shared/commands.ts';
import { strictest } from '#shared/features/privacy.ts';
import { describeImported, type ReviewImported } from '#shared/features/review-files.ts';
import { groupBy } from '#shared/group-by.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { sql } from '#shared/sql.ts';
import type { Exported } from '#shared/view.ts';
import type { Call } from '#main/features/services.ts';
import { changeProjectFile } from '#main/features/stages/project-files.ts';
import { NOT_FOUND, readReviewFile, reviewPrivacy, writeReviewFile } from '#main/features/stages/review-file.ts';
import type { ReviewTable } from '#main/features/stages/review-file.ts';
import type { NewEvent } from '#main/privacy/audit-log.ts';
import { levelsOf, taggedLevelsOf } from '#main/privacy/levels.ts';
import { categoryNamed, labelTable } from './edits.ts';
import { rememberedSources } from './label-sources.ts';
import { FILES, loadLabels, meaningsTable, NO_HAND_LABELS } from './labels.ts';
import { openProject, openProjectToChange, requireUnified, type OpenProject } from './open-project.ts';

const LABEL = 'hand_label';

function tableOf(opened: OpenProject): ReviewTable {
  const rows = requireUnified(opened);
  const attributes = rows.attributes.filter(({ name }) => !isSystemAttribute(name));
  return { subject: `the hand labels of "${opened.name}"`, own: [LABEL], rows, attributes };
}

export async function exportLabels({ project, path }: Input<'categories.export'>, call: Call): Promise<Exported> {
  const opened = await openProject(project, call);
  const table = tableOf(opened);
  const { taxonomy, hand, spellings } = await loadLabels(opened, call);
  const ofRows = await reviewPrivacy(table, call);
  // The labels may be values of an attribute that the rows no longer have.
  const privacy = await call.workspace.read((catalog) => {
    const sources = rememberedSources(catalog, opened.project);
    return {
      ...ofRows,
      level: strictest([ofRows.level, ...sources.map((id) => levelsOf(catalog).of(id).level)]),
      highestTagged: strictest([ofRows.highestTagged, ...sources.map((id) => taggedLevelsOf(catalog).of(id).level)]),
    };
  });
  return writeReviewFile(
    table,
    privacy,
    path,
    call,
    (records) => sql`SELECT r.*, coalesce(m.category, h.label) AS hand_label FROM ${records} r JOIN ${hand} h USING (id)
      LEFT JOIN ${meaningsTable(taxonomy, spellings)} m ON m.name = h.label ORDER BY r.row`,
  );
}

/** Labels that the file does not mention stay. */
export async function importLabels(
  { project, file, dryRun }: Input<'categories.import'>,
  call: Call,
): Promise<ReviewImported> {
  const opened = await (dryRun ? openProject : openProjectToChange)(project, call);
  const table = tableOf(opened);
  await using folder = await call.workspace.scratch.newFolder();
  const { name, records, notes, about } = await readReviewFile(table, [LABEL], file, call, folder.path);
  const current = await loadLabels(opened, call);
  // A blank label is a line of a checklist that has not been filled in.
  const filled = records.filter(({ cells }) => cells[0] !== '');
  const meanings = new Map(
    [...new Set(filled.map(({ cells }) => cells[0]!))].map((one) => [one, categoryNamed(current, one)]),
  );
  const listed = filled.map((one) => ({ ...one, category: meanings.get(one.cells[0]!) }));
  const lost = listed.filter(({ id }) => id === null);
  const unnamed = listed.filter(({ id, category }) => id !== null && category === undefined);
  const byRow = [
    ...groupBy(
      listed.filter(({ id, category }) => id !== null && category !== undefined),
      ({ id }) => id!,
    ),
  ];
  const isAgreed = ([, same]: (typeof byRow)[number]): boolean =>
    same.every(({ category }) => category === same[0]!.category);
  const disputed = byRow.filter((row) => !isAgreed(row)).flatMap(([, same]) => same);
  const labels = new Map(byRow.filter(isAgreed).map(([id, [first]]) => [id, first!.category!]));
  const changes = labelTable(labels, current);

  let result: ReviewImported = {
    added: 0,
    replaced: 0,
    unchanged: 0,
    leftOut: lost.length + unnamed.length + disputed.length,
    notes: [
      ...notes,
      ...(await about(NOT_FOUND, lost)),
      ...(await about('No single category of the taxonomy has the name on', unnamed)),
      ...(await about('One record is given different labels on', disputed)),
    ],
  };
  const event = (): NewEvent => ({
    kind: 'import',
    summary: `Imported ${table.subject} from ${name}: ${describeImported(result, 'label')}`,
  });
  await changeProjectFile(
    call,
    opened.project,
    FILES.handLabels,
    async (kept) => {
      const before = kept ?? NO_HAND_LABELS;
      const [counts = []] = await call.engine.rows(
        sql`SELECT count(*) FILTER (b.label IS NULL), count(*) FILTER (c.label = coalesce(m.category, b.label))
          FROM ${changes} c LEFT JOIN ${before} b USING (id)
          LEFT JOIN ${meaningsTable(current.taxonomy, current.spellings)} m ON m.name = b.label`,
        { signal: call.signal },
      );
      const [added = 0, unchanged = 0] = counts.map(Number);
      result = { ...result, added, unchanged, replaced: labels.size - added - unchanged };
      if (dryRun || unchanged === labels.size) return null;
      return sql`FROM ${before} ANTI JOIN ${changes} USING (id) UNION ALL FROM ${changes}`;
    },
    event,
  );
  return result;
}

import { UserError } from '#shared/errors.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { requireKind } from '#shared/features/project-kinds.ts';
import type { Sql } from '#shared/sql.ts';
import { aboveClearance } from '#main/privacy/actor.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView } from '#main/query/checked-view.ts';
import { requireProject } from '#main/store/catalog/projects.ts';
import { findOutput } from '#main/store/catalog/project-outputs.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';
import { gatedRows, type GatedRows } from '#main/features/stages/gated-rows.ts';
import { scanProjectFile } from '#main/features/stages/project-files.ts';
import { stageSummary } from '#main/features/stages/stage-basis.ts';
import { formerSources, labelSources, rememberedSources, rememberSources } from './label-sources.ts';
import { FILES, type LabelInputs } from './labels.ts';
import type { CategorizationSummary } from './stage.ts';

export type OpenProject = LabelInputs &
  Readonly<{
    name: string;
    /** Null before the first run that learnt, and once its output has been deleted. */
    lastRun: (CategorizationSummary & Readonly<{ guesses: Sql; validation: Sql }>) | null;
  }>;

/** Labels and predictions give away what they were made from, so the reader must be cleared for all of that. */
export async function openProject(name: string, reader: Reader): Promise<OpenProject> {
  const { workspace, actor } = reader;
  const { project, settings, dataset, output, summary } = await workspace.readLatest((catalog) => {
    const found = requireProject(catalog, name);
    requireKind(found, 'categorization');
    formerSources(catalog, actor, found.id);
    return {
      project: found.id,
      settings: settingsOf(catalog, found.id),
      dataset: findOutput(catalog, found.id, 'unified_dataset'),
      output: findOutput(catalog, found.id, 'categories'),
      summary: stageSummary<CategorizationSummary>(catalog, found.id),
    };
  });
  let unified: GatedRows | null = null;
  if (dataset !== undefined) {
    const checked = await openView(
      { source: { kind: 'dataset', dataset: dataset.name, writeIndex: dataset.writeIndex } },
      reader,
    );
    const isNeeded = (attribute: string): boolean =>
      attribute === 'tamr_id' ||
      attribute === settings.labelAttribute ||
      !(isSystemAttribute(attribute) || settings.ignore.includes(attribute));
    const lacking = checked.privacy().withheld.find((column) => isNeeded(column.name));
    if (lacking)
      throw new UserError(
        'forbidden',
        aboveClearance(`The categories depend on "${lacking.name}", which`, lacking.level, actor),
      );
    unified = await gatedRows(checked, dataset);
  }
  if (output !== undefined)
    await openView({ source: { kind: 'dataset', dataset: output.name }, columns: ['predicted_category'] }, reader);
  const guesses = await scanProjectFile(workspace, project, FILES.guesses);
  const validation = await scanProjectFile(workspace, project, FILES.validation);
  return {
    project,
    name,
    unified,
    labelAttribute: unified?.attributes.find((attribute) => attribute.name === settings.labelAttribute),
    lastRun: output && summary && guesses && validation ? { ...summary, guesses, validation } : null,
  };
}

/** For a command that stores categories' names. */
export async function openProjectToChange(name: string, reader: Reader): Promise<OpenProject> {
  const opened = await openProject(name, reader);
  const { project, lastRun } = opened;
  const unknown = await reader.workspace.readLatest((catalog) => {
    const known = rememberedSources(catalog, project);
    return [...labelSources(catalog, project), ...(lastRun?.labelSources ?? [])].filter((id) => !known.includes(id));
  });
  if (unknown.length > 0)
    await reader.workspace.write((catalog) => rememberSources(catalog, project, unknown), reader.signal);
  return opened;
}

export function requireUnified({ name, unified }: OpenProject): GatedRows {
  if (unified) return unified;
  throw new UserError('refused', `"${name}" has no unified dataset yet.`, {
    hint: `Write it with "colophon categories prepare", or run the project.`,
  });
}

import { randomBytes } from 'node:crypto';
import { UserError } from '#shared/errors.ts';
import { unifiedTypes } from '#shared/language/check/input-table.ts';
import type { ProjectDetail, ProjectSummary } from '#shared/model.ts';
import { projectKinds, type OutputRole, type ProjectKind } from '#shared/features/project-kinds.ts';
import type { User } from '#shared/features/users.ts';
import { projectScriptsAt } from '#main/privacy/private-scripts.ts';
import { scriptsNaming } from '#main/features/datasets/saved-scripts.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName, normalName } from '#main/store/catalog/clean-name.ts';
import { findDataset, freeDatasetName, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import {
  findProject,
  inputIds,
  outputIds,
  projectSchema,
  requireProject,
  type Project,
} from '#main/store/catalog/projects.ts';
import { describeInputScripts } from './input-scripts.ts';
import { mapByName } from '#main/store/catalog/map-by-name.ts';
import { findOutput, outputName } from '#main/store/catalog/project-outputs.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';
import { projectChanges } from './run/staleness.ts';
import { keptUnified, targetsOf } from '#main/store/catalog/unified-attributes.ts';

export function freeProjectName(catalog: Catalog, name: string): string {
  const clean = cleanName(name, "A project's name");
  if (findProject(catalog, clean) === undefined) return clean;
  throw new UserError('conflict', `There is already a project named "${clean}".`);
}

export function createProject(
  catalog: Catalog,
  name: string,
  kind: ProjectKind,
  inputs: readonly string[],
  script = '',
): Project {
  catalog.insert('projects', {
    name: freeProjectName(catalog, name),
    kind,
    salt: randomBytes(9).toString('base64url'),
    script,
  });
  const project = requireProject(catalog, name);
  setInputs(catalog, project, inputs);
  return project;
}

export function setInputs(catalog: Catalog, project: Project, names: readonly string[]): void {
  const inputs = [...new Map(names.map((name) => requireDataset(catalog, name)).map((one) => [one.id, one])).values()];
  listInputs(catalog, project, inputs);
  mapByName(catalog, project.id, inputs);
}

/** The caller maps them. */
export function listInputs(catalog: Catalog, project: Project, inputs: readonly Dataset[]): void {
  catalog.run('DELETE FROM project_inputs WHERE project_id = ?', project.id);
  inputs.forEach(({ id }, position) =>
    catalog.insert('project_inputs', { project_id: project.id, dataset_id: id, position }),
  );
}

export function renameProject(catalog: Catalog, project: Project, to: string): void {
  if (normalName(to) === project.name) return;
  const name = freeProjectName(catalog, to);
  catalog.run('UPDATE projects SET name = ? WHERE id = ?', name, project.id);
  for (const { role, id } of outputIds(catalog, project.id)) {
    const output = findDataset(catalog, id);
    if (output?.name !== outputName(project.name, role)) continue;
    if (scriptsNaming(catalog, output.name).length > 0) continue;
    catalog.run('UPDATE datasets SET name = ? WHERE id = ?', freeDatasetName(catalog, outputName(name, role)), id);
  }
}

export function summarizeProject(catalog: Catalog, project: Project): ProjectSummary {
  const { id, name, kind } = project;
  const written = (role: OutputRole): ProjectSummary['output'] => {
    const output = findOutput(catalog, id, role);
    return output ? { dataset: output.name, rowCount: output.rowCount, writtenAt: output.modifiedAt } : null;
  };
  const unified = written('unified_dataset');
  const outputs = projectKinds[kind].outputs.flatMap((role) => {
    const output = written(role);
    return output ? { role, ...output } : [];
  });
  return {
    id,
    name,
    kind,
    inputs: inputIds(catalog, id).map((input) => requireDataset(catalog, input).name),
    output: unified,
    outputs,
    lastRunAt:
      [...(unified ? [unified] : []), ...outputs]
        .map(({ writtenAt }) => writtenAt)
        .sort()
        .at(-1) ?? null,
    outOfDate: projectChanges(catalog, project),
  };
}

export function describeProject(catalog: Catalog, project: Project, { clearance }: User): ProjectDetail {
  const { script, inputScripts } = projectScriptsAt(catalog, project, clearance);
  const schema = { ...projectSchema(catalog, project), inputScripts };
  const kept = keptUnified(catalog, project.id);
  const targets = targetsOf(schema.unified);
  return {
    ...summarizeProject(catalog, project),
    script,
    settings: settingsOf(catalog, project.id),
    inputScripts: describeInputScripts(schema),
    unifiedAttributes: unifiedTypes(schema).map(({ id, name, type, rule, separator }) => ({
      id,
      name,
      type,
      rule,
      separator,
      keep: kept.has(id),
    })),
    mappings: schema.inputs.flatMap((input) =>
      input.attributes.map(({ id, name, type }) => ({
        dataset: input.name,
        attribute: name,
        type,
        unified: targets.get(id) ?? null,
      })),
    ),
  };
}

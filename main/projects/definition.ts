import { randomBytes } from 'node:crypto';
import { UserError } from '#shared/errors.ts';
import { unifiedTypes } from '#shared/language/check/input-table.ts';
import type { ProjectDetail, ProjectKind, ProjectSummary } from '#shared/model.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { cleanName } from '#main/workspace/clean-name.ts';
import { findDataset, requireDataset } from '#main/workspace/datasets.ts';
import {
  findProject,
  inputIds,
  projectSchema,
  projectsReading,
  requireProject,
  type Project,
} from '#main/workspace/projects.ts';
import { dropUnused, mapByName } from './mappings.ts';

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
  const inputs = new Map(names.map((name) => requireDataset(catalog, name)).map((dataset) => [dataset.id, dataset]));
  const circular = [...downstreamOf(catalog, project)]
    .map((id) => inputs.get(id))
    .find((dataset) => dataset !== undefined);
  if (circular !== undefined)
    throw new UserError('refused', `"${circular.name}" is made from this project, so it cannot be its input.`);

  catalog.run('DELETE FROM project_inputs WHERE project_id = ?', project.id);
  [...inputs.keys()].forEach((id, position) =>
    catalog.insert('project_inputs', { project_id: project.id, dataset_id: id, position }),
  );
  for (const input of inputs.values()) mapByName(catalog, project.id, input);
  catalog.run(
    `DELETE FROM mappings WHERE project_id = ?1 AND attribute_id NOT IN
     (SELECT a.id FROM project_inputs JOIN attributes a USING (dataset_id) WHERE project_id = ?1)`,
    project.id,
  );
  dropUnused(catalog, project.id);
}

/** The project's output, the outputs of the projects that read it, and so on. */
function downstreamOf(catalog: Catalog, { outputId }: Project): Set<number> {
  const datasets = new Set(outputId === null ? [] : [outputId]);
  for (const dataset of datasets) {
    for (const reader of projectsReading(catalog, dataset)) if (reader.outputId !== null) datasets.add(reader.outputId);
  }
  return datasets;
}

export function summarizeProject(catalog: Catalog, { id, name, kind, outputId }: Project): ProjectSummary {
  const output = outputId === null ? undefined : findDataset(catalog, outputId);
  return {
    id,
    name,
    kind,
    inputs: inputIds(catalog, id).map((input) => requireDataset(catalog, input).name),
    output: output ? { dataset: output.name, rowCount: output.rowCount, writtenAt: output.modifiedAt } : null,
  };
}

export function describeProject(catalog: Catalog, project: Project): ProjectDetail {
  const schema = projectSchema(catalog, project);
  const targets = new Map(
    schema.unified.flatMap(({ name, mapped }) => [...mapped].map((attribute) => [attribute, name])),
  );
  return {
    ...summarizeProject(catalog, project),
    script: project.script,
    unifiedAttributes: unifiedTypes(schema).map(({ id, name, type }) => ({ id, name, type })),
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

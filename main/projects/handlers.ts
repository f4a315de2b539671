import { UserError } from '#shared/errors.ts';
import { checkSource, refuseProblems } from '#main/rows/checked-source.ts';
import type { HandlersOf } from '#main/services.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { requireAttribute, requireDataset } from '#main/workspace/datasets.ts';
import { inputIds, listProjects, requireProject, type Project } from '#main/workspace/projects.ts';
import type { Workspace } from '#main/workspace/workspace.ts';
import { createProject, describeProject, freeProjectName, setInputs, summarizeProject } from './definition.ts';
import { readDraft, saveDraft } from './drafts.ts';
import { mapAttribute, mapByName, renameUnified } from './mappings.ts';
import { runProject } from './run.ts';

function change(workspace: Workspace, name: string, edit: (catalog: Catalog, project: Project) => void): Promise<null> {
  return workspace.write((catalog) => {
    edit(catalog, requireProject(catalog, name));
    return null;
  });
}

export const projectHandlers: HandlersOf<'project' | 'draft'> = {
  'project.list': (_, { workspace }) =>
    workspace.read((catalog) => listProjects(catalog).map((project) => summarizeProject(catalog, project))),

  'project.describe': ({ project }, { workspace }) =>
    workspace.read((catalog) => describeProject(catalog, requireProject(catalog, project))),

  'project.create': async ({ name, kind = 'schema-mapping', inputs }, { workspace }) => {
    if (kind !== 'schema-mapping') throw new UserError('refused', `This version cannot make a ${kind} project.`);
    return workspace.write((catalog) => describeProject(catalog, createProject(catalog, name, kind, inputs)));
  },

  'project.setInputs': ({ project: name, inputs }, { workspace }) =>
    change(workspace, name, (catalog, project) => setInputs(catalog, project, inputs)),

  'project.map': ({ project: name, dataset, attribute, unified }, { workspace }) =>
    change(workspace, name, (catalog, project) => {
      const input = requireDataset(catalog, dataset);
      if (!inputIds(catalog, project.id).includes(input.id)) {
        throw new UserError('not-found', `"${input.name}" is not an input of "${project.name}".`);
      }
      mapAttribute(catalog, project.id, requireAttribute(input, attribute).id, unified);
    }),

  'project.renameAttribute': ({ project, unified, name }, { workspace }) =>
    change(workspace, project, (catalog, { id }) => renameUnified(catalog, id, unified, name)),

  'project.saveScript': async ({ project, script }, call) => {
    refuseProblems(script, (await checkSource({ kind: 'script', script, project }, call)).problems);
    await change(call.workspace, project, (catalog, { id }) =>
      catalog.run('UPDATE projects SET script = ? WHERE id = ?', script, id),
    );
    await saveDraft(call.workspace, project, null);
    return null;
  },

  'project.run': ({ project }, call) =>
    call.jobs.run('run', `Run ${project}`, call, async (job) => {
      const result = await runProject(project, { ...call, signal: job.signal }, job);
      return { result, rowCount: result.rowCount, warnings: result.findings.map(({ message }) => message) };
    }),

  'project.delete': ({ project }, { workspace }) =>
    workspace.write((catalog) => {
      const { id } = requireProject(catalog, project);
      catalog.run('UPDATE projects SET deleted_at = ? WHERE id = ?', new Date().toISOString(), id);
      return { id };
    }),

  'project.undelete': ({ id }, { workspace }) =>
    workspace.write((catalog) => {
      const project = catalog.first<{ name: string }>(
        'SELECT name FROM projects WHERE id = ? AND deleted_at IS NOT NULL',
        id,
      );
      if (project === undefined) throw new UserError('not-found', 'That project is not among the deleted ones.');
      catalog.run(
        'UPDATE projects SET name = ?, deleted_at = NULL WHERE id = ?',
        freeProjectName(catalog, project.name),
        id,
      );
      // Its inputs may have changed, or gone, in the meantime.
      for (const input of inputIds(catalog, id)) mapByName(catalog, id, requireDataset(catalog, input));
      return null;
    }),

  'draft.get': ({ project }, { workspace }) => readDraft(workspace, project),

  'draft.save': async ({ project, script }, { workspace }) => {
    await saveDraft(workspace, project, script);
    return null;
  },
};

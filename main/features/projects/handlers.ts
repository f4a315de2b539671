import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { schemaOf } from '#shared/features/projects.ts';
import { hasRole } from '#shared/features/users.ts';
import { replaceTarget } from '#main/features/export/check-target.ts';
import { checkSource, refuseProblems } from '#main/query/checked-source.ts';
import type { Handlers, HandlersOf } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listDeleted, markDeleted, restoreDeleted } from '#main/store/catalog/deleted.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { inputIds, projectSchema, requireProject, type Project } from '#main/store/catalog/projects.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import {
  createProject,
  describeProject,
  freeProjectName,
  renameProject,
  setInputs,
  summarizeProject,
} from './definition.ts';
import { readDraft, saveDraft } from './drafts.ts';
import { describeInputScripts, markInputScript, saveInputScript } from './input-scripts.ts';
import { dissolveUnified, mapAttributes } from '#main/store/catalog/mappings.ts';
import { renameAttribute } from './rename-attribute.ts';
import { runUnified } from './run/run-unified.ts';
import { configure, keepingSettings, settableAttributes } from '#main/store/catalog/project-settings.ts';
import { dismissSuggestion, suggestMerges } from './suggest/suggestions.ts';
import { addUnified, changeUnified, defineUnified } from '#main/store/catalog/unified-attributes.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';
import { refuseCycle } from '#main/store/catalog/dependencies.ts';

type Edit = (catalog: Catalog, project: Project) => void;

function change(workspace: Workspace, name: string, edit: Edit): Promise<void> {
  return workspace.write((catalog) => {
    const project = requireProject(catalog, name);
    keepingSettings(catalog, project, () => edit(catalog, project));
  });
}

/** For an edit that can change which datasets the project reads. */
function changeReads(workspace: Workspace, name: string, edit: Edit): Promise<void> {
  return change(workspace, name, (catalog, project) => {
    edit(catalog, project);
    refuseCycle(catalog, project);
  });
}

/** Those that depend on what lies upstream are with the refresh. */
type OwnHandlers = Omit<HandlersOf<'project' | 'draft'>, 'project.list' | 'project.describe' | 'project.run'>;

export const projectHandlers: OwnHandlers & Pick<Handlers, 'categories.prepare'> = {
  'project.create': ({ name, kind = 'schema-mapping', inputs, settings = {} }, { workspace }) =>
    workspace.write((catalog) => {
      const project = createProject(catalog, name, kind, inputs);
      configure(catalog, project, settings);
      return describeProject(catalog, project);
    }),

  'project.attributes': ({ project }, { workspace }) =>
    workspace.read((catalog) => settableAttributes(catalog, requireProject(catalog, project))),

  'project.configure': ({ project: name, settings }, { workspace }) =>
    change(workspace, name, (catalog, project) => configure(catalog, project, settings)),

  'project.rename': ({ project: from, name }, { workspace }) =>
    change(workspace, from, (catalog, project) => renameProject(catalog, project, name)),

  'project.setInputs': ({ project: name, inputs, expected }, { workspace }) =>
    changeReads(workspace, name, (catalog, project) => {
      requireUnchanged(`The list of inputs of "${name}"`, expected, () => summarizeProject(catalog, project).inputs);
      setInputs(catalog, project, inputs);
    }),

  'project.map': ({ project: name, ...choice }, { workspace }) =>
    change(workspace, name, (catalog, project) => mapAttributes(catalog, project, [choice])),

  'project.renameAttribute': ({ project, unified, name }, { workspace }) =>
    change(workspace, project, (catalog, found) => renameAttribute(catalog, found, unified, name)),

  'project.addAttribute': ({ project, name }, { workspace }) =>
    change(workspace, project, (catalog, { id }) => addUnified(catalog, id, name)),

  'project.changeAttribute': (input, { workspace }) =>
    change(workspace, input.project, (catalog, { id }) => changeUnified(catalog, id, input)),

  'project.deleteAttribute': ({ project, unified }, { workspace }) =>
    change(workspace, project, (catalog, { id }) => dissolveUnified(catalog, id, [{ from: unified, to: null }])),

  'project.setSchema': ({ project: name, attributes, mappings, expected }, { workspace }) =>
    change(workspace, name, (catalog, project) => {
      requireUnchanged(`The schema mapping of "${name}"`, expected, () => schemaOf(describeProject(catalog, project)));
      defineUnified(catalog, project.id, attributes);
      mapAttributes(catalog, project, mappings);
    }),

  'project.suggestions': ({ project }, call) => suggestMerges(project, call),

  'project.acceptSuggestions': ({ project, suggestions }, { workspace }) =>
    change(workspace, project, (catalog, { id }) => dissolveUnified(catalog, id, suggestions)),

  'project.dismissSuggestion': ({ project, dismissed, ...suggestion }, { workspace }) =>
    change(workspace, project, (catalog, { id }) => dismissSuggestion(catalog, id, suggestion, dismissed)),

  'project.saveInputScript': async ({ project: name, ...edit }, call) => {
    const { workspace } = call;
    const { script } = edit;
    if (script !== undefined) {
      const saved = await workspace.read((catalog) =>
        describeInputScripts(projectSchema(catalog, requireProject(catalog, name))),
      );
      const inputs = edit.inputs === undefined ? saved.find(({ id }) => id === edit.id)?.inputs : edit.inputs;
      const inputScript = { id: edit.id, inputs: [...(inputs ?? [])] };
      refuseProblems(
        script,
        (await checkSource({ kind: 'script', script, project: name, inputScript }, call)).problems,
      );
    }
    const id = await workspace.write((catalog) => {
      const project = requireProject(catalog, name);
      const saved = saveInputScript(catalog, project, edit);
      refuseCycle(catalog, project);
      return saved;
    });
    if (script !== undefined) await saveDraft(workspace, { project: name, inputScript: id }, null, script);
    return { id };
  },

  'project.deleteInputScript': ({ project: name, id }, { workspace }) =>
    change(workspace, name, (catalog, project) => markInputScript(catalog, project, id, 'deleted')),

  'project.undeleteInputScript': ({ project: name, id }, { workspace }) =>
    changeReads(workspace, name, (catalog, project) => markInputScript(catalog, project, id, 'live')),

  'project.saveScript': async ({ project, script }, call) => {
    refuseProblems(script, (await checkSource({ kind: 'script', script, project }, call)).problems);
    await changeReads(call.workspace, project, (catalog, { id }) =>
      catalog.run('UPDATE projects SET script = ? WHERE id = ?', script, id),
    );
    await saveDraft(call.workspace, { project }, null, script);
  },

  'categories.prepare': ({ project }, call) =>
    call.jobs.run('run', `Prepare ${project}`, call, async (job) => {
      const { rowCount, findings } = await runUnified(project, { ...call, signal: job.signal }, job);
      return { result: { rowCount }, rowCount, warnings: findings.map(({ message }) => message) };
    }),

  'project.export': async ({ project, path }, call) => {
    const { workspace } = call;
    const text = await (await import('./file/write-definition.ts')).definitionText(project, call);
    if (path !== undefined) await replaceTarget(resolve(path), workspace, (temporary) => writeFile(temporary, text));
    return text;
  },

  'project.apply': async (input, call) => (await import('./file/apply-definition.ts')).applyDefinition(input, call),

  'project.delete': async ({ project, expected }, call) => {
    const check =
      expected === undefined
        ? undefined
        : await (await import('./file/write-definition.ts')).expectDefinition(project, expected, call);
    return call.workspace.write((catalog) => {
      check?.(catalog);
      const { id, name } = requireProject(catalog, project);
      markDeleted(catalog, { kind: 'project', id }, name);
      return { id };
    });
  },

  'project.undelete': ({ id, name: wanted }, { workspace }) =>
    workspace.write((catalog) => {
      const name = restoreDeleted(catalog, { kind: 'project', id }, (old) => freeProjectName(catalog, wanted ?? old));
      const ids = inputIds(catalog, id);
      const awaited = listDeleted(catalog).find((item) => item.kind === 'dataset' && ids.includes(item.id));
      if (awaited)
        throw new UserError('not-found', `"${awaited.name}", an input of "${name}", has been deleted since.`, {
          hint: 'Bring that dataset back first.',
        });
      // An input that is gone for good is left out, and the others may have gained attributes.
      const project = requireProject(catalog, name);
      setInputs(
        catalog,
        project,
        ids.flatMap((input) => findDataset(catalog, input)?.name ?? []),
      );
      refuseCycle(catalog, project);
    }),

  'draft.get': async (address, { workspace, actor }) =>
    address.project === null || hasRole(actor.role, 'curator')
      ? readDraft(workspace, { ...address, user: actor.name })
      : null,

  'draft.save': async ({ script, replaces, ...address }, { workspace, actor }) => {
    await saveDraft(workspace, { ...address, user: actor.name }, script, replaces);
  },
};

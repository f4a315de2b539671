import { UserError } from '#shared/errors.ts';
import { schemaOf } from '#shared/features/projects.ts';
import { hasRole } from '#shared/features/users.ts';
import { refuseWithheld } from '#shared/language/withheld.ts';
import type { ScriptSource } from '#shared/view.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { noteSourcesMet, refuseLockOut, requireWholeScripts, scriptedProject } from '#main/privacy/private-scripts.ts';
import { checkSource, refuseProblems, type Reader } from '#main/query/checked-source.ts';
import type { Handlers, HandlersOf, Services } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listDeleted, markDeleted, restoreDeleted } from '#main/store/catalog/deleted.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { listProjects, inputIds, projectSchema, requireProject, type Project } from '#main/store/catalog/projects.ts';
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

type Editor = Pick<Services, 'workspace' | 'actor'>;

/** Any change can decide what the constants of its scripts meet, and so who sees them. */
function requireChangeable(catalog: Catalog, name: string, actor: Actor): Project {
  const project = requireProject(catalog, name);
  requireWholeScripts(catalog, scriptedProject(catalog, project), actor, 'change');
  return project;
}

function change({ workspace, actor }: Editor, name: string, edit: Edit): Promise<void> {
  return workspace.write((catalog) => {
    const project = requireChangeable(catalog, name, actor);
    keepingSettings(catalog, project, () => edit(catalog, project));
    const changed = listProjects(catalog).find(({ id }) => id === project.id);
    if (changed) refuseLockOut(catalog, scriptedProject(catalog, changed), actor);
  });
}

/** For an edit that can change which datasets the project reads. */
function changeReads(editor: Editor, name: string, edit: Edit): Promise<void> {
  return change(editor, name, (catalog, project) => {
    edit(catalog, project);
    refuseCycle(catalog, project);
  });
}

async function checkBeforeSaving(source: ScriptSource & { project: string }, reader: Reader): Promise<void> {
  await reader.workspace.read((catalog) => requireChangeable(catalog, source.project, reader.actor));
  refuseWithheld(source.script);
  refuseProblems(source.script, (await checkSource(source, reader)).problems);
}

function noteSaved(catalog: Catalog, name: string, actor: Actor): void {
  noteSourcesMet(catalog, scriptedProject(catalog, requireProject(catalog, name)), actor);
}

/** Those that depend on what lies upstream are with the refresh. */
type OwnHandlers = Omit<HandlersOf<'project' | 'draft'>, 'project.list' | 'project.describe' | 'project.run'>;

export const projectHandlers: OwnHandlers & Pick<Handlers, 'categories.prepare'> = {
  'project.create': ({ name, kind = 'schema-mapping', inputs, settings = {} }, { workspace, actor }) =>
    workspace.write((catalog) => {
      const project = createProject(catalog, name, kind, inputs);
      configure(catalog, project, settings);
      return describeProject(catalog, project, actor);
    }),

  'project.attributes': ({ project }, { workspace }) =>
    workspace.read((catalog) => settableAttributes(catalog, requireProject(catalog, project))),

  'project.configure': ({ project: name, settings }, call) =>
    change(call, name, (catalog, project) => configure(catalog, project, settings)),

  'project.rename': ({ project: from, name }, call) =>
    change(call, from, (catalog, project) => renameProject(catalog, project, name)),

  'project.setInputs': ({ project: name, inputs, expected }, call) =>
    changeReads(call, name, (catalog, project) => {
      requireUnchanged(`The list of inputs of "${name}"`, expected, () => summarizeProject(catalog, project).inputs);
      setInputs(catalog, project, inputs);
    }),

  'project.map': ({ project: name, ...choice }, call) =>
    change(call, name, (catalog, project) => mapAttributes(catalog, project, [choice])),

  'project.renameAttribute': ({ project, unified, name }, call) =>
    change(call, project, (catalog, found) => renameAttribute(catalog, found, unified, name)),

  'project.addAttribute': ({ project, name }, call) =>
    change(call, project, (catalog, { id }) => addUnified(catalog, id, name)),

  'project.changeAttribute': (input, call) =>
    change(call, input.project, (catalog, { id }) => changeUnified(catalog, id, input)),

  'project.deleteAttribute': ({ project, unified }, call) =>
    change(call, project, (catalog, { id }) => dissolveUnified(catalog, id, [{ from: unified, to: null }])),

  'project.setSchema': ({ project: name, attributes, mappings, expected }, call) =>
    change(call, name, (catalog, project) => {
      requireUnchanged(`The schema mapping of "${name}"`, expected, () =>
        schemaOf(describeProject(catalog, project, call.actor)),
      );
      defineUnified(catalog, project.id, attributes);
      mapAttributes(catalog, project, mappings);
    }),

  'project.suggestions': ({ project }, call) => suggestMerges(project, call),

  'project.acceptSuggestions': ({ project, suggestions }, call) =>
    change(call, project, (catalog, { id }) => dissolveUnified(catalog, id, suggestions)),

  'project.dismissSuggestion': ({ project, dismissed, ...suggestion }, call) =>
    change(call, project, (catalog, { id }) => dismissSuggestion(catalog, id, suggestion, dismissed)),

  'project.saveInputScript': async ({ project: name, ...edit }, call) => {
    const { workspace } = call;
    const { script } = edit;
    if (script !== undefined) {
      const saved = await workspace.read((catalog) =>
        describeInputScripts(projectSchema(catalog, requireProject(catalog, name))),
      );
      const inputs = edit.inputs === undefined ? saved.find(({ id }) => id === edit.id)?.inputs : edit.inputs;
      const inputScript = { id: edit.id, inputs: [...(inputs ?? [])] };
      await checkBeforeSaving({ kind: 'script', script, project: name, inputScript }, call);
    }
    const id = await workspace.write((catalog) => {
      const project = requireChangeable(catalog, name, call.actor);
      const saved = saveInputScript(catalog, project, edit);
      refuseCycle(catalog, project);
      if (script !== undefined) noteSaved(catalog, name, call.actor);
      else refuseLockOut(catalog, scriptedProject(catalog, project), call.actor);
      return saved;
    });
    if (script !== undefined) await saveDraft(call, { project: name, inputScript: id }, null, script);
    return { id };
  },

  'project.deleteInputScript': ({ project: name, id }, call) =>
    change(call, name, (catalog, project) => markInputScript(catalog, project, id, 'deleted')),

  'project.undeleteInputScript': ({ project: name, id }, call) =>
    changeReads(call, name, (catalog, project) => markInputScript(catalog, project, id, 'live')),

  'project.saveScript': async ({ project, script }, call) => {
    await checkBeforeSaving({ kind: 'script', script, project }, call);
    await changeReads(call, project, (catalog, { id }) => {
      catalog.run('UPDATE projects SET script = ? WHERE id = ?', script, id);
      noteSaved(catalog, project, call.actor);
    });
    await saveDraft(call, { project }, null, script);
  },

  'categories.prepare': ({ project }, call) =>
    call.jobs.run('run', `Prepare ${project}`, call, async (job) => {
      const { rowCount, findings } = await runUnified(project, { ...call, signal: job.signal }, job);
      return { result: { rowCount }, rowCount, warnings: findings.map(({ message }) => message) };
    }),

  'project.export': async (input, call) => (await import('./file/write-definition.ts')).exportDefinition(input, call),

  'project.level': async ({ project }, call) =>
    (await import('./file/write-definition.ts')).levelOfDefinition(project, call),

  'project.apply': async (input, call) => (await import('./file/apply-definition.ts')).applyDefinition(input, call),

  'project.delete': async ({ project, expected }, call) => {
    const check =
      expected === undefined
        ? undefined
        : await (await import('./file/write-definition.ts')).expectDefinition(project, expected, call);
    return call.workspace.write((catalog) => {
      check?.(catalog);
      const { id, name } = requireChangeable(catalog, project, call.actor);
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

  'draft.get': async (address, call) =>
    address.project === null || hasRole(call.actor.role, 'curator') ? readDraft(call, address) : null,

  'draft.save': ({ script, replaces, ...address }, call) => saveDraft(call, address, script, replaces),
};

import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Input } from '#shared/commands.ts';
import { groupBy } from '#shared/group-by.ts';
import type { Property } from '#shared/model.ts';
import { didYouMean, listNames } from '#shared/names.ts';
import { propertyLabel, type AppliedDefinition, type PropertyChange } from '#shared/features/projects.ts';
import type { User } from '#shared/features/users.ts';
import type { Context } from '#shared/language/check/context.ts';
import { checkScript } from '#shared/language/check/check-script.ts';
import type { ProjectSchema } from '#shared/language/schema.ts';
import { transact } from '#main/commit/transaction.ts';
import { stageTaxonomy } from '#main/features/categorization/edits.ts';
import { openProject, openProjectToChange } from '#main/features/categorization/open-project.ts';
import { replaceCategories } from '#main/features/categorization/taxonomy/change-taxonomy.ts';
import { projectFilesLock } from '#main/features/stages/project-files.ts';
import { refuseWithheld } from '#shared/language/withheld.ts';
import { noteSourcesMet, requireWholeScripts, scriptedProject } from '#main/privacy/private-scripts.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { requireAttribute, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import {
  findProject,
  inputScripts,
  projectSchema,
  requireProject,
  type Project,
} from '#main/store/catalog/projects.ts';
import { listProperties, setProperty } from '#main/store/catalog/properties.ts';
import { mapByName } from '#main/store/catalog/map-by-name.ts';
import { mapResolved, type ResolvedChoice } from '#main/store/catalog/mappings.ts';
import { configure } from '#main/store/catalog/project-settings.ts';
import { cleanUnifiedName, defineUnified, unifiedKey } from '#main/store/catalog/unified-attributes.ts';
import { keyProblems, refuseUncheckedKey } from '#main/privacy/gate.ts';
import { patternProblems } from '#main/query/patterns.ts';
import { schemasOf } from '#main/store/catalog/check-source.ts';
import { createProject, listInputs } from '../definition.ts';
import { readDraft } from '../drafts.ts';
import { markInputScript, saveInputScript } from '../input-scripts.ts';
import { refuseCycle } from '#main/store/catalog/dependencies.ts';
import { DefinitionFile, type Definition, type Path } from './definition-file.ts';
import { applyExport, unlistedExports } from './exports-entry.ts';
import { applyRule, removeUnlisted } from './rule-entries.ts';
import { taxonomyEntryOf } from './taxonomy-entry.ts';
import { asYaml, definitionOf, expectDefinition } from './write-definition.ts';

type ListedScript = Readonly<{ path: Path; script: string; inputScript?: { id: number; inputs: string[] } }>;

/** The project and the workspace's properties as the file would leave them. */
type DryRun = Readonly<{ scripts: readonly ListedScript[]; schema: ProjectSchema; properties: readonly Property[] }>;

type ListedInput = Definition['inputs'][number] & Readonly<{ path: Path; found: Dataset }>;
/** The file's inputs and mappings, with their names looked up. */
type Listed = Readonly<{ inputs: readonly ListedInput[]; choices: readonly ResolvedChoice[] }>;
type Applied = Readonly<{
  result: Omit<AppliedDefinition, 'outcome' | 'previous'>;
  project: Project;
  scripts: readonly ListedScript[];
}>;

export async function applyDefinition(
  { text, name, dryRun = false, expected, folder: givenFolder }: Input<'project.apply'>,
  reader: Reader,
): Promise<AppliedDefinition> {
  const { workspace, signal, actor } = reader;
  const folder = givenFolder ?? workspace.folder;
  refuseWithheld(text);
  const file = await DefinitionFile.read(text);
  for (const { script, inputs } of file.definition.inputScripts)
    if (inputs?.length === 0) refuseUncheckedKey(script, actor);
  const project = name ?? file.definition.project;
  const changeable = (catalog: Catalog): Project | undefined => {
    const existing = findProject(catalog, project);
    if (existing) requireWholeScripts(catalog, scriptedProject(catalog, existing), actor, 'change');
    return existing;
  };
  const found = await workspace.readLatest(changeable);
  const taxonomyBefore = found && (await taxonomyEntryOf(found, reader));
  const { taxonomy: given = taxonomyBefore } = file.definition;
  const taxonomy = given && replaceCategories(taxonomyBefore ?? [], given).categories;
  const changesTaxonomy = !isDeepStrictEqual(taxonomy, taxonomyBefore);
  const hasLabels = changesTaxonomy && found?.kind === 'categorization';
  // Refuses a user who may not see the taxonomy that would go.
  if (hasLabels) await openProject(project, reader);
  const { before, listed } = await workspace.readLatest((catalog) => {
    const existing = changeable(catalog);
    return {
      before: existing && definitionOf(catalog, existing, actor, taxonomyBefore),
      listed: lookUp(catalog, file),
    };
  });
  await nextTurn();
  // Only DuckDB can validate a regular expression, and a catalog write is synchronous, so a dry run comes first.
  const { result, after, ...planned } = await workspace.readLatest((catalog) =>
    catalog.dryRun(() => {
      const applied = apply(catalog, file, project, listed, folder, actor);
      const rules = applyRules(catalog, file, applied.project, listed.inputs, actor);
      const mayBeSame = before !== undefined && applied.result.properties.length === 0 && rules.length === 0;
      return {
        ...applied,
        rules,
        schema: projectSchema(catalog, applied.project),
        properties: listProperties(catalog),
        after: mayBeSame ? definitionOf(catalog, requireProject(catalog, project), actor, taxonomy) : undefined,
      };
    }),
  );
  await checkScripts(file, planned, reader);
  for (const { path, patterns } of planned.rules)
    for (const { message } of await patternProblems(patterns, reader.engine, signal)) file.report(path, message);
  file.refuseProblems();
  const previous = before ? await asYaml(before) : null;
  const outcome = previous === null ? 'created' : after && previous === (await asYaml(after)) ? 'unchanged' : 'changed';
  const notes = [...result.notes, ...(previous === null ? [] : await draftNotes(reader, project))];
  if (dryRun || outcome === 'unchanged') return { ...result, outcome, previous, notes };
  const opened = hasLabels ? await openProjectToChange(project, reader) : undefined;
  const locks = (): string[] => (found ? [projectFilesLock(found.id)] : []);
  const written = await transact(reader, { locks }, async (transaction) => {
    const check = expected === undefined ? undefined : await expectDefinition(project, expected, reader);
    const keepTaxonomy = changesTaxonomy ? await stageTaxonomy(taxonomy ?? null, opened, transaction) : undefined;
    return (commit) => {
      const { catalog } = commit;
      check?.(catalog);
      changeable(catalog);
      const current = lookUp(catalog, file);
      const applied = apply(catalog, file, project, current, folder, actor);
      applyRules(catalog, file, applied.project, current.inputs, actor);
      file.refuseProblems();
      noteSourcesMet(catalog, scriptedProject(catalog, requireProject(catalog, project)), actor);
      keepTaxonomy?.(applied.project.id)(commit);
      return applied.result;
    };
  });
  return { ...written, outcome, previous, notes };
}

/** A draft is someone's unsaved work, so it stays, although the app would save it over the applied script. */
async function draftNotes(reader: Reader, project: string): Promise<string[]> {
  const saved = await reader.workspace.read((catalog) => inputScripts(catalog, requireProject(catalog, project).id));
  const drafts = await Promise.all(
    [undefined, ...saved.map(({ id }) => id)].map((inputScript) => readDraft(reader, { project, inputScript })),
  );
  return drafts.some((draft) => draft !== null)
    ? [
        'A script has an unsaved draft, which stays in the editor. Go back to the saved script there to use that of the file.',
      ]
    : [];
}

function lookUp(catalog: Catalog, file: DefinitionFile): Listed {
  const inputs = findInputs(catalog, file);
  return { inputs, choices: mappingsOf(file, inputs) };
}

/** Problems in the settings are collected and not thrown, because a mistake in a script may be their cause. */
function apply(
  catalog: Catalog,
  file: DefinitionFile,
  name: string,
  { inputs, choices }: Listed,
  folder: string,
  user: User,
): Applied {
  const existing = findProject(catalog, name);
  if (existing && existing.kind !== file.definition.kind)
    file.report(['kind'], `"${existing.name}" is a ${existing.kind} project, and a project cannot change its kind.`);
  file.refuseProblems();

  const project = existing ?? createProject(catalog, name, file.definition.kind, []);
  const notes: string[] = [];
  const stored = groupBy(listProperties(catalog), ({ dataset }) => dataset);
  const properties = inputs.flatMap((input) =>
    applyProperties(catalog, file, input, stored.get(input.found.name) ?? [], notes),
  );
  applySchema(catalog, file, project, inputs, choices, notes);
  file.refuseProblems();
  const scripts = applyScripts(catalog, file, project);
  file.at(['settings'], () => configure(catalog, project, file.definition.settings));
  file.at(['inputs'], () => refuseCycle(catalog, project));
  const { exports } = file.definition;
  for (const [index, entry] of exports.entries())
    notes.push(...(file.at(['exports', index], () => applyExport(catalog, project, entry, folder, user)) ?? []));
  notes.push(...unlistedExports(catalog, project, exports));
  return { result: { project: project.name, properties, notes }, project, scripts };
}

/** Gives the rules that it changed. Other projects rely on those of inputs and properties, so none of these is deleted. */
function applyRules(
  catalog: Catalog,
  file: DefinitionFile,
  project: Project,
  inputs: readonly ListedInput[],
  user: User,
): Readonly<{ path: Path; patterns: Context['patterns'] }>[] {
  const { rules: own } = file.definition;
  const removal = removeUnlisted(catalog, user, project, own) ? [{ path: ['rules'], patterns: [] }] : [];
  const changes = [...inputs, { path: [], rules: own, found: undefined }].flatMap(({ path: owner, rules, found }) =>
    rules.flatMap((rule, index) => {
      const path = [...owner, 'rules', index];
      const patterns = file.at(path, () => applyRule(catalog, user, project, rule, found?.id));
      return patterns ? [{ path, patterns }] : [];
    }),
  );
  return [...removal, ...changes];
}

function findInputs(catalog: Catalog, file: DefinitionFile): ListedInput[] {
  const seen = new Set<number>();
  return file.definition.inputs.flatMap((input, index) => {
    const path = ['inputs', index];
    const found = file.at([...path, 'dataset'], () => requireDataset(catalog, input.dataset));
    if (found === undefined) return [];
    if (seen.has(found.id)) file.report([...path, 'dataset'], `"${found.name}" is listed twice.`);
    seen.add(found.id);
    return { ...input, path, found };
  });
}

function mappingsOf(file: DefinitionFile, inputs: readonly ListedInput[]): ResolvedChoice[] {
  const names = file.definition.unified.map(({ name }) => name);
  const keys = new Set<string>();
  names.forEach((name, index) => {
    const path = ['unified_attributes', index];
    file.at(path, () => cleanUnifiedName(name));
    if (keys.has(unifiedKey(name))) file.report(path, `The unified attribute "${name}" is listed twice.`);
    keys.add(unifiedKey(name));
  });
  return inputs.flatMap(({ path, found, map, unmapped }) => {
    const listed = [
      ...Array.from(map, ([name, unified]) => ({ place: [...path, 'map', name], name, unified })),
      ...unmapped.map((name, index) => ({ place: [...path, 'do_not_map', index], name, unified: null })),
    ];
    return listed.flatMap(({ place, name, unified }) => {
      if (unified === null && map.has(name)) file.report(place, `"${name}" is under both map and do_not_map.`);
      if (unified !== null && !keys.has(unifiedKey(unified)))
        file.report(place, `"${unified}" is not among the unified_attributes.`, didYouMean(unified, names));
      const attribute = file.at(place, () => requireAttribute(found, name));
      return attribute ? { attribute: attribute.id, unified } : [];
    });
  });
}

/** Other projects read these properties too, and some guard privacy, so none is ever deleted. */
function applyProperties(
  catalog: Catalog,
  file: DefinitionFile,
  input: ListedInput,
  stored: readonly Property[],
  notes: string[],
): PropertyChange[] {
  const { path, found } = input;
  const unlisted = new Map(stored.map((property) => [propertyLabel(property), property.value]));
  const changes: PropertyChange[] = [];
  const set = (place: Path, attribute: string | null, properties: ReadonlyMap<string, string>): void => {
    for (const [key, value] of properties) {
      const property = { dataset: found.name, attribute, key: normalName(key), value: normalName(value) };
      const before = unlisted.get(propertyLabel(property)) ?? null;
      unlisted.delete(propertyLabel(property));
      if (before === property.value) continue;
      file.at([...place, key], () => setProperty(catalog, property));
      changes.push({ ...property, before });
    }
  };
  set([...path, 'properties'], null, input.properties);
  for (const [name, properties] of input.attributeProperties) {
    const place = [...path, 'attribute_properties', name];
    const attribute = file.at(place, () => requireAttribute(found, name));
    if (attribute) set(place, attribute.name, properties);
  }
  for (const label of unlisted.keys()) notes.push(`The property ${label} is not in the file, and stays.`);
  return changes;
}

function applySchema(
  catalog: Catalog,
  { definition }: DefinitionFile,
  project: Project,
  inputs: readonly ListedInput[],
  choices: readonly ResolvedChoice[],
  notes: string[],
): void {
  listInputs(
    catalog,
    project,
    inputs.map(({ found }) => found),
  );
  // The file is the whole truth: nothing mapped earlier may decide where an attribute goes.
  catalog.run('DELETE FROM mappings WHERE project_id = ?', project.id);
  const filled = new Set(choices.map(({ unified }) => unified && unifiedKey(unified)));
  const attributes = definition.unified.map((one) => ({
    ...one,
    name: normalName(one.name),
    keep: one.keep || !filled.has(unifiedKey(one.name)),
  }));
  defineUnified(catalog, project.id, attributes);
  mapResolved(catalog, project.id, choices);
  const incomplete: Dataset[] = [];
  for (const { found, map, unmapped } of inputs) {
    const listed = new Set([...map.keys(), ...unmapped].map(normalName));
    const others = found.attributes.map(({ name }) => name).filter((name) => !listed.has(normalName(name)));
    if (others.length === 0) continue;
    notes.push(`Not in the file, and so mapped by name: ${listNames(others)} of "${found.name}".`);
    incomplete.push(found);
  }
  mapByName(catalog, project.id, incomplete);
}

function applyScripts(catalog: Catalog, file: DefinitionFile, project: Project): ListedScript[] {
  const { inputScripts: listed, script: unified } = file.definition;
  const saved = inputScripts(catalog, project.id);
  for (const { id } of saved.slice(listed.length)) markInputScript(catalog, project, id, 'deleted');
  const scripts = listed.flatMap(({ script, inputs: names }, index) => {
    const path = ['input_scripts', index];
    const inputs = names?.map(normalName) ?? null;
    const id = file.at([...path, 'inputs'], () =>
      saveInputScript(catalog, project, { id: saved[index]?.id, script, inputs }),
    );
    file.refuseProblems();
    // One that has no inputs never runs, and has no columns to be checked against.
    return id === undefined || inputs?.length === 0
      ? []
      : { path: [...path, 'script'], script, inputScript: { id, inputs: inputs ?? [] } };
  });
  catalog.run('UPDATE projects SET script = ? WHERE id = ?', unified, project.id);
  return [...scripts, { path: ['script'], script: unified }];
}

/** Reports the mistakes of the first script that has any, as those after it read its result. */
async function checkScripts(
  file: DefinitionFile,
  { scripts, schema, properties }: DryRun,
  { workspace, engine, signal, actor }: Reader,
): Promise<void> {
  for (const { path, script, inputScript } of scripts) {
    await nextTurn();
    const { context, problems } = await workspace.readLatest((catalog) =>
      checkScript(script, { ...schemasOf(catalog), properties: () => properties }, schema, undefined, inputScript),
    );
    if (!context.isComplete) refuseUncheckedKey(script, actor);
    const errors = [...problems, ...keyProblems(context, actor)].filter(({ severity }) => severity === 'error');
    const mistakes = errors.length > 0 ? errors : await patternProblems(context.patterns, engine, signal);
    for (const problem of mistakes) file.reportInScript(path, problem);
    if (mistakes.length > 0) return;
  }
}

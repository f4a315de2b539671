import { isDeepStrictEqual } from 'node:util';
import { localDay } from '#shared/language/functions/dates.ts';
import type { ProjectSchema } from '#shared/language/schema.ts';
import { listNames } from '#shared/names.ts';
import { propertyLabel, type StaleReason } from '#shared/features/projects.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { checkAgainst } from '#main/store/catalog/check-source.ts';
import { findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { projectSchema, type Project } from '#main/store/catalog/projects.ts';
import { listProperties } from '#main/store/catalog/properties.ts';
import {
  loadBasis,
  propertiesWithin,
  definitionDigestOf,
  type DefinitionDigest,
  type RunBasis,
  type SeenProperties,
} from './run-basis.ts';
import { stageChanges } from '#main/features/stages/stage-basis.ts';
import { stages } from './stages.ts';
import { targetsOf } from '#main/store/catalog/unified-attributes.ts';

/** Why the project's outputs are behind its definition and the datasets that it reads. What is behind those is the graph's to say. */
export function projectChanges(catalog: Catalog, project: Project): StaleReason[] {
  const [basis, stage] = [basisOf(catalog, project), stages[project.kind]];
  if (!basis) return [];
  return [
    ...changesSince(catalog, project, basis),
    ...(stage ? stageChanges(catalog, project, stage) : []).map((message) => reason('stage', message)),
  ];
}

/** Whether writing the unified dataset again would give the same rows. */
export function isUnifiedCurrent(catalog: Catalog, project: Project): boolean {
  const basis = basisOf(catalog, project);
  return basis !== null && changesSince(catalog, project, basis).length === 0;
}

function basisOf(catalog: Catalog, { id, outputId }: Project): RunBasis | null {
  return outputId !== null && findDataset(catalog, outputId) ? loadBasis(catalog, id) : null;
}

function reason(kind: StaleReason['kind'], message: string): StaleReason {
  return { kind, message };
}

function about(kind: StaleReason['kind'], names: readonly string[], say: (list: string) => string): StaleReason[] {
  return names.length === 0 ? [] : [reason(kind, say(listNames(names)))];
}

function changesSince(catalog: Catalog, project: Project, basis: RunBasis): StaleReason[] {
  const schema = projectSchema(catalog, project);
  const now = definitionDigestOf(schema, project.script);
  const removed = basis.inputs.filter((id) => !now.inputs.includes(id));
  const read = basis.datasets
    .filter(({ id }) => !removed.includes(id))
    .map((seen) => ({ seen, dataset: findDataset(catalog, seen.id) }));
  const written = read.flatMap(({ seen, dataset }) =>
    dataset && seen.writeIndex !== null && seen.writeIndex !== dataset.writeIndex ? [dataset.name] : [],
  );
  const reasons = [
    ...about('data', written, (list) => `The data of ${list} changed.`),
    ...inputChanges(basis, schema),
    ...mappingChanges(basis, now, schema),
  ];
  if (reasons.length === 0 && !isDeepStrictEqual(unifiedNames(basis), unifiedNames(now)))
    reasons.push(reason('mapping', 'Unified attributes were added, deleted or reordered.'));

  for (const { seen, dataset } of read) {
    if (dataset === undefined) reasons.push(reason('data', `"${seen.name}" was deleted.`));
    else reasons.push(...propertyChanges(catalog, dataset, seen.properties));
    // Rows carry their dataset's name in origin_source_name, and grouped rows the project's.
    if (dataset && dataset.name !== seen.name)
      reasons.push(reason('name', `"${seen.name}" is now named "${dataset.name}".`));
  }
  if (basis.name !== now.name) reasons.push(reason('name', `The project was renamed from "${basis.name}".`));
  return [...reasons, ...scriptChanges(basis, now), ...resultChanges(catalog, project, basis)];
}

/** Why the same script would now give other results from the same data. */
function resultChanges(catalog: Catalog, { name, script }: Project, { clockDay }: RunBasis): StaleReason[] {
  if (clockDay === null || clockDay === localDay(new Date())) return [];
  if (clockDay !== undefined) return [reason('script', `The script uses today's date, and last ran on ${clockDay}.`)];
  const { revisedRules } = checkAgainst(catalog, { kind: 'script', script, project: name }).context;
  return [...revisedRules].flatMap((rule) =>
    rule === null ? [] : reason('script', `It last ran in release 0.1.0, which had other rules for ${rule}.`),
  );
}

function unifiedNames({ unified }: DefinitionDigest): string[] {
  return unified.map(({ name }) => name);
}

function inputChanges(basis: RunBasis, { inputs }: ProjectSchema): StaleReason[] {
  const ids = inputs.map(({ id }) => id);
  const added = inputs.filter(({ id }) => !basis.inputs.includes(id)).map(({ name }) => name);
  const removed = basis.datasets
    .filter(({ id }) => basis.inputs.includes(id) && !ids.includes(id))
    .map(({ name }) => name);
  if (added.length + removed.length === 0)
    return isDeepStrictEqual(ids, basis.inputs) ? [] : [reason('inputs', 'The inputs were reordered.')];
  return [
    ...about('inputs', added, (list) => `The inputs now include ${list}.`),
    ...about('inputs', removed, (list) => `The inputs no longer include ${list}.`),
  ];
}

/** Of the input attributes that were there at the run and still are. The others have reasons of their own. */
function mappingChanges(basis: RunBasis, now: DefinitionDigest, { inputs }: ProjectSchema): StaleReason[] {
  const [before, after] = [targetsOf(basis.unified), targetsOf(now.unified)];
  const remapped = inputs
    .filter(({ id }) => basis.inputs.includes(id))
    .flatMap(({ attributes }) => attributes)
    .filter(({ id }) => id <= basis.lastAttribute && before.get(id) !== after.get(id))
    .map(({ name }) => name);
  const rules = new Map(basis.unified.map(({ name, rule }) => [name, rule]));
  const reruled = now.unified.filter(({ name, rule }) => (rules.get(name) ?? rule) !== rule).map(({ name }) => name);
  return [
    ...about('mapping', [...new Set(remapped)], (list) => `The mapping of ${list} changed.`),
    ...about('mapping', reruled, (list) => `The rule of ${list} changed.`),
  ];
}

function propertyChanges(catalog: Catalog, { id, name }: Dataset, { scopes, found }: SeenProperties): StaleReason[] {
  if (scopes.length === 0) return [];
  const byLabel = (properties: SeenProperties['found']): Map<string, string> =>
    new Map(properties.map((property) => [propertyLabel({ ...property, dataset: name }), property.value]));
  const [before, after] = [byLabel(found), byLabel(propertiesWithin(scopes, listProperties(catalog, id)))];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((label) => before.get(label) !== after.get(label))
    .map((label) => {
      const change = before.has(label) ? (after.has(label) ? 'changed' : 'was deleted') : 'was added';
      return reason('property', `The property ${label} ${change}.`);
    });
}

function scriptChanges(basis: DefinitionDigest, now: DefinitionDigest): StaleReason[] {
  const before = basis.inputScripts.map(({ digest }) => digest);
  const messages = now.inputScripts
    .filter(({ digest }) => !before.includes(digest))
    .map(({ number }) => `Input script ${number} is new or changed.`);
  if (now.inputScripts.length < before.length) messages.push('An input script was deleted.');
  if (
    messages.length === 0 &&
    !isDeepStrictEqual(
      before,
      now.inputScripts.map(({ digest }) => digest),
    )
  )
    messages.push('The input scripts were reordered.');
  if (basis.script !== now.script) messages.push('The script changed.');
  return messages.map((message) => reason('script', message));
}

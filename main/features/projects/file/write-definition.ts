import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Document, Scalar } from 'yaml';
import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { clearance, isCleared, type Clearance } from '#shared/features/privacy.ts';
import { groupBy } from '#shared/group-by.ts';
import type { DatasetSchema } from '#shared/language/schema.ts';
import type { Property } from '#shared/model.ts';
import { DEFAULT_SEPARATOR } from '#shared/features/projects.ts';
import type { User } from '#shared/features/users.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { replaceTarget } from '#main/features/export/check-target.ts';
import type { Call } from '#main/features/services.ts';
import { audit } from '#main/privacy/audit-log.ts';
import { privateNames } from '#main/privacy/private-names.ts';
import { projectScriptsAt } from '#main/privacy/private-scripts.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { inputIds, projectSchema, requireProject, type Project } from '#main/store/catalog/projects.ts';
import { listProperties } from '#main/store/catalog/properties.ts';
import { describeInputScripts } from '../input-scripts.ts';
import { portableSettings } from '#main/store/catalog/project-settings.ts';
import { keptUnified, targetsOf } from '#main/store/catalog/unified-attributes.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';
import { writeExports } from './exports-entry.ts';
import { inputRules, projectRules, writeRule } from './rule-entries.ts';
import { unlessEmpty, writeSettings } from './settings-entry.ts';
import { taxonomyEntryOf, writeTaxonomyEntry, type TaxonomyEntry } from './taxonomy-entry.ts';

/** It holds no ID or time, so equal projects give equal files. */
export function definitionOf(catalog: Catalog, project: Project, user: User, taxonomy: TaxonomyEntry): object {
  const { script, inputScripts } = projectScriptsAt(catalog, project, user.clearance);
  const schema = { ...projectSchema(catalog, project), inputScripts };
  const kept = keptUnified(catalog, project.id);
  const targets = targetsOf(schema.unified);
  const filled = new Set(schema.inputs.flatMap((input) => input.attributes.map(({ id }) => targets.get(id))));
  const propertiesOf = groupBy(listProperties(catalog), ({ dataset }) => dataset);
  const { name, kind } = project;
  return {
    project: name,
    kind,
    inputs: schema.inputs.map((input) => ({
      ...inputEntry(input, targets, propertiesOf.get(input.name) ?? []),
      rules: unlessEmpty(inputRules(catalog, user, input.id).map(writeRule)),
    })),
    unified_attributes: schema.unified.map(({ id, name: unified, rule, separator }) => {
      const settings = {
        ...(rule !== 'first' && { rule }),
        ...(rule === 'join' && separator !== DEFAULT_SEPARATOR && { separator: styled(separator, 'QUOTE_DOUBLE') }),
        ...((kept.has(id) || !filled.has(unified)) && { keep: true }),
      };
      return Object.keys(settings).length === 0 ? unified : { name: unified, ...settings };
    }),
    input_scripts: unlessEmpty(
      describeInputScripts(schema).map((one) => ({ inputs: one.inputs ?? undefined, script: block(one.script) })),
    ),
    script: script === '' ? undefined : block(script),
    settings: writeSettings(portableSettings(catalog, project)),
    rules: unlessEmpty(
      projectRules(
        catalog,
        user,
        project,
        schema.inputs.map(({ id }) => id),
      ).map(writeRule),
    ),
    exports: writeExports(catalog, project, user),
    taxonomy: writeTaxonomyEntry(taxonomy),
  };
}

/** The lowest level at which nothing is withheld that the reader sees. */
export async function levelOfDefinition(name: string, reader: Reader): Promise<Clearance> {
  const partsAt = async (level: Clearance): Promise<string> => {
    const actor = { ...reader.actor, clearance: level };
    const project = await reader.workspace.read((catalog) => requireProject(catalog, name));
    const taxonomy = await taxonomyEntryOf(project, { ...reader, actor });
    return reader.workspace.read((catalog) => {
      const inputs = inputIds(catalog, project.id);
      return JSON.stringify([
        taxonomy,
        projectScriptsAt(catalog, project, level),
        projectRules(catalog, actor, project, inputs),
        inputs.map((input) => [inputRules(catalog, actor, input), privateNames(catalog, actor).datasets.has(input)]),
        writeExports(catalog, project, actor),
      ]);
    });
  };
  const whole = await partsAt(reader.actor.clearance);
  for (const level of clearance.options) if ((await partsAt(level)) === whole) return level;
  return reader.actor.clearance;
}

export async function exportDefinition(
  { project: name, path, limit, isPrinted = false }: Input<'project.export'>,
  call: Call,
): Promise<string> {
  const { workspace } = call;
  const actor = limit && isCleared(call.actor.clearance, limit) ? { ...call.actor, clearance: limit } : call.actor;
  const reader = { ...call, actor };
  const project = await workspace.read((catalog) => {
    const found = requireProject(catalog, name);
    // A definition lists the names of its inputs' attributes.
    const input = inputIds(catalog, found.id).find((id) => privateNames(catalog, actor).datasets.has(id));
    if (input === undefined) return found;
    const { name: dataset } = requireDataset(catalog, input);
    throw new UserError(
      'forbidden',
      `The names of the attributes of "${dataset}" are stricter than ${actor.clearance}.`,
    );
  });
  const taxonomy = await taxonomyEntryOf(project, reader);
  const text = await asYaml(await workspace.read((catalog) => definitionOf(catalog, project, actor, taxonomy)));
  if (path === undefined && !isPrinted) return text;
  const level = await levelOfDefinition(name, reader);
  if (path !== undefined) await replaceTarget(resolve(path), workspace, (temporary) => writeFile(temporary, text));
  const target = path === undefined ? 'standard output' : call.describeFile(resolve(path));
  const summary = `Exported the definition of "${project.name}" to ${target}, with values up to ${level}`;
  await audit(workspace, actor, [{ kind: 'export', summary }]);
  return text;
}

/** With hundreds of inputs this takes as long as `definitionOf`, so other work gets a turn between the two. */
export async function asYaml(definition: object): Promise<string> {
  await nextTurn();
  return yamlOf(definition);
}

function yamlOf(definition: object): string {
  return new Document(definition, { aliasDuplicateObjects: false }).toString({ lineWidth: 0 });
}

/** Gives a check, for inside a write, that the project still has the definition that is expected. */
export async function expectDefinition(
  name: string,
  expected: string,
  reader: Reader,
): Promise<(catalog: Catalog) => void> {
  const { workspace, actor } = reader;
  const taxonomy = await taxonomyEntryOf(
    await workspace.readLatest((catalog) => requireProject(catalog, name)),
    reader,
  );
  return (catalog) =>
    requireUnchanged(`"${name}"`, expected, () =>
      yamlOf(definitionOf(catalog, requireProject(catalog, name), actor, taxonomy)),
    );
}

// Uses Maps, because an object would move keys such as 2024 to the front.
function inputEntry(
  input: DatasetSchema,
  targets: ReadonlyMap<number, string>,
  properties: readonly Property[],
): object {
  const mappings = input.attributes.map(({ id, name }) => ({ attribute: name, unified: targets.get(id) ?? null }));
  const propertiesOf = (owner: string | null): Map<string, string> =>
    new Map(properties.filter(({ attribute }) => attribute === owner).map(({ key, value }) => [key, value]));
  const tagged = new Set(properties.map(({ attribute }) => attribute));
  return {
    dataset: input.name,
    properties: unlessEmpty(propertiesOf(null)),
    map: unlessEmpty(
      new Map(mappings.filter(({ unified }) => unified !== null).map((one) => [one.attribute, one.unified])),
    ),
    do_not_map: unlessEmpty(mappings.filter(({ unified }) => unified === null).map(({ attribute }) => attribute)),
    attribute_properties: unlessEmpty(
      new Map(
        mappings
          .filter(({ attribute }) => tagged.has(attribute))
          .map(({ attribute }) => [attribute, propertiesOf(attribute)]),
      ),
    ),
  };
}

function styled(text: string, type: Scalar.Type): Scalar<string> {
  return Object.assign(new Scalar(text), { type });
}

function block(script: string): Scalar<string> {
  return styled(script.replace(/\r\n?/g, '\n'), script.trim() === '' ? 'QUOTE_DOUBLE' : 'BLOCK_LITERAL');
}

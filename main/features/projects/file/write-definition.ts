import { setImmediate as nextTurn } from 'node:timers/promises';
import { Document, Scalar } from 'yaml';
import { groupBy } from '#shared/group-by.ts';
import type { DatasetSchema } from '#shared/language/schema.ts';
import type { Property } from '#shared/model.ts';
import { DEFAULT_SEPARATOR } from '#shared/features/projects.ts';
import type { User } from '#shared/features/users.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { projectSchema, requireProject, type Project } from '#main/store/catalog/projects.ts';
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
  const schema = projectSchema(catalog, project);
  const kept = keptUnified(catalog, project.id);
  const targets = targetsOf(schema.unified);
  const filled = new Set(schema.inputs.flatMap((input) => input.attributes.map(({ id }) => targets.get(id))));
  const propertiesOf = groupBy(listProperties(catalog), ({ dataset }) => dataset);
  const { name, kind, script } = project;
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
    exports: writeExports(catalog, project),
    taxonomy: writeTaxonomyEntry(taxonomy),
  };
}

/** With hundreds of inputs this takes as long as `definitionOf`, so other work gets a turn between the two. */
export async function asYaml(definition: object): Promise<string> {
  await nextTurn();
  return yamlOf(definition);
}

function yamlOf(definition: object): string {
  return new Document(definition, { aliasDuplicateObjects: false }).toString({ lineWidth: 0 });
}

export async function definitionText(name: string, reader: Reader): Promise<string> {
  const { workspace, actor } = reader;
  const taxonomy = await taxonomyEntryOf(await workspace.read((catalog) => requireProject(catalog, name)), reader);
  return asYaml(
    await workspace.read((catalog) => definitionOf(catalog, requireProject(catalog, name), actor, taxonomy)),
  );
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

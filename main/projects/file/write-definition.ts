import { setImmediate as nextTurn } from 'node:timers/promises';
import { Document, Scalar } from 'yaml';
import { groupBy } from '#shared/group-by.ts';
import type { Mapping, Property } from '#shared/model.ts';
import { DEFAULT_SEPARATOR } from '#shared/features/projects.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { requireDataset } from '#main/workspace/datasets.ts';
import type { Project } from '#main/workspace/projects.ts';
import { listProperties } from '#main/workspace/properties.ts';
import { describeProject } from '../definition.ts';
import { portableSettings } from '../settings.ts';
import { writeSettings } from './settings-entry.ts';
import { unlessEmpty } from './yaml-shapes.ts';

/** It holds no ID or time, so equal projects give equal files. */
export function definitionOf(catalog: Catalog, project: Project): object {
  const detail = describeProject(catalog, project);
  const { name, kind, inputs, mappings, unifiedAttributes, inputScripts, script } = detail;
  const filled = new Set(mappings.map(({ unified }) => unified));
  const mappingsOf = groupBy(mappings, ({ dataset }) => dataset);
  return {
    project: name,
    kind,
    inputs: inputs.map((dataset) =>
      inputEntry(dataset, mappingsOf.get(dataset) ?? [], listProperties(catalog, requireDataset(catalog, dataset).id)),
    ),
    unified_attributes: unifiedAttributes.map(({ name: unified, rule, separator, keep }) => {
      const settings = {
        ...(rule !== 'first' && { rule }),
        ...(rule === 'join' && separator !== DEFAULT_SEPARATOR && { separator: styled(separator, 'QUOTE_DOUBLE') }),
        ...((keep || !filled.has(unified)) && { keep: true }),
      };
      return Object.keys(settings).length === 0 ? unified : { name: unified, ...settings };
    }),
    input_scripts: unlessEmpty(
      inputScripts.map((one) => ({ inputs: one.inputs ?? undefined, script: block(one.script) })),
    ),
    script: script === '' ? undefined : block(script),
    settings: writeSettings(portableSettings(catalog, project)),
  };
}

/** With hundreds of inputs this takes as long as `definitionOf`, so other work gets a turn between the two. */
export async function asYaml(definition: object): Promise<string> {
  await nextTurn();
  return new Document(definition, { aliasDuplicateObjects: false }).toString({ lineWidth: 0 });
}

// Maps, because an object would put names such as 2024 first.
function inputEntry(dataset: string, mappings: readonly Mapping[], properties: readonly Property[]): object {
  const propertiesOf = (owner: string | null): Map<string, string> =>
    new Map(properties.filter(({ attribute }) => attribute === owner).map(({ key, value }) => [key, value]));
  const tagged = new Set(properties.map(({ attribute }) => attribute));
  return {
    dataset,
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

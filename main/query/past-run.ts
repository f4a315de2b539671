import { UserError } from '#shared/errors.ts';
import { checkScript } from '#shared/language/check/check-script.ts';
import type { Schemas } from '#shared/language/schema.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { datasetAt, findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import type { DatasetVersion, RunDefinition, RunInputs } from '#main/store/tables/run-inputs.ts';
import { checkWith, type CheckedSource, type Reader } from './checked-source.ts';

// A run keeps no link from its rows to theirs. It records what it read, and can then be checked again just as it was.

type ScriptInputs = Extract<RunInputs, { kind: 'script' }>;

export function recordRun(
  catalog: Catalog,
  { context, states }: Pick<CheckedSource, 'context' | 'states'>,
): ScriptInputs {
  const { project, source } = context;
  if (project === null) throw new Error('A run has a project.');
  const described = new Set(context.propertyReads.flatMap(({ datasets }) => datasets));
  const definition: RunDefinition = {
    script: source,
    project: {
      ...project,
      inputs: project.inputs.map(({ id }) => id),
      unified: project.unified.map((one) => ({ ...one, mapped: [...one.mapped] })),
    },
    properties: described.size === 0 ? [] : context.properties.filter(({ dataset }) => described.has(dataset)),
  };
  const read = [
    ...Array.from(states.values(), ({ dataset }) => dataset),
    ...[...described].flatMap((name) => findDataset(catalog, name) ?? []).filter(({ id }) => !states.has(id)),
  ];
  return {
    kind: 'script',
    definition: catalog.saveDocument(definition),
    datasets: read.map(({ id, name, writeIndex }) => ({ id, name, writeIndex })),
    at: context.now.toISOString(),
  };
}

/** Under today's name. Throws if its rows are gone. */
export function datasetVersion(catalog: Catalog, { id, name, writeIndex }: DatasetVersion): Dataset {
  const dataset = findDataset(catalog, id);
  if (dataset === undefined) throw new UserError('not-found', `"${name}" has been deleted.`);
  return datasetAt(catalog, dataset, writeIndex);
}

export function checkPastRun(inputs: ScriptInputs, reader: Reader): Promise<CheckedSource> {
  return checkWith(reader, (catalog, { pivotValues }) => {
    const { script, project, properties } = catalog.document<RunDefinition>(inputs.definition);
    const datasets = new Map(inputs.datasets.map((version) => [version.id, datasetVersion(catalog, version)]));
    const asNamed = new Map(
      inputs.datasets.flatMap(({ id, name }) => {
        const dataset = datasets.get(id);
        return dataset ? [[id, { ...dataset, name }] as const] : [];
      }),
    );
    const schemas: Schemas = {
      datasetNames: () => inputs.datasets.map(({ name }) => name),
      dataset: (wanted) => [...asNamed.values()].find(({ name }) => normalName(name) === normalName(wanted)),
      properties: () => properties,
      pivotValues,
      now: new Date(inputs.at),
    };
    const checked = checkScript(script, schemas, {
      ...project,
      inputs: project.inputs.flatMap((id) => asNamed.get(id) ?? []),
      unified: project.unified.map((one) => ({ ...one, mapped: new Set(one.mapped) })),
    });
    return { script: checked, datasets: [...checked.context.datasets.keys()].flatMap((id) => datasets.get(id) ?? []) };
  });
}

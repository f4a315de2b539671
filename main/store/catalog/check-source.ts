import { checkScript, type CheckedScript } from '#shared/language/check/check-script.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import type { Schemas } from '#shared/language/schema.ts';
import type { TableSource } from '#shared/view.ts';
import type { Catalog } from './catalog.ts';
import { datasetNames, findDataset, requireDatasetAt } from './datasets.ts';
import { projectSchema, requireProject } from './projects.ts';
import { listProperties } from './properties.ts';

export function schemasOf(catalog: Catalog): Schemas {
  return {
    datasetNames: () => datasetNames(catalog),
    dataset: (name) => findDataset(catalog, name),
    properties: () => listProperties(catalog),
  };
}

export function checkAgainst(catalog: Catalog, source: TableSource, schemas = schemasOf(catalog)): CheckedScript {
  if (source.kind === 'script') {
    const saved = source.project === undefined ? null : projectSchema(catalog, requireProject(catalog, source.project));
    const project = saved && {
      ...saved,
      inputScripts: saved.inputScripts.map((one) => ({
        ...one,
        ...source.inputDrafts?.find(({ id }) => id === one.id),
      })),
    };
    return checkScript(source.script, schemas, project, source.statements, source.inputScript);
  }
  const context = new Context(schemas, null, '');
  const table = datasetTable(context, requireDatasetAt(catalog, source.dataset, source.writeIndex));
  return { context, problems: [], statements: [], start: table, result: table };
}

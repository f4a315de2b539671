import { types } from '../../data-type.ts';
import { didYouMean } from '../../names.ts';
import { ascending, noSources } from '../plan.ts';
import type { DatasetSchema } from '../schema.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, TableSource } from '../syntax.ts';
import type { Context } from './context.ts';
import { datasetTable } from './dataset-table.ts';
import type { Table } from './table.ts';

export function findDataset({ schemas }: Context, name: Name): DatasetSchema {
  const dataset = schemas.dataset(name.text);
  if (dataset !== undefined) return dataset;
  throw new ScriptError(
    name.span,
    `There is no dataset named "${name.text}".`,
    didYouMean(name.text, schemas.datasetNames()),
  );
}

/** What USE and JOIN read. */
export function sourceTable(context: Context, source: TableSource): Table {
  if (source.kind === 'dataset') return datasetTable(context, findDataset(context, source.name));
  const named = source.datasets.map((name) => findDataset(context, name).name);
  const all = (): readonly string[] =>
    context.project?.inputs.map((input) => input.name) ?? context.schemas.datasetNames();
  return metadataTable(context, named.length > 0 ? named : all());
}

/** Properties as a table: by dataset in the order named, then as the workspace lists them. */
function metadataTable(context: Context, datasets: readonly string[]): Table {
  const places = new Map([...new Set(datasets)].map((name, index) => [name, index]));
  const properties = context.schemas
    .properties()
    .filter((property) => places.has(property.dataset))
    .sort((a, b) => (places.get(a.dataset) ?? 0) - (places.get(b.dataset) ?? 0));
  const text = (): Table['identity'] => context.newColumn(types.string);
  const visible = { datasetName: text(), attribute: text(), key: text(), value: text() };
  const [identity, position] = [text(), context.newColumn(types.long)];
  return {
    relation: {
      op: 'values',
      columns: [...Object.values(visible), identity, position],
      rows: properties.map(({ dataset, attribute, key, value }, index) => {
        return [dataset, attribute, key, value, JSON.stringify([dataset, attribute, key]), String(index)];
      }),
      order: [ascending(position)],
    },
    columns: new Map(Object.entries(visible)),
    hidden: new Map(),
    aliases: new Map(),
    identity,
    origin: null,
    key: [visible.datasetName, visible.attribute, visible.key],
    rowSources: noSources,
    orderSources: noSources,
  };
}

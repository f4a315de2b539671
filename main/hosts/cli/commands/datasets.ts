import type { Command } from 'commander';
import { typeName } from '#shared/data-type.ts';
import { sourceOf } from '#shared/dataset-source.ts';
import type { DatasetDetail, DatasetSummary, Dependent, Property } from '#shared/model.ts';
import { jsonOption, repeated, wholeNumber, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatTable, numberHeading } from '../table.ts';
import { grouped } from '../text.ts';

export function addDatasetCommands(program: Command, session: Session): void {
  program
    .command('datasets')
    .description('list the datasets')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('dataset.list', {}), formatDatasets);
    });

  program
    .command('describe <dataset>')
    .description("show a dataset's attributes, types, properties and source files")
    .addOption(jsonOption())
    .action(async (dataset: string, options: ListingOptions) => {
      await session.output.listing(options, await session.call('dataset.describe', { dataset }), formatDataset);
    });

  program
    .command('rename <dataset> <name>')
    .description('rename a dataset')
    .action(async (dataset: string, name: string) => {
      const dependents = await session.call('dataset.dependents', { datasets: [dataset] });
      await session.call('dataset.rename', { dataset, name });
      warnOf(dependents.filter(({ use }) => use === 'script'));
    });

  program
    .command('tag <dataset> [tag...]')
    .description("set a dataset's tags; none removes them all")
    .action(async (dataset: string, tags: string[]) => {
      await session.call('dataset.setTags', { dataset, tags });
    });

  program
    .command('delete <dataset...>')
    .description('delete datasets')
    .action(async (datasets: string[]) => {
      const dependents = await session.call('dataset.dependents', { datasets });
      const { ids } = await session.call('dataset.delete', { datasets });
      warnOf(dependents.filter(({ kind }) => kind !== 'uploader'));
      tell('note', `To undo this, run: colophon undelete ${ids.join(' ')}`);
    });

  program
    .command('undelete')
    .description('bring back deleted datasets')
    .argument('<id...>', 'the IDs that deleted lists', repeated(wholeNumber()))
    .option('--name <name>', 'a new name for it')
    .action(async (ids: number[], { name }: { name?: string }) => {
      await session.call('dataset.undelete', { ids, name });
    });
}

function warnOf(dependents: readonly Dependent[]): void {
  for (const { kind, name, dataset, use } of dependents) {
    tell(
      'warning',
      `The ${kind === 'rules' ? 'rule set of' : kind} "${name}" ${use === 'destination' ? 'writes to' : 'still names'} "${dataset}".`,
    );
  }
}

function formatDatasets(datasets: readonly DatasetSummary[]): string {
  return formatTable(
    ['name', numberHeading('rows'), numberHeading('attributes'), 'privacy', 'source', 'modified'],
    datasets.map((dataset) => {
      const { name, rowCount, attributeCount, privacy, modifiedAt } = dataset;
      const source = sourceOf(dataset);
      const from = source && (source.kind === 'file' ? source.name : `${source.kind} ${source.name}`);
      return [name, grouped(rowCount), grouped(attributeCount), privacy, from ?? '', modifiedAt];
    }),
  );
}

function formatDataset({ summary, attributes, key, sourceFiles, usedBy, ...detail }: DatasetDetail): string {
  const properties = [...detail.properties, ...detail.inherited];
  const facts = formatFacts({
    Dataset: summary.name,
    Rows: grouped(summary.rowCount),
    Key: key.join(', '),
    Required: attributes.flatMap(({ name, required }) => (required ? [name] : [])).join(', '),
    Tags: summary.tags.join(', '),
    Properties: pairs(summary.properties),
    'Written by': summary.project,
    'Read by': usedBy.join(', '),
    Modified: summary.modifiedAt,
  });
  const attributeTable = formatTable(
    ['attribute', 'type', 'privacy', 'properties'],
    attributes.map(({ name, type, privacy }) => [
      name,
      typeName(type),
      privacy,
      pairs(properties.filter(({ attribute }) => attribute === name)),
    ]),
  );
  const fileTable = formatTable(
    ['file read so far', numberHeading('rows'), 'imported'],
    sourceFiles.map(({ uri, rowCount, ingestedAt }) => [uri, grouped(rowCount), ingestedAt]),
  );
  return [facts, attributeTable, ...(sourceFiles.length > 0 ? [fileTable] : [])].join('\n');
}

function pairs(properties: readonly Pick<Property, 'key' | 'value'>[]): string {
  return properties.map(({ key, value }) => `${key}=${value}`).join(', ');
}

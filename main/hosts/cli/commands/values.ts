import { Option, type Command } from 'commander';
import {
  clusterMethod,
  MAX_LISTED_VALUES,
  mergeClusters,
  type ClusterList,
  type ClusterMethod,
  type ValueList,
  type ValueOrder,
} from '#shared/features/cleanup.ts';
import { countOf } from '#shared/names.ts';
import type { View } from '#shared/view.ts';
import { writeRecode } from '#shared/steps/cleaning-steps.ts';
import { jsonOption, wholeNumber, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { formatTable, numberHeading } from '../table.ts';

type ListFlags = ListingOptions & Readonly<{ search?: string; sort: ValueOrder['by']; limit?: number }>;
type ClusterFlags = ListingOptions & Readonly<{ method: ClusterMethod; step?: true }>;

const viewOf = (dataset: string): View => ({ source: { kind: 'dataset', dataset } });

export function addValueCommands(program: Command, session: Session): void {
  const values = program.command('values').description("count a column's values and cluster near-duplicates");

  values
    .command('list <dataset> <column>')
    .description('list the different values, with the number of rows that have each')
    .option('--search <text>', 'only values that contain this text, in any case')
    .addOption(new Option('--sort <order>', 'the order').choices(['count', 'value']).default('count'))
    .option('--limit <count>', 'at most this many values', wholeNumber(MAX_LISTED_VALUES))
    .addOption(jsonOption())
    .action(async (dataset: string, column: string, flags: ListFlags) => {
      const { search, sort, limit } = flags;
      const order = { by: sort, descending: sort === 'count' };
      const list = await session.call('values.list', { view: viewOf(dataset), column, search, order, limit });
      await session.output.listing(flags, list, formatValues);
      noteCut(list.values.length, list.valueCount, 'value');
    });

  values
    .command('cluster <dataset> <column>')
    .description('find values that may be spellings of one thing')
    .addOption(new Option('--method <method>', 'how to compare').choices(clusterMethod.options).default('fingerprint'))
    .addOption(
      new Option('--step', 'print the statement that merges each cluster into its most frequent value').conflicts(
        'json',
      ),
    )
    .addOption(jsonOption())
    .action(async (dataset: string, column: string, flags: ClusterFlags) => {
      const list = await session.call('values.cluster', { view: viewOf(dataset), column, method: flags.method });
      const { clusters, clusterCount } = list;
      if (!flags.step) await session.output.listing(flags, list, formatClusters);
      else if (clusterCount > 0) await session.output.write(`${writeRecode(column, mergeClusters(clusters))}\n`);
      if (clusterCount === 0) tell('note', 'No values are alike by this method.');
      else if (flags.step)
        tell('note', 'Values that look alike can be different things. Read the step before you use it.');
      noteCut(clusters.length, clusterCount, 'cluster');
      clusters.forEach(({ values: shown, valueCount }, index) =>
        noteCut(shown.length, valueCount, 'value', ` of cluster ${index + 1}`),
      );
    });
}

function noteCut(shown: number, total: number, noun: string, place = ''): void {
  if (shown < total) tell('note', `These are the first ${shown} of ${countOf(total, noun)}${place}.`);
}

/** In quotes, or a space at the end of a value could not be seen. */
const quoted = (value: string | null): string | null => (value === null ? null : `"${value}"`);

function formatValues({ values }: ValueList): string {
  return formatTable(
    [numberHeading('rows'), 'value'],
    values.map(({ value, count }) => [String(count), quoted(value)]),
  );
}

function formatClusters({ clusters }: ClusterList): string {
  return formatTable(
    [numberHeading('cluster'), numberHeading('rows'), 'value'],
    clusters.flatMap(({ values }, index) =>
      values.map(({ value, count }) => [String(index + 1), String(count), quoted(value)]),
    ),
  );
}

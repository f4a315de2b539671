import type { Command } from 'commander';
import type { Clearance } from '#shared/features/privacy.ts';
import type { Facet, FoundDataset } from '#shared/features/search.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, maxPrivacyOption, parsePath, repeated, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable, numberHeading } from '../table.ts';

type Match = Readonly<{ dataset: string; attribute: string | null; privacy: string; description: string | null }>;

export function addCatalogueCommands(program: Command, session: Session): void {
  program
    .command('search')
    .description('find datasets and attributes by name, description, tag or property')
    .argument('<text...>', 'words, "a phrase" or key=value; all must hold')
    .option('--facets', 'count the datasets that were found by level, tag and property')
    .addOption(jsonOption())
    .action(async (words: string[], options: ListingOptions & { facets?: true }) => {
      const { datasets, facets } = await session.call('search.run', { text: words.join(' ') });
      if (options.facets) await session.output.listing(options, facets, formatFacets);
      else await session.output.listing(options, datasets.flatMap(matchesIn), formatMatches);
    });

  program
    .command('dictionary')
    .description('write the data dictionary: attributes, descriptions, levels, rules, sources and lineage')
    .argument('<file>', 'its extension is the format: .html, .xlsx or .csv', parsePath)
    .option('--dataset <name>', 'only this dataset; repeatable', repeated(String))
    .addOption(maxPrivacyOption())
    .action(async (file: string, { dataset, maxPrivacy }: { dataset?: string[]; maxPrivacy?: Clearance }) => {
      const written = await session.runJob('dictionary.write', { path: file, level: maxPrivacy, datasets: dataset });
      const { path, level, datasetCount, attributeCount } = written;
      await session.output.line(
        `${path}: ${countOf(datasetCount, 'dataset')}, ${countOf(attributeCount, 'attribute')}, no value above ${level}`,
      );
    });
}

function matchesIn({ name: dataset, level, description, matchesItself, attributes }: FoundDataset): Match[] {
  return [
    ...(matchesItself ? [{ dataset, attribute: null, privacy: level, description }] : []),
    ...attributes.map((one) => ({ dataset, attribute: one.name, privacy: one.level, description: one.description })),
  ];
}

function formatMatches(matches: readonly Match[]): string {
  return formatTable(
    ['dataset', 'attribute', 'privacy', 'description'],
    matches.map(({ dataset, attribute, privacy, description }) => [
      dataset,
      attribute ?? '',
      privacy,
      description ?? '',
    ]),
  );
}

function formatFacets(facets: readonly Facet[]): string {
  return formatTable(
    ['key', 'value', numberHeading('datasets')],
    facets.flatMap(({ key, values }) => values.map(({ value, count }) => [key, value, String(count)])),
  );
}

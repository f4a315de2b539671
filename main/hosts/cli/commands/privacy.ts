import type { Command } from 'commander';
import type { AttributeLevel, LevelStep, LevelSuggestion } from '#shared/features/privacy.ts';
import { describeStep, isStricter, PRIVACY_KEY, tagsFor } from '#shared/features/privacy.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';
import { printable } from '../text.ts';

const orAll = (datasets: string[]): string[] | undefined => (datasets.length > 0 ? datasets : undefined);

export function addPrivacyCommands(program: Command, session: Session): void {
  const privacy = program
    .command('privacy')
    .description('see, explain and suggest privacy levels; "property set" sets them');

  privacy
    .command('list [dataset...]')
    .description('list the level of each attribute')
    .option('--unclassified', 'only those that have none')
    .addOption(jsonOption())
    .action(async (datasets: string[], options: ListingOptions & { unclassified?: true }) => {
      const all = await session.call('privacy.attributes', { datasets: orAll(datasets) });
      await session.output.listing(
        options,
        all.filter(({ level }) => !options.unclassified || level === 'Unclassified'),
        formatLevels,
      );
    });

  privacy
    .command('why <dataset> <attribute>')
    .description("show the path from an attribute's level to where it was set")
    .addOption(jsonOption())
    .action(async (dataset: string, column: string, options: ListingOptions) => {
      const explanation = await session.call('privacy.explain', { source: { kind: 'dataset', dataset }, column });
      await session.output.listing(options, explanation, ({ steps }) => formatSteps(steps));
    });

  privacy
    .command('renew <dataset>')
    .description('lower again the attributes whose lowerings have lapsed')
    .requiredOption('--reason <text>', 'why they are still safe at the lower level')
    .action(async (dataset: string, { reason }: { reason: string }) => {
      const properties = (await session.call('privacy.attributes', { datasets: [dataset] })).flatMap(
        ({ attribute, tag, level }) =>
          tag && isStricter(level, tag) ? { dataset, attribute, key: PRIVACY_KEY, value: tag } : [],
      );
      if (properties.length > 0) await session.call('property.setMany', { properties, reason });
      await session.output.line(`Renewed ${countOf(properties.length, 'lowering')}`);
    });

  privacy
    .command('suggest [dataset...]')
    .description('suggest levels from names and sampled values')
    .option('--accept', 'also set them')
    .addOption(jsonOption())
    .action(async (datasets: string[], options: ListingOptions & { accept?: true }) => {
      const suggestions = await session.call('privacy.suggest', { datasets: orAll(datasets) });
      const properties = tagsFor(suggestions).map(({ dataset, attribute, level }) => ({
        dataset,
        attribute,
        key: PRIVACY_KEY,
        value: level,
      }));
      if (options.accept && properties.length > 0) await session.call('property.setMany', { properties });
      await session.output.listing(options, suggestions, formatSuggestions);
    });
}

function formatLevels(levels: readonly AttributeLevel[]): string {
  return formatTable(
    ['dataset', 'attribute', 'level', 'because'],
    levels.map(({ dataset, attribute, level, because }) => [dataset, attribute, level, because]),
  );
}

function formatSteps(steps: readonly LevelStep[]): string {
  return steps.length === 0
    ? 'It is P1, as it is made from no attribute.\n'
    : steps.map((step) => `${printable(describeStep(step))}\n`).join('');
}

function formatSuggestions(suggestions: readonly LevelSuggestion[]): string {
  return formatTable(
    ['dataset', 'attribute', 'level', 'kind', 'evidence'],
    suggestions.map(({ dataset, attribute, level, kind, evidence }) => [
      dataset,
      attribute,
      level,
      kind,
      evidence.join(' '),
    ]),
  );
}

import { Option, type Command } from 'commander';
import type { Property } from '#shared/model.ts';
import { jsonOption, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';

type Target = Readonly<{ attribute?: string }>;

const attributeOption = (): Option => new Option('--attribute <name>', 'of this attribute, not of the dataset itself');

export function addPropertyCommands(program: Command, session: Session): void {
  const property = program.command('property').description('set, unset and list properties');

  property
    .command('set <dataset> <key> <value>')
    .description('add a property or change its value')
    .addOption(attributeOption())
    .action(async (dataset: string, key: string, value: string, { attribute }: Target) => {
      await session.call('property.set', { dataset, attribute: attribute ?? null, key, value });
    });

  property
    .command('unset <dataset> <key>')
    .description('remove a property')
    .addOption(attributeOption())
    .action(async (dataset: string, key: string, { attribute }: Target) => {
      await session.call('property.unset', { dataset, attribute: attribute ?? null, key });
    });

  property
    .command('list [dataset]')
    .description('list the properties of a dataset and its attributes, or of every dataset')
    .addOption(jsonOption())
    .action(async (dataset: string | undefined, options: ListingOptions) => {
      await session.output.listing(options, await session.call('property.list', { dataset }), formatProperties);
    });
}

function formatProperties(properties: readonly Property[]): string {
  return formatTable(
    ['dataset', 'attribute', 'key', 'value'],
    properties.map(({ dataset, attribute, key, value }) => [dataset, attribute ?? '', key, value]),
  );
}

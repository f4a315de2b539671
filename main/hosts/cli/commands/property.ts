import { Argument, Option, type Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import { describeOverwrites, planBulk, type PropertyObject } from '#shared/features/bulk-properties.ts';
import type { Property } from '#shared/model.ts';
import {
  caseQuestion,
  describeQuestion,
  keyType,
  type KeyAndValue,
  type KeyRule,
  type PropertyKey,
} from '#shared/features/property-keys.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, parsePath, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';
import { exportView } from './export.ts';

type Target = Readonly<{ attribute?: string }>;

type BulkOptions = Readonly<{ search?: string; attributes?: true; existing?: 'overwrite' | 'keep' }>;

const attributeOption = (): Option => new Option('--attribute <name>', 'of this attribute, not of the dataset itself');

export function addPropertyCommands(program: Command, session: Session): void {
  const property = program.command('property').description('set, unset and list properties, and give their keys rules');

  property
    .command('set <dataset> <key> <value>')
    .description('add a property or change its value')
    .addOption(attributeOption())
    .option('--reason <text>', 'why a computed attribute may have a lower privacy level than its sources')
    .action(
      async (dataset: string, key: string, value: string, { attribute, reason }: Target & { reason?: string }) => {
        await questioningCase(session, { key, value }, () =>
          session.call('property.set', { dataset, attribute: attribute ?? null, key, value, reason }),
        );
      },
    );

  property
    .command('set-many <key> <value> [dataset...]')
    .description('set a property on these datasets, or on all that a search finds')
    .option('--search <text>', 'only on what this search finds')
    .option('--attributes', 'on their attributes, not on the datasets')
    .addOption(new Option('--existing <choice>', 'what to do with other values').choices(['overwrite', 'keep']))
    .action(async (key: string, value: string, datasets: string[], options: BulkOptions) => {
      const objects = await chosenObjects(session, datasets, options);
      const { additions, overwrites } = planBulk(objects, await session.call('property.list', {}), { key, value });
      if (overwrites.length > 0 && options.existing === undefined) {
        const hint = 'Nothing was set. Add --existing overwrite or --existing keep.';
        throw new UserError('refused', describeOverwrites(overwrites), { hint });
      }
      const properties = options.existing === 'overwrite' ? [...additions, ...overwrites] : additions;
      await questioningCase(session, { key, value }, () => session.call('property.setMany', { properties }));
      const others = `${overwrites.length} ${options.existing === 'keep' ? 'kept' : 'overwritten'}`;
      await session.output.line(`${countOf(additions.length, 'value')} added, ${others}`);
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

  property
    .command('export')
    .description('write every property to a table')
    .argument('<file>', 'its extension is the format', parsePath)
    .action((path: string) => exportView(session, { source: { kind: 'script', script: 'USE metadata;' } }, path, {}));

  property
    .command('import')
    .description('set the properties in a table with the columns dataset, attribute, key and value')
    .argument('<file>', 'all are set, or none', parsePath)
    .action(async (path: string) =>
      session.output.line(`${countOf(await session.call('property.import', { file: { path } }), 'value')} set`),
    );

  const setRule = (key: string, rule: KeyRule): Promise<void> =>
    questioningCase(session, { key, value: '' }, () => session.call('property.setRule', { key, rule }));

  property
    .command('type <key>')
    .description('give a key a type in the whole workspace; text removes its rule')
    .addArgument(new Argument('<type>').choices(keyType.options))
    .action((key: string, type: string) => setRule(key, { type: keyType.parse(type) }));

  property
    .command('allow <key> <values...>')
    .description('limit a key to these values in the whole workspace')
    .action((key: string, values: string[]) => setRule(key, { type: 'list', values }));

  property
    .command('keys')
    .description('list the keys with their rules and the values in use')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('property.keys', {}), formatKeys);
    });
}

async function chosenObjects(
  session: Session,
  names: string[],
  { search, attributes }: BulkOptions,
): Promise<PropertyObject[]> {
  if (names.length === 0 && !search?.trim()) throw new UserError('refused', 'Name the datasets, or give --search.');
  const within: string[] = [];
  for (const dataset of names) within.push((await session.call('dataset.describe', { dataset })).summary.name);
  const request = {
    text: search ?? '',
    within: names.length > 0 ? within : undefined,
    everyAttribute: !search?.trim(),
  };
  const { datasets } = await session.call('search.run', request);
  return datasets.flatMap(({ name: dataset, ...found }) =>
    (attributes ? found.attributes.map(({ name }) => name) : [null]).map((attribute) => ({ dataset, attribute })),
  );
}

async function questioningCase(session: Session, entry: KeyAndValue, write: () => Promise<unknown>): Promise<void> {
  const question = caseQuestion(await session.call('property.keys', {}), entry);
  await write();
  if (question) tell('warning', describeQuestion(question));
}

function formatKeys(keys: readonly PropertyKey[]): string {
  return formatTable(
    ['key', 'type', 'allowed values', 'values in use'],
    keys.map(({ key, rule, values }) => [
      key,
      rule.type,
      rule.type === 'list' ? rule.values.join(', ') : '',
      values.join(', '),
    ]),
  );
}

function formatProperties(properties: readonly Property[]): string {
  return formatTable(
    ['dataset', 'attribute', 'key', 'value'],
    properties.map(({ dataset, attribute, key, value }) => [dataset, attribute ?? '', key, value]),
  );
}

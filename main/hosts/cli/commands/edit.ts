import { Argument, Option, type Command } from 'commander';
import { typeChoice, type TypeChoice } from '#shared/data-type.ts';
import type { CellValue, SchemaChange } from '#shared/features/history.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { parseAssignment, repeated, withSpellingFlags } from '../arguments.ts';
import type { Session } from '../session.ts';
import { reportWrite } from '../write-reports.ts';

type ValueFlags = Readonly<{ set?: [string, string][]; null?: string[] }>;
type TypeFlags = Pick<ReadOptions, 'dateOrder' | 'decimalMark'> & Readonly<{ allowMisfits?: true }>;

export function addEditCommands(program: Command, session: Session): void {
  const withValueFlags = (command: Command): Command =>
    command
      .option(
        '--set <attribute=value>',
        'a value, typed as the grid shows it; repeat for several',
        repeated(parseAssignment),
      )
      .option('--null <attribute>', 'empty a cell; repeat for several', repeated(String));
  const valuesOf = (flags: ValueFlags, command: Command): CellValue[] => {
    if (!flags.set && !flags.null) command.error('error: give --set or --null');
    return [...(flags.set ?? []), ...(flags.null ?? []).map((name) => [name, null] as const)].map(
      ([attribute, text]) => ({ attribute, text }),
    );
  };

  withValueFlags(program.command('edit <dataset>'))
    .description('edit one row')
    .requiredOption('--id <internal-id>', "the row's _internal_id")
    .action(async (dataset: string, flags: ValueFlags & { id: string }, command: Command) => {
      const updates = [{ row: { id: flags.id }, values: valuesOf(flags, command) }];
      await reportWrite(session, await session.call('rows.edit', { dataset, updates }));
    });

  withValueFlags(program.command('insert <dataset>'))
    .description('add one row at the end')
    .action(async (dataset: string, flags: ValueFlags, command: Command) => {
      await reportWrite(session, await session.call('rows.edit', { dataset, inserts: [valuesOf(flags, command)] }));
    });

  program
    .command('delete-rows <dataset>')
    .description('delete rows')
    .requiredOption('--id <internal-id>', "a row's _internal_id; repeat for several", repeated(String))
    .action(async (dataset: string, { id: ids }: { id: string[] }) => {
      await reportWrite(session, await session.call('rows.edit', { dataset, deletes: ids.map((id) => ({ id })) }));
    });

  addAttributeCommands(program.command('attribute').description("change a dataset's attributes"), session);
}

function addAttributeCommands(group: Command, session: Session): void {
  const alter = async (dataset: string, change: SchemaChange): Promise<void> =>
    reportWrite(session, await session.call('dataset.alter', { dataset, change }));
  group
    .command('add <dataset> <name>')
    .description('add an attribute with no values')
    .addOption(new Option('--type <type>', 'its type').choices(typeChoice.options).default('string'))
    .action((dataset: string, name: string, { type }: { type: TypeChoice }) =>
      alter(dataset, { kind: 'add', name, type }),
    );
  group
    .command('rename <dataset> <attribute> <name>')
    .description('rename an attribute; it keeps its properties and mappings')
    .action((dataset: string, attribute: string, name: string) => alter(dataset, { kind: 'rename', attribute, name }));
  group
    .command('remove <dataset> <attribute>')
    .description('remove an attribute')
    .action((dataset: string, attribute: string) => alter(dataset, { kind: 'remove', attribute }));
  group
    .command('order <dataset> <attribute...>')
    .description('put these attributes first, in this order')
    .action((dataset: string, attributes: string[]) => alter(dataset, { kind: 'reorder', attributes }));
  group
    .command('require <dataset> <attribute>')
    .description('refuse rows that have no value in an attribute')
    .option('--optional', 'allow them again')
    .action((dataset: string, attribute: string, { optional }: { optional?: true }) =>
      alter(dataset, { kind: 'require', attribute, required: !optional }),
    );
  group
    .command('key <dataset> [attribute...]')
    .description('choose the attributes that identify a row; none removes the key')
    .action((dataset: string, attributes: string[]) => alter(dataset, { kind: 'key', attributes }));
  withSpellingFlags(group.command('type <dataset> <attribute>'))
    .addArgument(new Argument('<type>').choices(typeChoice.options))
    .description("change an attribute's type")
    .option('--allow-misfits', 'let values that do not fit read as null; changing back restores them')
    .action((dataset: string, attribute: string, type: TypeChoice, flags: TypeFlags) =>
      alter(dataset, { kind: 'type', attribute, type, ...flags }),
    );
}

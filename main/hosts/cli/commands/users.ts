import { Option, type Command } from 'commander';
import { notFound } from '#shared/errors.ts';
import { role, type AuditEvent, type User } from '#shared/features/users.ts';
import { jsonOption, parseLevel, wholeNumber, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';

type Rights = Partial<Pick<User, 'role' | 'clearance'>>;

const roleOption = (): Option => new Option('--role <role>', 'what the user may do').choices(role.options);
const clearanceOption = (): Option =>
  new Option('--clearance <level>', 'the strictest level that the user may see').argParser(parseLevel);

export function addUserCommands(program: Command, session: Session): void {
  const user = program.command('user').description('add, change, rename and disable users');
  const list = async (options: ListingOptions): Promise<void> =>
    session.output.listing(options, await session.call('user.list', {}), formatUsers);
  const change = async (name: string, changes: Partial<User>): Promise<void> => {
    const all = await session.call('user.list', {});
    const old = all.find((known) => known.name === name);
    if (old === undefined) throw notFound('user', name, all);
    await session.call('user.save', { ...old, ...changes, previousName: name });
  };
  for (const command of [program.command('users'), user.command('list')])
    command.description('list the users').addOption(jsonOption()).action(list);

  user
    .command('add <name>')
    .description('add a user, named as their account in the operating system')
    .addOption(roleOption().default('analyst'))
    .addOption(clearanceOption().default('P1'))
    .action(async (name: string, rights: Required<Rights>) => {
      await session.call('user.save', { name, ...rights, isNew: true });
    });

  user
    .command('set <name>')
    .description("change a user's rights")
    .addOption(roleOption())
    .addOption(clearanceOption())
    .action((name: string, rights: Rights) => change(name, rights));

  user
    .command('rename <name> <new-name>')
    .description('rename a user, who keeps their rights and their past writes')
    .action((name: string, newName: string) => change(name, { name: newName }));

  user
    .command('disable <name>')
    .description('leave a user only the rights of an unknown account')
    .action((name: string) => change(name, { disabled: true }));

  user
    .command('enable <name>')
    .description('give a disabled user their rights back')
    .action((name: string) => change(name, { disabled: undefined }));

  user
    .command('take-over')
    .description('become an admin of a workspace that has been moved here; it is logged')
    .requiredOption('--yes', 'confirm it')
    .action(async () => {
      await session.call('user.takeOver', {});
    });

  program
    .command('audit')
    .description('list property, level, user, export, backup and deletion events, newest first')
    .option('--limit <events>', 'only the newest so many', wholeNumber(10_000))
    .addOption(jsonOption())
    .action(async ({ limit, ...options }: ListingOptions & { limit?: number }) => {
      await session.output.listing(options, (await session.call('audit.list', { limit })).events, formatEvents);
    });
}

function formatUsers(users: readonly User[]): string {
  return formatTable(
    ['name', 'role', 'clearance'],
    users.map(({ name, role: own, clearance, disabled }) => [name, disabled ? `${own} (disabled)` : own, clearance]),
  );
}

function formatEvents(events: readonly AuditEvent[]): string {
  return formatTable(
    ['time', 'user', 'kind', 'event'],
    events.map(({ at, user, actualUser, kind, summary }) => [
      at,
      actualUser ? `${actualUser} as ${user}` : user,
      kind,
      summary,
    ]),
  );
}

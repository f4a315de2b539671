import { Option, type Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import { role, type AuditEvent, type User } from '#shared/features/users.ts';
import { jsonOption, parseLevel, wholeNumber, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';

type Rights = Partial<Omit<User, 'name'>>;

const roleOption = (): Option => new Option('--role <role>', 'what the user may do').choices(role.options);
const clearanceOption = (): Option =>
  new Option('--clearance <level>', 'the strictest level that the user may see').argParser(parseLevel);

export function addUserCommands(program: Command, session: Session): void {
  const user = program.command('user').description('add users and change their rights');
  const list = async (options: ListingOptions): Promise<void> =>
    session.output.listing(options, await session.call('user.list', {}), formatUsers);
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
    .action(async (name: string, rights: Rights) => {
      const old = (await session.call('user.list', {})).find((known) => known.name === name);
      if (old === undefined) throw new UserError('not-found', `There is no user named "${name}".`);
      await session.call('user.save', { ...old, ...rights });
    });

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
    users.map(({ name, role: own, clearance }) => [name, own, clearance]),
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

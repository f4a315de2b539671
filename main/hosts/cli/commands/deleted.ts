import { Option, type Command } from 'commander';
import { deletedKind, KEPT_DAYS, type DeletedItem, type DeletedKind } from '#shared/features/deleted.ts';
import { jsonOption, repeated, wholeNumber, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable, numberHeading } from '../table.ts';
import { grouped } from '../text.ts';

const undeleteCommands: Readonly<Record<DeletedKind, string>> = {
  dataset: 'undelete',
  project: 'project undelete',
  'input script': 'project input-script undelete NAME',
  uploader: 'uploader undelete',
  pipeline: 'pipeline undelete',
  'read component': 'component undelete',
  'saved export': 'exports undelete',
};

export function addDeletedCommands(program: Command, session: Session): void {
  program
    .command('deleted')
    .description(`list what was deleted in the last ${KEPT_DAYS} days, with the IDs for undelete`)
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('deleted.list', {}), formatDeleted);
    });

  program
    .command('purge')
    .description('remove what was deleted for good, without waiting')
    .argument('<id...>', 'the IDs that deleted lists', repeated(wholeNumber()))
    .addOption(new Option('--kind <kind>', 'what the IDs stand for').choices(deletedKind.options).default('dataset'))
    .requiredOption('--yes', 'confirm that this cannot be undone')
    .action(async (ids: number[], { kind }: { kind: DeletedKind }) => {
      await session.call('deleted.purge', { items: [...new Set(ids)].map((id) => ({ kind, id })) });
    });
}

function formatDeleted(items: readonly DeletedItem[]): string {
  return formatTable(
    [numberHeading('id'), 'kind', 'name', numberHeading('rows'), 'deleted', 'kept until', 'to restore'],
    items.map(({ id, kind, name, rowCount, deletedAt, expiresAt }) => [
      String(id),
      kind,
      name,
      rowCount === null ? '' : grouped(rowCount),
      deletedAt,
      expiresAt.slice(0, 10),
      `${undeleteCommands[kind]} ${id}`,
    ]),
  );
}

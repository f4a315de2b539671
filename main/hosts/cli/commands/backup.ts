import type { Command } from 'commander';
import type { BackupSummary, RecoveryPlan } from '#shared/features/backup.ts';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, parsePath, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { printableLines } from '../text.ts';

export function addBackupCommands(program: Command, session: Session): void {
  const backup = program.command('backup').description('back up the whole workspace, or restore a backup');
  const report = (done: string, { datasets, savedAt, path }: BackupSummary): Promise<void> =>
    session.output.line(`${done} ${countOf(datasets, 'dataset')}, as of ${savedAt}, to ${path}.`);

  backup
    .command('create')
    .description('write the workspace to a new zip file, even while others write to it')
    .argument('<file>', 'it must not exist', parsePath)
    .action(async (path: string) => report('Backed up', await session.runJob('backup.create', { path })));

  backup
    .command('restore')
    .description('verify a backup and unpack it as a new workspace')
    .argument('<file>', 'the backup', parsePath)
    .argument('<dir>', 'a new or empty folder', parsePath)
    .action(async (path: string, folder: string) =>
      report('Restored', await session.runJob('backup.restore', { file: { path }, folder })),
    );

  program
    .command('recover')
    .description('show what the last good copy of a damaged catalog holds')
    .option('--yes', 'put that copy in its place, and keep the damaged file')
    .addOption(jsonOption())
    .action(async ({ yes, ...options }: ListingOptions & { yes?: true }) => {
      const plan = await session.call('recovery.plan', {});
      await session.output.listing(options, plan, formatPlan);
      if (plan === null) return;
      if (!yes && plan.copy)
        throw new UserError('bad-workspace', 'Nothing was changed.', { hint: 'Add --yes to use the copy.' });
      const { keptAs } = await session.call('recovery.run', {});
      tell('note', `The copy is now in use.${keptAs === null ? '' : ` The damaged file is kept as ${keptAs}.`}`);
    });
}

function formatPlan(plan: RecoveryPlan | null): string {
  if (plan === null) return 'The catalog is not damaged.\n';
  const { problem, copy } = plan;
  const lines = copy && [
    `Its last good copy has ${countOf(copy.datasets, 'dataset')} and every change up to ${copy.savedAt}.`,
    copy.lost.length === 0 ? 'The logs show no later change.' : 'This would be lost:',
    ...copy.lost.map((what) => `  ${what}`),
  ];
  return printableLines(`${[problem, ...(lines ?? [])].join('\n')}\n`);
}

import type { Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import type { Job } from '#shared/model.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatTable, numberHeading } from '../table.ts';
import { grouped } from '../text.ts';

export function addWorkspaceCommands(program: Command, session: Session): void {
  program
    .command('example')
    .description('add the example datasets and project')
    .action(async () => {
      const { project } = await session.runJob('example.open', {});
      await session.output.line(project);
    });

  program
    .command('jobs')
    .description('list imports, runs and exports, newest first')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('job.list', {}), formatJobs);
    });

  program
    .command('workspace')
    .description('show where the workspace is')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      const info = await session.call('workspace.info', {});
      await session.output.listing(options, info, ({ folder, user }) => formatFacts({ Folder: folder, User: user }));
    });

  program
    .command('check')
    .description('verify the catalog, the segments and their row counts')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      const report = await session.call('workspace.check', {});
      const { exists, datasets, segments, problems } = report;
      if (!exists) {
        throw new UserError('bad-workspace', `There is no workspace in ${session.workspace}.`, {
          hint: 'Name its folder with -w.',
        });
      }
      const checked = `${countOf(datasets, 'dataset')} and ${countOf(segments, 'segment')}`;
      const outcome = problems.length === 0 ? 'no problems' : countOf(problems.length, 'problem');
      await session.output.listing(options, report, () => `Checked ${checked}: ${outcome}.\n`);
      if (problems.length > 0) throw new UserError('bad-workspace', problems.join('\n'));
    });
}

function formatJobs(jobs: readonly Job[]): string {
  return formatTable(
    ['started', 'job', 'user', 'status', numberHeading('seconds'), numberHeading('rows'), 'remarks'],
    jobs.map(({ startedAt, finishedAt, title, user, status, rowCount, failure, warnings }) => [
      startedAt,
      title,
      user,
      status,
      finishedAt === null ? '' : ((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000).toFixed(1),
      rowCount === null ? '' : grouped(rowCount),
      failure?.message ?? warnings.join(' '),
    ]),
  );
}

import type { Command } from 'commander';
import { describeImported } from '#shared/features/review-files.ts';
import { parsePath } from '#main/hosts/cli/arguments.ts';
import { tell } from '#main/hosts/cli/diagnostics.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { reportExported, reportPlan } from '../export.ts';

export function addReviewFileCommands(
  group: Command,
  session: Session,
  feature: 'categories' | 'mastering',
  noun: string,
): void {
  group
    .command('export')
    .description(`write the ${noun}s, with their records, as a table that another workspace can import`)
    .argument('<project>')
    .argument('<file>', 'a CSV file', parsePath)
    .action(async (project: string, path: string) => {
      const exported = await session.call(`${feature}.export`, { project, path });
      const { leftOut, ...plan } = exported.privacy;
      reportPlan(plan);
      if (leftOut) tell('note', `Left out, as they could undo a lowering: ${leftOut.join(', ')}.`);
      await reportExported(session, { ...exported, path });
    });

  group
    .command('import')
    .description(`add the ${noun}s of such a table to those of the project`)
    .argument('<project>')
    .argument('<file>', 'CSV, or any other format that can be imported', parsePath)
    .option('--dry-run', 'only say what would change')
    .action(async (project: string, path: string, { dryRun }: { dryRun?: true }) => {
      const imported = await session.call(`${feature}.import`, { project, file: { path }, dryRun });
      for (const note of imported.notes) tell(imported.leftOut > 0 ? 'warning' : 'note', note);
      await session.output.line(`${project}: ${dryRun ? 'would have ' : ''}${describeImported(imported, noun)}`);
    });
}

import { Option, type Command } from 'commander';
import { exportFormat, type View } from '#shared/view.ts';
import { countOf } from '#shared/names.ts';
import { describeHighest, type Clearance, type PrivacyLimit } from '#shared/features/privacy.ts';
import { maxPrivacyOption, parsePath, verbatimOption, wholeNumber } from '../arguments.ts';
import { reportGuardedCells, reportWithheld, tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';

export function addExportCommand(program: Command, session: Session): void {
  program
    .command('export')
    .description('write a dataset to a file')
    .argument('<dataset>', 'the dataset to write')
    .argument('<file>', `its extension is the format: ${exportFormat.options.join(', ')}`, parsePath)
    .option('--write-index <number>', 'the dataset as of that write', wholeNumber())
    .addOption(verbatimOption())
    .addOption(maxPrivacyOption())
    .addOption(
      new Option('--withhold <what>', 'stricter columns (the default), or the rows of stricter inputs').choices([
        'columns',
        'rows',
      ]),
    )
    .action(
      (
        dataset: string,
        path: string,
        { writeIndex, ...flags }: ExportFlags & { writeIndex?: number },
        command: Command,
      ) => {
        if (flags.withhold && !flags.maxPrivacy) command.error('error: --withhold needs --max-privacy');
        return exportView(session, { source: { kind: 'dataset', dataset, writeIndex } }, path, flags);
      },
    );
}

export type ExportFlags = Readonly<{ verbatim?: true; maxPrivacy?: Clearance; withhold?: PrivacyLimit['withhold'] }>;

export async function exportView(
  session: Session,
  view: View,
  path: string,
  { verbatim, maxPrivacy, withhold = 'columns' }: ExportFlags,
): Promise<void> {
  const limit = maxPrivacy && { level: maxPrivacy, withhold };
  const plan = await session.call('export.plan', { view, limit });
  reportWithheld(plan);
  if (plan.withheldInputs.length > 0)
    tell('warning', `The rows of these inputs are withheld: ${plan.withheldInputs.join(', ')}.`);
  const { rowCount, guardedCells, privacy } = await session.runJob('export.run', { view, path, verbatim, limit });
  reportGuardedCells(guardedCells);
  await session.output.line(`${path}: ${countOf(rowCount, 'row')}, highest privacy level ${describeHighest(privacy)}`);
}

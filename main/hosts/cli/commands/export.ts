import type { Command } from 'commander';
import { exportFormat, type View } from '#shared/view.ts';
import { countOf } from '#shared/names.ts';
import { parsePath, verbatimOption, wholeNumber } from '../arguments.ts';
import { reportGuardedCells } from '../diagnostics.ts';
import type { Session } from '../session.ts';

export function addExportCommand(program: Command, session: Session): void {
  program
    .command('export')
    .description('write a dataset to a file')
    .argument('<dataset>', 'the dataset to write')
    .argument('<file>', `its extension is the format: ${exportFormat.options.join(', ')}`, parsePath)
    .option('--write-index <number>', 'the dataset as of that write', wholeNumber())
    .addOption(verbatimOption())
    .action((dataset: string, path: string, { verbatim, writeIndex }: { verbatim?: true; writeIndex?: number }) =>
      exportView(session, { source: { kind: 'dataset', dataset, writeIndex } }, path, verbatim),
    );
}

export async function exportView(session: Session, view: View, path: string, verbatim?: boolean): Promise<void> {
  const { rowCount, guardedCells } = await session.runJob('export.run', { view, path, verbatim });
  reportGuardedCells(guardedCells);
  await session.output.line(`${path}: ${countOf(rowCount, 'row')}`);
}

import { Option, type Command } from 'commander';
import type { ScriptSource, View } from '#shared/view.ts';
import { parsePath, verbatimOption } from '../arguments.ts';
import { reportFindings, reportGuardedCells } from '../diagnostics.ts';
import { readScript } from '../script-file.ts';
import type { Session } from '../session.ts';
import { exportView } from './export.ts';

const formats = ['table', 'csv', 'jsonl'] as const;

type QueryFlags = Readonly<{
  file?: string;
  format: (typeof formats)[number];
  output?: string;
  project?: string;
  verbatim?: true;
}>;

export function addQueryCommand(program: Command, session: Session): void {
  program
    .command('query [script]')
    .description('run a script that starts with USE, and print all its rows')
    .option('-f, --file <file>', 'read the script from a file, or with - from standard input')
    .addOption(new Option('--format <format>', 'how to print the rows').choices(formats).default('table'))
    .addOption(
      new Option('-o, --output <file>', 'export the rows to a file instead').argParser(parsePath).conflicts('format'),
    )
    .option('--project <name>', "start from this project's unified rows, with no USE")
    .addOption(verbatimOption())
    .action(async (text: string | undefined, flags: QueryFlags, command: Command) => {
      if (text !== undefined && flags.file !== undefined) command.error('error: give a script or --file, not both');
      const script = flags.file === undefined ? text : await readScript(flags.file, session.signal);
      if (script === undefined) return command.error('error: give a script, or a file with --file');

      const source: ScriptSource = { kind: 'script', script, project: flags.project };
      await writeRows(session, { source }, flags);
      reportFindings(script, await session.call('script.findings', { source }));
    });
}

async function writeRows(session: Session, view: View, { format, output, verbatim }: QueryFlags): Promise<void> {
  if (output !== undefined) return exportView(session, view, output, verbatim);
  if (format === 'table') return (await import('../print-rows.ts')).printRows(session, view);
  const printed = await session.call('rows.print', { view, format, verbatim }, (bytes) => session.output.write(bytes));
  reportGuardedCells(printed.guardedCells);
}

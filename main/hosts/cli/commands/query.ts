import { Option, type Command } from 'commander';
import { notFound } from '#shared/errors.ts';
import type { ScriptSource, View } from '#shared/view.ts';
import type { Clearance } from '#shared/features/privacy.ts';
import { isNumeric } from '#shared/data-type.ts';
import { jsonOption, maxPrivacyOption, parsePath, verbatimOption, type ListingOptions } from '../arguments.ts';
import { reportFindings, reportGuardedCells, reportWithheld } from '../diagnostics.ts';
import { readScript } from '../script-file.ts';
import type { Session } from '../session.ts';
import { formatTable, TableLayout, type Heading, type Row } from '../table.ts';
import { exportView } from './export.ts';

/** The columns are sized for this many rows; the rest stream through. */
const SAMPLE_ROWS = 1000;

const formats = ['table', 'csv', 'jsonl'] as const;

export type QueryFlags = Readonly<{
  file?: string;
  format: (typeof formats)[number];
  output?: string;
  project?: string;
  saved?: string;
  saveAs?: string;
  verbatim?: true;
  maxPrivacy?: Clearance;
}>;

export function formatOption(): Option {
  return new Option('--format <format>', 'how to print the rows').choices(formats).default('table');
}

export function addQueryCommand(program: Command, session: Session): void {
  program
    .command('query [script]')
    .description('run a script that starts with USE, and print all its rows')
    .option('-f, --file <file>', 'read the script from a file, or with - from standard input')
    .addOption(formatOption())
    .addOption(
      new Option('-o, --output <file>', 'export the rows to a file instead').argParser(parsePath).conflicts('format'),
    )
    .option('--project <name>', "start from this project's unified rows, with no USE")
    .addOption(new Option('--saved <name>', 'run a saved query').conflicts(['file', 'project']))
    .addOption(new Option('--save-as <name>', 'also save the script as a query').conflicts('project'))
    .addOption(verbatimOption())
    .addOption(maxPrivacyOption())
    .action(async (text: string | undefined, flags: QueryFlags, command: Command) => {
      if (text !== undefined && (flags.file ?? flags.saved) !== undefined)
        command.error('error: give only one of a script, --file and --saved');
      if (flags.maxPrivacy && flags.output === undefined) command.error('error: --max-privacy needs --output');
      const script = text ?? (await storedScript(session, flags));
      if (script === undefined) return command.error('error: give a script, or a file with --file');

      const source: ScriptSource = { kind: 'script', script, project: flags.project };
      await writeRows(session, { source }, flags);
      reportFindings(script, await session.call('script.findings', { source }));
      if (flags.saveAs !== undefined)
        await session.call('query.save', { query: { name: flags.saveAs, script, builder: null } });
    });

  program
    .command('queries')
    .description('list the saved queries')
    .option('--delete <name>', 'delete this one first')
    .addOption(jsonOption())
    .action(async (options: ListingOptions & { delete?: string }) => {
      if (options.delete !== undefined) await session.call('query.delete', { query: options.delete });
      await session.output.listing(options, await session.call('query.list', {}), (queries) =>
        formatTable(
          ['name', 'script'],
          queries.map(({ name, script }) => [name, script]),
        ),
      );
    });
}

async function storedScript(session: Session, { file, saved }: QueryFlags): Promise<string | undefined> {
  if (saved === undefined) return file === undefined ? undefined : readScript(file, session.signal);
  const queries = await session.call('query.list', {});
  const found = queries.find(({ name }) => name === saved);
  if (found) return found.script;
  throw notFound('saved query', saved, queries);
}

export async function writeRows(
  session: Session,
  view: View,
  { format, output, verbatim, maxPrivacy }: QueryFlags,
): Promise<void> {
  if (output !== undefined) return exportView(session, view, output, { verbatim, maxPrivacy });
  if (format === 'table') return printRows(session, view);
  const printed = await session.call('rows.print', { view, format, verbatim }, (bytes) => session.output.write(bytes));
  reportWithheld(printed.privacy);
  reportGuardedCells(printed.guardedCells);
}

async function printRows(session: Session, view: View): Promise<void> {
  let headings: Heading[] = [];
  let waiting: Row[] = [];
  let layout: TableLayout | undefined;

  async function flush(): Promise<void> {
    if (!layout) {
      layout = new TableLayout(headings, waiting);
      await session.output.write(layout.header());
    }
    await session.output.write(layout.lines(waiting.splice(0)));
  }

  await session.call('rows.read', { view, unpacked: true }, async (event) => {
    if (event.kind === 'columns') {
      headings = event.columns.map(({ name, type }) => ({ title: name, alignRight: isNumeric(type) }));
      reportWithheld(event.privacy);
    } else if (event.kind === 'texts') {
      const { columns } = event;
      waiting = waiting.concat((columns[0] ?? []).map((_, row) => columns.map((column) => column[row] ?? null)));
      if (layout || waiting.length >= SAMPLE_ROWS) await flush();
    }
  });
  await flush();
}

import { Option, type Command } from 'commander';
import type { SavedPipeline, Uploader } from '#shared/features/dataflows.ts';
import { writeMode, type WriteMode } from '#shared/features/import.ts';
import { jsonOption, repeated, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import { readScript } from '../script-file.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';
import {
  mappingOf,
  skipInvalidOption,
  withMappingFlags,
  withUpsertFlags,
  type MappingFlags,
  type UpsertFlags,
} from '../upload-flags.ts';
import { reportUpload } from '../write-reports.ts';
import { addUndelete } from '../undelete.ts';

type Destination = UpsertFlags & Readonly<{ dataset: string; mode: WriteMode }>;
type PipelineFlags = Destination &
  Readonly<{ source: string; readComponent?: string; script?: string; key?: string[] }>;

export function addDataflowCommands(program: Command, session: Session): void {
  const uploader = dataflowGroup(program, session, 'uploader', 'saved ways into a dataset, for import --uploader');
  withMappingFlags(saveCommand(uploader)).action(
    async (name: string, { map, formula, ignore, ...flags }: Destination & MappingFlags) => {
      const previousName = (await session.call('uploader.list', {})).find((saved) => saved.name === name)?.name;
      await session.call('uploader.save', {
        uploader: { name, ...flags, ...mappingOf({ map, formula, ignore }) },
        previousName,
      });
    },
  );

  const pipeline = dataflowGroup(program, session, 'pipeline', 'saved queries that write to a dataset');
  saveCommand(pipeline)
    .requiredOption('--source <query>', 'a script that starts with USE')
    .option('--read-component <name>', 'a read component to refresh first')
    .option('--script <file>', "a file of statements that turn the source's rows into the dataset's")
    .option('--key <column>', 'the column that identifies a row; repeat for several', repeated(String))
    .action(async (name: string, flags: PipelineFlags) => {
      const script = flags.script === undefined ? '' : await readScript(flags.script, session.signal);
      const previousName = (await session.call('pipeline.list', {})).find((saved) => saved.name === name)?.name;
      await session.call('pipeline.save', { pipeline: { name, ...flags, script }, previousName });
    });
  pipeline
    .command('run <name>')
    .description('run a pipeline')
    .addOption(skipInvalidOption())
    .action(async (name: string, { skipInvalid }: { skipInvalid?: true }) => {
      await reportUpload(session, await session.runJob('pipeline.run', { pipeline: name, skipInvalid }));
    });
}

function saveCommand(group: Command): Command {
  return withUpsertFlags(group.command('save <name>'))
    .description('create it, or replace its whole definition')
    .requiredOption('--dataset <name>', 'the dataset that it writes to')
    .addOption(new Option('--mode <mode>', 'how it writes').choices(writeMode.options).makeOptionMandatory());
}

/** With the commands that uploaders and pipelines have in common. */
function dataflowGroup(
  program: Command,
  session: Session,
  kind: 'uploader' | 'pipeline',
  description: string,
): Command {
  program
    .command(`${kind}s`)
    .description(`list the ${kind}s`)
    .addOption(jsonOption())
    .action(async (options: ListingOptions) =>
      session.output.listing(options, await session.call(`${kind}.list`, {}), formatDataflows),
    );

  const group = program.command(kind).description(description);
  group
    .command('delete <name>')
    .description('delete it; the rows that it wrote stay')
    .action(async (name: string) => {
      const { id } = await (kind === 'uploader'
        ? session.call('uploader.delete', { uploader: name })
        : session.call('pipeline.delete', { pipeline: name }));
      tell('note', `To undo this, run: colophon ${kind} undelete ${id}`);
    });
  addUndelete(group, session, 'dataflow.undelete', 'one');
  return group;
}

function formatDataflows(dataflows: readonly (Uploader | SavedPipeline)[]): string {
  return formatTable(
    ['id', 'name', 'dataset', 'mode', 'last run'],
    dataflows.map(({ id, name, dataset, mode, lastRunAt }) => [String(id), name, dataset, mode, lastRunAt ?? 'never']),
  );
}

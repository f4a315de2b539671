import { Option, type Command } from 'commander';
import { typeName } from '#shared/data-type.ts';
import { projectKind, type ProjectDetail, type ProjectKind, type ProjectSummary } from '#shared/model.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, repeated, wholeNumber, type ListingOptions } from '../arguments.ts';
import { reportFindings, reportProblems, tell } from '../diagnostics.ts';
import { readScript } from '../script-file.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatTable, numberHeading } from '../table.ts';
import { grouped, printableLines } from '../text.ts';

export function addProjectCommands(program: Command, session: Session): void {
  program
    .command('projects')
    .description('list the projects')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('project.list', {}), formatProjects);
    });

  const group = program.command('project').description('create, change and run projects');
  addLifeCycleCommands(group, session);
  addMappingCommands(group, session);
  addScriptCommands(group, session);
}

function addLifeCycleCommands(group: Command, session: Session): void {
  group
    .command('create <name>')
    .description('create a project, mapping attributes of the same name together')
    .addOption(new Option('--kind <kind>', 'the kind of project').choices(projectKind.options))
    .requiredOption('--input <dataset>', 'an input dataset; repeat for several', repeated(String))
    .action(async (name: string, { kind, input }: { kind?: ProjectKind; input: string[] }) => {
      const created = await session.call('project.create', { name, kind, inputs: input });
      const attributes = countOf(created.unifiedAttributes.length, 'unified attribute');
      await session.output.line(`${created.name}: ${countOf(created.inputs.length, 'input')}, ${attributes}`);
    });

  group
    .command('show <name>')
    .description("show a project's inputs, mappings and script")
    .addOption(jsonOption())
    .action(async (project: string, options: ListingOptions) => {
      await session.output.listing(options, await session.call('project.describe', { project }), formatProject);
    });

  group
    .command('delete <name>')
    .description('delete a project; its unified dataset stays')
    .action(async (project: string) => {
      const { id } = await session.call('project.delete', { project });
      tell('note', `To undo this, run: colophon project undelete ${id}`);
    });

  group
    .command('undelete')
    .description('bring back a deleted project')
    .argument('<id>', 'the ID that delete printed', wholeNumber())
    .action(async (id: number) => {
      await session.call('project.undelete', { id });
    });
}

function addMappingCommands(group: Command, session: Session): void {
  group
    .command('inputs <name> <dataset...>')
    .description('replace the list of inputs; those that stay keep their mappings')
    .action(async (project: string, inputs: string[]) => {
      await session.call('project.setInputs', { project, inputs });
    });

  group
    .command('map <name> <dataset> <attribute> <unified>')
    .description('map an input attribute to a unified attribute, creating that if need be')
    .action(async (project: string, dataset: string, attribute: string, unified: string) => {
      await session.call('project.map', { project, dataset, attribute, unified });
    });

  group
    .command('unmap <name> <dataset> <attribute>')
    .description('leave an input attribute out of the unified dataset')
    .action(async (project: string, dataset: string, attribute: string) => {
      await session.call('project.map', { project, dataset, attribute, unified: null });
    });

  group
    .command('rename-attribute <name> <unified> <new-name>')
    .description('rename a unified attribute')
    .action(async (project: string, unified: string, name: string) => {
      await session.call('project.renameAttribute', { project, unified, name });
    });
}

function addScriptCommands(group: Command, session: Session): void {
  group
    .command('script <name> <file>')
    .description("check and save a project's script; the file - is standard input")
    .action(async (project: string, file: string) => {
      const script = await readScript(file, session.signal);
      await session.call('project.saveScript', { project, script });
      const { problems } = await session.call('script.check', { source: { kind: 'script', script, project } });
      reportProblems(script, problems);
    });

  group
    .command('run <name>')
    .description('run the saved script and write NAME_unified_dataset')
    .action(async (project: string) => {
      const { script } = await session.call('project.describe', { project });
      const { dataset, rowCount, findings } = await session.runJob('project.run', { project });
      reportFindings(script, findings);
      await session.output.line(`${dataset}: ${countOf(rowCount, 'row')}`);
    });
}

function formatProjects(projects: readonly ProjectSummary[]): string {
  return formatTable(
    ['name', 'kind', 'inputs', numberHeading('rows'), 'last run'],
    projects.map(({ name, kind, inputs, output }) => [
      name,
      kind,
      inputs.join(', '),
      output ? grouped(output.rowCount) : '',
      output?.writtenAt ?? '',
    ]),
  );
}

function formatProject({ name, kind, inputs, output, mappings, script }: ProjectDetail): string {
  const facts = formatFacts({
    Project: name,
    Kind: kind,
    Inputs: inputs.join(', '),
    Output: output && `${output.dataset} (${countOf(output.rowCount, 'row')}, ${output.writtenAt})`,
  });
  const table = formatTable(
    ['dataset', 'attribute', 'type', 'unified attribute'],
    mappings.map(({ dataset, attribute, type, unified }) => [dataset, attribute, typeName(type), unified ?? '']),
  );
  return [facts, table, ...(script.trim() === '' ? [] : [`${printableLines(script.trimEnd())}\n`])].join('\n');
}

import { dirname, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { typeName } from '#shared/data-type.ts';
import type { ProjectDetail, ProjectSummary } from '#shared/model.ts';
import { countOf } from '#shared/names.ts';
import { isStricter, type Clearance } from '#shared/features/privacy.ts';
import { projectKind, type ProjectKind } from '#shared/features/project-kinds.ts';
import { describePropertyChange, statusOf } from '#shared/features/projects.ts';
import { jsonOption, maxPrivacyOption, parsePath, repeated, type ListingOptions } from '#main/hosts/cli/arguments.ts';
import { reportFindings, tell } from '#main/hosts/cli/diagnostics.ts';
import { readScript } from '#main/hosts/cli/script-file.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { formatFacts, formatTable, numberHeading } from '#main/hosts/cli/table.ts';
import { grouped, printable, printableLines } from '#main/hosts/cli/text.ts';
import { addMappingCommands } from './mappings.ts';
import { addScriptCommands } from './scripts.ts';
import { addUndelete } from '#main/hosts/cli/undelete.ts';

type CreateFlags = Readonly<{
  kind?: ProjectKind;
  input: string[];
  ignore?: string[];
  acrossSources?: true;
  labelAttribute?: string;
}>;

export function addProjectCommands(program: Command, session: Session): void {
  program
    .command('projects')
    .description('list the projects')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      await session.output.listing(options, await session.call('project.list', {}), formatProjects);
    });

  const group = program.command('project').description('create, change and run projects');
  for (const add of [addLifeCycleCommands, addMappingCommands, addScriptCommands, addRunCommands, addFileCommands])
    add(group, session);
}

function addLifeCycleCommands(group: Command, session: Session): void {
  group
    .command('create <name>')
    .description('create a project, mapping attributes of the same name together')
    .addOption(new Option('--kind <kind>', 'the kind of project').choices(projectKind.options))
    .requiredOption('--input <dataset>', 'an input dataset; repeat for several', repeated(String))
    .option('--ignore <attribute>', 'carry it along, but never compare it; repeat for several', repeated(String))
    .option('--across-sources', 'mastering: each input is free of duplicates itself')
    .option('--label-attribute <attribute>', 'categorization: rows with a value there are the examples')
    .action(async (name: string, { kind, input, ...settings }: CreateFlags) => {
      const created = await session.call('project.create', { name, kind, inputs: input, settings });
      const attributes = countOf(created.unifiedAttributes.length, 'unified attribute');
      await session.output.line(`${created.name}: ${countOf(created.inputs.length, 'input')}, ${attributes}`);
    });

  group
    .command('show <name>')
    .description("show a project's status, inputs, mappings and scripts")
    .addOption(jsonOption())
    .action(async (project: string, options: ListingOptions) => {
      await session.output.listing(options, await session.call('project.describe', { project }), formatProject);
    });

  group
    .command('rename <name> <new-name>')
    .description('rename a project, and each output that no script names')
    .action(async (project: string, name: string) => {
      await session.call('project.rename', { project, name });
    });

  group
    .command('delete <name>')
    .description('delete a project; its outputs stay')
    .action(async (project: string) => {
      const { id } = await session.call('project.delete', { project });
      tell('note', `To undo this, run: colophon project undelete ${id}`);
    });

  addUndelete(group, session, 'project.undelete', 'project');
}

function addRunCommands(group: Command, session: Session): void {
  group
    .command('status <name>')
    .description('say whether the output is out of date, and why')
    .addOption(jsonOption())
    .action(async (name: string, options: ListingOptions) => {
      const project = await session.call('project.describe', { project: name });
      const status = { status: statusOf(project), reasons: project.outOfDate };
      await session.output.listing(options, status, () => formatStatus(project));
    });

  group
    .command('run <name>')
    .description('run the saved scripts and write NAME_unified_dataset, then the outputs of its kind')
    .option('--upstream', 'first refresh what it depends on, where that is out of date')
    .option('--force', 'run although something that it depends on is failing')
    .option('--if-needed', 'do nothing if the output is up to date')
    .action(
      async (name: string, { upstream, ifNeeded, force }: Partial<Record<'upstream' | 'ifNeeded' | 'force', true>>) => {
        const project = await session.call('project.describe', { project: name });
        if (ifNeeded && statusOf(project) === 'Up to date') return tell('note', `"${project.name}" is up to date.`);
        const own = await session.runJob('project.run', { project: name, upstream, force });
        for (const run of [...own.upstream, own]) {
          const { script } = await session.call('project.describe', { project: run.project });
          reportFindings(script, run.findings);
          for (const { dataset, rowCount } of [run, ...run.outputs])
            await session.output.line(`${dataset}: ${countOf(rowCount, 'row')}`);
        }
        if (upstream) return;
        for (const { kind, message } of project.outOfDate)
          if (kind === 'upstream') tell('warning', `${message} --upstream runs it first.`);
      },
    );
}

function addFileCommands(group: Command, session: Session): void {
  group
    .command('export')
    .description("write a project's definition as YAML")
    .argument('<name>')
    .argument('[file]', 'where to write it (default: standard output)', parsePath)
    .addOption(maxPrivacyOption())
    .action(async (project: string, path: string | undefined, { maxPrivacy }: { maxPrivacy?: Clearance }) => {
      const isPrinted = path === undefined;
      const text = await session.call('project.export', { project, path, limit: maxPrivacy, isPrinted });
      if (isPrinted) await session.output.write(text);
      const [level, { usesLevels }] = await Promise.all([
        session.call('project.level', { project }),
        session.call('workspace.info', {}),
      ]);
      if (usesLevels && maxPrivacy === undefined && isStricter(level, 'P2'))
        tell('warning', `The definition holds values of ${level} columns. --max-privacy withholds them.`);
    });

  group
    .command('apply <file>')
    .description('create or change a project from its YAML definition; the file - is standard input')
    .option('--name <name>', 'the project, in place of the one that the file names')
    .option('--dry-run', 'check the file and say what would change')
    .action(async (file: string, { name, dryRun }: { name?: string; dryRun?: true }) => {
      const text = await readScript(file, session.signal, 'definition');
      const folder = dirname(resolve(file));
      const { project, outcome, properties, notes } = await session.call('project.apply', {
        text,
        name,
        dryRun,
        folder,
      });
      for (const note of [...properties.map(describePropertyChange), ...notes]) tell('note', note);
      await session.output.line(`${project}: ${dryRun ? 'would be ' : ''}${outcome}`);
    });
}

function formatProjects(projects: readonly ProjectSummary[]): string {
  return formatTable(
    ['name', 'kind', 'inputs', numberHeading('rows'), 'last run', 'status'],
    projects.map((project) => [
      project.name,
      project.kind,
      project.inputs.join(', '),
      project.output ? grouped(project.output.rowCount) : '',
      project.lastRunAt ?? '',
      statusOf(project).toLowerCase(),
    ]),
  );
}

function formatStatus(project: ProjectSummary): string {
  return [statusOf(project), ...project.outOfDate.map(({ message }) => `  ${printable(message)}`), ''].join('\n');
}

function formatProject(project: ProjectDetail): string {
  const { name, kind, inputs, output, outputs, settings, mappings, unifiedAttributes, inputScripts, script } = project;
  const facts = formatFacts({
    Project: name,
    Kind: kind,
    Inputs: inputs.join(', '),
    Ignored: settings.ignore.join(', ') || null,
    'Label attribute': settings.labelAttribute,
    Output:
      output &&
      [output, ...outputs]
        .map((one) => `${one.dataset} (${countOf(one.rowCount, 'row')}, ${one.writtenAt})`)
        .join(', '),
  });
  const mapped = formatTable(
    ['dataset', 'attribute', 'type', 'unified attribute'],
    mappings.map(({ dataset, attribute, type, unified }) => [dataset, attribute, typeName(type), unified ?? '']),
  );
  const unified = formatTable(
    ['unified attribute', 'type', 'rule'],
    unifiedAttributes.map((one) => [
      one.name,
      typeName(one.type),
      one.rule === 'join' ? `join with "${one.separator}"` : one.rule,
    ]),
  );
  const scripts = inputScripts.map(
    (one, index) =>
      `Input script ${index + 1}, for ${one.inputs === null ? 'every input' : one.inputs.join(', ') || 'no input'}:\n${one.script}`,
  );
  if (script.trim() !== '') scripts.push(`Script:\n${script}`);
  const texts = scripts.map((text) => `${printableLines(text.trimEnd())}\n`);
  return [`${facts}Status: ${formatStatus(project)}`, mapped, unified, ...texts].join('\n');
}

import { Option, type Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { repeated, wholeNumber } from '#main/hosts/cli/arguments.ts';
import { reportProblems, tell } from '#main/hosts/cli/diagnostics.ts';
import { readScript } from '#main/hosts/cli/script-file.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { parsePlace, positionOption } from './place.ts';

type Scope = Readonly<{ input?: string[]; allInputs?: true; position?: number }>;

const inputOption = (): Option =>
  new Option('--input <dataset>', 'an input that it runs on; repeat for several').argParser(repeated(String));

export function addScriptCommands(group: Command, session: Session): void {
  group
    .command('script <name> <file>')
    .description("check and save a project's script; the file - is standard input")
    .action(async (project: string, file: string) => {
      const script = await readScript(file, session.signal);
      await session.call('project.saveScript', { project, script });
      const { problems } = await session.call('script.check', { source: { kind: 'script', script, project } });
      reportProblems(script, problems);
    });

  async function idAt(project: string, place: number): Promise<number> {
    const { name, inputScripts } = await session.call('project.describe', { project });
    const id = inputScripts[place]?.id;
    if (id !== undefined) return id;
    throw new UserError('not-found', `"${name}" has ${countOf(inputScripts.length, 'input script')}.`);
  }

  const scripts = group.command('input-script').description('scripts that run on inputs, before the union');
  scripts
    .command('add <name> <file>')
    .description('check and add one; without --input it runs on every input')
    .addOption(inputOption())
    .addOption(positionOption())
    .action(async (project: string, file: string, { input, position }: Scope) => {
      const script = await readScript(file, session.signal);
      await session.call('project.saveInputScript', { project, script, inputs: input, position });
    });

  scripts
    .command('set <name>')
    .description('change its text, inputs or place')
    .argument('<number>', 'as "project show" numbers it', parsePlace)
    .argument('[file]')
    .addOption(inputOption())
    .addOption(new Option('--all-inputs', 'run it on every input').conflicts('input'))
    .addOption(positionOption())
    .action(async (project: string, place: number, file: string | undefined, { input, allInputs, position }: Scope) => {
      const script = file === undefined ? undefined : await readScript(file, session.signal);
      const id = await idAt(project, place);
      await session.call('project.saveInputScript', {
        project,
        id,
        script,
        inputs: allInputs ? null : input,
        position,
      });
    });

  scripts
    .command('delete <name>')
    .description('delete one')
    .argument('<number>', 'as "project show" numbers it', parsePlace)
    .action(async (project: string, place: number) => {
      const id = await idAt(project, place);
      await session.call('project.deleteInputScript', { project, id });
      tell('note', `To undo this, run "colophon project input-script undelete" with the project and ${id}.`);
    });

  scripts
    .command('undelete <name>')
    .description('bring back a deleted one')
    .argument('<id>', 'the ID that delete printed', wholeNumber())
    .action(async (project: string, id: number) => {
      await session.call('project.undeleteInputScript', { project, id });
    });
}

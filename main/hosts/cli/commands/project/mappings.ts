import { Option, type Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import { didYouMean } from '#shared/names.ts';
import { mappingRule, type MappingRule, type Suggestion } from '#shared/features/projects.ts';
import { jsonOption, type ListingOptions } from '#main/hosts/cli/arguments.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { formatTable } from '#main/hosts/cli/table.ts';
import { positionOption } from './place.ts';

export function addMappingCommands(group: Command, session: Session): void {
  group
    .command('inputs <name> <dataset...>')
    .description('replace the list of inputs; new ones are mapped as earlier ones were')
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

  addAttributeCommands(group, session);
  addSuggestionCommands(group, session);
}

function addAttributeCommands(group: Command, session: Session): void {
  group
    .command('add-attribute <name> <unified>')
    .description('add a unified attribute, which stays while nothing is mapped to it')
    .action(async (project: string, name: string) => {
      await session.call('project.addAttribute', { project, name });
    });

  group
    .command('set-attribute <name> <unified>')
    .description("change a unified attribute's rule or place")
    .addOption(new Option('--rule <rule>', 'what several attributes of one input become').choices(mappingRule.options))
    .option('--separator <text>', 'what the rule join puts between values')
    .addOption(positionOption())
    .action(
      async (
        project: string,
        unified: string,
        options: { rule?: MappingRule; separator?: string; position?: number },
      ) => {
        const { separator, rule = separator === undefined ? undefined : 'join', position } = options;
        await session.call('project.changeAttribute', { project, unified, rule, separator, position });
      },
    );

  group
    .command('rename-attribute <name> <unified> <new-name>')
    .description('rename a unified attribute')
    .action(async (project: string, unified: string, name: string) => {
      await session.call('project.renameAttribute', { project, unified, name });
    });

  group
    .command('delete-attribute <name> <unified>')
    .description('delete a unified attribute; what was mapped to it is left out')
    .action(async (project: string, unified: string) => {
      await session.call('project.deleteAttribute', { project, unified });
    });
}

function addSuggestionCommands(group: Command, session: Session): void {
  async function chosen(project: string, names: readonly string[]): Promise<Suggestion[]> {
    const all = await session.call('project.suggestions', { project });
    const known = all.map(({ from }) => from);
    const stranger = names.find((name) => !known.includes(name));
    if (stranger !== undefined)
      throw new UserError('not-found', `There is no suggestion for "${stranger}".`, {
        hint: didYouMean(stranger, known),
      });
    return all.filter(({ from }) => names.length === 0 || names.includes(from));
  }

  group
    .command('suggest <name>')
    .description('list the attributes that seem to be the same as others, with the evidence')
    .addOption(jsonOption())
    .action(async (project: string, options: ListingOptions) => {
      await session.output.listing(options, await chosen(project, []), (all) =>
        formatTable(
          ['attribute', 'map to', 'evidence'],
          all.map(({ from, to, evidence }) => [from, to, evidence.join('. ')]),
        ),
      );
    });

  group
    .command('accept <name> [attribute...]')
    .description('accept the suggestions for these attributes, or all')
    .action(async (project: string, names: string[]) => {
      const suggestions = await chosen(project, names);
      await session.call('project.acceptSuggestions', { project, suggestions });
      for (const { from, to } of suggestions) await session.output.line(`${from} -> ${to}`);
    });

  group
    .command('dismiss <name> <attribute...>')
    .description('stop making the suggestions for these attributes')
    .action(async (project: string, names: string[]) => {
      for (const { from, to } of await chosen(project, names))
        await session.call('project.dismissSuggestion', { project, from, to, dismissed: true });
    });
}

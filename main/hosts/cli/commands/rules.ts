import { InvalidArgumentError, Option, type Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import { suggestRules } from '#shared/features/rule-suggestions.ts';
import { describeDefinition, describeTest, type RuleInfo, type RuleTest } from '#shared/features/rules.ts';
import { countOf } from '#shared/names.ts';
import {
  jsonOption,
  maxPrivacyOption,
  parseAssignment,
  parsePath,
  repeated,
  verbatimOption,
  wholeNumber,
} from '../arguments.ts';
import type { ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';
import { formatOption, writeRows, type QueryFlags } from './query.ts';

type RuleFlags = Readonly<{
  dataset?: string;
  property?: [key: string, value: string];
  require?: string;
  overall?: string;
  unique?: string[];
  attribute?: string;
  foundIn?: string;
  foundAs?: string;
  minRows?: number;
  maxRows?: number;
  maxChange?: number;
  warn?: true;
  replace?: true;
}>;

export function addRuleCommands(program: Command, session: Session): void {
  const rule = program.command('rule').description('say what must hold for the rows of a dataset, and check it');

  rule
    .command('add <name>')
    .description('add a rule to a dataset, or to every attribute with a property')
    .option('--dataset <name>', 'the dataset or output that it is about')
    .addOption(
      new Option('--property <key=value>', 'every attribute with this property, which --require calls value')
        .argParser(parseAssignment)
        .conflicts('dataset'),
    )
    .option('--require <expression>', 'every row must meet this; a null result passes')
    .option('--overall <expression>', 'the rows together must meet this, as in "sum(amount) == 0"')
    .option('--unique <attribute>', 'no value may repeat; repeat it for a combination', repeated(String))
    .option('--attribute <name>', 'each of its values must be found in another dataset')
    .option('--found-in <dataset>', 'that dataset')
    .option('--found-as <attribute>', 'the attribute to look in (default: one of the same name)')
    .option('--min-rows <number>', 'the fewest rows that it may have', wholeNumber())
    .option('--max-rows <number>', 'the most rows that it may have', wholeNumber())
    .option('--max-change <percent>', 'how far an import, refresh or run may change the row count', parsePercent)
    .option('--warn', 'report a failure without stopping anything')
    .option('--replace', 'change the rule that has this name')
    .action(async (name: string, flags: RuleFlags, command: Command) => {
      const { dataset, warn } = flags;
      const property = flags.property && { key: flags.property[0], value: flags.property[1] };
      if (dataset === undefined && !property) command.error('error: give --dataset or --property');
      const definition = { name, dataset, property, warn, test: testOf(flags, command) };
      await session.call('rule.save', { rule: definition, previousName: flags.replace && name });
      await session.output.line(`${name}: ${describeDefinition(definition)}`);
    });

  rule
    .command('list [dataset]')
    .description('list the rules, with their last results')
    .addOption(jsonOption())
    .action(async (dataset: string | undefined, options: ListingOptions) =>
      session.output.listing(options, await session.call('rule.list', { dataset }), (rules) =>
        formatTable(
          ['dataset', 'rule', 'state', 'demands'],
          rules.map(({ dataset: own, name, state, definition }) => [
            own ?? '',
            name,
            state,
            definition ? describeDefinition(definition) : '(withheld)',
          ]),
        ),
      ),
    );

  rule
    .command('check [datasets...]')
    .description('count the failures, and exit with 1 if a rule without --warn fails')
    .addOption(jsonOption())
    .action(async (datasets: string[], options: ListingOptions) => {
      const rules = await session.runJob('rule.check', { datasets: datasets.length > 0 ? datasets : undefined });
      await session.output.listing(options, rules, () =>
        formatTable(
          ['dataset', 'rule', 'state', 'result'],
          rules.map(({ dataset, name, state, message }) => [dataset ?? '', name, state, message]),
        ),
      );
      refuseFailures(rules);
    });

  rule
    .command('failures <name>')
    .description('print the rows that fail a rule, with their file and record')
    .option('--dataset <name>', 'only those of this dataset')
    .addOption(formatOption())
    .addOption(
      new Option('-o, --output <file>', 'export the rows to a file instead').argParser(parsePath).conflicts('format'),
    )
    .addOption(verbatimOption())
    .addOption(maxPrivacyOption())
    .action((name: string, { dataset, ...flags }: QueryFlags & { dataset?: string }, command: Command) => {
      if (flags.maxPrivacy && flags.output === undefined) command.error('error: --max-privacy needs --output');
      return writeRows(session, { source: { kind: 'failing rows', rule: name, dataset } }, flags);
    });

  rule
    .command('suggest <dataset> <attribute>')
    .description("suggest rules from an attribute's values")
    .addOption(jsonOption())
    .action(async (dataset: string, column: string, options: ListingOptions) => {
      const profile = await session.call('rows.profile', { view: { source: { kind: 'dataset', dataset } }, column });
      await session.output.listing(options, suggestRules(column, profile), (suggestions) =>
        formatTable(
          ['rule', 'demands'],
          suggestions.map(({ name, test }) => [name, describeTest(test)]),
        ),
      );
    });

  rule
    .command('delete <name>')
    .description('delete a rule')
    .option('--dataset <name>', 'its dataset, if several have a rule of that name')
    .action(async (name: string, { dataset }: { dataset?: string }) => {
      await session.call('rule.delete', { rule: name, dataset });
    });
}

function parsePercent(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError('Expected a percentage, such as 20.');
  return parseFloat(text);
}

function testOf(flags: RuleFlags, command: Command): RuleTest {
  const { attribute, foundIn, foundAs, minRows: min, maxRows: max, maxChange: percent } = flags;
  const tests: RuleTest[] = [];
  if (flags.require !== undefined) tests.push({ kind: 'require', expression: flags.require });
  if (flags.overall !== undefined) tests.push({ kind: 'overall', expression: flags.overall });
  if (flags.unique) tests.push({ kind: 'unique', attributes: flags.unique });
  if (attribute !== undefined && foundIn !== undefined)
    tests.push({ kind: 'found-in', attribute, dataset: foundIn, as: foundAs ?? attribute });
  else if ((attribute ?? foundIn ?? foundAs) !== undefined)
    command.error('error: give both --attribute and --found-in');
  if ((min ?? max) !== undefined) tests.push({ kind: 'row-count', min, max });
  if (percent !== undefined) tests.push({ kind: 'row-change', percent });
  if (tests[0] && tests.length === 1) return tests[0];
  return command.error(
    'error: give one of --require, --overall, --unique, --found-in, --min-rows or --max-rows, and --max-change',
  );
}

function refuseFailures(rules: readonly RuleInfo[]): void {
  const count = (state: RuleInfo['state']): number => rules.filter((one) => one.state === state && !one.warn).length;
  if (count('failed') > 0) {
    const hint = 'rule failures NAME prints the failing rows.';
    throw new UserError('refused', `${countOf(count('failed'), 'rule')} failed.`, { hint });
  }
  if (count('unchecked') > 0) {
    const hint = 'A rule is checked only for a user who is cleared for its attributes.';
    throw new UserError('refused', `${countOf(count('unchecked'), 'rule')} could not be checked.`, { hint });
  }
}

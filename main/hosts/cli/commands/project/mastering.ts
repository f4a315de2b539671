import { Argument, InvalidArgumentError, type Command } from 'commander';
import {
  describeGoldenRule,
  goldenRuleName,
  type GoldenRule,
  type GoldenRuleName,
} from '#shared/features/golden-rules.ts';
import { formatWeight, type MasteringOverview } from '#shared/features/mastering.ts';
import {
  WHOLE_RECORD,
  blockingPart,
  blockingRule,
  MAX_BLOCKING_RULES,
  MAX_BLOCKING_TERMS,
  type BlockingRule,
} from '#shared/features/matching.ts';
import {
  comparisonChoices,
  withComparison,
  withGoldenRule,
  type ComparisonChoice,
  readThreshold,
} from '#shared/features/mastering-settings.ts';
import { requireKind, spellingOf, type ProjectSettings } from '#shared/features/project-kinds.ts';
import { jsonOption, repeated, type ListingOptions } from '#main/hosts/cli/arguments.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { formatFacts, formatTable, numberHeading } from '#main/hosts/cli/table.ts';
import { grouped } from '#main/hosts/cli/text.ts';
import { addDecisionCommands, addReviewListings } from './mastering-review.ts';
import { addReviewFileCommands } from './review-files.ts';

type SetFlags = Readonly<{ threshold?: number | 'auto'; acrossSources?: boolean }>;
type GoldenFlags = Readonly<{ by?: string; property?: string; value?: string[] }>;

export function addMasteringCommands(program: Command, session: Session): void {
  const group = program.command('mastering').description("set up and review a mastering project's clusters");
  for (const add of [addSettingCommands, addReviewListings, addDecisionCommands]) add(group, session);
  addReviewFileCommands(group, session, 'mastering', 'decision');
}

function addSettingCommands(group: Command, session: Session): void {
  const settingsOf = async (project: string): Promise<ProjectSettings> => {
    const detail = await session.call('project.describe', { project });
    requireKind(detail, 'mastering');
    return detail.settings;
  };
  const attributeOf = async (project: string, name: string, settings: ProjectSettings): Promise<string> =>
    spellingOf(
      name,
      (await session.call('project.attributes', { project })).map((one) => one.name),
      settings,
    );
  const configure = async (project: string, settings: Partial<ProjectSettings>): Promise<void> => {
    await session.call('project.configure', { project, settings });
  };

  group
    .command('settings <name>')
    .description('show what has been set; all else is automatic')
    .addOption(jsonOption())
    .action(async (project: string, flags: ListingOptions) => {
      await session.output.listing(flags, await settingsOf(project), formatSettings);
    });

  group
    .command('model <name>')
    .description('show the comparisons, weights, blocking and threshold of the last run')
    .addOption(jsonOption())
    .action(async (project: string, flags: ListingOptions) => {
      await session.output.listing(flags, await session.call('mastering.overview', { project }), formatModel);
    });

  group
    .command('set <name>')
    .description('change the threshold, or where duplicates are looked for')
    .option('--threshold <probability>', 'from which records are put together, or auto', parseThreshold)
    .option('--across-sources', 'each input is free of duplicates itself')
    .option('--no-across-sources', 'look for duplicates within each input too')
    .action((project: string, { threshold, acrossSources }: SetFlags, command: Command) => {
      if (threshold === undefined && acrossSources === undefined)
        command.error('error: give --threshold, --across-sources or --no-across-sources');
      return configure(project, { threshold: threshold === 'auto' ? null : threshold, acrossSources });
    });

  group
    .command('compare <name> <attribute>')
    .description('choose how an attribute is compared')
    .addArgument(new Argument('<how>').choices(comparisonChoices))
    .action(async (project: string, attribute: string, how: ComparisonChoice) => {
      const settings = await settingsOf(project);
      await configure(project, withComparison(settings, await attributeOf(project, attribute, settings), how));
    });

  group
    .command('blocking')
    .description('compare only the pairs that meet one of the rules; without rules, choose them from the data')
    .argument('<name>')
    .argument(
      '[rules...]',
      'terms joined by +, each an attribute with :value (the default), :start or :word',
      repeated(parseRule),
    )
    .action((project: string, rules: BlockingRule[], _: unknown, command: Command) => {
      if (rules.length > MAX_BLOCKING_RULES) command.error(`error: there can be ${MAX_BLOCKING_RULES} rules at most`);
      return configure(project, { blocking: rules.length > 0 ? rules : null });
    });

  group
    .command('golden <name> <attribute>')
    .description("choose which of a cluster's values its golden record takes")
    .addArgument(new Argument('<rule>').choices(goldenRuleName.options))
    .option('--by <attribute>', 'newest: the date or number to go by (default: the time of import)')
    .option('--property <key>', "preferred-source: the inputs' property to go by, the lowest first")
    .option(
      '--value <value>',
      "preferred-source: that property's values, the best first; repeat for several",
      repeated(String),
    )
    .action(async (project: string, attribute: string, rule: GoldenRuleName, flags: GoldenFlags, command: Command) => {
      const chosen = ruleFromFlags(attribute, rule, flags, command);
      const settings = await settingsOf(project);
      await configure(project, withGoldenRule(settings, chosen, [await attributeOf(project, attribute, settings)]));
    });
}

function ruleFromFlags(
  attribute: string,
  rule: GoldenRuleName,
  { by, property, value }: GoldenFlags,
  command: Command,
): GoldenRule {
  if (by !== undefined && rule !== 'newest') command.error('error: --by goes with newest');
  if (rule === 'preferred-source')
    return property
      ? { attribute, rule, property, values: value }
      : command.error('error: preferred-source needs --property');
  if (property !== undefined || value !== undefined)
    command.error('error: --property and --value go with preferred-source');
  return rule === 'newest' ? { attribute, rule, by } : { attribute, rule };
}

function parseThreshold(text: string): number | 'auto' {
  if (text === 'auto') return text;
  const threshold = readThreshold(text);
  if (threshold !== undefined) return threshold;
  throw new InvalidArgumentError('Expected a number between 0 and 1, a percentage, or auto.');
}

function parseRule(text: string): BlockingRule {
  const terms = text.split('+').map((term) => {
    const part = blockingPart.options.find((one) => term.endsWith(`:${one}`));
    return { attribute: term.slice(0, part && -part.length - 1).trim(), part: part ?? 'value' };
  });
  if (blockingRule.safeParse(terms).success) return terms;
  throw new InvalidArgumentError(`A rule has at most ${MAX_BLOCKING_TERMS} terms.`);
}

const formatRule = (rule: BlockingRule): string => rule.map(({ attribute, part }) => `${attribute}:${part}`).join('+');

function formatSettings({ ignore, acrossSources, threshold, comparisons, blocking, golden }: ProjectSettings): string {
  return formatFacts({
    Ignored: ignore.join(', '),
    'Across sources': acrossSources ? 'yes' : 'no',
    Threshold: String(threshold ?? 'auto'),
    Comparisons: comparisons.map(({ attribute, kind }) => `${attribute}: ${kind}`).join(', ') || 'auto',
    Blocking: blocking?.map(formatRule).join(' ') ?? 'auto',
    'Golden rules': golden.map((rule) => `${rule.attribute}: ${describeGoldenRule(rule)}`).join('; '),
  });
}

function formatModel({ model, clusterCount, duplicateCount }: MasteringOverview): string {
  const facts = formatFacts({
    Records: grouped(model.recordCount),
    Clusters: `${grouped(clusterCount)}, of which ${grouped(duplicateCount)} ${duplicateCount === 1 ? 'has' : 'have'} several records`,
    'Pairs scored': grouped(model.pairCount),
    'Answers learnt from': grouped(model.labelCount),
    Threshold: String(Number(model.threshold.toPrecision(4))),
    'Starting weight': formatWeight(model.priorWeight),
  });
  const comparisons = formatTable(
    ['attribute', 'comparison', 'agreement', numberHeading('weight')],
    [
      ...model.comparisons.flatMap(({ attribute, kind, levels }) =>
        levels.map(({ label, weight }, index) => [
          ...(index === 0 ? [attribute ?? WHOLE_RECORD, kind] : ['', '']),
          label,
          formatWeight(weight),
        ]),
      ),
      ...model.leftOut.map(({ attribute, reason }) => [attribute, 'left out', reason, '']),
    ],
  );
  const blocking = formatTable(
    ['blocking rule', numberHeading('pairs')],
    model.blocking.map(({ rule, pairCount }) => [formatRule(rule), grouped(pairCount)]),
  );
  return [facts, comparisons, blocking].join('\n');
}

import { InvalidArgumentError, type Command } from 'commander';
import type { Clearance } from '#shared/features/privacy.ts';
import { bandWidth, DEFAULT_K, MAX_K, treatmentLabels } from '#shared/features/sharing.ts';
import type { ColumnChoice, SharingChoices, SharingPlan } from '#shared/features/sharing.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, parseLevel, repeated, wholeNumber, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { formatTable } from '../table.ts';

type ShareFlags = ListingOptions &
  Pick<SharingChoices, 'indirect' | 'k' | 'person' | 'suppress' | 'purpose'> &
  Partial<Record<'keep' | 'drop' | 'pseudonymise' | 'mask' | 'generalise', ColumnChoice[]>> &
  Readonly<{ level: Clearance; name?: string; reason?: string; dryRun?: true; yes?: true }>;

const treating = (treatment: ColumnChoice['treatment']): ReturnType<typeof repeated<ColumnChoice>> =>
  repeated((attribute) => ({ attribute, treatment }));

function parseGeneralisation(text: string): ColumnChoice {
  const [, attribute = text, how] = /^(.*)=([^=]*)$/s.exec(text) ?? [];
  if (how === undefined) return { attribute, treatment: 'generalise' };
  if (how === 'year' || how === 'month' || how === 'district') return { attribute, treatment: how };
  const width = bandWidth.safeParse(Number(how)).data;
  if (width === undefined) throw new InvalidArgumentError("After = comes year, month, district or a band's width.");
  return { attribute, treatment: 'band', width };
}

function parseK(text: string): number {
  const k = wholeNumber(MAX_K)(text);
  if (k < 2) throw new InvalidArgumentError('Expected at least 2. To keep every row, add --no-suppress.');
  return k;
}

export function addShareCommand(program: Command, session: Session): void {
  program
    .command('share <dataset>')
    .description('make a shareable copy: a project whose output is de-identified, at a lower privacy level')
    .requiredOption('--level <level>', "the copy's privacy level", parseLevel)
    .option('--name <name>', "the project's name")
    .option('--keep <attribute>', 'release it as it is; this and the next five repeat', treating('keep'))
    .option('--drop <attribute>', 'leave it out', treating('drop'))
    .option('--pseudonymise <attribute>', 'replace it with a code', treating('pseudonym'))
    .option('--mask <attribute>', 'hide all but its last four characters', treating('mask'))
    .option(
      '--generalise <attribute[=how]>',
      "to year, month, district or a band's width",
      repeated(parseGeneralisation),
    )
    .option('--indirect <attribute>', 'an indirect identifier, in place of those proposed', repeated(String))
    .option('-k, --k <number>', `the smallest group of equal indirect identifiers (default: ${DEFAULT_K})`, parseK)
    .option('--person <attribute>', 'measure groups in different values of this, and not in rows')
    .option('--no-suppress', 'keep the rows of smaller groups')
    .option('--purpose <text>', 'make pseudonyms that join only with those for the same purpose')
    .option('--reason <text>', 'recorded with each lowering')
    .option('--dry-run', 'only show the proposal and the counts')
    .option('--yes', 'accept the cautions, if there are any')
    .addOption(jsonOption())
    .action(async (dataset: string, flags: ShareFlags) => {
      const { level, indirect, k, person, suppress, purpose, name, reason } = flags;
      const columns = [flags.keep, flags.drop, flags.pseudonymise, flags.mask, flags.generalise].flatMap(
        (given) => given ?? [],
      );
      const choices = { dataset, level, columns, indirect, k, person, suppress, purpose };
      const plan = await session.call('share.plan', choices);
      if (flags.dryRun || flags.yes) for (const caution of plan.cautions) tell('warning', caution);
      const made = flags.dryRun
        ? undefined
        : await session.runJob('share.create', { ...choices, name, reason, acceptCautions: flags.yes });
      const outcome = made ? `${made.dataset}: ${countOf(made.rowCount, 'row')} at ${level}\n` : '';
      await session.output.listing(flags, { ...plan, made }, () => formatPlan(plan, choices) + outcome);
    });
}

function formatPlan({ columns, rowCount, groups }: SharingPlan, { k = DEFAULT_K, suppress }: SharingChoices): string {
  const table = formatTable(
    ['attribute', 'level', 'treatment', 'indirect'],
    columns.map(({ attribute, level, treatment, width, indirect }) => [
      attribute,
      level,
      `${treatmentLabels[treatment]}${treatment === 'band' ? ` of ${width}` : ''}`,
      indirect && treatment !== 'drop' ? 'yes' : '',
    ]),
  );
  if (groups === null) return `${table}No column is an indirect identifier, so no row is suppressed.\n`;
  const [unique, underK] = [groups.unique, groups.underK].map((count) => count.toLocaleString('en'));
  const fate = groups.underK === 0 ? '' : suppress ? ', which are suppressed' : ', which are kept';
  return `${table}${countOf(rowCount, 'row')}: ${unique} unique, and ${underK} in groups under ${k}${fate}.\n`;
}

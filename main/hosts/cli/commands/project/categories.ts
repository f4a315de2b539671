import { Option, type Command } from 'commander';
import {
  MAX_REVIEWED,
  percent,
  type CategoryTotals,
  type Tally,
  type TaxonomyChange,
} from '#shared/features/categorization.ts';
import { UserError } from '#shared/errors.ts';
import { countOf, didYouMean } from '#shared/names.ts';
import { jsonOption, parsePath, repeated, wholeNumber, type ListingOptions } from '#main/hosts/cli/arguments.ts';
import { tell } from '#main/hosts/cli/diagnostics.ts';
import type { Session } from '#main/hosts/cli/session.ts';
import { formatFacts, formatTable, numberHeading } from '#main/hosts/cli/table.ts';
import { grouped, printable } from '#main/hosts/cli/text.ts';
import { addReviewFileCommands } from './review-files.ts';

type ReviewFlags = ListingOptions & Readonly<{ limit: number; category?: string; search?: string; labelled?: true }>;
type SetFlags = Readonly<{ labelAttribute?: string | false; ignore?: string[]; use?: string[] }>;
type LoadFlags = Readonly<{ header?: boolean; encoding?: string; delimiter?: string; sheet?: string }>;

export function addCategoryCommands(program: Command, session: Session): void {
  addLabelCommands(
    program.command('categories').description("review and label a categorization project's rows"),
    session,
  );
  addTaxonomyCommands(
    program.command('taxonomy').description("load and edit a categorization project's categories"),
    session,
  );
}

function addLabelCommands(group: Command, session: Session): void {
  addReviewFileCommands(group, session, 'categories', 'label');

  group
    .command('set <project>')
    .description('change where labels come from, and what is learnt from')
    .option('--label-attribute <attribute>', 'rows with a value there are the examples')
    .option('--no-label-attribute', 'use hand labels only')
    .option('--ignore <attribute>', 'do not learn from it; repeat for several', repeated(String))
    .option('--use <attribute>', 'stop ignoring it; repeat for several', repeated(String))
    .action(async (project: string, { labelAttribute, ignore = [], use = [] }: SetFlags) => {
      const before = (await session.call('project.describe', { project })).settings.ignore;
      const stranger = use.find((name) => !before.includes(name));
      if (stranger !== undefined)
        throw new UserError('not-found', `"${stranger}" is not ignored.`, { hint: didYouMean(stranger, before) });
      const settings = {
        labelAttribute: labelAttribute === false ? null : labelAttribute,
        ignore: [...before.filter((name) => !use.includes(name)), ...ignore],
      };
      await session.call('project.configure', { project, settings });
    });

  group
    .command('totals <project>')
    .description('show the cross-validated accuracy, and the rows in each category')
    .option('--total <attribute>', 'a numeric attribute to add up')
    .addOption(jsonOption())
    .action(async (project: string, options: ListingOptions & { total?: string }) => {
      const totals = await session.call('categories.totals', { project, total: options.total });
      await session.output.listing(options, totals, () => describeTotals(totals, options.total));
    });

  group
    .command('prepare <project>')
    .description('write only the unified dataset, so that rows can be labelled before the first run')
    .action(async (project: string) => {
      const { rowCount } = await session.runJob('categories.prepare', { project });
      await session.output.line(`${project}: ${countOf(rowCount, 'row')}`);
    });

  group
    .command('review <project>')
    .description('list the rows that have no label, the least sure first')
    .addOption(new Option('--limit <n>', 'how many').argParser(wholeNumber(MAX_REVIEWED)).default(20))
    .option('--category <category>', 'only rows in it, or under it')
    .option('--search <text>', 'only rows that hold this text')
    .option('--labelled', 'list the rows that were labelled by hand instead')
    .addOption(jsonOption())
    .action(async (project: string, { json, labelled, ...filter }: ReviewFlags) => {
      const queue = await session.call('categories.review', { project, ...filter, show: labelled && 'hand-labelled' });
      await session.output.listing({ json }, queue, ({ attributes, records }) =>
        formatTable(
          ['tamr_id', labelled ? 'label' : 'suggestions', ...attributes],
          records.map(({ id, handLabel, suggestions, values }) => [
            id,
            handLabel ?? suggestions.map(({ category, confidence }) => `${category} ${percent(confidence)}`).join(', '),
            ...values,
          ]),
        ),
      );
    });

  group
    .command('label <project> <category> <tamr-id...>')
    .description('put rows in a category, whatever the model or the label attribute says')
    .action(async (project: string, category: string, ids: string[]) => {
      await session.call('categories.label', { project, labels: ids.map((id) => ({ id, category })) });
    });

  group
    .command('unlabel <project> <tamr-id...>')
    .description('take hand labels away')
    .action(async (project: string, ids: string[]) => {
      await session.call('categories.label', { project, labels: ids.map((id) => ({ id, category: null })) });
    });
}

function describeTotals(
  { categories, all, accuracy, learntFrom, uncategorized }: CategoryTotals,
  totalled?: string,
): string {
  const figures = ({ verified, predicted, tested, correct, total }: Tally): string[] => [
    ...[verified + predicted, verified, predicted].map(grouped),
    tested > 0 ? percent(correct / tested) : '',
    ...(totalled === undefined ? [] : [total ?? '']),
  ];
  const facts = formatFacts({
    'Cross-validated accuracy':
      accuracy === null ? null : `${percent(accuracy, 1)} of ${countOf(all.tested, 'held-out label')}`,
    'Learnt from': learntFrom.join(', '),
    'Without a category': uncategorized > 0 ? countOf(uncategorized, 'row') : null,
  });
  const headings = ['rows', 'verified', 'predicted', 'accuracy', ...(totalled === undefined ? [] : [totalled])];
  const rows = [...categories.map((one) => [one.path, ...figures(one)]), ['(all)', ...figures(all)]];
  return `${facts && `${facts}\n`}${formatTable(['category', ...headings.map(numberHeading)], rows)}`;
}

/** Quoted where "taxonomy load" could take part of a name for a delimiter. */
const asCell = (path: string): string => (/[",;|]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path);

function addTaxonomyCommands(group: Command, session: Session): void {
  async function change(project: string, edit: TaxonomyChange): Promise<void> {
    await session.call('taxonomy.change', { project, change: edit });
    const { paths, unusedLabels } = await session.call('taxonomy.get', { project });
    await session.output.line(`${project}: ${grouped(paths.length)} ${paths.length === 1 ? 'category' : 'categories'}`);
    if (unusedLabels.length > 0)
      tell(
        'warning',
        `${countOf(unusedLabels.length, 'label')} cannot be used with it. "colophon taxonomy show" lists them.`,
      );
  }

  group
    .command('show <project>')
    .description('list the categories, and warn of labels that name none of them')
    .addOption(jsonOption())
    .action(async (project: string, options: ListingOptions) => {
      const taxonomy = await session.call('taxonomy.get', { project });
      await session.output.listing(options, taxonomy, ({ paths }) =>
        paths.map((path) => `${asCell(printable(path))}\n`).join(''),
      );
      for (const { label, rowCount, isAmbiguous } of options.json ? [] : taxonomy.unusedLabels)
        tell(
          'warning',
          `The label "${label}" of ${countOf(rowCount, 'row')} names ${isAmbiguous ? 'several categories' : 'no category'}.`,
        );
    });

  group
    .command('load')
    .description('replace the taxonomy with a file that has a column for each tier')
    .argument('<project>')
    .argument('<file>', 'CSV, or any other format that can be imported', parsePath)
    .option('--header', 'the first row names the columns')
    .option('--no-header', 'the first row is a category')
    .option('--encoding <name>', "the file's encoding")
    .option('--delimiter <character>', 'what separates the cells')
    .option('--sheet <name>', 'the sheet of a workbook')
    .action(async (project: string, path: string, { header, ...options }: LoadFlags) => {
      const { paths, notes } = await session.call('taxonomy.read', { file: { path }, hasHeader: header, options });
      for (const note of notes) tell('note', note);
      await change(project, { kind: 'replace', paths: [...paths] });
    });

  group
    .command('add <project> <category...>')
    .description('add categories, given as paths such as "Office > Paper"')
    .action((project: string, paths: string[]) => change(project, { kind: 'add', paths }));

  group
    .command('rename <project> <category> <new-path>')
    .description('rename or move a category, or merge it into another; its labels follow')
    .action((project: string, path: string, to: string) => change(project, { kind: 'rename', path, to }));

  group
    .command('remove <project> <category>')
    .description('remove a category and those under it; their labels are kept, but not used')
    .action((project: string, path: string) => change(project, { kind: 'remove', path }));

  group
    .command('reset <project>')
    .description('drop the taxonomy, and take the categories from the labels')
    .action((project: string) => change(project, { kind: 'restore', categories: null }));
}

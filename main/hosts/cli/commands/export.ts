import { Option, type Command } from 'commander';
import { notFound } from '#shared/errors.ts';
import { exportOptions, type ExportedFile, type ExportOptions, type ExportTable } from '#shared/features/export.ts';
import { decimalMark } from '#shared/features/import.ts';
import { describeHighest, type Clearance, type ExportPlan, type PrivacyLimit } from '#shared/features/privacy.ts';
import { hiddenColumns, isSystemAttribute, linksToSource, systemAttributes } from '#shared/language/hidden-columns.ts';
import { countOf } from '#shared/names.ts';
import { exportFormat } from '#shared/view.ts';
import { maxPrivacyOption, parseDelimiter, parsePath, repeated, verbatimOption, wholeNumber } from '../arguments.ts';
import { reportGuardedCells, reportWithheld, tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';

export type ExportFlags = Omit<ExportOptions, 'limit'> &
  Readonly<{
    maxPrivacy?: Clearance;
    withhold?: PrivacyLimit['withhold'];
    column?: string[];
    sheet?: string[];
    withoutSystem?: boolean;
    withSystem?: boolean;
  }>;

export function withExportFlags(command: Command): Command {
  return command
    .option('--column <name>', 'a column to write; repeat for several', repeated(String))
    .option('--without-system', `leave out ${systemAttributes.join(', ')}`)
    .addOption(new Option('--with-system', 'keep those even beside lowered columns').conflicts('withoutSystem'))
    .option('--sheet <name>', "a name for each dataset's sheet, in their order", repeated(String))
    .option('--sources-sheet', 'end a workbook with a sheet that says where its data came from')
    .option('--manifest', 'also write FILE.manifest.json, a record of what the file holds and where it came from')
    .option('--dated', "add the day's date to the file's name")
    .option('--bom', 'start CSV or TSV with the byte-order mark that Excel needs')
    .option('--delimiter <character>', 'the separator; "tab" or \\t for a tab', parseDelimiter)
    .addOption(new Option('--decimal-mark <mark>', 'how CSV or TSV writes 1.5').choices(decimalMark.options))
    .addOption(verbatimOption())
    .addOption(maxPrivacyOption())
    .addOption(
      new Option('--withhold <what>', 'stricter columns (the default), or the rows of stricter inputs').choices([
        'columns',
        'rows',
      ]),
    );
}

export function addExportCommand(program: Command, session: Session): void {
  const exporting = program
    .command('export')
    .description('write a dataset to a file, or several to a workbook')
    .usage('[options] <dataset...> <file>')
    .argument('<dataset>', 'the dataset to write')
    .argument(
      '<file...>',
      `any more datasets, then the file, whose extension is one of ${exportFormat.options.join(', ')}`,
    )
    .option('--write-index <number>', 'the dataset as of that write', wholeNumber())
    .addOption(new Option('--save-as <name>', 'also remember it as a saved export').conflicts('writeIndex'));
  withExportFlags(exporting).action(
    async (
      first: string,
      rest: string[],
      { writeIndex, saveAs: name, ...flags }: ExportFlags & { writeIndex?: number; saveAs?: string },
      command: Command,
    ) => {
      const [datasets, file = ''] = [[first, ...rest.slice(0, -1)], rest.at(-1)];
      if (file === '') command.error('error: the path is empty');
      if (flags.withhold && !flags.maxPrivacy) command.error('error: --withhold needs --max-privacy');
      if (writeIndex !== undefined && datasets.length > 1) command.error('error: --write-index is for one dataset');
      const whole = datasets.map((dataset): ExportTable => ({ source: { kind: 'dataset', dataset, writeIndex } }));
      const [tables, path] = [await arrangeTables(session, whole, flags, command), parsePath(file)];
      if (writeIndex === undefined) await warnIfBehind(session, datasets);
      if (name === undefined) return exportView(session, tables, path, flags);

      // The same command can be given again. A name that writes another file is someone's other export.
      const saved = await session.call('export.list', {});
      const same = saved.find(({ definition }) => definition.name === name && definition.path === path);
      const definition = { name, path, tables, ...optionsOf(flags) };
      await session.call('export.save', { definition, previousName: same && name });
      await runSaved(session, name, true);
    },
  );
}

/** Of several datasets, each takes those of the columns that it has. */
export async function arrangeTables(
  session: Session,
  tables: readonly ExportTable[],
  { column: wanted, sheet: sheets = [], withoutSystem, withSystem }: ExportFlags,
  command: Command,
): Promise<ExportTable[]> {
  if (sheets.length > tables.length) command.error('error: there are more --sheet names than datasets');
  const known = new Set<string>();
  const arranged: ExportTable[] = [];
  for (const [index, table] of tables.entries()) {
    const { source } = table;
    let columns = wanted ?? table.columns;
    if (wanted && tables.length > 1 && source.kind === 'dataset') {
      const { attributes } = await session.call('dataset.describe', { dataset: source.dataset });
      const own = new Set([...attributes.map(({ name }) => name), ...Object.keys(hiddenColumns)]);
      for (const name of own) known.add(name);
      columns = wanted.filter((name) => own.has(name));
      if (columns.length === 0) command.error(`error: no --column is a column of "${source.dataset}"`);
    }
    const without = withoutSystem
      ? [...systemAttributes]
      : table.without?.filter((name) => !withSystem || !isSystemAttribute(name));
    // To name a column is to ask for it.
    const isAsked = withSystem ?? (wanted ? wanted.some(linksToSource) : table.withSystem);
    arranged.push({ ...table, columns, without, withSystem: isAsked, sheet: sheets[index] ?? table.sheet });
  }
  const unknown = known.size > 0 ? wanted?.find((name) => !known.has(name)) : undefined;
  if (unknown !== undefined) throw notFound('column', unknown, known);
  return arranged;
}

/** Parsing leaves out the command's other flags. */
export function optionsOf({ maxPrivacy, withhold = 'columns', ...flags }: ExportFlags): ExportOptions {
  return exportOptions.parse({ ...flags, limit: maxPrivacy && { level: maxPrivacy, withhold } });
}

export async function exportView(
  session: Session,
  view: ExportTable | ExportTable[],
  path: string,
  flags: ExportFlags,
): Promise<void> {
  const options = optionsOf(flags);
  reportPlan(await session.call('export.plan', { view, limit: options.limit }));
  await reportExported(session, await session.runJob('export.run', { view, path, ...options }));
}

export async function warnIfBehind(session: Session, datasets: string[]): Promise<void> {
  // An unknown name is for the export to report.
  const status = await session.call('refresh.status', { names: datasets }).catch(() => null);
  for (const { name, state, reasons } of status?.datasets ?? []) {
    if (state !== 'Up to date' && datasets.includes(name))
      tell('warning', `"${name}" is ${state.toLowerCase()}. ${reasons[0]?.message}`);
  }
}

export async function runSaved(session: Session, name: string, force?: boolean): Promise<void> {
  const exported = await session.runJob('export.runSaved', { name, force });
  reportPlan(exported.privacy);
  await reportExported(session, exported);
}

export function reportPlan(plan: ExportPlan): void {
  reportWithheld(plan);
  if (plan.leftOut)
    tell('note', `Left out, as they could undo a lowering: ${plan.leftOut.join(', ')}. --with-system keeps them.`);
  if (plan.withheldInputs.length > 0)
    tell('warning', `The rows of these inputs are withheld: ${plan.withheldInputs.join(', ')}.`);
}

export async function reportExported(
  session: Session,
  { path, manifestPath, rowCount, guardedCells, privacy }: ExportedFile,
): Promise<void> {
  reportGuardedCells(guardedCells);
  await session.output.line(`${path}: ${countOf(rowCount, 'row')}, highest privacy level ${describeHighest(privacy)}`);
  if (manifestPath) await session.output.line(`${manifestPath}: its manifest`);
}

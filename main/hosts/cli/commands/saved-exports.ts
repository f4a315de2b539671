import type { Command } from 'commander';
import { notFound, UserError } from '#shared/errors.ts';
import { datasetsOf, type ExportTable, type SavedExport } from '#shared/features/export.ts';
import { describeHighest } from '#shared/features/privacy.ts';
import { standingOf, type WorkspaceStatus } from '#shared/features/refresh.ts';
import { jsonOption, parsePath, repeated, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatTable } from '../table.ts';
import { addUndelete } from '../undelete.ts';
import { arrangeTables, optionsOf, runSaved, warnIfBehind, withExportFlags, type ExportFlags } from './export.ts';

type EditFlags = ExportFlags & Readonly<{ name?: string; file?: string; dataset?: string[]; reset?: true }>;

export function addSavedExportCommands(program: Command, session: Session): void {
  const group = program
    .command('exports')
    .description('list the saved exports; run, edit, confirm or delete one')
    .addOption(jsonOption())
    .action(async (options: ListingOptions) => {
      const status = await session.call('refresh.status', {});
      await session.output.listing(options, await session.call('export.list', {}), (all) => formatExports(all, status));
    });

  group
    .command('run <name...>')
    .description('write their files from the rows as they are now')
    .option('--force', 'write although something that they depend on is failing')
    .action(async (names: string[], { force }: { force?: true }) => {
      for (const name of names) {
        await runSaved(session, name, force);
        await warnIfBehind(session, datasetsOf((await requireSaved(session, name)).definition.tables));
      }
    });

  const edit = group
    .command('edit <name>')
    .description('change what is given, and keep the rest')
    .option('--name <name>', 'a new name for it')
    .option('--file <file>', 'the file to write', parsePath)
    .option('--dataset <name>', 'the datasets to write; repeat for several', repeated(String))
    .option('--reset', 'first drop its columns, filters and options, apart from the privacy limit');
  withExportFlags(edit).action(async (previousName: string, flags: EditFlags, command: Command) => {
    const { name, path, tables, limit, ...options } = (await requireSaved(session, previousName)).definition;
    const maxPrivacy = flags.maxPrivacy ?? limit?.level;
    if (flags.withhold && !maxPrivacy) command.error('error: --withhold needs --max-privacy');
    const kept = flags.reset ? tables.map(({ source, sheet }) => ({ source, sheet })) : tables;
    const chosen = flags.dataset?.map(
      (dataset): ExportTable =>
        kept.find((table) => datasetsOf([table]).includes(dataset)) ?? { source: { kind: 'dataset', dataset } },
    );
    const definition = {
      name: flags.name ?? name,
      path: flags.file ?? path,
      tables: await arrangeTables(session, chosen ?? kept, flags, command),
      ...optionsOf({ ...(!flags.reset && options), withhold: limit?.withhold, ...flags, maxPrivacy }),
    };
    await session.call('export.save', { definition, previousName });
  });

  group
    .command('confirm <name>')
    .description('show where it writes and how private its data is, and agree to both')
    .option('--file <file>', 'write to this file instead', parsePath)
    .option('--yes', 'agree')
    .action(async (name: string, { file, yes }: { file?: string; yes?: true }) => {
      const saved = (await requireSaved(session, name)).definition;
      const definition = { ...saved, path: file ?? saved.path };
      const { path, dated, tables, limit } = definition;
      const level = limit?.level ?? describeHighest(await session.call('export.plan', { view: tables }));
      const facts = {
        File: dated ? `${path}, with the date in its name` : path,
        Datasets: datasetsOf(tables).join(', '),
        'Highest privacy level': level,
      };
      await session.output.write(formatFacts(facts));
      if (!yes) throw new UserError('refused', 'Nothing was confirmed.', { hint: 'Add --yes to agree to this.' });
      await session.call('export.save', { definition, previousName: name, confirm: true });
    });

  group
    .command('delete <name>')
    .description('delete it; the files that it wrote stay')
    .action(async (name: string) => {
      const { id } = await session.call('export.delete', { name });
      tell('note', `To undo this, run: colophon exports undelete ${id}`);
    });
  addUndelete(group, session, 'dataflow.undelete', 'saved export');
}

async function requireSaved(session: Session, name: string): Promise<SavedExport> {
  const all = await session.call('export.list', {});
  const found = all.find(({ definition }) => definition.name === name.trim().normalize());
  if (found) return found;
  throw notFound(
    'saved export',
    name,
    all.map(({ definition }) => definition),
  );
}

function formatExports(all: readonly SavedExport[], status: WorkspaceStatus): string {
  return formatTable(
    ['name', 'datasets', 'file', 'up to', 'last run', 'status'],
    all.map(({ id, definition: { name, path, tables }, agreedLevel, unconfirmed, lastRun }) => [
      name,
      datasetsOf(tables).join(', '),
      path,
      agreedLevel ?? '',
      lastRun?.at ?? 'never',
      unconfirmed ? 'not confirmed' : standingOf(status, 'export', id)?.reasons[0]?.message || 'written',
    ]),
  );
}

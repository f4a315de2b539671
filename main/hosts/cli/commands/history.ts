import { Option, type Command } from 'commander';
import { originLabels, type Difference, type RowDetail, type WriteEntry } from '#shared/features/history.ts';
import { hiddenColumns, hiddenNames } from '#shared/language/hidden-columns.ts';
import type { ColumnProfile } from '#shared/features/profile.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, wholeNumber, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import { formatOption, writeRows, type QueryFlags } from './query.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatTable, numberHeading } from '../table.ts';
import { grouped, printable } from '../text.ts';
import { reportWrite } from '../write-reports.ts';

const PAGE = 10_000;

type InspectFlags = ListingOptions &
  Pick<QueryFlags, 'format'> &
  Readonly<{ id: string; sources?: true; attribute?: string }>;

export function addHistoryCommands(program: Command, session: Session): void {
  program
    .command('history <dataset>')
    .description("list a dataset's writes, oldest first")
    .addOption(jsonOption())
    .action(async (dataset: string, options: ListingOptions) => {
      const writes: WriteEntry[] = [];
      for (let total = 1; writes.length < total;) {
        const page = await session.call('history.list', { dataset, offset: writes.length, limit: PAGE });
        writes.push(...page.writes);
        total = page.total;
      }
      await session.output.listing(options, writes.reverse(), formatWrites);
    });

  program
    .command('diff <dataset>')
    .description('show the cells that differ between two writes')
    .argument('<from>', 'a write index', wholeNumber())
    .argument('<to>', 'a write index', wholeNumber())
    .option('--limit <rows>', 'how many rows to show', wholeNumber(PAGE), 200)
    .option('--offset <rows>', 'how many rows to pass over', wholeNumber(), 0)
    .addOption(jsonOption())
    .action(
      async (
        dataset: string,
        from: number,
        to: number,
        { limit, offset, ...options }: ListingOptions & { limit: number; offset: number },
      ) => {
        await session.output.listing(
          options,
          await session.call('history.diff', { dataset, from, to, limit, offset }),
          formatDifference,
        );
      },
    );

  program
    .command('restore <dataset>')
    .description('go back to the dataset as of a write, as a new write')
    .requiredOption('--write-index <number>', 'the write, as history lists it', wholeNumber())
    .action(async (dataset: string, { writeIndex }: { writeIndex: number }) => {
      await reportWrite(session, await session.call('history.restore', { dataset, writeIndex }));
    });

  for (const step of ['undo', 'redo'] as const) {
    program
      .command(`${step} <dataset>`)
      .description(step === 'undo' ? "take back a dataset's last write" : 'do again what undo took back')
      .action(async (dataset: string) => reportWrite(session, await session.call(`history.${step}`, { dataset })));
  }

  program
    .command('erase-history <dataset>')
    .description('remove deleted and replaced values from the disk, for good')
    .requiredOption('--yes', 'confirm that this cannot be undone')
    .action(async (dataset: string) => {
      const erased = await session.runJob('history.erase', { dataset });
      await reportWrite(session, erased);
      for (const note of [...erased.notes, 'Exports, backups and source files keep their own copies.'])
        tell('note', note);
    });

  program
    .command('inspect <dataset>')
    .description("show where a row and each of its values came from, and the row's versions")
    .requiredOption('--id <internal-id>', "the row's _internal_id")
    .addOption(
      new Option('--sources', "list the source records behind the row of a project's output").conflicts('json'),
    )
    .addOption(new Option('--attribute <name>', 'list those behind this one cell').implies({ sources: true }))
    .addOption(formatOption())
    .addOption(jsonOption())
    .action(async (dataset: string, { id, sources, attribute, format, ...options }: InspectFlags) => {
      if (!sources)
        return session.output.listing(options, await session.call('rows.inspect', { dataset, row: { id } }), formatRow);
      const of = { view: { source: { kind: 'dataset', dataset } }, row: { id }, column: attribute } as const;
      await writeRows(session, { source: { kind: 'source records', of } }, { format });
      for (const set of (await session.call('rows.sources', of)).sets)
        if (set.stopped) tell('note', `${set.dataset}: ${set.stopped}`);
    });

  program
    .command('profile <dataset> <attribute>')
    .description("summarise an attribute's values")
    .addOption(jsonOption())
    .action(async (dataset: string, column: string, options: ListingOptions) => {
      const profile = await session.call('rows.profile', { view: { source: { kind: 'dataset', dataset } }, column });
      await session.output.listing(options, profile, formatProfile);
    });
}

function formatWrites(writes: readonly WriteEntry[]): string {
  return formatTable(
    [numberHeading('write'), 'time', 'user', 'what', ...['inserted', 'updated', 'deleted', 'rows'].map(numberHeading)],
    writes.map((write) => [
      String(write.writeIndex),
      write.at,
      write.user,
      write.summary,
      ...[write.inserted, write.updated, write.deleted, write.rowCount].map(grouped),
    ]),
  );
}

function formatDifference({ inserted, changed, deleted, changedCells, schema, rows }: Difference): string {
  const totals = `${grouped(inserted)} inserted, ${grouped(changed)} changed (${countOf(changedCells, 'cell')}), ${grouped(deleted)} deleted`;
  const cells = rows.flatMap(({ kind, label, cells: own }) =>
    own.map(({ attribute, before, after }) => [label, kind, attribute, before, after]),
  );
  const table = cells.length === 0 ? '' : `\n${formatTable(['row', 'change', 'attribute', 'before', 'after'], cells)}`;
  return `${[totals, ...schema].map((line) => `${printable(line)}\n`).join('')}${table}`;
}

function formatRow({ cells, metadata: known, isRawWithheld, versions }: RowDetail): string {
  const metadata = isRawWithheld ? { ...known, _raw_source_json: 'Withheld' } : known;
  const values = formatTable(
    ['attribute', 'value', numberHeading('write'), 'user', 'source', 'as spelt'],
    cells.map(({ attribute, value, origin: { kind, write, source, raw } }) => [
      attribute,
      value,
      String(write.writeIndex),
      write.user,
      [originLabels[kind], source && `${source.uri}, record ${source.record}`].filter(Boolean).join(': ') ||
        write.summary,
      raw,
    ]),
  );
  const facts = formatFacts(Object.fromEntries(hiddenNames.map((name) => [hiddenColumns[name].label, metadata[name]])));
  const history = formatTable(
    [numberHeading('write'), 'time', 'what', 'changed'],
    versions.map(({ write, changed, values: kept }) => [
      String(write.writeIndex),
      write.at,
      write.summary,
      kept ? changed.join(', ') : 'deleted',
    ]),
  );
  return [values, facts, history].join('\n');
}

function formatProfile(profile: ColumnProfile): string {
  const { rowCount, nullCount, failingCount, distinctCount, min, max, chart, bars } = profile;
  const facts = formatFacts({
    Rows: grouped(rowCount),
    Nulls: grouped(nullCount),
    ...(failingCount > 0 && { Failing: grouped(failingCount) }),
    Distinct: distinctCount === null ? null : grouped(distinctCount),
    Min: min,
    Max: max,
  });
  return `${facts}\n${formatTable(
    [chart === 'histogram' ? 'range' : 'value', numberHeading('rows')],
    bars.map(({ label, count }) => [label, grouped(count)]),
  )}`;
}

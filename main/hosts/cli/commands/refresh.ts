import { Option, type Command } from 'commander';
import { UserError } from '#shared/errors.ts';
import {
  sentence,
  summarize,
  watchSources,
  type RefreshReport,
  type WorkspaceStatus,
} from '#shared/features/refresh.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, type ListingOptions } from '../arguments.ts';
import { reportFailure, tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { printable, printableLines } from '../text.ts';

type RefreshFlags = ListingOptions & Readonly<{ dryRun?: true; watch?: true }>;

export function addRefreshCommands(program: Command, session: Session): void {
  async function showStatus(names: string[], options: ListingOptions): Promise<number> {
    const status = await session.call('refresh.status', { names });
    await session.output.listing(options, status, formatStatus);
    return status.tasks.filter(({ state }) => state !== 'Up to date').length;
  }

  async function refresh(names: string[], options: ListingOptions): Promise<void> {
    const report = await session.runJob('refresh.run', { names });
    await session.output.listing(options, report, formatReport);
    if (report.entries.some(({ outcome }) => outcome !== 'refreshed'))
      throw new UserError('refused', sentence(summarize(report)));
  }

  program
    .command('status [name...]')
    .description('say what is out of date, failing or blocked, and why; exits with 1 if anything is')
    .addOption(jsonOption())
    .action(async (names: string[], options: ListingOptions) => {
      const count = await showStatus(names, options);
      if (count > 0)
        throw new UserError('refused', `${countOf(count, 'thing')} ${count === 1 ? 'is' : 'are'} not up to date.`);
    });

  program
    .command('refresh [name...]')
    .description('bring everything, or these and what they depend on, up to date')
    .option('--dry-run', 'say what is not up to date, and change nothing')
    .addOption(new Option('--watch', 'go on, and refresh whenever the source files have changed').conflicts('dryRun'))
    .addOption(jsonOption())
    .action(async (names: string[], { dryRun, watch, ...options }: RefreshFlags) => {
      if (dryRun) return showStatus(names, options).then(() => undefined);
      if (!watch) return refresh(names, options);
      const app = await session.app();
      await app.call('refresh.status', { names });
      tell('note', 'Watching the source files. Press Ctrl-C to stop.');
      for await (const event of watchSources(app.call, session.signal)) {
        if (event === 'changing') continue;
        await refresh(names, options).catch((error: unknown) => {
          if (!(error instanceof UserError) || session.signal.aborted) throw error;
          reportFailure(error.failure);
        });
      }
    });

  program
    .command('unfollow <dataset>')
    .description('stop a refresh from reading its file again')
    .action(async (dataset: string) => {
      await session.call('refresh.unfollow', { dataset });
    });
}

function block(heading: string, details: readonly string[]): string {
  return `${printable(heading)}\n${details.map((text) => `${printableLines(text).replace(/^/gm, '  ')}\n`).join('')}`;
}

function formatStatus({ tasks }: WorkspaceStatus): string {
  const due = tasks.filter(({ state }) => state !== 'Up to date');
  const blocks = due.map(({ state, kind, name, reasons }) =>
    block(
      `${state}: ${kind} ${name}`,
      reasons.map(({ message }) => message),
    ),
  );
  return blocks.join('') || 'Everything is up to date.\n';
}

function formatReport({ entries }: RefreshReport): string {
  const blocks = entries.map(({ outcome, kind, name, message, notes }) =>
    block(`${sentence(outcome).slice(0, -1)}: ${kind} ${name}`, [message, ...notes]),
  );
  return blocks.join('') || 'Everything was up to date.\n';
}

import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import { runCli, type CliResult } from '#test/support/command-line.ts';
import { browserLauncher, electronLauncher, type Trigger } from './launch.ts';
import { removeFolder } from '#test/support/remove-folder.ts';

export { expect };

export type HostOptions = { electronPath: string | undefined };

export type AppFixture = {
  /** The open window. `restart()` replaces it. */
  readonly page: Page;
  readonly workspace: string;
  /** For the test's own files; removed afterwards. */
  readonly folder: string;
  /** Runs the command line on the same workspace, and fails the test unless it succeeds. */
  cli(args: readonly string[]): Promise<CliResult>;
  /** Answers the file dialog that `trigger` opens. */
  chooseFiles(trigger: Trigger, paths: string[]): Promise<void>;
  /** Accepts the export that `trigger` starts, and gives the path of the file. */
  saveFile(trigger: Trigger): Promise<string>;
  /** Quits and reopens the app, and gives the new window. */
  restart(): Promise<Page>;
};

export const test = base.extend<HostOptions & { app: AppFixture }>({
  electronPath: [undefined, { option: true }],

  async app({ context, electronPath }, use) {
    const folder = await mkdtemp(join(tmpdir(), 'colophon-e2e-'));
    const workspace = join(folder, 'workspace');
    const errors: string[] = [];
    function watch(page: Page) {
      page.on('pageerror', (error) => errors.push(error.stack ?? error.message));
      // No test may make the page ask for anything but its own host.
      const refuseOutbound = (asked: { url(): string }) => {
        const { protocol, hostname } = new URL(asked.url());
        if (/^(http|ws)s?:/.test(protocol) && hostname !== '127.0.0.1') errors.push(`Outbound request: ${asked.url()}`);
      };
      page.on('request', refuseOutbound).on('websocket', refuseOutbound);
      page.on('console', (message) => {
        if (message.type() === 'error') errors.push(`${message.text()} (${message.location().url})`);
      });
    }

    const setting = { folder, workspace, watch };
    const launch = electronPath ? electronLauncher(electronPath, setting) : browserLauncher(context, setting);
    let current = await launch();
    await use({
      get page() {
        return current.page;
      },
      workspace,
      folder,
      async cli(args) {
        const result = await runCli(workspace, args);
        expect(result.code, result.stderr).toBe(0);
        return result;
      },
      chooseFiles: (trigger, paths) => current.chooseFiles(trigger, paths),
      saveFile: (trigger) => current.saveFile(trigger),
      async restart() {
        await current.quit();
        current = await launch();
        return current.page;
      },
    });

    await current.quit();
    await removeFolder(folder);
    expect(errors, 'errors in the page').toEqual([]);
  },
});

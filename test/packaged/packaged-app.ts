import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium, expect, type Page } from '@playwright/test';
import { removeFolder } from '#test/support/remove-folder.ts';

/** The program that an installer puts in place, or the one in the folder that it is made from. */
export const program = process.env.COLOPHON_APP ? resolve(process.env.COLOPHON_APP) : '';

const DEBUGGING = /^DevTools listening on (ws:\S+)/;

/** A folder with a profile and a workspace of its own. The app's fuses leave only its debugging port to drive it by. */
export class PackagedApp {
  readonly folder = mkdtempSync(join(tmpdir(), 'colophon-packaged-'));
  readonly workspace = join(this.folder, 'workspace');
  readonly errors: string[] = [];
  page!: Page;
  process!: ReturnType<typeof spawn>;
  #address = '';

  write(name: string, content: string | Uint8Array) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Empty until the file is there. */
  read(name: string) {
    return existsSync(join(this.folder, name)) ? readFileSync(join(this.folder, name), 'utf8') : '';
  }

  /** Starts the program. While the app is running, that is a second instance. */
  spawn(...args: string[]) {
    const env = { ...process.env, COLOPHON_WORKSPACE: this.workspace, ELECTRON_RUN_AS_NODE: undefined };
    const profile = `--user-data-dir=${join(this.folder, 'profile')}`;
    return spawn(program, [profile, ...args], { env, cwd: this.folder, stdio: ['ignore', 'ignore', 'pipe'] });
  }

  async start(...args: string[]) {
    this.process = this.spawn('--remote-debugging-port=0', ...args);
    this.#address = await new Promise<string>((found, failed) => {
      let said = '';
      createInterface(this.process.stderr!).on('line', (line) => {
        said += `${line}\n`;
        if (DEBUGGING.test(line)) found(DEBUGGING.exec(line)![1]!);
      });
      this.process.once('error', failed).once('close', () => failed(new Error(`The app did not start:\n${said}`)));
    });
    await this.attach();
  }

  /** A page that has crashed needs a new connection. */
  async attach() {
    const [context] = (await chromium.connectOverCDP(this.#address, { timeout: 0 })).contexts();
    await expect.poll(() => context!.pages().length).toBe(1);
    this.page = context!.pages()[0]!;
    this.page.on('pageerror', (error) => this.errors.push(error.stack ?? error.message));
    // Without a graphics card, a spinner takes much of the processor.
    await this.page.emulateMedia({ reducedMotion: 'reduce' });
  }

  /** Drags real files or a folder onto the window, as a file manager would. */
  async drop(...files: string[]) {
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await session.send('Input.dispatchDragEvent', { type, data, x: 600, y: 400 });
  }

  get isRunning() {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  async remove() {
    if (this.process?.pid !== undefined && this.isRunning) {
      this.process.kill('SIGKILL');
      await once(this.process, 'exit');
    }
    await removeFolder(this.folder);
  }
}

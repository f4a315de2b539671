import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, dialog, Menu, session, shell, type BrowserWindow } from 'electron';
import { asUserError } from '#shared/protocol/as-user-error.ts';
import { channels, type Opened } from '#shared/protocol/electron-bridge.ts';
import { confirmCancelling, pickWorkspace } from './dialogs.ts';
import { answerPage } from './ipc.ts';
import { log, logError, logPath } from './log.ts';
import { buildMenu, offerTextMenu } from './menu.ts';
import type { OpenedPaths } from './opened-paths.ts';
import { servePage } from './page-protocol.ts';
import { Page } from './page.ts';
import { readPreferences, remember } from './preferences.ts';
import { bringToFront, createWindow, restrictSession } from './window.ts';
import { kindOfFolder } from './workspace-folder.ts';
import { firstWorkspace, Workspaces } from './workspaces.ts';

/** A write is atomic, so a job that will not stop need not keep the app from quitting. */
const QUIT_MILLISECONDS = 10_000;

/** The running app: one window on one workspace, and what the system and the menus ask of them. */
export class Desktop {
  readonly #window: BrowserWindow;
  readonly #page: Page;
  readonly #workspaces: Workspaces;
  /** What the system has asked to open, until a page takes it. */
  #opened: Opened | null = null;
  #turn: Promise<void> = Promise.resolve();

  constructor() {
    restrictSession();
    servePage();
    this.#window = createWindow();
    this.#page = new Page(this.#window, {
      retry: () => this.#inTurn(() => this.#workspaces.retry()),
      'open-workspace': () => this.#chooseWorkspace(),
      'show-log': showLog,
    });
    this.#workspaces = new Workspaces(this.#window, this.#page, () => this.#setMenu());
    answerPage(this.#window, {
      connect: (port) => this.#workspaces.serve(port),
      takeOpened: () => {
        const opened = this.#opened;
        this.#opened = null;
        return opened;
      },
    });
    this.#setMenu();
    offerTextMenu(this.#window);
    this.#askBeforeClosing();
    app.on('window-all-closed', () => app.quit());
    app.once('will-quit', (event) => {
      event.preventDefault();
      // The page keeps unsaved forms in localStorage, which must reach the disk before quitting.
      session.defaultSession.flushStorageData();
      void Promise.race([this.#workspaces.close(), sleep(QUIT_MILLISECONDS, null, { ref: false })]).finally(() => {
        log('Colophon quit');
        app.exit();
      });
    });
  }

  start(paths: OpenedPaths): void {
    this.#inTurn(async () => this.#workspaces.open((await this.#receive(paths.take())) ?? firstWorkspace()));
    paths.onOpen(() => {
      if (this.#window.isDestroyed()) return;
      bringToFront(this.#window);
      this.#inTurn(async () => {
        const workspace = await this.#receive(paths.take());
        if (workspace !== null) await this.#workspaces.switchTo(workspace);
      });
    });
  }

  /** One request at a time, as each may wait for an answer. */
  #inTurn(work: () => Promise<void>): void {
    this.#turn = this.#turn.then(async () => {
      try {
        if (!this.#window.isDestroyed()) await work();
      } catch (error) {
        logError('A request failed', error);
        if (!this.#window.isDestroyed()) dialog.showErrorBox('Colophon', asUserError(error).message);
      }
    });
  }

  /** Returns a path that is a workspace. Anything else goes to the page, as if it had been dropped there. */
  async #receive(paths: readonly string[]): Promise<string | null> {
    const [first] = paths;
    if (first === undefined) return null;
    const kind = paths.length === 1 ? await kindOfFolder(first) : 'file';
    if (kind === 'workspace') return first;
    const isFolder = kind === 'empty' || kind === 'other files';
    this.#opened = isFolder
      ? { folder: { name: basename(first), path: first } }
      : { files: paths.map((path) => ({ path })) };
    this.#window.webContents.send(channels.opened);
    return null;
  }

  #chooseWorkspace(): void {
    this.#inTurn(async () => {
      const folder = await pickWorkspace(this.#window, this.#workspaces.folder);
      if (folder !== null) await this.#workspaces.switchTo(folder);
    });
  }

  #setMenu(): void {
    const menu = buildMenu(this.#window, readPreferences().recentWorkspaces, {
      choose: (action) => !this.#window.isDestroyed() && this.#window.webContents.send(channels.menu, action),
      chooseWorkspace: () => this.#chooseWorkspace(),
      openWorkspace: (folder) => this.#inTurn(() => this.#workspaces.switchTo(folder)),
      clearRecent: () => {
        // The first is where the app starts.
        remember({ recentWorkspaces: readPreferences().recentWorkspaces.slice(0, 1) });
        this.#setMenu();
      },
      showLog,
    });
    Menu.setApplicationMenu(menu);
  }

  /** Quitting closes the window first, so this covers both. */
  #askBeforeClosing(): void {
    let state: 'open' | 'asking' | 'agreed' = 'open';
    const ask = async (): Promise<void> => {
      state = 'asking';
      state = (await confirmCancelling(this.#window, this.#workspaces.runningJobs, 'Quit')) ? 'agreed' : 'open';
      if (state === 'agreed') app.quit();
    };
    this.#window.on('close', (event) => {
      if (state === 'agreed' || this.#workspaces.runningJobs.length === 0) return;
      event.preventDefault();
      if (state === 'open') void ask();
    });
  }
}

function showLog(): void {
  shell.showItemInFolder(logPath());
}

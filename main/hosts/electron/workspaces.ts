import { dialog, type BrowserWindow } from 'electron';
import type { Job } from '#shared/model.ts';
import { asUserError } from '#shared/protocol/as-user-error.ts';
import type { Port } from '#shared/protocol/port.ts';
import { defaultWorkspace } from '../default-workspace.ts';
import { confirm, confirmCancelling } from './dialogs.ts';
import { log, logError } from './log.ts';
import { OpenWorkspace } from './open-workspace.ts';
import type { Page } from './page.ts';
import { readPreferences, remember } from './preferences.ts';
import { kindOfFolder, type FolderKind } from './workspace-folder.ts';

const MAX_RECENT = 10;
const CANNOT_OPEN = 'The workspace could not be opened';

export function firstWorkspace(): string {
  return (process.env.COLOPHON_WORKSPACE ? undefined : readPreferences().recentWorkspaces[0]) ?? defaultWorkspace();
}

function obstacleTo(folder: string, kind: FolderKind): string | null {
  if (kind === 'file') return `${folder} is a file, not a folder.`;
  if (kind === 'unreadable') return `The folder ${folder} cannot be read.`;
  // The default is made by its first write. An empty workspace in the place of any other would look like lost data.
  if (kind === 'missing' && folder !== defaultWorkspace())
    return `The folder ${folder} is missing. If it is on a drive or a share, connect that and try again.`;
  return null;
}

/** Which workspace the window shows. A page only ever talks to the one that was open when it connected. */
export class Workspaces {
  folder = '';
  readonly #window: BrowserWindow;
  readonly #page: Page;
  readonly #onOpen: () => void;
  /** Null while the folder cannot be opened. */
  #opening: Promise<OpenWorkspace | null> = Promise.resolve(null);
  #current: OpenWorkspace | null = null;
  #closing: Promise<unknown> = Promise.resolve();

  constructor(window: BrowserWindow, page: Page, onOpen: () => void) {
    this.#window = window;
    this.#page = page;
    this.#onOpen = onOpen;
  }

  get runningJobs(): Job[] {
    return this.#current?.runningJobs ?? [];
  }

  /** `port` holds its messages back until it is listened to. */
  serve(port: Port): void {
    void this.#opening.then((workspace) => (workspace ? workspace.serve(port) : port.close()));
  }

  async open(folder: string): Promise<void> {
    const kind = await kindOfFolder(folder);
    const obstacle = obstacleTo(folder, kind);
    void this.close();
    this.folder = folder;
    if (obstacle !== null) {
      log(`${CANNOT_OPEN}: ${kind}`);
      return this.#page.showTrouble({ title: CANNOT_OPEN, text: obstacle });
    }
    // The page has its own process, so it loads in parallel with the main process's code.
    this.#page.showApp();
    this.#opening = this.#load(folder);
    await this.#opening;
  }

  /** Jobs go on when it is only the page that has failed. */
  async retry(): Promise<void> {
    if (this.#current) this.#page.showApp();
    else await this.open(this.folder);
  }

  /** Unless the folder can be opened and the user agrees, everything stays as it is. */
  async switchTo(folder: string): Promise<void> {
    if (folder === this.folder && this.#current) return;
    const kind = await kindOfFolder(folder);
    const obstacle = obstacleTo(folder, kind);
    if (obstacle !== null) {
      await dialog.showMessageBox(this.#window, { type: 'error', message: CANNOT_OPEN, detail: obstacle });
      return;
    }
    if (kind === 'other files' && !(await this.#confirmNewWorkspace(folder))) return;
    if (await confirmCancelling(this.#window, this.runningJobs, 'Switch')) await this.open(folder);
  }

  /** Settles once every workspace that has been open has cancelled its jobs. */
  close(): Promise<unknown> {
    const closed = this.#current?.close() ?? this.#opening.then((workspace) => workspace?.close());
    this.#current = null;
    this.#opening = Promise.resolve(null);
    return (this.#closing = Promise.all([this.#closing, closed]));
  }

  async #load(folder: string): Promise<OpenWorkspace | null> {
    try {
      const { openApp } = await import('#main/app.ts');
      this.#current = new OpenWorkspace(openApp(folder));
    } catch (error) {
      logError(CANNOT_OPEN, error);
      this.#page.showTrouble({ title: CANNOT_OPEN, text: asUserError(error).message });
      return null;
    }
    const others = readPreferences().recentWorkspaces.filter((recent) => recent !== folder);
    remember({ recentWorkspaces: [folder, ...others].slice(0, MAX_RECENT) });
    this.#onOpen();
    return this.#current;
  }

  #confirmNewWorkspace(folder: string): Promise<boolean> {
    return confirm(this.#window, {
      message: 'This folder is not a workspace.',
      detail: `A new workspace would keep its files beside those that are in ${folder}.`,
      yes: 'Make a Workspace Here',
      no: 'Cancel',
    });
  }
}

import { dialog, type BrowserWindow } from 'electron';
import { BRIDGE_NAME } from '#shared/protocol/electron-bridge.ts';
import { confirm } from './dialogs.ts';
import { screenActions, type ScreenAction, type PageFailure } from './error-screen.ts';
import { log, logError, logPath } from './log.ts';
import { errorUrl, isOwnUrl, PAGE_URL } from './page-protocol.ts';

/** Chromium's code for a load that another load, or a quit, has interrupted. */
const ABORTED = -3;

const notLoaded: PageFailure = {
  title: 'Colophon could not show its window',
  text: 'Your datasets and projects are safe. If this happens again, install Colophon again.',
};

function stopped(how: string): PageFailure {
  return { title: `The window ${how}`, text: 'Your datasets and projects are safe, and running jobs carry on.' };
}

/** What the window shows: the app or, whenever that would be blank, an error screen. */
export class Page {
  readonly #window: BrowserWindow;
  #failure: PageFailure | undefined;
  #navigations = 0;
  #hang: AbortController | undefined;
  #wasStopped = false;

  constructor(window: BrowserWindow, actions: Readonly<Record<ScreenAction, () => void>>) {
    this.#window = window;
    const contents = window.webContents;
    contents.on('will-navigate', (event) => {
      const path = isOwnUrl(event.url) ? new URL(event.url).pathname.slice(1) : null;
      // The app may load itself again, and go nowhere else.
      if (path === '') return;
      event.preventDefault();
      if (path !== null && Object.hasOwn(screenActions, path)) actions[path as ScreenAction]();
    });
    contents.on('did-navigate', () => (this.#navigations += 1));
    contents.on('did-finish-load', () => void this.#checkStarted());
    contents.on('did-fail-load', (_event, code, description, url, isMainFrame) => {
      const isKnown = this.#failure !== undefined && url === PAGE_URL;
      if (isMainFrame && code !== ABORTED && !isKnown) this.#fail(`The page did not load: ${description}`, notLoaded);
    });
    contents.on('preload-error', (_event, _path, error) => {
      logError('The preload failed', error);
      // The preload script also fails under the error screen, which does not need it.
      if (!this.#failure) this.#fail('The page has no bridge', notLoaded);
    });
    contents.on('render-process-gone', (_event, { reason, exitCode }) => {
      const how = this.#wasStopped ? 'was stopped' : reason === 'oom' ? 'ran out of memory' : 'stopped unexpectedly';
      this.#wasStopped = false;
      this.#hang?.abort();
      this.#fail(`The page's process has gone: ${reason} ${exitCode}`, stopped(how));
    });
    contents.on('unresponsive', () => void this.#offerToStop());
    contents.on('responsive', () => this.#hang?.abort());
  }

  showApp(): void {
    this.#failure = undefined;
    this.#load(PAGE_URL);
  }

  showTrouble(failure: PageFailure): void {
    this.#failure = failure;
    // Deferred, because loading a page from within an event of the old one is unsafe.
    setImmediate(() => this.#failure === failure && this.#load(errorUrl(failure)));
  }

  /**
   * The page connects as its script starts, which is before it counts as loaded. So the page itself knows by then,
   * and is asked. No deadline could tell a broken page from a slow machine.
   */
  async #checkStarted(): Promise<void> {
    if (this.#failure) return;
    const asked = this.#navigations;
    const hasConnected: unknown = await this.#window.webContents
      .executeJavaScript(`window.${BRIDGE_NAME}?.hasConnected() === true`)
      // A page that has gone raises an event of its own.
      .catch(() => undefined);
    if (hasConnected === false && asked === this.#navigations && !this.#failure)
      this.#fail('The page did not connect', notLoaded);
  }

  #load(url: string): void {
    // A failed load also raises an event, which is where it is handled.
    if (!this.#window.isDestroyed()) this.#window.loadURL(url).catch(() => undefined);
  }

  #fail(cause: string, failure: PageFailure): void {
    if (this.#window.isDestroyed()) return;
    log(cause);
    if (!this.#failure) return this.showTrouble(failure);
    // The error screen itself has failed.
    dialog.showErrorBox(this.#failure.title, `${this.#failure.text}\n\nThe log file is ${logPath()}.`);
  }

  /** A page that hangs can show nothing, so the question is a native one. It goes when the page recovers. */
  async #offerToStop(): Promise<void> {
    if (this.#hang) return;
    log('The page is not responding');
    const { signal } = (this.#hang = new AbortController());
    const shallStop = await confirm(this.#window, {
      message: 'The window is not responding.',
      detail: 'Stopping it loses no data, and running jobs carry on.',
      yes: 'Stop the Window',
      no: 'Wait',
      signal,
    });
    this.#hang = undefined;
    if (!shallStop || this.#window.isDestroyed()) return;
    this.#wasStopped = true;
    this.#window.webContents.forcefullyCrashRenderer();
  }
}

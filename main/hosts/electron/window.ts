import { BrowserWindow, session } from 'electron';
import { installPath } from '#main/install-paths.ts';
import { isOwnUrl, PAGE_URL } from './page-protocol.ts';

/** Electron grants every permission unless told otherwise. The page needs only to copy. */
function isPermitted(permission: string, url: string): boolean {
  return permission === 'clipboard-sanitized-write' && isOwnUrl(url);
}

export function restrictSession(): void {
  const { defaultSession } = session;
  defaultSession.setPermissionCheckHandler((_contents, permission, origin) => isPermitted(permission, origin));
  defaultSession.setPermissionRequestHandler((_contents, permission, answer, { requestingUrl }) => {
    answer(isPermitted(permission, requestingUrl));
  });
  // The spell checker downloads dictionaries, and the app works offline.
  defaultSession.setSpellCheckerEnabled(false);
}

export function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Colophon',
    width: 1360,
    height: 860,
    minWidth: 1100,
    minHeight: 700,
    show: false,
    webPreferences: {
      preload: installPath('dist', 'preload', 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  });
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  window.webContents.on('will-navigate', (event) => {
    if (!isOwnUrl(event.url)) event.preventDefault();
  });
  window.once('ready-to-show', () => window.show());
  // A reload or a quit interrupts the load, which is no failure. Otherwise the window shows what went wrong.
  window.loadURL(PAGE_URL).catch(() => !window.isDestroyed() && window.show());
  return window;
}

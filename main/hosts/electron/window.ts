import { BrowserWindow, session } from 'electron';
import { installPath } from '#main/system/install-paths.ts';
import { isOwnUrl } from './page-protocol.ts';
import { readPreferences, remember } from './preferences.ts';
import { placeWindow } from './window-bounds.ts';

/** A page that never paints must not leave the app running unseen. */
const SHOW_MILLISECONDS = 3000;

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
  // The spell checker downloads a dictionary for each of its languages, and the app works offline.
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);
}

export function createWindow(): BrowserWindow {
  const last = readPreferences().window;
  const window = new BrowserWindow({
    title: 'Colophon',
    ...placeWindow(last?.bounds),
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

  const timer = setTimeout(reveal, SHOW_MILLISECONDS);
  function reveal(): void {
    clearTimeout(timer);
    window.off('ready-to-show', reveal);
    // Maximizing shows a window, so it cannot be done any earlier.
    if (last?.isMaximized) window.maximize();
    window.show();
  }
  window.on('ready-to-show', reveal);
  window.on('closed', () => clearTimeout(timer));
  window.on('close', () =>
    remember({ window: { bounds: window.getNormalBounds(), isMaximized: window.isMaximized() } }),
  );
  return window;
}

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.focus();
}

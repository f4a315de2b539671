import { BrowserWindow, session, screen, type Rectangle } from 'electron';
import { installPath } from '#main/system/install-paths.ts';
import { isOwnUrl } from './page-protocol.ts';
import { readPreferences, remember } from './preferences.ts';

const FIRST_SIZE = { width: 1360, height: 860 };
const LEAST_SIZE = { width: 1100, height: 700 };

type Placement = Rectangle & Readonly<{ minWidth: number; minHeight: number }>;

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

/** Where the window last was, made to fit the display that is there now. If none is, the middle of the main one. */
function placeWindow(last: Rectangle | undefined): Placement {
  const matching = last && screen.getDisplayMatching(last).workArea;
  const isInView = last !== undefined && matching !== undefined && overlap(last, matching);
  const area = isInView ? matching : screen.getPrimaryDisplay().workArea;
  const [minWidth, minHeight] = [Math.min(LEAST_SIZE.width, area.width), Math.min(LEAST_SIZE.height, area.height)];
  const width = clamp((last ?? FIRST_SIZE).width, minWidth, area.width);
  const height = clamp((last ?? FIRST_SIZE).height, minHeight, area.height);
  const along = (axis: 'x' | 'y', spare: number): number =>
    area[axis] + (isInView ? clamp(last[axis] - area[axis], 0, spare) : Math.round(spare / 2));
  return { x: along('x', area.width - width), y: along('y', area.height - height), width, height, minWidth, minHeight };
}

function overlap(a: Rectangle, b: Rectangle): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

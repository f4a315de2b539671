import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root } from './project.js';

export function findOnPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const ending = process.platform === 'win32' ? '.exe' : '';
  return names.flatMap((name) => folders.map((folder) => join(folder, name + ending))).find(existsSync);
}

export function findChromium() {
  return findOnPath('chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser', 'chrome');
}

export const electronPackage = join(root, 'node_modules', 'electron');

/** Looks where the `electron` package would, because importing that package starts a download. */
export function findElectron() {
  const record = join(electronPackage, 'path.txt');
  const name = existsSync(record) ? readFileSync(record, 'utf8') : 'electron';
  const path = join(process.env.ELECTRON_OVERRIDE_DIST_PATH || join(electronPackage, 'dist'), name);
  return existsSync(path) ? path : undefined;
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

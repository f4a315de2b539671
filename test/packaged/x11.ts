import { spawnSync } from 'node:child_process';
import { expect } from '@playwright/test';
import { findOnPath, hasDisplay } from '../../scripts/programs.js';

// The real keyboard, pointer and clipboard, for what lies outside the page.

export const canDriveDesktop =
  process.platform === 'linux' && hasDisplay() && ['xdotool', 'xclip', 'openbox'].every((name) => findOnPath(name));

export const xdotool = (...args: (string | number)[]) =>
  spawnSync('xdotool', args.map(String), { encoding: 'utf8' }).stdout.trim();

export const press = (...keys: string[]) => void xdotool('key', ...keys);
const activeWindow = () => xdotool('getactivewindow');
export const activeTitle = () => xdotool('getactivewindow', 'getwindowname');

export const clipboard = () =>
  spawnSync('xclip', ['-o', '-selection', 'clipboard'], { encoding: 'utf8', timeout: 30_000 }).stdout;

/** xclip stays behind to serve the text, so nothing may wait for its output. */
export const setClipboard = (input: string) =>
  void spawnSync('xclip', ['-selection', 'clipboard'], { input, stdio: ['pipe', 'ignore', 'ignore'] });

const windows = () => xdotool('search', '--onlyvisible', '--maxdepth', 1, '--name', '').split('\n');

/** Does what opens a menu, and picks the item with this letter. */
export async function chooseFromMenu(open: () => unknown, letter: string) {
  const before = windows();
  const menus = () => windows().filter((id) => !before.includes(id));
  await open();
  await expect.poll(menus, 'a menu opens').not.toEqual([]);
  press(letter);
  await expect.poll(menus, 'the menu closes').toEqual([]);
}

/** Does what opens a message box, and answers it by keys. */
export async function answerBox(open: () => unknown, ...keys: string[]) {
  const before = activeWindow();
  await open();
  await expect.poll(() => activeWindow() !== before && activeTitle(), 'a question is asked').toBe('Colophon');
  const box = activeWindow();
  press(...keys);
  await expect.poll(activeWindow, 'the question goes').not.toBe(box);
}

/** Types a path into the file dialog with this title. A dialog drops keys until it is ready, so they are read back. */
export async function typePath(title: RegExp, path: string) {
  await expect.poll(activeTitle).toMatch(title);
  setClipboard(path);
  await expect(async () => {
    press('ctrl+l', 'ctrl+a', 'ctrl+v');
    await expect
      .poll(
        () => {
          press('ctrl+a');
          return spawnSync('xclip', ['-o', '-selection', 'primary'], { encoding: 'utf8', timeout: 10_000 }).stdout;
        },
        { timeout: 15_000, intervals: [1000] },
      )
      .toBe(path);
  }).toPass();
}

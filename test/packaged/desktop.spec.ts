import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, type Locator } from '@playwright/test';
import { waitForFileLock } from '#main/system/file-lock.ts';
import { runCli } from '#test/support/command-line.ts';
import { button, cell, editor, expectColumn, expectScript, grid, link } from '../e2e/pages.ts';
import { PackagedApp, program } from './packaged-app.ts';
import { activeTitle, answerBox, canDriveDesktop, chooseFromMenu, clipboard, press } from './x11.ts';
import { setClipboard, typePath, xdotool } from './x11.ts';

test.skip(program === '' || !canDriveDesktop, 'It needs COLOPHON_APP and, on Linux, openbox, xclip and xdotool');
// One app is taken through them all.
test.describe.configure({ mode: 'serial' });

const STOCK = 'sku,item\nA1,Bolt\nA2,Nut\n';
let app: PackagedApp;
let windowManager: ReturnType<typeof spawn>;

test.beforeAll(async () => {
  // A bare display gives no window the keyboard. Where there is a window manager already, this one ends at once.
  windowManager = spawn('openbox', { stdio: 'ignore' });
  app = new PackagedApp();
  await app.start();
  await expect(button(app.page, 'Import files')).toBeVisible();
});
test.afterEach(() => expect(app.errors, 'errors in the page').toEqual([]));
test.afterAll(async () => {
  await app.remove();
  windowManager.kill();
});

const importDialog = () => app.page.getByRole('dialog', { name: /^Import/ });
const backInApp = () => expect.poll(activeTitle).toMatch(/ – Colophon$/);
const editMenu = (letter: string) => chooseFromMenu(() => press('alt+e'), letter);
const log = () => app.read('profile/logs/colophon.log');

async function rightClick(target: Locator) {
  const { x, y, height } = (await target.boundingBox())!;
  // The page lies at the foot of the window, under the menu bar.
  const windowHeight = Number(/HEIGHT=(\d+)/.exec(xdotool('getactivewindow', 'getwindowgeometry', '--shell'))![1]);
  const top = windowHeight - (await app.page.evaluate(() => innerHeight));
  const point = [x + 40, top + y + Math.min(height / 2, 14)].map(Math.round);
  xdotool('mousemove', '--window', xdotool('getactivewindow'), ...point, 'click', 3);
}

test('Ctrl+O opens the native dialog, and the chosen file is imported', async () => {
  await backInApp();
  press('ctrl+o');
  await typePath(/^Import files$/, app.write('stock.csv', STOCK));
  press('alt+o');
  await button(importDialog(), 'Import').click();
  await link(app.page, 'stock.csv').click();
  await expectColumn(grid(app.page, 'Rows'), 'item').toEqual(['Bolt', 'Nut']);
});

test('the Edit menu copies from the grid, pastes into it and undoes that', async () => {
  const rows = grid(app.page, 'Rows');
  await cell(rows, 1, 1).click();
  await editMenu('c');
  await expect.poll(clipboard).toMatch(/^Nut\s*$/);
  setClipboard('Écrou');
  await editMenu('p');
  await expectColumn(rows, 'item').toEqual(['Bolt', 'Écrou']);
  await expect(button(app.page, 'Undo the last change')).toBeEnabled();
  await editMenu('u');
  await expectColumn(rows, 'item').toEqual(['Bolt', 'Nut']);
});

test('an export replaces a file only once the user has agreed, also when its ending was not typed', async () => {
  app.write('old.csv', 'old');
  async function saveAs(name: string, ...answer: string[]) {
    await button(app.page, 'Export').click();
    await app.page.getByRole('menuitem', { name: 'CSV' }).first().click();
    await typePath(/^Export$/, join(app.folder, name));
    await answerBox(() => press('alt+s'), ...answer);
  }
  await saveAs('old.csv', 'Escape');
  await backInApp();
  expect([app.read('old.csv'), log().includes('(export)')]).toEqual(['old', false]);
  await saveAs('old', 'Tab', 'space');
  await expect.poll(() => app.read('old.csv')).toContain('A2,Nut');
});

test("the editor keeps its keys and has a text menu, and the menus' other keys work from it", async () => {
  const { page } = app;
  await backInApp();
  press('ctrl+3');
  await link(page, 'Editor').click();
  await editor(page).click();
  await editor(page).fill('');
  setClipboard('USE metadata;');
  await chooseFromMenu(() => rightClick(editor(page)), 'p');
  await expectScript(page, 'USE metadata;');
  press('ctrl+slash');
  await expectScript(page, '// USE metadata;');
  // One press is one step, although both the editor and the menu know the key.
  press('ctrl+z');
  await expectScript(page, 'USE metadata;');
  await editMenu('r');
  await expectScript(page, '// USE metadata;');
  await chooseFromMenu(() => rightClick(editor(page)), 'a');
  await expect.poll(() => page.evaluate(() => String(getSelection()))).toContain('// USE metadata;');
  press('ctrl+c');
  await expect.poll(clipboard).toBe('// USE metadata;');
  press('ctrl+4');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Sources');
});

test('a folder is chosen in the native dialog', async () => {
  const { page } = app;
  app.write('days/1.csv', STOCK);
  await link(page, 'Read components').click();
  await button(page, 'Read a folder').click();
  await page.getByRole('button', { name: /^Choose/ }).click();
  await typePath(/^Choose a folder$/, join(app.folder, 'days'));
  press('alt+o');
  await expect(page.getByLabel('Folder', { exact: true })).toHaveValue(join(app.folder, 'days'));
});

test('a second instance hands over its file and ends', async () => {
  app.write('second.csv', STOCK);
  const second = app.spawn('second.csv');
  second.stderr.resume();
  expect(await once(second, 'exit')).toEqual([0, null]);
  await expect(importDialog().getByLabel('Dataset name')).toHaveValue('second.csv');
  await button(importDialog(), 'Cancel').click();
});

test('Open Workspace switches to an empty folder', async () => {
  mkdirSync(join(app.folder, 'new', 'locks'), { recursive: true });
  await backInApp();
  press('ctrl+shift+o');
  await typePath(/^Open a workspace/, join(app.folder, 'new'));
  press('alt+o');
  await expect(app.page.getByText('Drop files here to begin')).toBeVisible();
  expect(JSON.parse(app.read('profile/desktop.json')).recentWorkspaces).toEqual([
    join(app.folder, 'new'),
    app.workspace,
  ]);
});

test('a job outlives a crash of the window, and quitting asks before it cancels the job', async () => {
  // The import cannot finish while another program has the workspace's write lock.
  const lock = await waitForFileLock(join(app.folder, 'new', 'locks', 'write'), 'exclusive');
  await app.drop(app.write('dropped.csv', STOCK));
  await button(importDialog(), 'Import').click();
  await expect.poll(log).toMatch(/\(import\) running\n$/);

  const session = await app.page.context().newCDPSession(app.page);
  session.send('Page.crash').catch(() => {});
  await expect.poll(log).toContain("The page's process has gone");
  await expect.poll(activeTitle).toBe('Colophon');
  // "Try again" is the first link of the error screen.
  await expect
    .poll(
      () => {
        if (activeTitle() === 'Colophon') press('Tab', 'Return', 'shift+Tab');
        return activeTitle();
      },
      { intervals: [20_000] },
    )
    .toMatch(/ – Colophon$/);

  await answerBox(() => press('ctrl+q'), 'Escape');
  await backInApp();
  expect([app.isRunning, log().includes('cancelled')]).toEqual([true, false]);
  await answerBox(() => press('ctrl+q'), 'Tab', 'space');
  await expect.poll(() => app.process.exitCode).toBe(0);
  expect(log()).toMatch(/\(import\) cancelled[^]*Colophon quit/);
  expect(log()).not.toContain('The page did not connect');
  await lock[Symbol.asyncDispose]();
  expect(JSON.parse((await runCli(join(app.folder, 'new'), ['datasets', '--json'])).stdout)).toEqual([]);
});

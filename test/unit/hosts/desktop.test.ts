import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { waitForFileLock } from '#main/system/file-lock.ts';
import type { Host } from '#renderer/host/host.ts';
import { testApp } from '#test/support/test-app.ts';
import { isPrevented, launch, launchMain } from './electron-double.ts';
import { people, scratch } from '#test/support/scratch.ts';

type Launch = Awaited<ReturnType<typeof launch>>;
type Main = Awaited<ReturnType<typeof launchMain>>;

const APP = 'app://colophon/';
const eventually = <Result>(check: () => Result) => vi.waitFor(check, { interval: 5, timeout: 20_000 });
const folderOf = async (host: Host) => (await host.client.call('workspace.info', {})).folder;
const follow = ({ window }: Main, link: string) =>
  isPrevented(window.webContents, 'will-navigate', { url: APP + link });

function newFolder(parent: string, name: string) {
  mkdirSync(join(parent, name), { recursive: true });
  return join(parent, name);
}

async function errorScreen({ window, fetchPage }: Main) {
  await eventually(() => expect(window.url).not.toBe(APP));
  return (await fetchPage()).text();
}

/** Waits for the page that `action` has the window load. */
async function nextPage({ window, loadPage }: Main, action: () => unknown) {
  window.loadURL.mockClear();
  action();
  await eventually(() => expect(window.loadURL).toHaveBeenCalledWith(APP));
  return loadPage();
}

function chooseWorkspace({ electron, clickMenu }: Main, folder: string) {
  electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: [folder] });
  clickMenu('Open Workspace…');
}

/** Answers the next message box, which `action` brings up, and returns it. */
async function answer({ electron: { dialog } }: Main, button: string, action: () => unknown) {
  dialog.showMessageBox.mockReset();
  dialog.showMessageBox.mockImplementation(async (_, { buttons = ['OK'] }) => ({ response: buttons.indexOf(button) }));
  action();
  await eventually(() => expect(dialog.showMessageBox).toHaveBeenCalledOnce());
  await new Promise(setImmediate);
  return dialog.showMessageBox.mock.lastCall![1];
}

/** An import that cannot finish until it is released, as another holder has the workspace's write lock. */
async function heldJob({ host, cli }: Launch) {
  const lock = await waitForFileLock(join(newFolder(cli.workspace, 'locks'), 'write'), 'exclusive');
  const release = async () => lock[Symbol.asyncDispose]();
  onTestFinished(release);
  const files = [{ file: { path: cli.write('people.csv', people) } }];
  const outcome = host.client.call('import.run', { files }).catch((error: unknown) => error);
  await eventually(async () => expect(await host.client.call('job.list', {})).toMatchObject([{ status: 'running' }]));
  return { release, outcome };
}

describe('opening from the system', () => {
  test('what the app was started with reaches the page once, whenever it listens', async () => {
    const cli = scratch();
    const [a, b, c] = ['a.csv', 'b #1.csv', 'c.csv'].map((name) => cli.write(name, people)) as [string, string, string];
    const { host } = await launch(
      {
        args: ['--no-sandbox', relative('.', a), pathToFileURL(b).href],
        beforeReady: (app) => expect(isPrevented(app, 'open-file', {}, c)).toBe(true),
      },
      cli,
    );
    const listener = vi.fn();
    host.onOpen(listener);
    host.onOpen(listener);
    await folderOf(host);
    expect(listener.mock.calls).toEqual([[{ files: [{ path: a }, { path: b }, { path: c }] }]]);
  });

  test('later instances quit, and the first comes to the front with all of their files', async () => {
    const { electron, window, host, cli } = await launch();
    const listener = vi.fn();
    host.onOpen(listener);
    const second = await launchMain(cli.folder, { hasLock: false, args: [cli.write('a.csv', people)] });
    expect([second.electron.app.quit.mock.calls.length, second.window]).toEqual([1, undefined]);

    const [data] = second.electron.app.requestSingleInstanceLock.mock.lastCall!;
    for (const told of [data, { paths: [cli.write('b.csv', people)] }, undefined])
      electron.app.emit('second-instance', {}, [], '/', told);
    const files = ['a.csv', 'b.csv'].map((name) => ({ path: join(cli.folder, name) }));
    await eventually(() => expect(listener.mock.calls).toEqual([[{ files }]]));
    expect(window.restore).toHaveBeenCalled();
    expect(window.focus).toHaveBeenCalled();
  });

  test('a folder is opened if it is a workspace, and otherwise read', async () => {
    const cli = scratch();
    const [data, other] = [newFolder(cli.folder, 'data'), newFolder(cli.folder, 'other')];
    cli.write('other/workspace.sqlite', '');
    const main = await launch({ args: [data] }, cli);
    expect(await new Promise(main.host.onOpen)).toEqual({ folder: { name: 'data', path: data } });
    const page = await nextPage(main, () => isPrevented(main.electron.app, 'open-file', {}, other));
    await expect(folderOf(page)).rejects.toMatchObject({ failure: { code: 'bad-workspace' } });
    expect(main.menuItem('Open Recent').submenu![0]!.label).toBe(other);
  });
});

test('a draft that the page sends as the app quits is kept', async () => {
  const main = await launch();
  await main.host.client.call('example.open', {});
  // A sweep holds this lock, so the draft is still waiting when the app quits.
  const sweep = await waitForFileLock(join(main.cli.workspace, 'locks', 'read'), 'exclusive');
  main.host.client.call('draft.save', { project: null, script: 'USE' }).catch(() => {});
  await expect(main.host.client.call('absent' as 'job.list', {})).rejects.toThrow('no command');
  await Promise.all([main.quit(), sweep[Symbol.asyncDispose]()]);
  const drafts = join(main.cli.workspace, 'drafts');
  expect(readdirSync(drafts).map((name) => readFileSync(join(drafts, name), 'utf8'))).toEqual(['USE']);
});

describe('workspaces', () => {
  test('a start and a quit change no file of the workspace', async () => {
    const app = testApp();
    await app.import('people.csv', people);
    await app.settle();
    const stamps = () =>
      ['.', ...readdirSync(app.folder, { recursive: true, encoding: 'utf8' })].map((name) => [
        name,
        statSync(join(app.folder, name)).mtimeMs,
      ]);
    await app.call('dataset.list');
    const before = stamps();
    const { host, quit } = await launch({ args: [app.folder] });
    expect(await host.client.call('dataset.list', {})).toHaveLength(1);
    await quit();
    expect(stamps()).toEqual(before);
  });

  test('a switch drops the old page, is remembered, and is undone from the recent list', async () => {
    const first = await launch();
    const { cli } = first;
    const other = newFolder(cli.folder, 'R&D');
    expect(await folderOf(await nextPage(first, () => chooseWorkspace(first, other)))).toBe(other);
    await expect(folderOf(first.host)).rejects.toThrow('connection');
    await first.quit();

    vi.stubEnv('COLOPHON_WORKSPACE', '');
    newFolder(cli.folder, 'workspace');
    const second = await launchMain(cli.folder);
    expect(await folderOf(second.loadPage())).toBe(other);
    const recent = () =>
      second
        .menuItem('Open Recent')
        .submenu!.slice(0, -2)
        .map(({ label }) => label);
    expect(recent()).toEqual([other.replace('&', '&&'), cli.workspace]);
    expect(await folderOf(await nextPage(second, () => second.clickMenu(cli.workspace)))).toBe(cli.workspace);
    second.clickMenu('Clear the List');
    expect(recent()).toEqual([cli.workspace]);
  });

  test('a folder that has gone, or that holds other files, is not taken without a word', async () => {
    const main = await launch();
    const { cli, host } = main;
    const gone = await answer(main, 'OK', () => chooseWorkspace(main, join(cli.folder, 'gone')));
    expect(gone.detail).toContain('is missing');
    const used = await answer(main, 'Cancel', () => chooseWorkspace(main, cli.folder));
    expect(used.message).toBe('This folder is not a workspace.');
    expect(await folderOf(host)).toBe(cli.workspace);
    const page = await nextPage(main, () =>
      answer(main, 'Make a Workspace Here', () => chooseWorkspace(main, cli.folder)),
    );
    expect(await folderOf(page)).toBe(cli.folder);
  });

  test('a last workspace that has gone gives an error screen, and no empty one in its place', async () => {
    const first = await launch();
    const drive = newFolder(first.cli.folder, 'drive & co');
    await folderOf(await nextPage(first, () => chooseWorkspace(first, drive)));
    await first.quit();
    rmSync(drive, { recursive: true });

    vi.stubEnv('COLOPHON_WORKSPACE', '');
    const second = await launchMain(first.cli.folder);
    expect(await errorScreen(second)).toContain('drive &#38; co is missing');
    await expect(folderOf(second.loadPage())).rejects.toThrow('connection');
    expect(existsSync(drive)).toBe(false);
    mkdirSync(drive);
    expect(await folderOf(await nextPage(second, () => follow(second, 'retry')))).toBe(drive);
  });

  test('a workspace that is a file gives an error screen that leads to another', async () => {
    const cli = scratch();
    cli.write('workspace', '');
    const main = await launch({}, cli);
    expect(await errorScreen(main)).toContain('is a file, not a folder');
    const other = newFolder(cli.folder, 'other');
    main.electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: [other] });
    expect(await folderOf(await nextPage(main, () => follow(main, 'open-workspace')))).toBe(other);
  });
});

describe('with a job running', () => {
  test('quitting and switching can be called off, and nothing is asked once it has ended', async () => {
    const main = await launch();
    const { release, outcome } = await heldJob(main);
    const asked = await answer(main, 'Keep Working', main.electron.app.quit);
    expect(asked).toMatchObject({ message: 'A job is still running.', detail: expect.stringContaining('people.csv') });
    await answer(main, 'Keep Working', () => chooseWorkspace(main, newFolder(main.cli.folder, 'other')));
    await release();
    expect(await outcome).toMatchObject([{ rowCount: 2 }]);

    main.electron.dialog.showMessageBox.mockClear();
    await main.quit();
    expect(main.electron.dialog.showMessageBox).not.toHaveBeenCalled();
  });

  test.each([
    ['Quit Anyway', (main: Launch) => main.window.close()],
    ['Switch Anyway', (main: Launch) => chooseWorkspace(main, newFolder(main.cli.folder, 'other'))],
  ])('"%s" cancels it and leaves nothing behind', async (button, action) => {
    const main = await launch();
    const { outcome } = await heldJob(main);
    await answer(main, button, () => action(main));
    expect(await outcome).toBeInstanceOf(Error);
    await main.quit();
    expect(readdirSync(main.cli.workspace)).toEqual(['locks']);
    expect(readFileSync(main.logPath, 'utf8')).toMatch(/\(import\) cancelled\n.* Colophon quit\n$/);
  });
});

describe('the window', () => {
  const laptop = { x: 0, y: 25, width: 1440, height: 875 };
  const monitor = { x: 1440, y: 0, width: 2560, height: 1440 };

  test('comes back as it was left, and onto the main display when its own has gone', async () => {
    const first = await launch({ displays: [laptop, monitor] });
    expect(first.window.bounds).toEqual({ x: 40, y: 33, width: 1360, height: 860 });
    const moved = { x: 1600, y: 100, width: 2000, height: 1200 };
    first.window.bounds = moved;
    first.window.maximize();
    await first.quit();

    const second = await launch({ displays: [laptop, monitor] }, first.cli);
    expect([second.window.bounds, second.window.isMaximized()]).toEqual([moved, false]);
    second.window.emit('ready-to-show');
    expect([second.window.isMaximized(), second.window.show.mock.calls.length]).toEqual([true, 1]);
    await second.quit();

    expect((await launch({ displays: [laptop] }, first.cli)).window.bounds).toEqual(laptop);
  });

  test('fits a small display, whatever the preferences hold', async () => {
    const cli = scratch();
    writeFileSync(join(newFolder(cli.folder, 'profile/userData'), 'desktop.json'), '{"window":{"bounds":');
    const { window } = await launch({ displays: [{ x: 0, y: 0, width: 1280, height: 680 }] }, cli);
    expect(window.options).toMatchObject({ x: 0, y: 0, width: 1280, height: 680, minHeight: 680 });
  });
});

describe('in place of a blank window', () => {
  test('a failed load or preload gives an error screen, and a failure of that a native box', async () => {
    const main = await launch();
    const { webContents: contents } = main.window;
    contents.emit('did-fail-load', {}, -3, 'ERR_ABORTED', APP, true);
    await new Promise(setImmediate);
    expect(main.window.url).toBe(APP);

    contents.emit('did-fail-load', {}, -2, 'ERR_FAILED', APP, true);
    expect(await errorScreen(main)).toContain('could not show its window');
    expect(follow(main, 'show-log')).toBe(true);
    expect(main.electron.shell.showItemInFolder).toHaveBeenCalledWith(main.logPath);

    await nextPage(main, () => follow(main, 'retry'));
    contents.emit('preload-error', {}, 'preload.cjs', new Error('broken'));
    expect(await errorScreen(main)).toContain('could not show its window');
    expect(main.electron.dialog.showErrorBox).not.toHaveBeenCalled();
    contents.emit('render-process-gone', {}, { reason: 'launch-failed', exitCode: 1 });
    expect(main.electron.dialog.showErrorBox.mock.lastCall![1]).toContain(main.logPath);
  });

  test('a page whose script never starts gives an error screen, and one that is only slow does not', async () => {
    const main = await launch();
    const { webContents: contents } = main.window;
    async function finishLoading(milliseconds = 0) {
      vi.useFakeTimers({ toFake: ['setTimeout'] });
      contents.emit('did-finish-load');
      vi.advanceTimersByTime(milliseconds).useRealTimers();
      for (let turn = 0; turn < 3; turn += 1) await new Promise(setImmediate);
    }
    await finishLoading();
    await main.window.loadURL(APP);
    contents.executeJavaScript.mockReturnValueOnce(new Promise(() => {}));
    await finishLoading(3_600_000);
    expect(main.window.url).toBe(APP);
    await finishLoading();
    expect(await errorScreen(main)).toContain('could not show its window');
  });

  test('a crash gives an error screen, and the running job carries on', async () => {
    const main = await launch();
    const { release } = await heldJob(main);
    main.window.webContents.emit('render-process-gone', {}, { reason: 'oom', exitCode: 5 });
    expect(await errorScreen(main)).toContain('The window ran out of memory');
    const { client } = await nextPage(main, () => follow(main, 'retry'));
    await release();
    await eventually(async () => expect(await client.call('dataset.list', {})).toMatchObject([{ rowCount: 2 }]));
  });

  test('a page that hangs can be stopped, and the question goes if it recovers', async () => {
    const main = await launch();
    const { webContents: contents } = main.window;
    main.electron.dialog.showMessageBox.mockImplementation(
      (_, { signal, cancelId }) => new Promise((resolve) => (signal.onabort = () => resolve({ response: cancelId }))),
    );
    contents.emit('unresponsive');
    contents.emit('unresponsive');
    contents.emit('responsive');
    await folderOf(main.host);
    expect([main.electron.dialog.showMessageBox.mock.calls.length, main.window.url]).toEqual([1, APP]);

    await answer(main, 'Stop the Window', () => contents.emit('unresponsive'));
    expect(await errorScreen(main)).toContain('The window was stopped');
  });
});

describe('the log file', () => {
  test('says what failed and where, and quotes neither values nor names', async () => {
    const { host, cli, lastResort, logPath } = await launch();
    const file = { path: cli.write('SECRET.csv', 'SECRET_id\nSECRET\n') };
    const options = { types: [{ column: 'SECRET_id', type: 'integer' as const }] };
    await expect(host.client.call('import.run', { files: [{ file, options }] })).rejects.toThrow('SECRET');
    lastResort.emit('uncaughtExceptionMonitor', new TypeError('SECRET\n    at SECRET:1:1'));
    lastResort.emit('unhandledRejection', 'SECRET');
    const text = readFileSync(logPath, 'utf8');
    expect(text).toMatch(/started on[^]*\(import\) failed: [^]*TypeError\n +at .*desktop\.test[^]*Unhandled rejection/);
    expect(text).not.toContain('SECRET');
  });

  test('keeps two files of half a megabyte', async () => {
    const { lastResort, logPath } = await launch();
    const error = Object.assign(new Error('x'), { stack: `Error: x\n${'    at f (file.js:1:1)\n'.repeat(1000)}` });
    for (let count = 0; count < 100; count++) lastResort.emit('unhandledRejection', error);
    const sizes = readdirSync(dirname(logPath)).map((name) => statSync(join(dirname(logPath), name)).size);
    expect(sizes).toHaveLength(2);
    expect(Math.max(...sizes)).toBeLessThan(530_000);
  });
});

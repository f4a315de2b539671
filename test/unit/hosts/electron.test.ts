import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { expect, test, vi } from 'vitest';
import { isPrevented, launch } from './electron-double.ts';
import { people } from '#test/support/scratch.ts';

test('a chosen file is imported, read and exported through the main and preload bundles', async () => {
  const { electron, host, cli } = await launch();
  const view = { source: { kind: 'dataset', dataset: 'people.csv' } } as const;
  electron.dialog.showOpenDialog.mockResolvedValue({ canceled: false, filePaths: [cli.write('people.csv', people)] });
  await host.client.call('import.run', { files: (await host.pickFiles()).map((file) => ({ file })) });

  const zips: unknown[] = [];
  await host.client.call(
    'rows.read',
    { view },
    {
      onEvent(event) {
        if (event.kind === 'batch') zips.push(...tableFromIPC(event.bytes).getChildAt(2)!);
      },
    },
  );
  expect(zips).toEqual(['00501', '10001']);

  electron.dialog.showSaveDialog.mockResolvedValue({ canceled: false, filePath: join(cli.folder, 'out.csv') });
  const { path } = (await host.pickExportTarget('people.csv'))!;
  expect(electron.dialog.showSaveDialog.mock.lastCall![1].defaultPath).toBe(join(cli.folder, 'people.csv'));
  await host.client.call('export.run', { view, path });
  expect(readFileSync(join(cli.folder, 'out.csv'), 'utf8')).toContain('1,Zoë,00501');
  expect(await cli.json('datasets')).toMatchObject([{ name: 'people.csv', rowCount: 2 }]);
  await expect(host.client.call('dataset.describe', { dataset: 'absent' })).rejects.toMatchObject({
    failure: { code: 'not-found' },
  });
});

test('a cancelled dialog chooses nothing', async () => {
  const { electron, host } = await launch();
  electron.dialog.showOpenDialog.mockResolvedValue({ canceled: true, filePaths: [] });
  electron.dialog.showSaveDialog.mockResolvedValue({ canceled: true, filePath: '' });
  expect([await host.pickFiles(), await host.pickExportTarget('a.csv')]).toEqual([[], null]);
});

test('a name that is typed without its ending gets one, and replaces a file only when the user agrees', async () => {
  const { electron, host, cli } = await launch();
  const pick = async (typed: string) => {
    electron.dialog.showSaveDialog.mockResolvedValue({ canceled: false, filePath: join(cli.folder, typed) });
    return (await host.pickExportTarget('a.csv'))?.path.slice(cli.folder.length + 1);
  };
  expect([await pick('report 1.2'), await pick('report.XLSX')]).toEqual(['report 1.2.csv', 'report.XLSX']);
  cli.write('old.csv', people);
  electron.dialog.showMessageBox.mockResolvedValueOnce({ response: 0 }).mockResolvedValueOnce({ response: 1 });
  expect([await pick('old'), await pick('old')]).toEqual([undefined, 'old.csv']);
  electron.dialog.showMessageBox.mockResolvedValue({ response: 0 });
  expect(await pick('old.csv')).toBe(process.platform === 'linux' ? undefined : 'old.csv');
});

test('a right click offers editing in a field, copying on selected text, and nothing elsewhere', async () => {
  const { electron, window } = await launch();
  function offered(isEditable: boolean, selectionText: string) {
    const build = electron.Menu.buildFromTemplate.mockClear();
    const editFlags = { canCut: selectionText !== '', canCopy: selectionText !== '', canPaste: true };
    window.webContents.emit('context-menu', {}, { isEditable, selectionText, editFlags });
    const shown = build.mock.results.flatMap(({ value }) => (value.popup.mock.calls.length > 0 ? value : []));
    return shown.filter(({ enabled }) => enabled).map(({ role }) => role);
  }
  expect(offered(true, 'text')).toEqual(['cut', 'copy', 'paste']);
  expect([offered(true, ''), offered(false, 'text'), offered(false, '')]).toEqual([['paste'], ['copy'], []]);
});

test('a dropped file is read where it lies, and one that is on no disk is refused', async () => {
  const { host, cli } = await launch();
  const path = cli.write('people.csv', people);
  expect(await host.adoptFiles([new File([], 'people.csv')])).toEqual([{ path }]);
  await expect(host.adoptFiles([new File([], 'attachment.csv')])).rejects.toThrow('not a file on this computer');
});

test('menu choices reach the page until it stops listening', async () => {
  const { host, clickMenu } = await launch();
  const listener = vi.fn();
  const stop = host.onMenu(listener);
  clickMenu('Import Files…');
  stop();
  clickMenu('Jobs');
  expect(listener.mock.calls).toEqual([['import-files']]);
});

test('any other page gets no commands and no dialogs', async () => {
  const stranger = (await launch()).loadPage('app://colophon.elsewhere/');
  await expect(stranger.client.call('dataset.list', {})).rejects.toThrow('connection');
  await expect(stranger.pickFiles()).rejects.toThrow('Only the Colophon window');
});

test('the window is sandboxed, stays on its page and may only write to the clipboard', async () => {
  const { electron, window } = await launch();
  expect(window.options.webPreferences).toMatchObject({ sandbox: true, contextIsolation: true, spellcheck: false });
  expect(window.webContents.setWindowOpenHandler.mock.lastCall![0]()).toEqual({ action: 'deny' });

  const urls = [window.url, 'file:///dropped.csv', `${window.url}assets/`];
  expect(urls.map((url) => isPrevented(window.webContents, 'will-navigate', { url }))).toEqual([false, true, true]);

  const { setPermissionCheckHandler, setPermissionRequestHandler } = electron.session.defaultSession;
  for (const [permission, granted] of Object.entries({ 'clipboard-sanitized-write': true, media: false })) {
    const answer = vi.fn();
    setPermissionRequestHandler.mock.lastCall![0](null, permission, answer, { requestingUrl: window.url });
    expect(answer).toHaveBeenCalledWith(granted);
    expect(setPermissionCheckHandler.mock.lastCall![0](null, permission, window.url)).toBe(granted);
  }
});

test('the custom protocol serves the page with its policy, and nothing outside it', async () => {
  const { window, fetchPage } = await launch();
  const page = await fetchPage();
  expect(await page.text()).toContain('<script type="module"');
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  expect((await fetchPage(`${window.url}..%2fnode%2felectron.js`)).status).toBe(404);
});

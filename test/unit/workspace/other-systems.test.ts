import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { safeFileName } from '#main/hosts/safe-file-name.ts';
import { testApp } from '#test/support/test-app.ts';

/** The error that the system gives for a call on a path, if any. */
const system = vi.hoisted(() => ({ refuse: (_call: string, _path: string): string | false => false }));

vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof import('node:fs/promises')>();
  const guarded =
    <Args extends unknown[], Result>(call: string, work: (path: string, ...args: Args) => Promise<Result>) =>
    async (path: string, ...args: Args) => {
      const code = system.refuse(call, path);
      if (code) throw Object.assign(new Error(code), { code, path });
      return work(path, ...args);
    };
  const open = async (path: string, ...args: [string?, number?]) => {
    const file = await real.open(path, ...args);
    const sync = file.sync.bind(file);
    return Object.assign(file, { sync: () => guarded(args[0] === 'r' ? 'sync folder' : 'sync', sync)(path) });
  };
  return { ...real, open: guarded('open', open), rename: guarded('rename', real.rename), rm: guarded('rm', real.rm) };
});

const { platform } = process;
const pretend = (value: string) => Object.defineProperty(process, 'platform', { value });
afterEach(() => {
  pretend(platform);
  system.refuse = () => false;
});

/** The engines are loaded first, as they choose their binaries by the platform. */
async function appOnWindows() {
  const app = testApp();
  await app.import('a.csv', 'n\n1\n');
  pretend('win32');
  return app;
}

test('on Windows, a write waits for a scanner to let go of each file', async () => {
  const app = await appOnWindows();
  const scanned = new Set<string>();
  system.refuse = (call, path) =>
    call !== 'open' && call !== 'sync' && !scanned.has(path) && scanned.add(path) && 'EPERM';
  await app.import('b.csv', 'n\n2\n');
  await app.call('export.run', {
    view: { source: { kind: 'dataset', dataset: 'b.csv' } },
    path: join(app.root, 'b2.csv'),
  });
  expect(await app.rows('USE "b.csv";')).toEqual([{ n: 2 }]);
  expect(readdirSync(app.root).sort()).toEqual(['a.csv', 'b.csv', 'b2.csv', 'workspace']);
});

test.each(['open', 'rename'])('on Windows, a file that Excel has open is named when its %s fails', async (failing) => {
  const app = await appOnWindows();
  const path = app.file('open.csv', 'earlier');
  system.refuse = (call, refused) => call === failing && refused.includes('open.csv') && 'EBUSY';
  const stages = [];
  const view = { source: { kind: 'dataset', dataset: 'a.csv' } };
  await expect(
    app.call('export.run', { view, path }, { onEvent: ({ stage }) => void stages.push(stage) }),
  ).rejects.toMatchObject({
    failure: {
      message: expect.stringContaining(`${path} cannot be replaced`),
      hint: expect.stringContaining('Close it'),
    },
  });
  expect(stages.includes('Writing rows')).toBe(failing === 'rename');
  expect(readFileSync(path, 'utf8')).toBe('earlier');
});

test('a share that cannot sync a folder can hold a workspace', async () => {
  const app = testApp();
  system.refuse = (call) => call === 'sync folder' && 'EINVAL';
  await app.import('a.csv', 'n\n1\n');
  expect(await app.rows('USE "a.csv";')).toEqual([{ n: 1 }]);
});

test("no spelling of a workspace's own file is saved over, and Finder's file does not fill a folder", async () => {
  const app = testApp();
  await app.import('a.csv', 'n\n1\n');
  const view = { source: { kind: 'dataset', dataset: 'a.csv' } };
  await expect(app.call('export.run', { view, path: join(app.folder, 'Audit.jsonl') })).rejects.toThrow(
    'own data files',
  );

  const [path, folder] = [join(app.root, 'backup.zip'), join(app.root, 'restored')];
  await app.call('backup.create', { path });
  mkdirSync(folder);
  writeFileSync(join(folder, '.DS_Store'), '');
  expect(await app.call('backup.restore', { file: { path }, folder })).toMatchObject({ datasets: 1 });
});

test('on Windows, no name becomes a device, a stream or a folder', () => {
  pretend('win32');
  expect(['NUL', 'con.csv', 'contacts.csv', 'a:b', '..\\a', 'Inc.'].map(safeFileName)).toEqual([
    '_NUL',
    '_con.csv',
    'contacts.csv',
    'a_b',
    '.._a',
    'Inc_',
  ]);
});

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '#main/engine/engine.ts';
import { toUserError } from '#main/features/to-user-error.ts';
import { sql } from '#shared/sql.ts';
import { connectTo, program, serving } from '#test/support/command-line.ts';
import { testApp } from '#test/support/test-app.ts';
import { manyRows } from '#test/support/scratch.ts';
import { IS_LONG, randomFrom } from './random.ts';
import { leftovers, stateOf } from './state.ts';
import { scenarioNames } from './scenarios.ts';
import { inputOf, scenarioRunner } from './run-scenario.ts';

// Each server runs in a mount namespace of its own, which needs no privilege where Linux allows user namespaces.
// Its disk is then really small or really read-only, also for root. Elsewhere these tests are skipped.
const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'small', tmpdir()]).status === 0;

/** `mount` is a shell command on the folder "$0". `inside` gives a path as the server sees it. */
async function serveOn(mount, folder, workspace) {
  const serve = [process.execPath, program, '-w', workspace, 'serve'];
  const child = spawn('unshare', ['-rm', 'sh', '-c', `${mount} && exec "$@"`, folder, ...serve]);
  const server = await serving(child);
  onTestFinished(() => server.stop().then(() => undefined));
  return { client: (await connectTo(server.url)).client, inside: (path) => `/proc/${child.pid}/root${path}` };
}

// The small disk starts empty, so it cannot hold the workspace that is to be rescued.
test
  .skipIf(!canMount)
  .each(IS_LONG ? scenarioNames.filter((scenario) => scenario !== 'rescue') : (['rows', 'dataflows'] as const))(
  'a write says that the disk is full, changes nothing and leaves nothing: %s',
  { timeout: 1_800_000 },
  async (scenario) => {
    const place = await scenarioRunner(scenario).newPlace();
    const mount = 'mount -t tmpfs -o size=6m small "$0" && mkdir "$0/out"';
    const { client, inside } = await serveOn(mount, place.folder, place.workspace);
    const seen = { workspace: inside(place.workspace), out: inside(place.out) };
    const filler = inside(join(place.folder, 'filler'));
    const random = randomFrom();
    const leaveFree = (bytes) => {
      const { bavail, bsize } = statfsSync(inside(place.folder));
      writeFileSync(filler, Buffer.alloc(Math.max(0, bavail * bsize - bytes)));
    };

    for (const step of place.steps) {
      const [name, input] = [step[0], await inputOf(client, step)];
      if (!IS_LONG && random() > 0.2) {
        await client.call(name, input);
        continue;
      }
      const state = await stateOf(client, seen);
      // From nothing to nearly a catalog, so that staging, the audit log and the save each get their turn to fail.
      leaveFree(
        ['draft.save', 'arrangement.save', 'export.run', 'export.runSaved', 'project.export'].includes(name)
          ? 0
          : 4096 * Math.floor(random() ** 3 * 30),
      );
      await expect(client.call(name, input), name).rejects.toThrow('disk is full');
      rmSync(filler);
      expect(await stateOf(client, seen), name).toEqual(state);
      await client.call(name, input);
    }
    expect((await client.call('workspace.check', {})).problems).toEqual([]);
    const [own] = readdirSync(join(seen.workspace, 'tmp'));
    expect((await leftovers(seen)).sort()).toEqual([own, `${own}.lock`, 'tmp']);
    expect(readdirSync(join(seen.workspace, 'tmp', own)).filter((name) => name !== 'elsewhere.txt')).toEqual([]);
  },
);

test.skipIf(!canMount || !IS_LONG)(
  'a cross join that fills the disk is stopped, and gives the space back',
  async () => {
    const app = testApp();
    const folder = join(app.root, 'disk');
    mkdirSync(folder);
    const { client, inside } = await serveOn('mount -t tmpfs -o size=40m small "$0"', folder, join(folder, 'w'));
    await client.call('import.run', { files: [{ file: { path: app.file('t', manyRows(4000)) } }] });
    const view = { source: { kind: 'script', script: 'USE t; CROSS JOIN WITH t AS b;' } };
    await expect(client.call('export.run', { view, path: join(folder, 'all.csv') })).rejects.toThrow('disk is full');
    const { bavail, blocks } = statfsSync(inside(folder));
    expect(bavail / blocks).toBeGreaterThan(0.95);
  },
);

test.skipIf(!canMount)('a query is stopped while the disk still has some room', async () => {
  const { root } = testApp();
  const holder = spawn('unshare', ['-rm', 'sh', '-c', 'mount -t tmpfs -o size=2m small "$0" && echo && cat', root]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, 'data');
  const disk = `/proc/${holder.pid}/root${root}`;
  const engine = new Engine(async () => disk);
  const controller = new AbortController();
  onTestFinished(() => (controller.abort(), engine.close()));
  const onProgress = () => writeFileSync(join(disk, 'filler'), Buffer.alloc(1_950_000));
  const endless = engine.count(sql`SELECT sum(hash(range)) FROM range(1e15::BIGINT)`, {
    signal: controller.signal,
    onProgress,
  });
  expect((await endless.catch(toUserError)).message).toContain('disk is full');
});

test.skipIf(!canMount)(
  'a read-only workspace refuses writes plainly, and can be read, exported and backed up',
  async () => {
    const app = testApp();
    // In its namespace, the server runs as root.
    await app.reopen('root');
    await app.import('t', 'a\n1\n');
    await app.reopen('root');
    const mount = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"';
    const { client } = await serveOn(mount, app.folder, app.folder);
    const out = join(app.root, 'out');
    mkdirSync(out);
    const before = await stateOf(client, { out });
    expect(before['dataset t'][0]).toEqual(['{"a":1}']);
    const view = { source: { kind: 'dataset', dataset: 't' } };
    for (const [name, input] of [
      ['property.set', { dataset: 't', attribute: null, key: 'k', value: 'v' }],
      ['import.run', { files: [{ file: { path: app.file('u', 'a\n2\n') } }] }],
      ['rows.edit', { dataset: 't', deletes: [{ key: '1:0' }] }],
      ['draft.save', { project: null, script: 'x' }],
      ['export.run', { view, path: join(app.folder, 't.csv') }],
    ])
      await expect(client.call(name, input), name).rejects.toThrow(/read-only/);
    expect(await stateOf(client, { out })).toEqual(before);
    await client.call('export.run', { view, path: join(out, 't.csv') });
    await client.call('backup.create', { path: join(out, 'b.zip') });
    expect(readdirSync(out)).toEqual(['b.zip', 't.csv']);
  },
);

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { CatalogFiles } from '#main/store/workspace/catalog-files.ts';
import { ZipFile } from 'yazl';
import { pick, testApp } from '#test/support/test-app.ts';
import { scratch } from '#test/support/scratch.ts';
import { randomFrom } from './random.ts';
import { leftovers, withApp } from './state.ts';

function flipBit(path, fraction) {
  const bytes = readFileSync(path);
  bytes[Math.floor(fraction * bytes.length)] ^= 1;
  writeFileSync(path, bytes);
  return bytes;
}

async function withData() {
  const app = testApp();
  await app.import('t', 'a,b\n1,secret\n2,y\n');
  const [segment] = readdirSync(join(app.folder, 'segments'));
  await app.import('u', 'a\n3\n');
  await app.tag('t', 'privacy', 'P4', 'b');
  const inside = (...path) => join(app.folder, ...path);
  const [catalog, copy] = [inside('workspace.sqlite'), inside('workspace.copy.sqlite')];
  const [zip, restored] = [join(app.root, 'b.zip'), join(app.root, 'restored')];
  const restore = (path = zip, folder = restored) => app.call('backup.restore', { file: { path }, folder });
  return { ...app, catalog, copy, segment, segmentPath: inside('segments', segment), zip, restored, restore };
}

describe('a damaged catalog', () => {
  test('is noticed whichever bit has changed, is never overwritten, and its copy loses nothing', async () => {
    const app = await withData();
    const [good, random] = [readFileSync(app.catalog), randomFrom()];
    let damaged;
    for (const fraction of [0, 0.999_999, ...Array.from({ length: 20 }, random)]) {
      writeFileSync(app.catalog, good);
      damaged = flipBit(app.catalog, fraction);
      await expect(app.tag('t', 'k', 'v')).rejects.toThrow('workspace.sqlite, is damaged');
      await expect(app.call('dataset.list')).rejects.toThrow('is damaged');
    }
    expect(await app.call('recovery.plan')).toMatchObject({ copy: { datasets: 2, lost: [] } });
    const { keptAs } = await app.call('recovery.run');
    expect(readFileSync(join(app.folder, keptAs)).equals(damaged)).toBe(true);
    expect(readFileSync(app.catalog).equals(good)).toBe(true);
    expect(await app.call('workspace.check')).toMatchObject({ datasets: 2, problems: [] });
    expect((await app.call('audit.list')).events[0].summary).toMatch(/^Recovered/);
    expect(await app.call('recovery.plan')).toBeNull();
    await expect(app.call('recovery.run')).rejects.toThrow('not damaged');
  });

  test('whose copy has fallen behind says what would be lost, and only an admin may lose it', async () => {
    const app = await withData();
    const earlier = readFileSync(app.copy);
    await app.import('later', 'a\n1\n');
    await app.tag('u', 'privacy', 'P3');
    await app.call('rows.edit', {
      dataset: 't',
      updates: [{ row: { key: '1:0' }, values: [{ attribute: 'b', text: 'z' }] }],
    });
    await app.call('history.undo', { dataset: 't' });
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    vi.spyOn(CatalogFiles.prototype, 'save').mockRejectedValueOnce(new Error('no room'));
    await expect(app.import('never', 'a\n1\n')).rejects.toThrow('no room');
    writeFileSync(app.copy, earlier);
    rmSync(app.catalog);
    await app.reopen('visitor');
    expect((await app.call('recovery.plan')).copy.lost).toEqual([
      expect.stringMatching(/^"later": Import/),
      expect.stringMatching(/^"t": Edited/),
      expect.stringMatching(/^"t": Undid/),
      '1 change to properties, privacy levels, users or what is deleted',
      '1 other change to projects, labels, decisions, sources or names',
    ]);
    await expect(app.call('recovery.run')).rejects.toThrow('only an admin');
    await app.reopen();
    expect(await app.call('recovery.run')).toEqual({ keptAs: null });
    expect(await app.call('workspace.check')).toMatchObject({ datasets: 2, problems: [] });
  });

  test('has a copy that needs no swept segment, and keeps no erased one', async () => {
    const app = await withData();
    await app.call('rows.edit', { dataset: 't', deletes: [{ key: '1:0' }] });
    const earlier = readFileSync(app.copy);
    // The copy falls behind between the save and the sweep, as when a process dies there.
    const onEvent = ({ stage }) => (stage.startsWith('Waiting') ? writeFileSync(app.copy, earlier) : undefined);
    await app.call('history.erase', { dataset: 't' }, { onEvent });
    expect(existsSync(app.segmentPath)).toBe(false);
    flipBit(app.catalog, 0.5);
    await app.call('recovery.run');
    expect(await app.rows('USE t;')).toEqual([{ a: 2, b: 'y' }]);
  });

  test('with no good copy stays as it is, and a backup can still be restored', async () => {
    const app = await withData();
    await app.call('backup.create', { path: app.zip });
    const damaged = flipBit(app.catalog, 0.5);
    flipBit(app.copy, 0.5);
    expect(await app.call('recovery.plan')).toMatchObject({ copy: null });
    await expect(app.call('recovery.run')).rejects.toThrow('no good copy');
    expect(await app.restore()).toMatchObject({ datasets: 2 });
    expect(readFileSync(app.catalog).equals(damaged)).toBe(true);
  });
});

test('a missing or damaged segment is named by a query, a job, the check and a backup, and other datasets open', async () => {
  const app = await withData();
  const named = (fault) => `The segment ${app.segment} of "t" is ${fault}.`;
  const view = { source: { kind: 'dataset', dataset: 't' } };
  const exportIt = () => app.call('export.run', { view, path: join(app.root, 't.csv') });
  await exportIt();
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  // This leaves valid Parquet.
  writeFileSync(app.segmentPath, readFileSync(app.segmentPath, 'latin1').replaceAll('secret', 'secreT'), 'latin1');
  expect((await app.call('workspace.check')).problems).toEqual([named('damaged')]);
  await expect(app.call('backup.create', { path: app.zip })).rejects.toThrow(named('damaged'));
  await expect(exportIt()).rejects.toThrow(named('damaged'));
  await expect(app.call('project.run', { project: 'p' })).rejects.toThrow(named('damaged'));
  await expect(app.call('history.erase', { dataset: 't' })).rejects.toThrow(named('damaged'));
  await app.call('project.delete', { project: 'p' });
  rmSync(app.segmentPath);
  await app.reopen();
  await expect(app.page('USE u; JOIN WITH t AS t ON a == t.a;')).rejects.toThrow(named('missing'));
  await expect(exportIt()).rejects.toThrow(named('missing'));
  expect((await app.call('job.list'))[0].failure.message).toBe(named('missing'));
  expect(await app.rows('USE u;')).toEqual([{ a: 3 }]);
  await app.call('dataset.delete', { datasets: ['t'] });
  await app.call('backup.create', { path: app.zip });
  expect(await app.restore()).toMatchObject({ datasets: 1 });
});

describe('a backup', () => {
  test('is the workspace as of one save, although its segments are erased meanwhile', async () => {
    const app = await withData();
    await app.call('draft.save', { project: null, script: 'USE' });
    let erasing: Promise<unknown> | undefined;
    const onEvent = () => void (erasing ??= app.call('history.erase', { dataset: 't' }));
    await app.call('backup.create', { path: app.zip }, { onEvent });
    await erasing;
    expect(existsSync(app.segmentPath)).toBe(false);
    await app.restore();
    await withApp(app.restored, async (copy) => {
      expect(await copy.call('workspace.check', {})).toMatchObject({ datasets: 2, problems: [] });
      expect(await copy.call('property.list', {})).toEqual(await app.call('property.list'));
      expect(await copy.call('draft.get', { project: null })).toBe('USE');
      expect(pick((await copy.call('audit.list', {})).events, 'kind')).toEqual(['backup', 'level']);
    });
    expect(existsSync(join(app.restored, 'segments', app.segment))).toBe(true);
    expect(pick((await app.call('audit.list', { kind: 'backup' })).events, 'summary')).toEqual([
      `Restored b.zip to ${app.restored}`,
      expect.stringMatching(/^Backed up 2 datasets to .*b\.zip$/),
    ]);
  });

  test('replaces nothing, is for admins alone, and is restored whole or not at all', async () => {
    const app = await withData();
    await app.call('backup.create', { path: app.zip });
    await expect(app.call('backup.create', { path: app.zip })).rejects.toThrow('exists already');
    const late = join(app.root, 'late.zip');
    const onEvent = () => writeFileSync(late, 'mine');
    await expect(app.call('backup.create', { path: late }, { onEvent })).rejects.toThrow('exists already');
    expect(readFileSync(late, 'utf8')).toBe('mine');
    for (const folder of [app.folder, app.root, app.zip])
      await expect(app.restore(app.zip, folder)).rejects.toThrow('not an empty folder');
    await expect(app.restore(app.zip, join(app.folder, 'segments', 'x'))).rejects.toThrow('inside another');

    const whole = readFileSync(app.zip);
    const inSegment = app.file('flipped.zip', whole);
    flipBit(inSegment, whole.indexOf('PAR1') / whole.length + 1e-9);
    const hostile = new ZipFile();
    hostile.addBuffer(readFileSync(app.catalog), 'workspace.sqlite', { compress: false });
    hostile.addBuffer(Buffer.from('x'), 'aa/escaped');
    hostile.end();
    const withoutSegments = await buffer(hostile.outputStream);
    const escaping = Buffer.from(withoutSegments.toString('latin1').replaceAll('aa/escaped', '../escaped'), 'latin1');
    const others = [whole.subarray(0, -30), 'a,b\n', withoutSegments, escaping];
    for (const path of [inSegment, ...others.map((bytes, n) => app.file(`${n}.zip`, bytes))])
      await expect(app.restore(path)).rejects.toThrow('is damaged, or is not a backup');
    expect(readdirSync(app.root).filter((name) => /^(\.|restored|escaped)/.test(name))).toEqual([]);

    await app.call('user.save', { name: 'c', role: 'curator', clearance: 'P4', isNew: true });
    await app.call('user.save', { name: 'low', role: 'admin', clearance: 'P3', isNew: true });
    await app.reopen('c');
    await expect(app.restore()).rejects.toThrow('needs an admin');
    for (const user of ['c', 'low']) {
      await app.reopen(user);
      await expect(app.call('backup.create', { path: `${app.zip}2` })).rejects.toMatchObject({
        failure: { code: 'forbidden' },
      });
    }
    await app.reopen();
    expect(await leftovers({ workspace: app.folder, out: app.root })).toEqual([]);
  });
});

test('the command line recovers only when told to, backs up, and restores into a new workspace', async () => {
  const [app, cli] = [await withData(), scratch()];
  await app.reopen();
  cpSync(app.folder, cli.workspace, { recursive: true });
  flipBit(join(cli.workspace, 'workspace.sqlite'), 0.5);
  expect(await cli.run(['recover'])).toEqual({
    code: 1,
    stdout: expect.stringContaining('2 datasets'),
    stderr: expect.stringContaining('--yes'),
  });
  await cli.ok('recover', '--yes');
  await cli.ok('backup', 'create', 'b.zip');
  rmSync(cli.workspace, { recursive: true });
  mkdirSync(cli.workspace);
  expect(await cli.ok('backup', 'restore', 'b.zip', cli.workspace)).toMatch(/^Restored 2 datasets/);
  expect(await withApp(cli.workspace, (copy) => copy.call('workspace.check', {}))).toMatchObject({ datasets: 2 });
});

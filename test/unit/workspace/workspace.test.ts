import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openApp } from '#main/app.ts';
import { migrations } from '#main/store/catalog/migrations.ts';
import { CatalogFiles } from '#main/store/workspace/catalog-files.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const catalogOf = (app) => join(app.folder, 'workspace.sqlite');
const segmentsOf = (app) => readdirSync(join(app.folder, 'segments'));

function opened(workspace) {
  onTestFinished(() => workspace.close());
  return workspace;
}

describe('properties', () => {
  test('are added, changed, renamed and removed on a dataset or one attribute, and outlive a restart', async () => {
    const app = testApp();
    await app.import('t', 'a,b\n1,2\n');
    await app.tag('t', 'privacy', 'P3', 'b');
    await app.tag('t', ' country ', 'US');
    await app.tag('t', 'country', 'CA ');
    await app.tag('t', 'privacy', 'P1');
    await app.call('property.set', {
      dataset: 't',
      attribute: null,
      previousKey: 'country',
      key: 'origin',
      value: 'CA',
    });
    await app.call('property.unset', { dataset: 't', attribute: null, key: 'privacy' });
    await app.reopen();
    expect(pick(await app.call('property.list'), 'attribute', 'key', 'value')).toEqual([
      [null, 'origin', 'CA'],
      ['b', 'privacy', 'P3'],
    ]);
  });

  test('are refused with the cause when they cannot be stored as asked', async () => {
    const app = testApp();
    await app.import('t', 'email\nx\n');
    await app.tag('t', 'a', '1');
    await app.tag('t', 'b', '2');
    await expect(app.tag('t', 'k', 'v', 'emial')).rejects.toMatchObject({ failure: { hint: 'Did you mean "email"?' } });
    await expect(app.tag('t', ' ', 'v')).rejects.toThrow('key cannot be blank');
    await expect(
      app.call('property.set', { dataset: 't', attribute: null, previousKey: 'a', key: 'b', value: '1' }),
    ).rejects.toThrow('already has');
    expect(pick(await app.call('property.list'), 'value')).toEqual(['1', '2']);
  });

  test('come back with an attribute that one import lacked', async () => {
    const app = testApp();
    await app.import('t', 'a,b\n1,2\n');
    await app.tag('t', 'privacy', 'P4', 'b');
    await app.import('t', 'a\n1\n', { mode: 'replace' });
    expect(await app.call('property.list')).toEqual([]);
    await app.import('t', 'b,a\n1,2\n', { mode: 'replace' });
    expect(pick(await app.call('property.list'), 'attribute', 'value')).toEqual([['b', 'P4']]);
  });
});

describe('the folder', () => {
  test('is created by the first write that succeeds, private to its owner', async () => {
    const app = testApp();
    await app.call('dataset.list');
    await expect(app.tag('t', 'k', 'v')).rejects.toThrow('no dataset named');
    await expect(app.import('empty.csv', '')).rejects.toThrow('empty');
    await app.reopen();
    expect(existsSync(app.folder)).toBe(false);
    await app.import('t', 'a\n1\n');
    await app.reopen();
    expect(readdirSync(app.folder).sort()).toEqual([
      'jobs.jsonl',
      'locks',
      'saves.jsonl',
      'segments',
      'workspace.copy.sqlite',
      'workspace.sqlite',
    ]);
    if (process.platform !== 'win32') expect(statSync(app.folder).mode & 0o777).toBe(0o700);
  });

  test('can be moved anywhere, and needs no source file', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    rmSync(join(app.root, 't'));
    const moved = join(app.root, "year=2024/it's [1]");
    cpSync(app.folder, moved, { recursive: true });
    expect(await opened(openApp(moved)).call('workspace.check', {})).toEqual({
      exists: true,
      datasets: 1,
      segments: 1,
      problems: [],
    });
  });

  test('takes all the files of one import or none', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    const before = readFileSync(catalogOf(app));
    const files = [app.file('good.csv', 'a\n1\n'), join(app.root, 'missing.csv')].map((path) => ({ file: { path } }));
    await expect(app.call('import.run', { files })).rejects.toThrow('missing.csv');
    expect(readFileSync(catalogOf(app)).equals(before)).toBe(true);
    expect(segmentsOf(app)).toHaveLength(1);
    expect(pick(await app.call('job.list'), 'status')).toEqual(['failed', 'succeeded']);
  });

  test('is unchanged by an import that is cancelled from the job list', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    app.subscribe((notice) => notice.job?.status === 'running' && void app.call('job.cancel', { id: notice.job.id }));
    await expect(app.import('u', `a\n${'1\n'.repeat(500_000)}`)).rejects.toMatchObject({
      failure: { code: 'cancelled' },
    });
    expect(pick(await app.call('dataset.list'), 'name')).toEqual(['t']);
  });

  test("keeps a deleted dataset's rows for 30 days, then frees them, but never under a reader", async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    await app.import('other', 'a\n1\n');
    await app.call('dataset.undelete', await app.call('dataset.delete', { datasets: ['t'] }));
    expect(await app.rows('USE t;')).toEqual([{ a: 1 }]);

    const deleted = await app.call('dataset.delete', { datasets: ['t'] });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + (30 * 24 - 1) * 3_600_000 });
    onTestFinished(() => void vi.useRealTimers());
    await app.tag('other', 'k', 'early');
    expect(segmentsOf(app)).toHaveLength(2);
    expect(await app.call('deleted.list')).toHaveLength(1);
    vi.setSystemTime(Date.now() + 2 * 3_600_000);
    expect(await app.call('deleted.list')).toEqual([]);
    const lease = await opened(new Workspace(app.folder)).lease();
    await app.tag('other', 'k', 'v');
    expect(segmentsOf(app)).toHaveLength(2);
    await lease[Symbol.asyncDispose]();
    await app.call('dataset.list');
    expect(segmentsOf(app)).toHaveLength(1);
    await expect(app.call('dataset.undelete', deleted)).rejects.toThrow('no longer');
  });

  describe('that a sync client shares', () => {
    /** Another machine imports `u`, and so far only its segment has arrived. */
    async function halfSynced() {
      const [app, elsewhere] = [testApp(), testApp()];
      await app.import('t', 'a\n1\n');
      cpSync(app.folder, elsewhere.folder, { recursive: true, filter: (path) => path !== join(app.folder, 'tmp') });
      await elsewhere.import('u', 'a\n2\n');
      const file = segmentsOf(elsewhere).find((one) => !segmentsOf(app).includes(one));
      cpSync(join(elsewhere.folder, 'segments', file), join(app.folder, 'segments', file));
      utimesSync(join(app.folder, 'segments', file), 0, 0);
      writeFileSync(join(app.folder, 'segments.pending'), `["other machine"]\n${file}`);
      await app.reopen();
      return { app, elsewhere, file };
    }

    test('keeps a segment that arrives before its catalog, but not those that it released or failed to save', async () => {
      const { app, elsewhere, file } = await halfSynced();
      const before = segmentsOf(app);
      await app.import('gone', 'a\n3\n');
      const { ids } = await app.call('dataset.delete', { datasets: ['gone'] });
      await app.call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] });
      vi.spyOn(CatalogFiles.prototype, 'save').mockRejectedValueOnce(new Error('no room'));
      await expect(app.import('never', 'a\n4\n')).rejects.toThrow('no room');
      expect(segmentsOf(app)).toEqual(before);
      expect(before).toContain(file);
      cpSync(catalogOf(elsewhere), catalogOf(app));
      expect(await app.rows('USE u;')).toEqual([{ a: 2 }]);
    });

    test('removes it at once when history is erased, as it may hold the same rows', async () => {
      const { app, file } = await halfSynced();
      const { notes } = await app.call('history.erase', { dataset: 't' });
      expect(notes).toEqual([expect.stringContaining('Also removed 1 file')]);
      expect(segmentsOf(app)).not.toContain(file);
      expect(await app.rows('USE t;')).toEqual([{ a: 1 }]);
    });

    test('removes it when no catalog has named it for a week', async () => {
      const { app, file } = await halfSynced();
      const start = Date.now();
      vi.useFakeTimers({ toFake: ['Date'] });
      onTestFinished(() => void vi.useRealTimers());
      for (const days of [6, 8]) {
        vi.setSystemTime(start + days * 86_400_000);
        await app.reopen();
        await app.tag('t', 'day', String(days));
        expect(segmentsOf(app).includes(file)).toBe(days === 6);
      }
    });
  });

  test('loses what a dead process left in it at the next write', async () => {
    const app = testApp();
    const abandoned = join(app.folder, 'tmp', `colophon-${crypto.randomUUID()}`);
    mkdirSync(abandoned, { recursive: true });
    await app.import('t', 'a\n1\n');
    expect(existsSync(abandoned)).toBe(false);
  });

  test('is checked down to the pages of each segment', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    const [file] = segmentsOf(app);
    await app.import('fine', 'a\n2\n');
    truncateSync(join(app.folder, 'segments', file), 40);
    expect((await app.call('workspace.check')).problems).toEqual([`The segment ${file} of "t" is damaged.`]);
    await expect(app.rows('USE t;')).rejects.toThrow(`The segment ${file} of "t" is damaged.`);
    expect(await app.rows('USE fine;')).toEqual([{ a: 2 }]);
  });
});

describe('the catalog', () => {
  test('loses none of the writes of two apps, and each hears of the other', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    const other = opened(openApp(app.folder));
    const keys = Array.from({ length: 30 }, (_, index) => `k${index}`);
    await Promise.all(
      keys.map((key, index) =>
        (index % 2 ? app : other).call('property.set', { dataset: 't', attribute: null, key, value: 'v' }),
      ),
    );
    expect(pick(await app.call('property.list'), 'key').sort()).toEqual(keys.sort());

    const heard = new Promise((resolve) => other.subscribe(resolve));
    await other.call('dataset.list', {});
    await app.tag('t', 'last', 'v');
    expect(await heard).toEqual({ kind: 'changed' });
  });

  test('is migrated forward after a backup, and a newer one is refused untouched', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    const original = readFileSync(catalogOf(app));
    const newer = opened(new Workspace(app.folder, [...migrations, 'CREATE TABLE later (x INTEGER)']));
    await newer.write((catalog) => catalog.insert('later', { x: 1 }));
    expect(await newer.read((catalog) => catalog.all('SELECT name FROM datasets'))).toEqual([{ name: 't' }]);
    expect(readFileSync(join(app.folder, `workspace.format-${migrations.length}.sqlite`)).equals(original)).toBe(true);

    const migrated = readFileSync(catalogOf(app));
    await expect(app.tag('t', 'k', 'v')).rejects.toThrow('newer version');
    expect(readFileSync(catalogOf(app)).equals(migrated)).toBe(true);
  });

  test.each([['garbage'], [''], [null]])(
    'is never replaced when it is %j, and no segment is swept',
    async (content) => {
      const app = testApp();
      await app.import('t', 'a\n1\n');
      if (content === null) rmSync(catalogOf(app));
      else writeFileSync(catalogOf(app), content);
      await app.reopen();
      await expect(app.import('u', 'a\n1\n')).rejects.toMatchObject({ failure: { code: 'bad-workspace' } });
      expect(existsSync(catalogOf(app)) ? readFileSync(catalogOf(app), 'utf8') : null).toBe(content);
      expect(segmentsOf(app)).toHaveLength(1);
    },
  );

  test('still enforces its references after a save', async () => {
    const app = testApp();
    await app.import('t', 'a\n1\n');
    const workspace = opened(new Workspace(app.folder));
    await workspace.write(() => null);
    await expect(
      workspace.write((catalog) => catalog.insert('properties', { dataset_id: 99, key: 'k', value: 'v' })),
    ).rejects.toThrow('FOREIGN KEY');
  });

  test('records who wrote, from which file, and from which attributes', async () => {
    const app = testApp();
    await app.reopen('curator');
    await app.import('t', 'a,b\n1,2\n');
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    await app.run('p', 'FILTER b > 0; SELECT a + 1 AS c;');
    const writes = await opened(new Workspace(app.folder)).read((catalog) =>
      catalog
        .all(
          `SELECT write_index, kind, name, job_id, hash, lineage_id FROM writes JOIN users ON users.id = user_id
        LEFT JOIN source_files USING (write_index) ORDER BY 1`,
        )
        .map((write) => ({ ...write, lineage: catalog.document(write.lineage_id) })),
    );
    expect(pick(writes, 'write_index', 'kind', 'name')).toEqual([
      [1, 'import', 'curator'],
      [2, 'run', 'curator'],
    ]);
    expect(pick(writes, 'job_id').toReversed()).toEqual(pick(await app.call('job.list'), 'id'));
    expect(writes[0].hash).toMatch(/^\w+:[0-9a-f]{32,}$/);
    expect(writes[1].lineage).toMatchObject({ columns: { 3: [1] }, rows: [2], order: [] });
  });
});

test('input that does not fit a command is refused before it runs', async () => {
  const app = testApp();
  await expect(app.call('dataset.describe', { dataset: 5 })).rejects.toMatchObject({
    failure: { code: 'bad-request' },
  });
  await expect(app.call('constructor')).rejects.toThrow('no command named');
});

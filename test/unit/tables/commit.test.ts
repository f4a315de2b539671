import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { source, table } from './table.ts';

test('four runs at once of a pipeline that reads its destination all count, and a row inserted meanwhile stays', async () => {
  const app = await table('id,v\n1,0\n', ['id']);
  const pipeline = { name: 'inc', source: 'USE t; SELECT id, v + 1 AS v;', script: '', dataset: 't', mode: 'replace' };
  await app.call('pipeline.save', { pipeline });
  const runs = [1, 2, 3, 4].map(() => app.call('pipeline.run', { pipeline: 'inc' }));
  await Promise.all([...runs, app.edit({ inserts: [[{ attribute: 'id', text: '2' }]] })]);
  expect(await app.rows('USE t;')).toEqual([
    { id: 1, v: 4 },
    { id: 2, v: null },
  ]);
});

test("two pipelines that each read the other's destination take effect one after the other", async () => {
  const app = await table('id,v\n1,0\n', ['id']);
  await app.import('u', 'id,v\n1,0\n', { key: ['id'] });
  for (const [name, dataset] of ['tu', 'ut']) {
    const script = `USE ${name}; SELECT id, v + 1 AS v;`;
    await app.call('pipeline.save', { pipeline: { name, source: script, script: '', dataset, mode: 'upsert' } });
  }
  await Promise.all(['t', 'u'].map((pipeline) => app.call('pipeline.run', { pipeline })));
  expect(pick(await app.rows('USE t; UNION ALL WITH u; ORDER BY v;'), 'v')).toEqual([1, 2]);
});

test('nothing is written or printed from a damaged segment, and a grid is told', async () => {
  const app = await table('id,name,n\n1,Marmalade,1\n', ['id']);
  const row = await app.rowAt(0);
  const [name] = readdirSync(join(app.folder, 'segments'));
  const path = join(app.folder, 'segments', name);
  const good = readFileSync(path);
  writeFileSync(path, good.toString('latin1').replaceAll('Marmalade', 'Marmelade'), 'latin1');
  await app.reopen();
  const notices = [];
  app.subscribe(({ kind }) => notices.push(kind));
  await app.page({ source }, { limit: 10 }).catch(() => undefined);
  await expect.poll(() => notices).toContain('changed');
  await expect(app.page({ source }, { limit: 10 })).rejects.toThrow('is damaged');

  await app.reopen();
  await expect(app.edit({ updates: [{ row, values: [{ attribute: 'n', text: '2' }] }] })).rejects.toThrow('is damaged');
  await expect(app.import('t', 'id,n\n1,3\n', { mode: 'upsert' })).rejects.toThrow('is damaged');
  await expect(app.rows('USE t;')).rejects.toThrow('is damaged');
  await expect(app.call('rows.read', { view: { source }, unpacked: true })).rejects.toThrow('is damaged');
  writeFileSync(path, good);
  expect(await app.shown()).toEqual([['1', 'Marmalade', '1']]);
});

test.each([[['id']], [undefined]])(
  'a replace mends a damaged dataset whose key is %j, and says what that costs',
  async (key) => {
    const text = 'id,name\n1,Marmalade\n2,Jam\n';
    const app = await table(text, key);
    const path = join(app.folder, 'segments', readdirSync(join(app.folder, 'segments'))[0]);
    await app.set(1, 'name', 'Honey');
    const good = readFileSync(path);
    writeFileSync(path, good.toString('latin1').replaceAll('Marmalade', 'Marmelade'), 'latin1');
    await app.reopen();
    const request = { mode: 'replace', files: [{ file: { path: app.file('t', text) }, dataset: 't' }] };
    const notes = [expect.stringMatching(/is damaged. Every row will be new/)];
    expect(await app.call('import.plan', request)).toMatchObject([{ inserted: 2, absent: { count: 2 }, notes }]);
    expect(await app.call('import.run', request)).toMatchObject([{ inserted: 2, deleted: 2, notes }]);
    expect(pick(await app.rows('USE t;'), 'name')).toEqual(['Marmalade', 'Jam']);
    writeFileSync(path, good);
    await app.history('undo');
    expect(pick(await app.rows('USE t;'), 'name')).toEqual(['Marmalade', 'Honey']);
  },
);

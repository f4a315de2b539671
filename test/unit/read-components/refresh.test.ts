import { renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sourceOf } from '#shared/dataset-source.ts';
import { compact } from '#main/commit/compaction.ts';
import { Engine } from '#main/engine/engine.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { pick } from '#test/support/test-app.ts';
import { workbook } from '#test/unit/ingest/workbooks.ts';
import { component, folderApp } from './folder.ts';

const FILES = { 'a.csv': 'id,n\n1,10\n2,20\n', 'b.csv': 'id,n\n3,30\n', 'c.csv': 'id,n\n4,40\n', 'none.csv': 'id,n\n' };
const EVERYTHING = `*, _internal_id, _date_created, _date_modified, _user_id, _dataflow_id, _job_id, _uploader_id,
  _raw_source_json, _write_index, _source_uri, _source_row, _ingested_at`;

async function compactNow({ folder }) {
  const workspace = new Workspace(folder);
  const engine = new Engine(() => workspace.scratch.path());
  await compact(workspace, engine, 1, new AbortController().signal, 'rows');
  await engine.close();
  await workspace.close();
}

test('a refresh touches only the rows of files that were added, changed or removed', async () => {
  const app = await folderApp(FILES);
  await app.read(component('key: id'));
  await app.tag('visits', 'unit', 'kg', 'n');
  const before = await app.select(EVERYTHING);
  const [{ id }] = await app.call('component.list');
  expect(before[2]).toMatchObject({
    _source_uri: `file://${app.share}/b.csv`,
    _source_row: 1,
    _raw_source_json: '{"id":"3","n":"30"}',
    _dataflow_id: id,
    _uploader_id: null,
  });

  utimesSync(join(app.share, 'b.csv'), 1, 1);
  expect(await app.read()).toMatchObject({ writeIndex: null, files: { unchanged: 4 } });
  await compactNow(app);
  app.put('a.csv', 'id,n\n5,50\n2,21\n');
  app.put('d.csv', 'id,n\n6,60\n');
  app.remove('c.csv');
  expect(await app.read()).toMatchObject({
    inserted: 2,
    updated: 1,
    deleted: 2,
    files: { added: ['d.csv'], changed: ['a.csv'], removed: [`file://${app.share}/c.csv`], unchanged: 2 },
  });
  const after = await app.select(EVERYTHING);
  expect(pick(after, 'id', 'n', '_source_row')).toEqual([
    [2, 21, 2],
    [3, 30, 1],
    [5, 50, 1],
    [6, 60, 1],
  ]);
  expect(after[0]._internal_id).toBe(before[1]._internal_id);
  expect(after[1]).toEqual(before[2]);
  expect(after[3]._source_uri).toMatch(/d\.csv$/);
  expect(await app.call('property.list')).toMatchObject([{ attribute: 'n', value: 'kg' }]);

  app.put('e.csv', 'id,n\n7,0\n3,31\n');
  await expect(app.read()).rejects.toThrow('Line 3 of e.csv: "visits" already has the key "3"');
  expect((await app.call('workspace.check')).problems).toEqual([]);
});

test('a refresh goes by what the dataset holds, after edits, renames and restores', async () => {
  const app = await folderApp(FILES);
  const first = await app.read(component());
  const ids = pick(await app.select('_internal_id'), '_internal_id');
  await app.call('rows.edit', {
    dataset: 'visits',
    updates: [{ row: { id: ids[0] }, values: [{ attribute: 'n', text: '11' }] }],
    deletes: [{ id: ids[2] }],
    inserts: [[{ attribute: 'id', text: '9' }]],
  });
  await compactNow(app);
  expect((await app.read()).writeIndex).toBeNull();

  await app.call('dataset.alter', { dataset: 'visits', change: { kind: 'rename', attribute: 'n', name: 'weight' } });
  app.put('c.csv', 'id,n\n4,41\n');
  await app.read();
  expect(pick(await app.select(), 'id', 'weight')).toEqual([
    [1, 11],
    [2, 20],
    [9, null],
    [4, 41],
  ]);

  await app.call('history.restore', { dataset: 'visits', writeIndex: first.writeIndex });
  expect((await app.read()).files).toMatchObject({ changed: ['c.csv'], unchanged: 3 });
  expect(pick(await app.select(), 'n')).toEqual([10, 20, 30, 41]);
  app.put('d.csv', 'id,n\n5,50\n');
  await app.read();
  await app.call('history.undo', { dataset: 'visits' });
  expect((await app.read()).files.added).toEqual(['d.csv']);
  for (const name of ['a.csv', 'b.csv', 'c.csv', 'd.csv']) app.remove(name);
  expect(await app.read()).toMatchObject({ rowCount: 0, attributeCount: 2 });
});

test('a missing folder, or the empty one that an unmounted drive leaves, changes nothing', async () => {
  const app = await folderApp({ 'a.csv': FILES['a.csv'] });
  await app.read(component());
  await expect(app.read(component('', '', '{ path: typo }'))).rejects.toThrow('starts with "typo"');
  app.remove('a.csv');
  await expect(app.read()).rejects.toThrow('is empty');
  renameSync(app.share, `${app.share}-away`);
  await expect(app.read()).rejects.toThrow('is missing');
  expect(await app.select()).toHaveLength(2);
});

test('drifting columns meet by name and alias, and types widen or become text as spelt', async () => {
  const app = await folderApp({
    '1.csv': 'Site ID,Lat,size\n1,1.50,3\n',
    '2.csv': 'site_id,Latitude,size\n2,2.25,4.5\n',
  });
  expect((await app.read(component())).attributeCount).toBe(4);
  await app.tag('visits', 'unit', 'degrees', 'Latitude');
  expect((await app.read(component('aliases: { Lat: Latitude }'))).files.changed).toHaveLength(2);
  expect((await app.read(`# A comment\n${component('aliases: { Lat: [Latitude] }')}`)).writeIndex).toBeNull();
  app.put('3.csv', 'SITE-ID,latitude,tier\n3,north,gold\n');
  expect((await app.read()).notes).toEqual([
    'New attributes: "tier".',
    '"Lat" was decimal and is now string.',
    '3.csv: No column for "size".',
  ]);
  expect(await app.select()).toEqual([
    { 'Site ID': 1, Lat: '1.50', size: 3, tier: null },
    { 'Site ID': 2, Lat: '2.25', size: 4.5, tier: null },
    { 'Site ID': 3, Lat: 'north', size: null, tier: 'gold' },
  ]);
  await app.read(component('aliases: { Lat: Latitude }\n    normalize: true'));
  expect(Object.keys((await app.select())[0])).toEqual(['site_id', 'lat', 'size', 'tier']);
  expect(await app.call('property.list')).toMatchObject([{ attribute: 'lat', value: 'degrees' }]);
});

test.each([
  ['append_new_columns', ['a', 'b', 'c']],
  ['sync_all_columns', ['a', 'c']],
  ['ignore', ['a', 'b']],
  ['fail', null],
])('on_schema_change: %s', async (rule, names) => {
  const app = await folderApp({ 'x.csv': 'a,b\n1,2\n' });
  await app.read(component(`strategy: { partitioned: { on_schema_change: ${rule} } }`));
  app.put('x.csv', 'a,c\n1,3\n');
  if (names) await app.read();
  else await expect(app.read()).rejects.toThrow('New columns: "c".\nx.csv: No column for "b".');
  expect(Object.keys((await app.select())[0])).toEqual(names ?? ['a', 'b']);
});

test('tests see the whole dataset as it would be, and an error writes nothing', async () => {
  const app = await folderApp({ 'a.csv': FILES['a.csv'] });
  const tests = `tests:
    columns: { id: [not_null, unique], n: [{ in_range: { min: 0, max: 15, severity: warn } }] }
    component: [{ count_greater_than: { count: 1 } }]`;
  expect((await app.read(component('', tests))).notes).toEqual(['The rule "n.in_range" failed. 1 of 2 rows fails.']);
  app.put('b.csv', 'id,n\n2,5\n');
  await expect(app.read()).rejects.toThrow(
    '"id.unique" failed. 2 of 3 rows fail. See record 2 of a.csv; record 1 of b.csv.',
  );
  expect(await app.select()).toHaveLength(2);
  app.put('a.csv', 'id,n\n1,10\n');
  expect((await app.read()).notes).toEqual([]);
});

test('a pipeline refreshes its read component first, and each is listed as its dataset’s source', async () => {
  const app = await folderApp({ 'a.csv': FILES['a.csv'] });
  await app.read(component());
  const pipeline = {
    name: 'p',
    source: 'USE visits;',
    readComponent: 'visits',
    script: '',
    dataset: 'out',
    mode: 'replace',
  };
  await app.call('pipeline.save', { pipeline });
  app.put('b.csv', FILES['b.csv']);
  expect((await app.call('pipeline.run', { pipeline: 'p' })).rowCount).toBe(3);

  await app.import('plain', 'n\n1\n');
  expect((await app.call('dataset.list')).map(sourceOf)).toEqual([
    { kind: 'read component', name: 'visits' },
    { kind: 'pipeline', name: 'p' },
    { kind: 'file', name: 'plain' },
  ]);
});

test('files that hold nothing are passed over, and read once they hold something', async () => {
  const app = await folderApp({
    'a.csv': '',
    'b.json': '[]',
    'c.csv': '\uFEFF\r\n',
    'd.xlsx': workbook({ Sheet1: [] }),
  });
  await expect(app.read(component())).rejects.toThrow('There is nothing to read in a.csv and 3 more files.');
  app.put('e.csv', 'id\n1\n');
  const notes = ['a.csv and 3 more files: Empty, and so passed over. Any rows that it gave before stay.'];
  expect(await app.call('component.preview', { yaml: component() })).toMatchObject({ rows: [['1']], notes });
  expect(await app.read(component())).toMatchObject({ rowCount: 1, files: { added: ['e.csv'] }, notes });
  expect(await app.read()).toMatchObject({ writeIndex: null, files: { added: [], unchanged: 1 }, notes });

  app.put('a.csv', 'id\n2\n');
  app.put('e.csv', '');
  expect((await app.read()).files).toMatchObject({ added: ['a.csv'], changed: [], removed: [] });
  expect(await app.select()).toEqual([{ id: 1 }, { id: 2 }]);
});

test('a file that was missing for a while is read again, though one of its rows had been deleted by hand', async () => {
  const app = await folderApp(FILES);
  await app.read(component());
  const [id] = pick(await app.select('_internal_id'), '_internal_id');
  await app.call('rows.edit', { dataset: 'visits', deletes: [{ id }] });
  app.remove('a.csv');
  await app.read();
  app.put('a.csv', FILES['a.csv']);
  expect((await app.read()).files.added).toEqual(['a.csv']);
  expect(pick(await app.select(), 'id')).toEqual([3, 4, 1, 2]);
});

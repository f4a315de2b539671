import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Catalog } from '#main/store/catalog/catalog.ts';
import { listDeleted } from '#main/store/catalog/deleted.ts';
import { migrations } from '#main/store/catalog/migrations.ts';
import { runCli } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const segmentsOf = (app) => readdirSync(join(app.folder, 'segments'));
const deletions = async (app) => pick((await app.call('audit.list', { kind: 'deletion' })).events, 'summary').reverse();

test('a dataset whose name was taken comes back under another, with its properties and its own uploader', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n2\n');
  await app.tag('t', 'owner', 'Ann');
  const { ids } = await app.call('dataset.delete', { datasets: ['t', 't'] });
  await app.import('t', 'a\n9\n');
  await app.reopen();
  expect(await app.call('deleted.list')).toMatchObject([
    { kind: 'dataset', name: 't', rowCount: 2, isNameTaken: true },
  ]);
  await expect(app.call('dataset.undelete', { ids })).rejects.toThrow('already a dataset');
  await app.call('dataset.undelete', { ids, name: 'old' });

  expect(pick(await app.rows('USE old;'), 'a')).toEqual([1, 2]);
  expect(await app.call('property.list')).toMatchObject([{ dataset: 'old', value: 'Ann' }]);
  expect(pick(await app.call('uploader.list'), 'dataset', 'name')).toEqual([
    ['old', 't uploader_2'],
    ['t', 't uploader'],
  ]);
  expect(await app.call('deleted.list')).toEqual([]);
  expect(await deletions(app)).toEqual(['Deleted the dataset "t"', 'Restored the dataset "t" as "old"']);
});

test('every kind is listed; an uploader or input script waits for its dataset or project', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  const script = await app.call('project.saveInputScript', { project: 'p', script: 'FILTER a > 0;' });
  await app.call('pipeline.save', {
    pipeline: { name: 'f', source: 'USE t;', script: '', dataset: 'u', mode: 'append' },
  });
  const listed = async () => pick(await app.call('deleted.list'), 'kind', 'name').join(' ');

  await app.call('project.deleteInputScript', { project: 'p', ...script });
  const uploader = await app.call('uploader.delete', { uploader: 't uploader' });
  const pipeline = await app.call('pipeline.delete', { pipeline: 'f' });
  expect(await listed()).toBe('pipeline,f uploader,t uploader input script,p');
  const project = await app.call('project.delete', { project: 'p' });
  const dataset = await app.call('dataset.delete', { datasets: ['t'] });
  expect(await listed()).toBe('dataset,t project,p pipeline,f');
  await expect(app.call('dataflow.undelete', uploader)).rejects.toThrow('dataset of that uploader');
  await expect(app.call('project.undelete', project)).rejects.toThrow('an input of "p"');

  await app.call('dataset.undelete', dataset);
  await app.call('project.undelete', { ...project, name: 'q' });
  await app.call('project.undeleteInputScript', { project: 'q', ...script });
  await app.call('dataflow.undelete', uploader);
  await app.call('dataflow.undelete', { ...pipeline, name: 'g' });
  expect(await listed()).toBe('');
  expect(pick(await app.call('pipeline.list'), 'name')).toEqual(['g']);
  expect((await app.call('project.describe', { project: 'q' })).inputScripts).toMatchObject([script]);
});

test('purging takes the files of a dataset and a project off the disk, and leaves what was made from them', async () => {
  const app = testApp();
  await app.import('t', 'a\nsecret\n');
  await app.call('project.create', { name: 'p', kind: 'categorization', inputs: ['t'] });
  await app.call('categories.prepare', { project: 'p' });
  const own = segmentsOf(app).length;
  await app.call('taxonomy.change', { project: 'p', change: { kind: 'add', paths: ['Tools'] } });
  expect(segmentsOf(app)).toHaveLength(own + 1);
  const project = await app.call('project.delete', { project: 'p' });
  const { ids } = await app.call('dataset.delete', { datasets: ['t'] });

  await app.call('deleted.purge', { items: [{ kind: 'project', ...project }] });
  expect(segmentsOf(app)).toHaveLength(own);
  await app.call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] });
  expect(segmentsOf(app)).toHaveLength(own - 1);
  expect(pick(await app.rows('USE p_unified_dataset;'), 'a')).toEqual(['secret']);
  expect((await app.call('workspace.check')).problems).toEqual([]);
  await expect(app.call('dataset.undelete', { ids })).rejects.toThrow('no longer');
  await expect(app.call('project.undelete', project)).rejects.toThrow('no longer');
  expect((await deletions(app)).slice(2)).toEqual([
    'Removed the project "p" for good',
    'Removed the dataset "t" for good',
  ]);
});

test('what has not been deleted cannot be purged', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  await expect(app.call('deleted.purge', { items: [{ kind: 'dataset', id: 1 }] })).rejects.toThrow(
    'no deleted dataset',
  );
  expect(await app.rows('USE t;')).toEqual([{ a: 1 }]);
});

test.each([
  ['analyst', 'P4', 'needs a curator', 'needs an admin'],
  ['curator', 'P1', 'above the clearance', 'needs an admin'],
  ['admin', 'P1', 'above the clearance', 'above the clearance'],
])('an %s cleared for %s can neither restore nor purge P3 data', async (role, clearance, restoring, purging) => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  await app.tag('t', 'privacy', 'P3');
  await app.call('user.save', { name: 'other', role, clearance, isNew: true });
  const { ids } = await app.call('dataset.delete', { datasets: ['t'] });
  await app.reopen('other');
  await expect(app.call('dataset.undelete', { ids })).rejects.toThrow(restoring);
  await expect(app.call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] })).rejects.toThrow(purging);
});

test('after an upgrade, only what format 1 had kept whole can be restored', async () => {
  const old = await Catalog.create(migrations.slice(0, 1));
  old.load(null);
  const [recently, longAgo] = [new Date(Date.now() - 3 * 86_400_000).toISOString(), '2020-01-01T00:00:00.000Z'];
  old.run('PRAGMA foreign_keys = OFF');
  for (const name of ['kept', 'swept']) old.insert('datasets', { name, derived: 0, deleted_at: recently });
  old.run("INSERT INTO segments VALUES (1, 1, 'f', 'rows', 0, 1, 0, 0, 1, 1, 1, 1, NULL)");
  old.insert('projects', { name: 'p', kind: 'mastering', salt: '', script: '', deleted_at: longAgo });
  const upgraded = await Catalog.create();
  upgraded.load(old.export());
  expect(pick(listDeleted(upgraded), 'name')).toEqual(['kept', 'p']);
});

test('the command line lists, restores and purges', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  await app.import('u', 'a\n1\n');
  const run = (...args) => runCli(app.folder, args);
  await run('delete', 't', 'u');
  expect((await run('deleted')).stdout).toMatch(/^ *1 +dataset +t +1 .* undelete 1$/m);
  await run('undelete', '1', '--name', 'v');
  expect((await run('purge', '2')).code).not.toBe(0);
  await run('purge', '2', '--yes');
  expect(JSON.parse((await run('deleted', '--json')).stdout)).toEqual([]);
  expect(pick(await app.call('dataset.list'), 'name')).toEqual(['v']);
  expect(segmentsOf(app)).toHaveLength(1);
});

test('a project waits for a deleted input, and comes back without one that is gone for good', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.run('p', 'SELECT a + 1 AS b;');
  const { id } = await app.call('project.delete', { project: 'p' });
  const { ids } = await app.call('dataset.delete', { datasets: ['t'] });
  await expect(app.call('project.undelete', { id })).rejects.toThrow('"t", an input of "p", has been deleted');
  await app.call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] });
  await app.call('project.undelete', { id });
  expect((await app.call('project.describe', { project: 'p' })).inputs).toEqual([]);
  await app.import('u', 'a\n5\n');
  await app.call('project.setInputs', { project: 'p', inputs: ['u'] });
  await app.call('project.run', { project: 'p' });
  expect(pick(await app.rows('USE p_unified_dataset;'), 'b')).toEqual([6]);
});

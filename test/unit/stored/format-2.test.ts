// Every later release must pass this on the same stored files.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '#test/support/command-line.ts';
import { pick } from '#test/support/test-app.ts';
import { contentsOf } from './contents.ts';
import { openStored, storedContents } from './fixtures.ts';

const expected = storedContents(2);

test('it holds all that it held when it was written', async () => {
  const app = await openStored(2);
  expect((await app.call('workspace.check')).problems).toEqual([]);
  // A later release may tell more of a thing, but not less, and lists keep their length.
  expect(await contentsOf(app)).toMatchObject(expected);
});

test('its hand edit outlasts a file that has not changed that cell', async () => {
  const app = await openStored(2);
  await app.import('towns.csv', 'id,town\n1,Olso\n2,Hamar\n', { dataset: 'towns', mode: 'upsert' });
  expect(pick(await app.rows('USE towns;'), 'town')).toEqual(['Oslo', 'Hamar', 'Bodø']);
});

test('its refused rows can be seen until a refresh succeeds', async () => {
  const app = await openStored(2);
  const refused = { source: { kind: 'failing rows', rule: 'amount.not_null', dataset: 'ledger' } };
  expect(pick(await app.rows(refused), 'entry')).toEqual([900]);
  const books = join(app.root, 'books');
  cpSync(join(root, 'examples/books'), books, { recursive: true });
  await app.call('connection.add', { connection: { name: 'books', root: books }, replace: true });
  await app.call('refresh.run', { names: ['ledger'] });
  expect(pick(await app.rows('USE ledger;'), 'entry')).toEqual([1001, 1002, 1003, 1004]);
  expect(await app.rows(refused)).toEqual([]);
});

test('its followed file is still looked for', async () => {
  const app = await openStored(2);
  const { tasks } = await app.call('refresh.status', { names: ['rates'] });
  expect(tasks).toMatchObject([{ kind: 'followed file', state: 'Failing' }]);
  await app.call('refresh.unfollow', { dataset: 'rates' });
  expect((await app.call('refresh.status', { names: ['rates'] })).tasks).toEqual([]);
});

test('its shareable copy is refreshed and exported with the same pseudonyms', async () => {
  const app = await openStored(2);
  const before = pick(await app.rows('USE study_unified_dataset;'), 'patient_id');
  const { definition } = expected['export.list'].find((saved) => saved.definition.name === 'extract');
  const path = join(app.root, 'extract.csv');
  await app.call('export.save', { definition: { ...definition, path }, previousName: 'extract', confirm: true });
  const added = 'patient_id,birth_date,postcode,condition,nights\n221,1961-02-03,LS6 1ZX,asthma,2\n';
  await app.import('more.csv', added, { dataset: 'admissions.csv', mode: 'append' });
  await app.call('refresh.run', { names: ['extract'] });
  const pseudonyms = readFileSync(path, 'utf8').match(/^[0-9a-f]{32}/gm);
  expect(pseudonyms).toHaveLength(before.length + 1);
  expect(pseudonyms).toEqual(expect.arrayContaining(before));
});

test('its outputs lead back to their source records', async () => {
  const app = await openStored(2);
  const view = { source: { kind: 'dataset', dataset: 'matched_unified_dataset' } };
  const records = await app.rows({ source: { kind: 'source records', of: { view, row: { offset: 0 } } } });
  expect(pick(records, 'dataset')).toEqual(['entries', 'statement']);
});

test('all that it had recently deleted comes back', async () => {
  const app = await openStored(2);
  for (const { kind, id, name } of expected['deleted.list']) {
    if (kind === 'dataset') await app.call('dataset.undelete', { ids: [id] });
    else if (kind === 'project') await app.call('project.undelete', { id });
    else if (kind === 'input script') await app.call('project.undeleteInputScript', { project: name, id });
    else await app.call('dataflow.undelete', { id });
  }
  expect(await app.call('deleted.list')).toEqual([]);
  expect(await app.rows('USE deleted;')).toHaveLength(3);
});

test('its private constants, pivoted names and unclassified column stay hidden from its analyst', async () => {
  const app = await openStored(2, 'analyst');
  const stays = [
    await app.call('project.describe', { project: 'stays' }),
    await app.call('dataset.describe', { dataset: 'stays_unified_dataset' }),
  ];
  expect(JSON.stringify(stays)).not.toMatch(/diabetes|asthma|migraine/);
  expect(await app.rows('USE wards;')).toEqual([{ ward: 'Elm' }, { ward: 'Oak' }]);
});

test('its disabled user has no rights', async () => {
  const app = await openStored(2, 'retired');
  await expect(app.tag('towns', 'owner', 'me')).rejects.toThrow(/curator/);
});

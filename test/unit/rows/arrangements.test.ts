import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storedName, UNARRANGED } from '#shared/features/arrangement.ts';
import { testApp } from '#test/support/test-app.ts';

async function filtered(app, name, value) {
  const { summary, attributes } = await app.call('dataset.describe', { dataset: name });
  const column = storedName(attributes.find((one) => one.name === 'who'));
  const grid = { dataset: summary.id };
  await app.call('arrangement.save', {
    grid,
    arrangement: { ...UNARRANGED, filters: [{ column, operator: 'equals', value }] },
  });
  return async () => (await app.call('arrangement.get', { grid })).filters.map((filter) => filter.value);
}

const filesOf = ({ folder }) => readdirSync(join(folder, 'drafts')).map((file) => join(folder, 'drafts', file));

test("a filter is its user's own, and is withheld once its column is above their clearance", async () => {
  const app = testApp();
  await app.import('t', 'id,who\n1,Ann\n');
  await app.tag('t', 'privacy', 'P1');
  await app.call('user.save', { name: 'kim', role: 'analyst', clearance: 'P2', isNew: true });
  const values = await filtered(app, 't', 'Ann');
  await app.reopen('kim');
  expect(await values()).toEqual([]);
  await filtered(app, 't', 'Eve');
  expect(await values()).toEqual(['Eve']);
  await app.reopen();
  expect(await values()).toEqual(['Ann']);
  await app.tag('t', 'privacy', 'P4', 'who');
  await app.call('user.actAs', { user: 'kim' });
  expect(await values()).toEqual([]);
});

test('erasing or purging a dataset takes the filters on it and on outputs off the disk', async () => {
  const app = testApp();
  for (const name of ['t', 'other', 'gone']) await app.import(name, 'id,who\n1,Ann\n');
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.run('p', '');
  await filtered(app, 't', 'Secret');
  await filtered(app, 'p_unified_dataset', 'Secret');
  const others = await filtered(app, 'other', 'Ann');
  await app.call('history.erase', { dataset: 't' });
  await filtered(app, 'gone', 'Secret');
  const { ids } = await app.call('dataset.delete', { datasets: ['gone'] });
  await app.call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] });
  expect(filesOf(app).filter((file) => readFileSync(file, 'utf8').includes('Secret'))).toEqual([]);
  expect(await others()).toEqual(['Ann']);

  for (const file of filesOf(app)) writeFileSync(file, '{"filt');
  expect(await others()).toEqual([]);
});

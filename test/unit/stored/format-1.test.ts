// Every later release must pass this on the same stored files.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readQuery } from '#renderer/screens/queries/builder/built-query.ts';
import { root } from '#test/support/command-line.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { ADMIN, contentsOf } from './contents.ts';

const stored = join(root, 'test/fixtures/format-1');
const expected = JSON.parse(readFileSync(join(stored, 'contents.json'), 'utf8'));

// This project groups by text, whose order has changed since. The other projects stay up to date.
const isRegrouped = ({ name }) => name === 'datasets_by_type';
pick(expected.projects, 'description').find(isRegrouped).outOfDate = [
  { kind: 'script', message: 'It last ran in release 0.1.0, which had other rules for the order of text.' },
];
// The picture now shows the status too, which depends on source files that are not stored with the workspace.
for (const node of expected['lineage.graph'].nodes) {
  delete node.state;
  if (!['file', 'dataset'].includes(node.kind)) delete node.detail;
}

// A definition now ends with its project's taxonomy.
const categorized = expected.projects.find(({ description }) => description.kind === 'categorization');
categorized.definition = expect.stringContaining(`${categorized.definition}taxonomy:\n  - Office\n`);

async function openStored(user = ADMIN) {
  const app = testApp();
  cpSync(join(stored, 'workspace'), app.folder, { recursive: true });
  await app.reopen(user);
  return app;
}

test('it holds all that it held when it was written', async () => {
  const app = await openStored();
  expect((await app.call('workspace.check')).problems).toEqual([]);
  // A later release may tell more of a thing, but not less, and lists keep their length.
  expect(await contentsOf(app)).toMatchObject(expected);
  const kinds = expected.datasets.flatMap(({ history }) => pick(history.writes, 'kind'));
  expect(new Set(kinds)).toEqual(
    new Set('import append upsert replace edit schema restore undo redo erase run'.split(' ')),
  );
});

test('its projects run again with the same IDs, decisions and labels', async () => {
  const app = await openStored();
  const identities = () =>
    Promise.all(
      [
        ...['addresses', 'ages', 'postal_codes', 'datasets_by_type'].map((name) => `USE ${name}_unified_dataset;`),
        'USE shops_clusters; SELECT id, tamr_id, cluster_id;',
        'USE shops_golden_records;',
        'USE expenses_categories; SELECT description, tamr_id, predicted_category;',
      ].map((script) => app.rows(script)),
    );
  const before = await identities();
  for (const project of ['addresses', 'ages', 'postal_codes', 'datasets_by_type', 'shops', 'expenses'])
    await app.call('project.run', { project });
  expect(await identities()).toEqual(before);

  const clusterOf = Object.fromEntries(pick(await app.rows('USE shops_clusters;'), 'id', 'cluster_id'));
  expect(clusterOf.S8).toBe(clusterOf.D7);
  expect(clusterOf.S4).not.toBe(clusterOf.D5);
  expect(clusterOf.S3).not.toBe(clusterOf.D3);
  const predicted = await app.rows('USE expenses_categories; FILTER category IS NULL;');
  expect(Object.fromEntries(pick(predicted, 'description', 'predicted_category'))).toMatchObject({
    'Folding chair': 'Travel > Other',
    'Hotel in Halifax for four nights': 'Travel > Lodging',
  });
});

test('its uploader, pipeline and read component go on writing to the same rows', async () => {
  const app = await openStored();
  const ids = async (dataset) => pick(await app.rows(`USE ${dataset}; SELECT _internal_id AS id;`), 'id');
  const [stock, orders, visits] = await Promise.all(['stock', 'orders', 'visits'].map(ids));

  await app.call('pipeline.run', { pipeline: 'reorder' });
  expect(await ids('orders')).toEqual(orders);

  const path = app.file('july.csv', 'Code,product,Boxes,PerBox,Memo\nB-100,Bandage roll,4,10,\n');
  await app.call('import.run', { files: [{ file: { path } }], uploader: 'depot' });
  expect(await app.rows('USE stock; SELECT _internal_id AS id, quantity, shelf;')).toEqual([
    { id: stock[0], quantity: 40, shelf: 'A9' },
  ]);

  const connection = { name: 'clinic_share', root: join(root, 'examples/clinic_share'), uriPrefix: 'gs://clinic/' };
  await app.call('connection.add', { connection, replace: true });
  await app.call('component.run', { component: 'visits' });
  expect(await ids('visits')).toEqual(visits);
});

test("the first refresh makes its component's tests rules, which keep the rows that they refuse", async () => {
  const app = await openStored();
  const share = join(app.root, 'share');
  cpSync(join(root, 'examples/clinic_share'), share, { recursive: true });
  const connection = { name: 'clinic_share', root: share, uriPrefix: 'gs://clinic/' };
  await app.call('connection.add', { connection, replace: true });
  expect((await app.call('refresh.status', { names: ['visits'] })).datasets).toMatchObject([{ state: 'Out of date' }]);
  app.file('share/visits/year=2025/late.csv', 'visit_id,patient_id\nV8,105\nV9,\n');
  await app.call('refresh.run', { names: ['visits'] });
  const failing = await app.rows({ source: { kind: 'failing rows', rule: 'patient_id.not_null' } });
  expect(pick(failing, 'visit_id')).toEqual(['V9']);
});

test('its built query opens in the Query Builder', () => {
  const { script } = expected['query.list'].find(({ name }) => name === 'built');
  expect(readQuery(script)).toMatchObject([{ values: { table: 'stock' } }, { kind: 'keep' }]);
});

test('its levels, and the one that was lowered, still hold for its analyst', async () => {
  const app = await openStored('analyst');
  expect(await app.rows('USE "patients.csv"; LIMIT 1;')).toEqual([{ patient_id: 101, city: 'Montréal' }]);
  expect(pick(await app.rows('USE ages_unified_dataset;'), 'birth_year')).toEqual([1961, 1988, 1975, 1993]);
});

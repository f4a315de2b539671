// Every later release must pass this on the same stored files.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readQuery } from '#renderer/screens/queries/builder/built-query.ts';
import { root } from '#test/support/command-line.ts';
import { pick } from '#test/support/test-app.ts';
import { contentsOf } from './contents.ts';
import { openStored, storedContents } from './fixtures.ts';

const expected = storedContents(1);

// This project groups by text, whose order has changed since. The other projects stay up to date.
const isRegrouped = ({ name }) => name === 'datasets_by_type';
pick(expected.projects, 'description').find(isRegrouped).outOfDate = [
  { kind: 'script', message: 'It last ran in release 0.1.0, which had other rules for the order of text.' },
];

// A definition now ends with its project's taxonomy.
const categorized = expected.projects.find(({ description }) => description.kind === 'categorization');
categorized.definition = expect.stringContaining(`${categorized.definition}taxonomy:\n  - Office\n`);

test('it holds all that it held when it was written', async () => {
  const app = await openStored(1);
  expect((await app.call('workspace.check')).problems).toEqual([]);
  // A later release may tell more of a thing, but not less, and lists keep their length.
  expect(await contentsOf(app)).toMatchObject(expected);
});

test("the first refresh makes its component's tests rules, which keep the rows that they refuse", async () => {
  const app = await openStored(1);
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

test('an erase also removes the catalog that the upgrade set aside', async () => {
  const app = await openStored(1);
  await app.import('t', 'a\n1\n');
  expect(readdirSync(app.folder)).toContain('workspace.format-1.sqlite');
  await app.call('history.erase', { dataset: 't' });
  expect(readdirSync(app.folder)).not.toContain('workspace.format-1.sqlite');
});

test('its built query opens in the Query Builder', () => {
  const { script } = expected['query.list'].find(({ name }) => name === 'built');
  expect(readQuery(script)).toMatchObject([{ values: { table: 'stock' } }, { kind: 'keep' }]);
});

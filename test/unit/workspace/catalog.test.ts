import { expect, onTestFinished, test } from 'vitest';
import { Catalog } from '#main/store/catalog/catalog.ts';
import { migrations } from '#main/store/catalog/migrations.ts';
import { lineagesOf } from '#main/store/tables/lineage.ts';

async function emptyCatalog(steps = migrations) {
  const catalog = await Catalog.create(steps);
  catalog.load(null);
  onTestFinished(() => catalog.close());
  return catalog;
}

test('a document is stored once, takes little room if it is long, and survives a save', async () => {
  const catalog = await emptyCatalog();
  const empty = catalog.export().length;
  // The first two have the same checksum.
  const values = ['plumless', 'buckeroo', Array.from({ length: 10_000 }, (_, id) => ({ id, name: 'é😀' }))];
  const ids = values.map((value) => catalog.saveDocument(value));
  expect(values.map((value) => catalog.saveDocument(value))).toEqual(ids);
  expect(catalog.all('SELECT DISTINCT checksum FROM documents')).toHaveLength(2);
  const saved = catalog.export();
  expect(saved.length - empty).toBeLessThan(JSON.stringify(values).length / 4);
  catalog.load(saved);
  expect(ids.map((id) => catalog.document(id))).toEqual(values);
});

test('a memo lasts until one of its tables changes, or a change is taken back', async () => {
  const catalog = await emptyCatalog();
  const tables = ['settings'];
  const settings = () => catalog.memo('settings', () => catalog.all('SELECT key FROM settings'), tables);
  const before = settings();
  catalog.run("INSERT INTO property_rules VALUES ('settings', '')");
  expect(settings()).toBe(before);
  catalog.dryRun(() => {
    catalog.insert('settings', { key: 'a', value: 'b' });
    expect(settings()).toEqual([{ key: 'a' }]);
  });
  expect(settings()).toEqual([]);
});

test('a memo ends with a change that a trigger makes, also after a save', async () => {
  const catalog = await emptyCatalog();
  const tables = ['settings'];
  const settings = () => catalog.memo('settings', () => catalog.all('SELECT key FROM settings'), tables);
  catalog.run("CREATE TRIGGER t AFTER INSERT ON property_rules BEGIN INSERT INTO settings VALUES (new.key, ''); END");
  catalog.export();
  expect(settings()).toEqual([]);
  catalog.insert('property_rules', { key: 'a', rule: '' });
  expect(settings()).toEqual([{ key: 'a' }]);
});

test("format 1's three documents for a write become one lineage, also where they were deflated", async () => {
  const old = await emptyCatalog(migrations.slice(0, 1));
  const many = Array.from({ length: 1000 }, (_, id) => id);
  const script = { columns: { 5: many }, rows: [1], order: [], datasets: [2], definition: 's', isSummary: true };
  const intake = { formulas: { 5: [6] }, filled: many, definition: '123', unmapped: null };
  const members = { taken: { 6: ['é"😀'] }, computed: { 5: many.map(String) } };
  const [lineage_id, intake_id, members_id] = [script, intake, members].map((one) => old.saveDocument(one));
  const write = {
    dataset_id: old.insert('datasets', { name: 't', derived: 0 }),
    user_id: old.insert('users', { name: 'u', role: 'admin', clearance: 'P4' }),
    schema_id: old.saveDocument({}),
    ...Object.fromEntries(['kind', 'written_at', 'job_id', 'summary', 'seed'].map((column) => [column, ''])),
    ...Object.fromEntries(
      ['inserted', 'updated', 'deleted', 'replaces_all', 'row_count', 'next_ordinal'].map((column) => [column, 0]),
    ),
  };
  for (const ids of [
    { intake_id, members_id },
    {},
    { lineage_id, members_id },
    { lineage_id },
    { intake_id, members_id },
  ])
    old.insert('writes', { ...write, ...ids });

  const catalog = await emptyCatalog();
  catalog.load(old.export());
  const files = { filled: many, unmapped: null };
  const upload = { columns: { 5: [6] }, rows: [], order: [], datasets: [], definition: '123', files, members };
  expect(lineagesOf(catalog, 1)).toEqual([
    { writeIndex: 1, lineage: upload },
    { writeIndex: 3, lineage: { ...script, members } },
    { writeIndex: 4, lineage: script },
    { writeIndex: 5, lineage: upload },
  ]);
  expect(catalog.saveDocument(upload)).toBe(catalog.first('SELECT lineage_id AS id FROM writes').id);
  expect(catalog.all('PRAGMA foreign_key_check')).toEqual([]);
});

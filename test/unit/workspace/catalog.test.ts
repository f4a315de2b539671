import { expect, onTestFinished, test } from 'vitest';
import { Catalog } from '#main/store/catalog/catalog.ts';

async function emptyCatalog() {
  const catalog = await Catalog.create();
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

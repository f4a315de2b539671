// Every later release must pass this on the same stored files.
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { deletedKind } from '#shared/features/deleted.ts';
import { Catalog } from '#main/store/catalog/catalog.ts';
import { migrations } from '#main/store/catalog/migrations.ts';
import { root } from '#test/support/command-line.ts';
import { pick } from '#test/support/test-app.ts';
import { openStored, storedCatalog, storedContents } from './fixtures.ts';

describe.for(migrations.map((_, index) => index + 1))('the stored workspace of format %i', (format) => {
  test('it has every kind of write', () => {
    const kinds = storedContents(format).datasets.flatMap(({ history }) => pick(history.writes, 'kind'));
    expect(new Set(kinds)).toEqual(
      new Set('import append upsert replace edit schema restore undo redo erase run'.split(' ')),
    );
  });

  test('its projects run again with the same IDs, decisions and labels', async () => {
    const app = await openStored(format);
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
    const app = await openStored(format);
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

  test('its levels, and the one that was lowered, still hold for its analyst', async () => {
    const app = await openStored(format, 'analyst');
    expect(await app.rows('USE "patients.csv"; LIMIT 1;')).toEqual([{ patient_id: 101, city: 'Montréal' }]);
    expect(pick(await app.rows('USE ages_unified_dataset;'), 'birth_year')).toEqual([1961, 1988, 1975, 1993]);
  });
});

test("the current format's stored workspace uses every table and column of the catalog", async () => {
  const catalog = await Catalog.create();
  onTestFinished(() => catalog.close());
  catalog.load(storedCatalog(migrations.length));
  expect(catalog.loadedFormat).toBe(migrations.length);
  const columns = catalog.all(`
    SELECT t.name AS owner, c.name, c.dflt_value AS usual FROM sqlite_schema t, pragma_table_info(t.name) c
    WHERE t.type = 'table'`);
  const isUsed = ({ owner, name, usual }) => catalog.first(`SELECT 1 FROM ${owner} WHERE "${name}" IS NOT ${usual}`);
  expect(
    pick(
      columns.filter((column) => !isUsed(column)),
      'owner',
      'name',
    ),
  ).toEqual([]);
  expect(new Set(pick(catalog.all('SELECT kind FROM recently_deleted'), 'kind'))).toEqual(new Set(deletedKind.options));
});

import { expect, test } from 'vitest';
import { renameColumn, renameTable } from '#shared/language/renames.ts';
import { pick, testApp } from '#test/support/test-app.ts';

test.each([
  ["FILTER qty BETWEEN 1 AND 2 AND note != 'qty'; // qty", `FILTER "n 2" BETWEEN 1 AND 2 AND note != 'qty'; // qty`],
  [
    'SELECT *, qty.part AS qty; RENAME qty TO q, q TO qty;',
    'SELECT *, "n 2".part AS "n 2"; RENAME "n 2" TO q, q TO "n 2";',
  ],
  ['JOIN WITH qty AS o ON qty == o.qty;', 'JOIN WITH qty AS o ON "n 2" == o.qty;'],
  [
    'own: DROP x; { USE other; DROP qty; } USE own; JOIN WITH own AS o ON qty < o.qty;',
    'own: DROP x; { USE other; DROP qty; } USE own; JOIN WITH own AS o ON "n 2" < o."n 2";',
  ],
  ["DROP COLUMNS(qty == 'x');", "DROP COLUMNS(qty == 'x');"],
  ['SELECT qty, 1 AS "n 2";', null],
])('a column is renamed in %s', (script, renamed) => expect(renameColumn(script, 'qty', 'n 2')).toBe(renamed));

test('a dataset is renamed where it is read, and a label of its name is not', () => {
  expect(renameTable("USE a.csv; JOIN WITH 'a.csv' ON 1; USE metadata(a.csv); FILTER 'a.csv';", 'a.csv', 'b')).toBe(
    `USE b; JOIN WITH b AS "a.csv" ON 1; USE metadata(b); FILTER 'a.csv';`,
  );
  expect(renameTable('a: USE a; UNION ALL WITH a;', 'a', 'b')).toBe('a: USE b; UNION ALL WITH a;');
});

async function project(script) {
  const app = testApp();
  await app.import('sales', 'sku,qty\nA,1\nB,5\n');
  await app.import('prices', 'sku,price\nB,2\n');
  await app.call('project.create', { name: 'p', inputs: ['sales'] });
  const { id } = await app.call('project.saveInputScript', { project: 'p', script: 'FILTER qty > 1;' });
  await app.run('p', script);
  const rename = (unified, name) => app.call('project.renameAttribute', { project: 'p', unified, name });
  return { app, id, rename };
}

test('scripts and saved queries follow a renamed attribute and dataset', async () => {
  const { app, rename } = await project('JOIN WITH prices AS p ON sku == p.sku; SELECT qty, qty * price AS worth;');
  const script = 'USE sales; JOIN WITH prices AS prices ON sku == prices.sku;';
  await app.call('query.save', { query: { name: 'q', script, builder: '' } });
  await app.call('pipeline.save', {
    pipeline: { name: 'copy', source: script, script: '', dataset: 'copied', mode: 'replace' },
  });
  await rename('qty', 'units');
  await app.call('dataset.rename', { dataset: 'prices', name: 'price list' });
  await app.call('project.run', { project: 'p' });
  expect(pick(await app.rows('USE p_unified_dataset;'), 'units', 'worth')).toEqual([[5, 10]]);
  expect(pick(await app.rows((await app.call('query.list'))[0].script), 'price')).toEqual([2]);
  await app.call('pipeline.run', { pipeline: 'copy' });
  expect(pick(await app.rows('USE copied;'), 'price')).toEqual([2]);
});

test('a rename that would change what a script does is refused, and changes nothing', async () => {
  const script = 'UNION ALL WITH prices; SELECT *, qty * 2 AS twice;';
  const { app, rename } = await project(script);
  await expect(rename('sku', 'code')).rejects.toThrow('would then give other columns');
  await expect(rename('qty', 'twice')).rejects.toThrow('uses both it and "twice"');
  expect(await app.call('project.describe', { project: 'p' })).toMatchObject({ script, outOfDate: [] });
});

test('a preview runs the drafts of input scripts', async () => {
  const { app, id } = await project('');
  const source = { kind: 'script', script: '', project: 'p', inputDrafts: [{ id, script: 'FILTER qty == 1;' }] };
  expect(pick(await app.rows({ source }), 'sku')).toEqual(['A']);
});

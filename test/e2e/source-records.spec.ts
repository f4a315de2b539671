import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, cell, expectColumn, goTo, grid, link, seed, writeFiles } from './pages.ts';

const SCRIPT = 'JOIN WITH "customers.csv" AS c ON customer == c.no;\nGROUP sum(total * 2) AS spent BY region;';

test('a total leads back to the records on both sides of its join', async ({ app }) => {
  const { page } = app;
  await seed(app, {
    'orders.csv': 'id,customer,total\n1,7,10\n2,9,20\n3,8,30\n4,7,40\n5,8,50\n',
    'customers.csv': 'no,name,region\n9,Cy,South\n7,Ann,North\n8,Bo,North\n',
  });
  const [script] = await writeFiles(app, { 'totals.txt': SCRIPT });
  await app.cli(['project', 'create', 'totals', '--input', 'orders.csv']);
  await app.cli(['project', 'script', 'totals', script]);
  await app.cli(['project', 'run', 'totals']);
  const output = 'totals_unified_dataset';
  const first = await app.cli(['query', `USE ${output}; SELECT _internal_id; LIMIT 1;`, '--format', 'jsonl']);
  const id = JSON.parse(first.stdout)['_internal_id'];
  const { stdout } = await app.cli(['inspect', output, '--id', id, '--sources', '--format', 'csv']);
  expect(
    stdout
      .replace(/file:[^,]*\//g, '')
      .trim()
      .split(/\r?\n/),
  ).toEqual([
    'dataset,_source_uri,_source_sheet,_source_row',
    ...[1, 3, 4, 5].map((record) => `orders.csv,orders.csv,,${record}`),
    ...[2, 3].map((record) => `customers.csv,customers.csv,,${record}`),
  ]);

  await goTo(page, 'Datasets');
  await link(page, output).click();
  await cell(grid(page, 'Rows'), 0, 1).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Where did this value come from?' }).click();
  const sources = page.getByRole('region', { name: 'Source records' });
  await expect(sources).toContainText('GROUP sum(total * 2) AS spent BY region');
  await expect(sources.getByRole('group', { name: 'orders.csv' })).toContainText('orders.csv, record 3total 30');
  await button(sources, 'Show 4 records').click();
  const dialog = page.getByRole('dialog', { name: 'Source records of spent' });
  await expectColumn(dialog.getByRole('grid'), 'total').toEqual(['10', '30', '40', '50']);
  await dialog.getByRole('button', { name: /^customers.csv/ }).click();
  await expectColumn(dialog.getByRole('grid'), 'name').toEqual(['Ann', 'Bo']);
  await expectAccessible(page);
});

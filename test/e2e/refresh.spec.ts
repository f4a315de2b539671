import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '#test/support/command-line.ts';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, datasetRow, goTo, link, openImport } from './pages.ts';

test("one click brings in a month's files, and a bad file's row is two clicks away", async ({ app }) => {
  const { page } = app;
  const example = (name) => join(root, 'examples', name);
  const [books, workbook] = [join(app.folder, 'books'), join(app.folder, 'reconciliation.xlsx')];
  cpSync(example('books'), books, { recursive: true });
  for (const command of [
    ['connection', 'add', 'books', '--root', books],
    ['read', example('ledger.yaml')],
    ['read', example('bank.yaml')],
    ['project', 'create', 'reconciled', '--input', 'ledger'],
    ['project', 'script', 'reconciled', example('reconcile.txt')],
    ['project', 'run', 'reconciled'],
    ['export', 'reconciled_unified_dataset', 'ledger', 'bank', workbook, '--save-as', 'workbook'],
  ])
    expect((await app.cli(command)).code).toBe(0);
  const january = readFileSync(workbook);

  cpSync(example('books_february'), books, { recursive: true });
  await expect(datasetRow(page, 'reconciled_unified_dataset')).toContainText('Out of date');
  await goTo(page, 'Lineage');
  const status = page.getByRole('complementary', { name: 'Status' });
  await button(page, 'Refresh all').click();
  await expect(status).toContainText('Everything is up to date');
  await expect(status).toContainText('reconciled_unified_dataset: 7 rows');
  const february = readFileSync(workbook);
  expect(february.equals(january)).toBe(false);

  await status.getByLabel('Refresh when source files change').check();
  const march = join(books, 'ledger', '2025-03.csv');
  writeFileSync(
    march,
    'entry,day,amount,payee\n1007,2025-03-03,-1250.00,Harbour Lettings\n1008,2025-03-05,,Ash Couriers\n',
  );
  const items = status.getByRole('list', { name: 'Not up to date' }).getByRole('listitem');
  await expect(items.filter({ hasText: /^workbook/ })).toContainText('Blocked');
  expect(readFileSync(workbook).equals(february)).toBe(true);
  await expectAccessible(page);
  await goTo(page, 'Exports');
  await expect(page.getByRole('row').filter({ hasText: 'workbook' })).toContainText('Blocked');
  await expect(button(page, 'Run workbook')).toBeDisabled();
  await goTo(page, 'Lineage');
  await items
    .filter({ hasText: /^ledgerrules/ })
    .getByRole('link')
    .click();
  await button(page, 'Show failing rows').click();
  await expect(page.getByRole('grid').last()).toContainText('Ash Couriers');

  await page.keyboard.press('Escape');
  rmSync(march);
  await goTo(page, 'Lineage');
  await expect(status).toContainText('Everything is up to date');
});

test('a file that is followed from the import dialog is read again, until it is no longer followed', async ({
  app,
}) => {
  const { page } = app;
  const path = join(app.folder, 'rates.csv');
  // A browser's upload is a copy. This gives the page what the desktop's file dialog does.
  await page.route(/name=rates/, (route) => route.fulfill({ json: { path } }));
  const dialog = await openImport(app, { 'rates.csv': 'code,rate\nA,1\n' });
  await dialog.getByLabel('Read it again on a refresh').check();
  await dialog.getByLabel('Use code as key').check();
  await button(dialog, 'Import').click();
  await expect(dialog).toBeHidden();

  writeFileSync(path, 'code,rate\nA,1\nNEW,2\n');
  await expect(datasetRow(page, 'rates.csv')).toContainText('Out of date');
  await link(page, 'rates.csv').click();
  await button(page, 'Refresh').click();
  await expect(page.getByRole('grid').last()).toContainText('NEW');
  await page.getByRole('button', { name: /^Rules/ }).click();
  await expect(page.getByText('The key "code" is never blank or repeated.')).toBeVisible();

  writeFileSync(path, 'code,rate\n');
  await expect(button(page, 'Refresh')).toBeVisible();
  await button(page, 'Sources').click();
  await button(page, 'Stop following').click();
  await expect(button(page, 'Refresh')).toBeHidden();
});

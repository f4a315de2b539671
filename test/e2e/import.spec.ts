import { workbook } from '#test/unit/ingest/workbooks.ts';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { dropFile } from './flow-pages.ts';
import {
  button,
  CANADA,
  datasetRow,
  expectColumn,
  grid,
  header,
  importFiles,
  link,
  openImport,
  toast,
} from './pages.ts';

test('a file that cannot be read is named, and the others import once it is removed', async ({ app }) => {
  const { page } = app;
  const dialog = await openImport(app, { 'blank.csv': '', 'canada.csv': CANADA });
  await expect(dialog.getByRole('alert')).toContainText(/blank\.csv.*empty/);
  await expect(button(dialog, 'Import')).toBeDisabled();

  await page.keyboard.press('ArrowDown');
  await expect(dialog.getByLabel('Dataset name')).toHaveValue('canada.csv');

  await button(dialog, 'Remove blank.csv').click();
  await expect(button(dialog, 'Import')).toBeEnabled();
  await dialog.getByLabel('Separator').press('ControlOrMeta+Enter');
  await expect(page.getByRole('grid', { name: 'Datasets' }).getByRole('link')).toHaveText(['canada.csv']);
});

test('what was detected can be changed, and ambiguous values stay text until they are settled', async ({ app }) => {
  const { page } = app;
  const dialog = await openImport(app, { 'orders.csv': 'id;placed;weight\n1;01/02/2024;1,250\n2;03/04/2024;2,500\n' });
  await expect(dialog.getByLabel('Separator').locator(':checked')).toHaveText('Semicolon');
  await expect(dialog.getByRole('group', { name: 'Notes' })).toContainText('"placed" stays text');
  await dialog.getByLabel('Date order', { exact: true }).selectOption('Day first');
  await dialog.getByLabel('Decimal mark').selectOption('Comma (1.234,5)');
  await dialog.getByLabel('Type of id').selectOption('string');
  await dialog.getByLabel('Dataset name').fill('Orders');
  // It must not replace the dialog.
  await dropFile(app, dialog, 'stray.csv', CANADA);
  await button(dialog, 'Import').click();

  await link(page, 'Orders').click();
  await expectColumn(grid(page, 'Rows'), 'placed').toEqual(['2024-02-01', '2024-04-03']);
  await expectColumn(grid(page, 'Rows'), 'weight').toEqual(['1.250', '2.500']);
  await expect(header(grid(page, 'Rows'), 'id')).toContainText('string');
});

test('importing into a dataset that exists needs a mode', async ({ app }) => {
  await importFiles(app, { 'canada.csv': CANADA });
  const dialog = await openImport(app, { 'canada.csv': 'name,postal_code\nPine Books,K1A 0B1\n' });
  await expect(grid(app.page, 'File preview')).toContainText('Pine Books');
  await expect(button(dialog, 'Import')).toBeDisabled();
  await dialog.getByLabel('Write mode').selectOption('Append: add the rows');
  await button(dialog, 'Import').click();
  await expect(toast(app.page, 'Imported 1 row into canada.csv')).toBeVisible();
  await expect(datasetRow(app.page, 'canada.csv').getByRole('gridcell').nth(2)).toHaveText('3');
});

test('an upload shows how far all its files are, and can be cancelled', async ({ app, electronPath }) => {
  test.skip(electronPath !== undefined, 'Electron reads files where they are');
  const { page } = app;
  await page.route(/name=second/, () => {});
  const dialog = await openImport(app, { 'first.csv': CANADA, 'second.csv': CANADA.repeat(3) });
  const bar = page.getByRole('progressbar', { name: 'Uploading' });
  await expect(bar).toHaveAttribute('aria-valuenow', '25');

  await button(page, 'Cancel the upload of second.csv').click();
  await expect(bar).toBeHidden();
  await expect(dialog).toBeHidden();
  await expect(toast(page, /./)).toHaveCount(0);
});

test('the file is shown as it lies, and any row can be kept, left out or made the header', async ({ app }) => {
  const { page } = app;
  const text = 'Stock report\nsku,qty\nA1,3\nB2,4\nTotal,7\n\nsite,staff\nOslo,2\nBergen,few\nMoss,5\nHamar,1\n';
  const dialog = await openImport(app, { 'stock.csv': text });
  const preview = grid(page, 'File preview');
  await expectColumn(preview, 'sku').toEqual(['A1', 'B2']);
  await expect(button(dialog, 'Total, line 5')).toBeVisible();
  await expectAccessible(page);

  await dialog.getByLabel('Import line 5').click();
  await expectColumn(preview, 'sku').toEqual(['A1', 'B2', 'Total']);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Space');
  await expectColumn(preview, 'sku').toEqual(['A1', 'Total']);

  await dialog.getByLabel('Import line 5').click();
  await button(dialog, 'Another table, line 7').click();
  await page.getByRole('menuitem', { name: 'Use as the header' }).click();
  await button(dialog, 'Record, line 10').click();
  await page.getByRole('menuitem', { name: 'End the table here' }).click();
  await dialog.getByLabel('Type of staff').selectOption('integer');
  await expect(dialog.getByRole('alert')).toContainText('would not fit');
  await dialog.getByLabel('Read values that do not fit as null').check();
  await button(dialog, 'Import').click();

  await link(page, 'stock.csv').click();
  await expectColumn(grid(page, 'Rows'), 'site').toEqual(['Oslo', 'Bergen', 'Moss']);
  await expect(header(grid(page, 'Rows'), 'staff')).toContainText('integer');
});

test('sheets are ticked from a list', async ({ app }) => {
  const book = workbook({ North: [['n'], [1]], Blank: [], South: [['n'], [2], [3]] });
  const dialog = await openImport(app, { 'shops.xlsx': book });
  await button(dialog, 'Tick all').click();
  await expect(dialog.getByRole('list', { name: 'Files' }).getByRole('listitem')).toHaveText([/North/, /South/]);
  await button(dialog, 'Import').click();
  await expect(app.page.getByRole('grid', { name: 'Datasets' }).getByRole('link')).toHaveText(['North', 'South']);
});

test('a table that is pasted on the Datasets page is imported', async ({ app }) => {
  const { page } = app;
  await expect(button(page, 'Import files')).toBeVisible();
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', 'item\tcost\r\nTea, green\t€4.50\r\n');
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await button(page.getByRole('dialog', { name: 'Import Pasted table' }), 'Import').click();
  await link(page, 'Pasted table').click();
  await expectColumn(grid(page, 'Rows'), 'item').toEqual(['Tea, green']);
});

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { read, utils } from '@e965/xlsx';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, CANADA, exportAs, expectColumn, goTo, grid, link, seed, toast, US, writeFiles } from './pages.ts';

const DEFINITION = `project: places
inputs:
  - dataset: canada.csv
exports:
  - name: feed
    file: feed.csv
    tables:
      - output: unified_dataset
        columns: [name]
`;

test('a workbook is saved, falls out of date, stops at stricter data and comes back after a deletion', async ({
  app,
}) => {
  const { page } = app;
  await seed(app, { 'canada.csv': CANADA, 'us.csv': US });
  const [definition] = await writeFiles(app, { 'places.yaml': DEFINITION });
  await app.cli(['project', 'apply', definition]);
  await app.cli(['project', 'run', 'places']);
  await link(page, 'places_unified_dataset').click();
  await expectColumn(grid(page, 'Rows'), 'name').toEqual(['Café Lune', 'Maple Tools']);
  expect(await readFile(await exportAs(app, 'CSV for Excel'), 'utf8')).toMatch(/^\ufeff[^]*Café Lune/);

  await button(page, 'Export').click();
  await page.getByRole('menuitem', { name: 'Set up or save an export' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByLabel('tamr_id')).not.toBeChecked();
  await dialog.getByLabel('origin_source_name').check();
  await dialog.getByLabel('postal_code').uncheck();
  await dialog.getByLabel('Add a dataset').selectOption('us.csv');
  await dialog.getByLabel('Sheet for places').fill('Places');
  await dialog.getByLabel('where the data came from').check();
  await dialog.getByLabel('Save this export').check();
  await dialog.getByLabel('Name', { exact: true }).last().fill('monthly');
  const path = join(app.folder, 'monthly.xlsx');
  await dialog.getByLabel('File', { exact: true }).fill(path);
  await expectAccessible(page);
  await button(dialog, 'Save and export').click();
  await expect(toast(page, 'Exported 4 rows to monthly.xlsx')).toBeVisible();
  const book = read(await readFile(path));
  expect(book.SheetNames).toEqual(['Places', 'us', 'Sources']);
  expect(utils.sheet_to_json(book.Sheets.Places)[0]).toEqual({ name: 'Café Lune', origin_source_name: 'canada.csv' });

  await goTo(page, 'Exports');
  const row = (name) => page.getByRole('row').filter({ has: page.getByRole('link', { name }) });
  await expect(row('monthly').getByText('Up to date', { exact: true })).toBeVisible();
  await app.cli(['property', 'set', 'us.csv', 'privacy', 'P4', '--attribute', 'zip_code']);
  await expect(row('monthly')).toContainText('Out of date');
  await button(page, 'Run monthly').click();
  await expect(row('monthly')).toContainText('would now hold P4 data');
  await expectAccessible(page);
  await link(page, 'monthly').click();
  await dialog.getByRole('group', { name: 'Columns of us.csv' }).getByLabel('zip_code').uncheck();
  await button(dialog, 'Save').click();
  await button(page, 'Run monthly').click();
  await expect(row('monthly').getByText('Up to date', { exact: true })).toBeVisible();
  expect(utils.sheet_to_json(read(await readFile(path)).Sheets.us)[0]).toEqual({ name: 'Holt Supply' });

  const feed = join(app.folder, 'feed.csv');
  await button(page, 'Review feed').click();
  await expect(dialog.getByLabel('File', { exact: true })).toHaveValue(feed);
  await button(dialog, 'Confirm').click();
  expect(existsSync(feed)).toBe(false);
  await button(page, 'Run feed').click();
  await expect(toast(page, 'Exported 2 rows to feed.csv')).toBeVisible();
  expect(await readFile(feed, 'utf8')).toBe('name\nCafé Lune\nMaple Tools\n');

  await button(page, 'Delete monthly').click();
  await expect(row('monthly')).toBeHidden();
  await button(page, 'Undo').click();
  await expect(row('monthly')).toBeVisible();
});

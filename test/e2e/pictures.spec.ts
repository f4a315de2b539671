import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { expectAccessible } from './axe.ts';
import { expect, test, type AppFixture } from './fixtures.ts';
import {
  addFilter,
  button,
  cell,
  columnAction,
  editor,
  expectColumn,
  exportAs,
  goTo,
  grid,
  header,
  link,
  rowCount,
  seed,
} from './pages.ts';

const SALES = 'name,city,amount,size\nBob,Oslo,0.1,5\nAnn,Oslo,0.2,large\nEve,Bern,12.25,\nbob,Rome,4,7\n';

async function openSales(app: AppFixture, ...commands: string[][]) {
  await seed(app, { sales: SALES });
  for (const command of commands) await app.cli(command);
  await link(app.page, 'sales').click();
  return grid(app.page, 'Rows');
}

const chips = (page: Page) => page.getByRole('list', { name: 'Filters' }).getByRole('listitem');
const chartOf = (page: Page, title: string) => page.getByRole('img', { name: title, exact: true });

async function viewAsGuest(page: Page) {
  await goTo(page, 'Settings');
  await link(page, 'Users').click();
  await page
    .getByRole('row', { name: /guest/ })
    .getByRole('button', { name: /View as/ })
    .click();
  await expect(page.getByText(/Viewing as/)).toBeVisible();
  await goTo(page, 'Datasets');
  await link(page, 'sales').click();
}

test('a header shows its values and their quality, which filter by pointer and by keyboard', async ({ app }) => {
  const { page } = app;
  const rows = await openSales(
    app,
    ['attribute', 'type', 'sales', 'size', 'integer', '--allow-misfits'],
    ['property', 'set', 'sales', 'unit', 'EUR', '--attribute', 'amount'],
  );
  await expect(header(rows, 'size').getByRole('img')).toHaveAccessibleName(
    /^Valid: 2 rows; Missing: 1 row; Failing: 1 row/,
  );
  await expectColumn(rows, 'amount').toEqual(['0.10', '0.20', '12.25', '4.00']);
  await cell(rows, 0, 2).click();
  await page.keyboard.press('Shift+ArrowDown');
  await expect(page.getByRole('group', { name: 'Selected cells' })).toHaveText('Count 2 Sum 0.30 EUR Mean 0.15 EUR');
  await expectAccessible(page);

  await header(rows, 'city').getByTitle('Oslo: 2 rows').click();
  await expectColumn(rows, 'name').toEqual(['Bob', 'Ann']);
  await rows.press('ControlOrMeta+End');
  await rows.press('Alt+ArrowDown');
  await page.keyboard.press('Enter');
  await page.getByRole('menuitem', { name: 'Profile…' }).press('Enter');
  await button(page.getByRole('dialog'), 'Failing: 1 row').press('Enter');
  await expectColumn(rows, 'name').toEqual(['Ann']);
});

test('a view is remembered, follows a rename, and is forgotten with the clearance for it', async ({ app }) => {
  const { page } = app;
  const rows = await openSales(
    app,
    ['property', 'set', 'sales', 'description', 'Orders by shop'],
    ['user', 'add', 'guest', '--role', 'analyst', '--clearance', 'P2'],
    ['property', 'set', 'sales', 'privacy', 'P1'],
  );
  await expect(page.getByText('Orders by shop')).toBeVisible();
  await addFilter(page, 'name', 'is', 'BOB');
  await columnAction(page, 'amount', 'Sort descending');
  await columnAction(page, 'city', 'Hide');
  for (const names of [
    ['name', 'buyer'],
    ['amount', 'paid'],
    ['city', 'town'],
  ])
    await app.cli(['attribute', 'rename', 'sales', ...names]);
  await expect(chips(page)).toHaveText(['buyer is BOB']);
  await page.reload();
  await expectColumn(rows, 'buyer').toEqual(['bob', 'Bob']);
  expect(await readFile(await exportAs(app, 'CSV'), 'utf8')).toBe('buyer,paid,size\nbob,4,7\nBob,0.1,5\n');

  await viewAsGuest(page);
  await expect(rowCount(page)).toHaveText('4 rows');
  await addFilter(page, 'buyer', 'is', 'EVE');
  await expect(rowCount(page)).toHaveText('1 row');
  await app.cli(['property', 'set', 'sales', 'privacy', 'P4', '--attribute', 'buyer']);
  await expect(rowCount(page)).toHaveText('4 rows');
  await expect(chips(page)).toHaveCount(0);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('EVE');
});

test('a chart follows a rename in its script, is saved with its query, and is exported after the question', async ({
  app,
}) => {
  const { page } = app;
  await seed(app, { sales: SALES });
  await goTo(page, 'Queries');
  await expectColumn(grid(page, 'Preview'), 'city').toHaveLength(4);
  await addFilter(page, 'city', 'is not', 'Rome');
  await button(page, 'Chart').press('Enter');
  await expect(chartOf(page, 'Sum of amount by city')).toContainText('From all 3 rows');
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.insertText('RENAME city TO town;');
  await expect(chartOf(page, 'Sum of amount by town')).toContainText('0.30');
  await expect(chips(page)).toHaveText(['town is not Rome']);
  await chartOf(page, 'Sum of amount by town').locator('rect').first().hover();
  await expect(chartOf(page, 'Sum of amount by town')).toContainText('town: Bern');
  await expectAccessible(page);

  await button(page, 'Save query').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Towns');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Towns');
  await page.reload();
  await expect(chartOf(page, 'Sum of amount by town')).toContainText('Rome');

  await button(page, 'Export the chart').click();
  const png = await readFile(await app.saveFile(() => page.getByRole('menuitem', { name: 'PNG' }).click()));
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16)]).toEqual(['PNG', 2016]);
  await app.cli(['property', 'set', 'sales', 'privacy', 'P4']);
  await button(page, 'Export the chart').click();
  await page.getByRole('menuitem', { name: 'SVG' }).click();
  const svg = await readFile(await app.saveFile(() => button(page, 'Export P4 data').click()), 'utf8');
  expect(svg).toMatch(/^<svg .*Sum of amount by town.*12\.25/s);
});

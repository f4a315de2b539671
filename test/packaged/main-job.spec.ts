import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { read, utils } from '@e965/xlsx';
import { expect, test } from '@playwright/test';
import { sql } from '#shared/sql.ts';
import { button, createProjectOfAllDatasets, editor, expectColumn, goTo, grid, link, toast } from '../e2e/pages.ts';
import { everyFormat } from './formats.ts';
import { PackagedApp, program } from './packaged-app.ts';

test.skip(program === '', 'COLOPHON_APP is not set');
test.describe.configure({ mode: 'serial' });

const OUTPUT = 'Tea_unified_dataset';
let app: PackagedApp;
let formatCount = 0;

test.beforeAll(() => void (app = new PackagedApp()));
test.afterEach(() => expect(app.errors, 'errors in the page').toEqual([]));
test.afterAll(() => app.remove());

test('a file of each format is imported', async () => {
  const files = Object.entries(await everyFormat(app.folder)).map(([name, content]) => app.write(name, content));
  formatCount = files.length;
  await app.start(...files);
  const { page } = app;
  expect(page.url()).toMatch(/^app:\/\/colophon\//);
  const dialog = page.getByRole('dialog', { name: /^Import/ });
  await button(dialog, 'Import').click();
  const failure = dialog.getByRole('group', { name: 'Failure' });
  await expect.poll(async () => (await dialog.isHidden()) || failure.isVisible()).toBe(true);
  expect(await failure.allTextContents()).toEqual([]);
  await goTo(page, 'Datasets');
  await expect(page.getByRole('grid', { name: 'Datasets' }).getByRole('link')).toHaveCount(formatCount);
});

test('a dropped folder is read', async () => {
  const { page } = app;
  app.write('days/1.csv', 'item,qty\nthé,100\n');
  await app.drop(join(app.folder, 'days'));
  await expect(page.getByLabel('Folder', { exact: true })).toHaveValue(/days$/);
  await button(page, 'Add').click();
  await expectColumn(grid(page, 'File preview'), 'qty').toEqual(['100']);
  await button(page, 'Save and read').click();
  await expect(page.getByRole('button', { name: 'Refresh days' })).toBeEnabled();
});

const totals = (more: number) => [
  { item: 'rice', total: 7 * formatCount },
  { item: 'thé', total: 4 * formatCount + more },
];

test('all of them are transformed together', async () => {
  const { page } = app;
  await goTo(page, 'Datasets');
  await expect(link(page, 'days')).toBeVisible();
  await createProjectOfAllDatasets(page, 'Tea');
  await link(page, 'Transformations').click();
  await editor(page).fill('GROUP sum(qty) AS total BY item; ORDER BY item;');
  await expectColumn(grid(page, 'Preview'), 'total').toEqual(totals(100).map(({ total }) => String(total)));
  await button(page, 'Run').click();
  await expect(toast(page, `Wrote 2 rows to ${OUTPUT}`)).toBeVisible();
});

test('each format is exported, and again by a refresh that finds a new file', async () => {
  const { page } = app;
  const formats = ['csv', 'tsv', 'jsonl', 'parquet', 'xlsx'];
  await link(page, 'Output').click();
  for (const format of formats) {
    await button(page, 'Export').click();
    await page.getByRole('menuitem', { name: 'Set up or save an export' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Save this export').check();
    await dialog.getByLabel('Name', { exact: true }).last().fill(format);
    await dialog.getByLabel('File', { exact: true }).fill(join(app.folder, `out.${format}`));
    await dialog.getByRole('button', { name: /^Save and export/ }).click();
    await expect.poll(() => app.read(`out.${format}`)).not.toBe('');
  }
  const connection = await (await DuckDBInstance.create()).connect();
  async function expectExported(expected: object[]) {
    for (const format of formats) {
      const path = join(app.folder, `out.${format}`);
      const rows =
        format === 'xlsx'
          ? utils.sheet_to_json(Object.values(read(readFileSync(path)).Sheets)[0]!)
          : (
              await connection.runAndReadAll(sql`SELECT item, total::INTEGER AS total FROM ${path}`.text)
            ).getRowObjects();
      expect(rows, format).toEqual(expected);
    }
  }
  await expectExported(totals(100));

  app.write('days/2.csv', 'item,qty\nthé,1000\n');
  await goTo(page, 'Lineage');
  const status = page.getByRole('complementary', { name: 'Status' });
  await button(page, 'Refresh all').click();
  await expect(status).toContainText(`${OUTPUT}: 2 rows`);
  await expect(status).toContainText('Everything is up to date');
  await expectExported(totals(1100));
});

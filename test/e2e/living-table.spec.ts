import type { Locator } from '@playwright/test';
import { expect, test } from './fixtures.ts';
import { buildQuery, confirmImport, expectCounts, importWithKey, part } from './flow-pages.ts';
import { button, cell, columnAction, expectColumn, exportAs, goTo, grid, link, writeFiles } from './pages.ts';
import { readFile } from 'node:fs/promises';

const NINE_FIELDS = [
  'Internal ID',
  'Date Created',
  'Date Modified',
  'User ID',
  'Dataflow ID',
  'Job ID',
  'Uploader ID',
  'Raw Source Data JSON',
  'Write Index',
];

function section(drawer: Locator, name: string) {
  return drawer.getByRole('region', { name });
}

test('a table is uploaded, upserted, edited, queried with its nine fields, inspected and restored', async ({ app }) => {
  const { page } = app;
  await importWithKey(app, 'may.csv', 'sku,name,stock\nA1,Anvil,3\nB2,Bolt,40\nC3,Clamp,7\n', ['sku'], 'Stock');
  await link(page, 'Stock').click();
  const rows = grid(page, 'Rows');

  const june = await writeFiles(app, { 'june.csv': 'sku,name,stock\nA1,Anvil,3\nB2,Bolt,41\nD4,Drill,1\n' });
  await app.chooseFiles(() => button(page, 'Upload').click(), june);
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Write mode').selectOption('Upsert: update rows by key');
  await expectCounts(dialog, { inserted: 1, changed: 1, same: 1 });
  await confirmImport(dialog);
  await expectColumn(rows, 'stock').toEqual(['3', '41', '7', '1']);

  await cell(rows, 1, 1).dblclick();
  await page.keyboard.type(', M8\n');
  await expect(button(page, 'Undo the last change')).toHaveAttribute('title', 'Undo: Edited 1 cell of "name"');

  const results = await buildQuery(page, { dataset: 'Stock', metadata: NINE_FIELDS });
  await expectColumn(results, '_write_index').toEqual(['2', '3', '1', '2']);
  await expectColumn(results, '_uploader_id').toEqual(Array(4).fill('Stock uploader'));
  const exported = await readFile(await exportAs(app, 'JSON'), 'utf8');
  const [anvil, bolt, clamp, drill] = exported
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Record<string, string | number>);
  const each = (field: string) => [anvil, bolt, clamp, drill].map((row) => row![field]);
  const [may, upsert, edit] = [clamp, anvil, bolt].map((row) => row!._date_modified as string);
  expect(may! < upsert! && upsert! < edit!).toBe(true);
  expect(each('_date_created')).toEqual([may, may, may, upsert]);
  expect(new Set(each('_internal_id')).size).toBe(4);
  expect(each('_user_id')).toEqual([1, 1, 1, 1]);
  expect(each('_dataflow_id')).toEqual([1, 1, 1, 1]);
  expect(each('_uploader_id')).toEqual([1, 1, 1, 1]);
  expect(each('_job_id').map((job) => each('_job_id').indexOf(job))).toEqual([0, 1, 2, 0]);
  expect(JSON.parse(bolt!._raw_source_json as string)).toEqual({ sku: 'B2', name: 'Bolt', stock: '41' });

  await goTo(page, 'Datasets');
  await link(page, 'Stock').click();
  await cell(rows, 1, 2).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Where did this value come from?' }).click();
  const inspector = page.getByRole('complementary', { name: 'Row inspector' });
  const origin = section(inspector, 'Where did this value come from?');
  await expect(origin).toContainText('june.csv, record 2');
  await expect(section(inspector, 'Provenance')).toContainText(bolt!._internal_id as string);
  await expect(section(inspector, 'Versions').getByRole('definition')).toHaveText(['Bolt → Bolt, M8', '40 → 41']);
  await rows.press('ArrowLeft');
  await expect(origin).toContainText('A hand edit');

  await origin.getByRole('link').click();
  const history = page.getByRole('complementary', { name: 'History' });
  await button(history, 'Compare').click();
  await dialog.getByLabel('From write').selectOption({ index: 2 });
  await expect(dialog.getByRole('status')).toHaveText('1 row inserted, 1 changed (2 cells), 0 deleted');
  await page.keyboard.press('Escape');
  await history.getByRole('listitem').last().click();
  await button(history, 'View').click();
  await expectColumn(rows, 'stock').toEqual(['3', '40', '7']);
  await expect(rows).toHaveAttribute('aria-readonly', 'true');
  await button(page.getByRole('region', { name: 'Earlier state' }), 'Restore').click();
  await expect(history.getByRole('listitem').first()).toContainText('Restored write 1');
  await expect(rows).toHaveAttribute('aria-readonly', 'false');
  await expectColumn(rows, 'name').toEqual(['Anvil', 'Bolt', 'Clamp']);

  await columnAction(page, 'name', 'Profile…');
  await button(part(dialog, 'Most frequent values'), 'Bolt: 1 row').click();
  await expectColumn(rows, 'stock').toEqual(['40']);
  await button(page, 'Close history').click();
  await expect(inspector).toBeHidden();
  await button(page, 'Inspect row').click();
  await cell(rows, 0, 0).click();
  await expect(section(inspector, 'Provenance')).toContainText(bolt!._internal_id as string);
});

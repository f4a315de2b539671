import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, expectColumn, grid, toast, writeFiles } from './pages.ts';

test('a folder becomes a dataset through the form and its YAML, and refreshes', async ({ app }) => {
  const { page } = app;
  await mkdir(join(app.folder, 'sales'));
  await writeFiles(app, { 'sales/2025-03-01.csv': 'id,total\n1,5\n', 'sales/2025-03-02.csv': 'ID,sum\n2,7\n' });
  await button(page, 'Read a folder').click();
  await page.getByLabel('Folder', { exact: true }).fill(join(app.folder, 'sales'));
  await button(page, 'Add').click();
  await expect(page.getByRole('list', { name: 'Matched files' }).getByRole('listitem')).toHaveCount(2);

  const yaml = page.getByRole('textbox', { name: 'YAML' });
  const written = (key: string) =>
    `# Daily sales\ncomponent:\n  read:\n    connection: sales\n    local_file:\n      ${key}: '2025' # this year\n`;
  await yaml.fill(written('pth'));
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText(/Did you mean "path"\?\s*Line 6/);
  await yaml.fill(written('path'));
  await expect(page.getByLabel('Path starts with')).toHaveValue('2025');

  await page.getByLabel('Path starts with').fill('2025-');
  await page.getByLabel('Include').fill('*.csv');
  await page.getByLabel('Date from the file name').check();
  await page.getByLabel('sum is the same as').selectOption('total');
  await expectColumn(grid(page, 'File preview'), 'total').toEqual(['5', '7']);
  await expectColumn(grid(page, 'File preview'), 'file_date').toEqual(['2025-03-01', '2025-03-02']);
  await expect(yaml).toContainText(/# Daily sales.*# this year/);
  await expectAccessible(page);

  await button(page, 'Save and read').click();
  await expect(toast(page, 'sales: 2 files added; 2 rows added')).toBeVisible();
  await writeFiles(app, { 'sales/2025-03-03.csv': 'id,total\n3,9\n' });
  await button(page, 'Refresh sales').click();
  await expect(toast(page, 'sales: 1 file added, 2 unchanged; 1 row added')).toBeVisible();
});

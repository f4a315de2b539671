import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runCli } from '#test/support/command-line.ts';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, CANADA, datasetRow, goTo, link, seed, writeFiles } from './pages.ts';

test('a backup is made and restored, and a damaged catalog is recovered', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'canada.csv': CANADA });
  await goTo(page, 'Settings');
  const backup = await app.saveFile(() => button(page, 'Back up…').click());

  const catalog = join(app.workspace, 'workspace.sqlite');
  await writeFile(catalog, (await readFile(catalog)).fill('damage', 9000, 9500));
  await expect(page.getByRole('alert')).toContainText('Its last good copy has 1 dataset');
  await expectAccessible(page);

  await button(page, 'Restore a backup…').click();
  const dialog = page.getByRole('dialog');
  await app.chooseFiles(() => dialog.getByText('Choose a file…').click(), [backup]);
  await dialog.getByLabel('New or empty folder').fill(app.workspace);
  await button(dialog, 'Restore').click();
  await expect(dialog.getByRole('alert')).toContainText('is not an empty folder');
  await dialog.getByLabel('New or empty folder').fill(join(app.folder, 'restored'));
  await button(dialog, 'Restore').click();
  await button(dialog, 'Done').click();
  expect((await runCli(join(app.folder, 'restored'), ['datasets'])).stdout).toContain('canada.csv');

  await button(page, 'Use the last good copy').click();
  await goTo(page, 'Datasets');
  await expect(datasetRow(page, 'canada.csv')).toBeVisible();
});

test('markup in a name or property stays text on the screens that show it', async ({ app }) => {
  const { page } = app;
  const markup = '<img src=x onerror=alert(1)>';
  const rows = Array.from({ length: 5000 }, (_, n) => `${n}\n`).join('');
  await app.cli(['import', ...(await writeFiles(app, { 't.csv': `${markup}\n${rows}` })), '--name', markup]);
  await app.cli(['property', 'set', markup, markup, markup]);
  const expectText = async () => {
    await expect(page.getByRole('main')).toContainText(markup);
    await expect(page.locator('img[src=x]')).toHaveCount(0);
  };
  for (const place of ['Privacy', 'Lineage', 'Settings']) {
    await goTo(page, place);
    if (place === 'Settings') await link(page, 'Audit log').click();
    await expectText();
  }
  await goTo(page, 'Datasets');
  await expectText();
  await link(page, markup).click();
  await page.reload();
  await expect(page.getByRole('gridcell', { name: '3', exact: true })).toBeVisible();
  await expectText();
});

test('a job that fails on the command line shows in the open window', async ({ app }) => {
  await seed(app, { 'canada.csv': CANADA });
  await goTo(app.page, 'Jobs');
  await expect(app.page.getByText('Succeeded')).toBeVisible();
  await runCli(app.workspace, ['import', ...(await writeFiles(app, { 'blank.csv': '' }))]);
  await expect(app.page.getByRole('row', { name: /Failed/ })).toContainText('it is empty');
});

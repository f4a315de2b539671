import { expect, test, type AppFixture } from './fixtures.ts';
import {
  buildQuery,
  confirmImport,
  expectCounts,
  importWithKey,
  part,
  pick,
  results,
  reviewUpsert,
  saveQuery,
} from './flow-pages.ts';
import { button, expectColumn, expectScript, goTo, link, seed, toast } from './pages.ts';

const MAY = 'sku,name,stock\nA1,Anvil,3\nB2,Bolt,40\nC3,Clamp,7\n';

async function rowsOf(app: AppFixture, dataset: string) {
  const { stdout } = await app.cli(['query', `USE "${dataset}";`, '--format', 'csv']);
  return stdout.trim().split(/\r?\n/).slice(1);
}

test('an upsert is reviewed first, and waits until each issue is fixed or skipped', async ({ app }) => {
  await importWithKey(app, 'may.csv', MAY, ['sku'], 'Stock');
  const june = 'sku,name,stock\nA1,Anvil,3\nB2,Bolt,many\n,Nameless,1\nc3,Clamp,8\n';
  const dialog = await reviewUpsert(app, 'Stock', 'june.csv', june);
  await expectCounts(dialog, { inserted: 1, same: 1 });
  await expect(part(dialog, 'About the similar keys').getByRole('cell')).toHaveText(['c3', 'C3']);
  await expect(button(dialog, 'Import')).toBeDisabled();

  await dialog.getByLabel('stock on line 3').fill('41');
  await app.page.keyboard.press('Enter');
  await expectCounts(dialog, { inserted: 1, changed: 1, same: 1 });
  await expect(button(dialog, 'Import')).toBeDisabled();
  await button(dialog, 'Skip line 4').click();
  await dialog.getByLabel('Absent rows', { exact: true }).selectOption('Delete them');
  await expectCounts(dialog, { inserted: 1, changed: 1, same: 1, deleted: 1 });
  expect(await rowsOf(app, 'Stock')).toEqual(['A1,Anvil,3', 'B2,Bolt,40', 'C3,Clamp,7']);

  await confirmImport(dialog);
  expect(await rowsOf(app, 'Stock')).toEqual(['A1,Anvil,3', 'B2,Bolt,41', 'c3,Clamp,8']);
});

test('a query from the builder is saved, survives a restart and opens in the editor', async ({ app }) => {
  await seed(app, { 'may.csv': MAY });
  const rows = await buildQuery(app.page, {
    dataset: 'may.csv',
    columns: ['name'],
    metadata: ['Source Record'],
    filters: [['stock', 'is at least', '7']],
  });
  await pick(button(app.page, 'Add a sort key'), 'stock');
  await expectColumn(rows, 'name').toEqual(['Clamp', 'Bolt']);
  await saveQuery(app.page, 'Plenty');

  const page = await app.restart();
  await goTo(page, 'Queries');
  await link(page, 'Saved queries').click();
  await button(page, 'Delete Plenty').click();
  await expect(toast(page, 'Deleted Plenty')).toBeVisible();
  await button(page, 'Undo').click();
  await link(page, 'Plenty').click();
  await expect(part(page, 'Filter 1').getByLabel('Value', { exact: true })).toHaveValue('7');
  await expectColumn(results(page), '_source_row').toEqual(['3', '2']);
  await button(page, 'Open in editor').click();
  await expectScript(page, 'USE "may.csv";\nFILTER stock >= 7;\nORDER BY stock;\nSELECT name, _source_row;\n');
});

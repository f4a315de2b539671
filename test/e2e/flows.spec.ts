import { expect, test, type AppFixture } from './fixtures.ts';
import {
  buildQuery,
  dropFile,
  confirmImport,
  expectCounts,
  importWithKey,
  part,
  pick,
  results,
  reviewUpsert,
  saveQuery,
} from './flow-pages.ts';
import { button, editor, expectColumn, expectScript, grid, goTo, link, seed, toast } from './pages.ts';

const MAY = 'sku,name,stock\nA1,Anvil,3\nB2,Bolt,40\nC3,Clamp,7\n';

async function rowsOf(app: AppFixture, dataset: string) {
  const { stdout } = await app.cli(['query', `USE "${dataset}";`, '--format', 'csv']);
  return stdout.trim().split(/\r?\n/).slice(1);
}

test('an upsert is reviewed first, and waits until each issue is fixed or skipped', async ({ app }) => {
  await importWithKey(app, 'may.csv', MAY, ['sku'], 'Stock');
  const ids = await app.cli(['query', 'USE Stock; SELECT _internal_id; LIMIT 1;', '--format', 'jsonl']);
  await app.cli(['edit', 'Stock', '--id', JSON.parse(ids.stdout)['_internal_id'], '--set', 'name=Big anvil']);
  const june = 'sku,name,stock\nA1,Anvil,3\nB2,Bolt,many\n,Nameless,1\nc3,Clamp,8\n';
  const dialog = await reviewUpsert(app, 'Stock', 'june.csv', june);
  await expectCounts(dialog, { inserted: 1, same: 1 });
  const edits = part(dialog, 'About the hand edits').getByRole('cell');
  await expect(edits).toHaveText(['A1', 'name', 'Big anvil', 'Anvil', 'The edit stands']);
  await dialog.getByLabel('Hand edits', { exact: true }).selectOption('Always overwrite them');
  await expectCounts(dialog, { inserted: 1, changed: 1 });
  await expect(edits.last()).toHaveText('The file wins');
  await dialog.getByLabel('Hand edits', { exact: true }).selectOption('Keep until the file changes the cell');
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
  expect(await rowsOf(app, 'Stock')).toEqual(['A1,Big anvil,3', 'B2,Bolt,40', 'C3,Clamp,7']);

  await confirmImport(dialog);
  expect(await rowsOf(app, 'Stock')).toEqual(['A1,Big anvil,3', 'B2,Bolt,41', 'c3,Clamp,8']);
});

test('a query from the builder is saved, survives a restart and opens in the editor', async ({ app }) => {
  await seed(app, { 'may.csv': MAY });
  const rows = await buildQuery(app.page, {
    dataset: 'may.csv',
    columns: ['name'],
    metadata: ['Source Record'],
    filters: [['stock', 'is at least', '7']],
  });
  await button(app.page, 'Add a sort').click();
  await pick(app.page.getByRole('button', { name: /^Sort by:/ }), 'stock');
  await expectColumn(rows, 'name').toEqual(['Clamp', 'Bolt']);

  const value = part(app.page, 'Condition 1').getByLabel('Value', { exact: true });
  await value.fill('');
  await value.pressSequentially('4,5');
  await expect(part(app.page, 'Filter')).toContainText('"4,5" is not a number.');
  await button(app.page, 'Export').click();
  await expect(app.page.getByRole('menuitem', { name: 'CSV' }).first()).toBeDisabled();
  await app.page.keyboard.press('Escape');
  await value.fill('4,500');
  await expect(part(app.page, 'Equivalent script')).toContainText('FILTER stock >= 4500;');
  await value.fill('7');
  await button(app.page, 'Add a limit').click();
  await app.page.getByLabel('Number of rows').fill('1.5');
  await expect(part(app.page, 'Limit')).toContainText('"1.5" is not a whole number');
  await expect(button(app.page, 'Save query')).toBeDisabled();
  await button(app.page, 'Remove the limit').click();
  await saveQuery(app.page, 'Plenty');

  const page = await app.restart();
  await goTo(page, 'Queries');
  await link(page, 'Saved queries').click();
  await button(page, 'Delete Plenty').click();
  await expect(toast(page, 'Deleted Plenty')).toBeVisible();
  await button(page, 'Undo').click();
  await link(page, 'Plenty').click();
  await expect(part(page, 'Condition 1').getByLabel('Value', { exact: true })).toHaveValue('7');
  await expectColumn(results(page), '_source_row').toEqual(['3', '2']);
  await button(page, 'Open in editor').click();
  await expectScript(page, 'USE "may.csv";\nFILTER stock >= 7;\nORDER BY stock;\nSELECT name, _source_row;\n');
});

test("an uploader's mapping is remembered, so that the next file is one drop and one confirmation", async ({ app }) => {
  const { page } = app;
  await importWithKey(app, 'may.csv', MAY, ['sku'], 'Stock');
  const first = await reviewUpsert(app, 'Stock', 'june.csv', 'sku,name,count,remark\nA1,anvil,5,x\n');
  await first.getByRole('tab', { name: 'Mapping' }).click();
  await first.getByLabel('Source of stock').selectOption({ label: 'count' });
  await first.getByLabel('Ignore remark').check();
  await first.getByLabel('Source of name').selectOption('A formula…');
  await first.getByLabel('Formula for name').fill('upper(nmae)');
  await expect(first.getByRole('row', { name: /^name/ }).getByRole('alert')).toContainText('Did you mean "name"?');
  await first.getByLabel('Formula for name').fill('upper(name)');
  await first.getByLabel('Save these settings in the uploader').check();
  await button(first, 'Review').click();
  await confirmImport(first);

  await goTo(page, 'Sources');
  await dropFile(
    app,
    page.getByRole('row', { name: /Stock uploader/ }),
    'july.csv',
    'sku,name,count,remark\nB2,bolt,9,x\nD4,drill,1,y\n',
  );
  const dialog = page.getByRole('dialog');
  await expectCounts(dialog, { inserted: 1, changed: 1 });
  await confirmImport(dialog);
  expect(await rowsOf(app, 'Stock')).toEqual(['A1,ANVIL,5', 'B2,BOLT,9', 'C3,Clamp,7', 'D4,DRILL,1']);

  await link(page, 'Stock uploader').click();
  await expect(page.getByLabel('Column for stock')).toHaveValue('count');
  await expect(page.getByRole('table', { name: 'Writes' }).getByRole('row').nth(1)).toContainText(
    '1 inserted, 1 updated',
  );
});

test('a pipeline shows errors in the right editor, and skips records with issues only when told to', async ({
  app,
}) => {
  const { page } = app;
  await seed(app, { 'may.csv': `${MAY}A1,Another anvil,2\n` });
  await goTo(page, 'Sources');
  await link(page, 'Pipelines').click();
  await button(page, 'New pipeline').click();
  await page.getByLabel('Name', { exact: true }).fill('Low stock');
  await page.getByLabel('Destination').fill('Reorder');
  await editor(page).fill('FILTER stok < 10;');
  await expect(part(page, 'Script pane').getByRole('list', { name: 'Problems' })).toContainText(/"stok".*Line 1/);
  await expect(button(page, 'Create pipeline')).toBeDisabled();
  await editor(page).fill('FILTER stock < 10;');
  await expectColumn(grid(page, 'Preview'), 'sku').toEqual(['A1', 'C3', 'A1']);
  await pick(page.getByLabel('Key', { exact: true }), 'sku');
  await page.keyboard.press('Escape');
  await button(page, 'Create pipeline').click();

  await button(page, 'Run').click();
  const result = part(page, 'Result of the run');
  await expect(result).toContainText('Record 3: the key "A1" is also on record 1.');
  await expect(result).not.toContainText('--');
  await button(page, 'Run and skip these records').click();
  await expect(result).toContainText('Wrote to Reorder: 2 inserted.');
  expect(await rowsOf(app, 'Reorder')).toEqual(['A1,Anvil,3', 'C3,Clamp,7']);
});

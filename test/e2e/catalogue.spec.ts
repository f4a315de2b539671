import { readFile } from 'node:fs/promises';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, goTo, grid, header, link, propertiesDrawer, seed, toast } from './pages.ts';

const files = {
  'ledger.csv': 'amount,branch,memo\n12,north,rent\n',
  'people.csv': 'email,team\nada@example.com,blue\n',
  'shops.csv': 'branch,city\nnorth,Oslo\n',
};

test('attributes are described in a table, found from the palette and written to a dictionary', async ({ app }) => {
  const { page } = app;
  await seed(app, files);
  await link(page, 'ledger.csv').click();
  await button(page, 'Attributes').click();
  await page.getByLabel('Unit of amount').fill('EUR');
  await page.getByLabel('Description of amount').fill('Net of tax');
  await page.keyboard.press('Enter');
  await page.keyboard.type('Where it was paid');
  await page.keyboard.press('Enter');
  await expect(page.getByText('3 attributes, 2 described')).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Attributes').click();
  await expect(header(grid(page, 'Rows'), 'amount').getByTitle(/Net of tax\s+Unit: EUR/)).toBeVisible();

  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('paid');
  await page.getByRole('option', { name: /branch.*ledger/ }).click();
  await expect(page.getByLabel(/^Description of/)).toHaveValue('Where it was paid');

  await goTo(page, 'Datasets');
  await button(page, 'Data dictionary').click();
  const saved = await app.saveFile(() => button(page, 'Export').click());
  expect(await readFile(saved, 'utf8')).toContain('Net of tax');
});

test('an owner is set on many datasets after a count of overwrites, and groups and narrows them', async ({ app }) => {
  const { page } = app;
  await seed(app, files);
  await app.cli(['property', 'set', 'people.csv', 'owner', 'Ann']);
  const list = page.getByRole('grid', { name: 'Datasets' });
  await list.press('ControlOrMeta+a');
  await button(page, 'Open properties').click();
  const drawer = propertiesDrawer(page);
  await drawer.getByLabel('Key', { exact: true }).fill('owner');
  await drawer.getByLabel('Value', { exact: true }).fill('Head office');
  await expect(drawer).toContainText('This would overwrite 1 value: "Ann".');
  await button(drawer, 'Only on the 2 without').click();
  await expect(toast(page, 'Set owner on 2 datasets')).toBeVisible();

  await page.getByLabel('Group by').selectOption('Group by owner');
  await expect(list.getByRole('rowheader')).toHaveText(['Ann 1', 'Head office 2']);
  await expectAccessible(page);
  await button(page, 'Close properties').click();
  await button(page.getByRole('group', { name: 'Narrow the search' }), 'owner').click();
  await page.getByRole('menuitem', { name: 'Head office' }).click();
  const search = page.getByLabel('Search datasets');
  await expect(search).toHaveValue('owner="Head office"');
  await search.press('End');
  await search.pressSequentially(' city');
  await expect(list.getByRole('link')).toHaveText(['shops.csv', 'city']);
});

test('text that is being typed is kept when its row scrolls away, and a lowering lists each attribute', async ({
  app,
}) => {
  const { page } = app;
  const names = Array.from({ length: 80 }, (_, index) => `c${index}`);
  await seed(app, { 'wide.csv': `${names.join()}\n${names.map(() => 1).join()}\n` });
  await link(page, 'wide.csv').click();
  await button(page, 'Attributes').click();
  await page.getByLabel('Description of c0').fill('Half typed');
  await page.getByRole('grid', { name: 'Attributes' }).evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(page.getByText('80 attributes, 1 described')).toBeVisible();

  await app.cli(['property', 'set', 'wide.csv', 'privacy', 'P4']);
  await app.cli(['property', 'set-many', 'privacy', 'P3', '--attributes', '--search', 'half typed']);
  await app.cli(['project', 'create', 'out', '--input', 'wide.csv']);
  await app.cli(['project', 'run', 'out']);
  await goTo(page, 'Privacy');
  await page.getByRole('searchbox').fill('unified');
  await expect(page.getByText('83 attributes in 1 dataset')).toBeVisible();
  const list = page.getByRole('grid', { name: 'Attribute levels' });
  for (const key of ['ArrowDown', 'Shift+ArrowDown', '2']) await list.press(key);
  await expect(page.getByRole('list', { name: 'Attributes to lower' }).getByRole('listitem')).toHaveText([
    /c0.*from P3 to P2/,
    /c1.*from P4 to P2/,
  ]);
});

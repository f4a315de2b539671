import { readFile } from 'node:fs/promises';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, datasetRow, editor, goTo, grid, link, seed, toast } from './pages.ts';

const files = {
  'ledger.csv': 'amount,branch,memo\n12,north,rent\n',
  'people.csv': 'email,team\nada@example.com,blue\n',
};

test('a curator tags by keyboard, finds by property and moves properties through a file', async ({ app }) => {
  const { page } = app;
  await seed(app, files);
  await goTo(page, 'Privacy');
  const list = page.getByRole('grid', { name: 'Attribute levels' });
  const column = (index: number) => list.locator(`[role=gridcell]:nth-child(${index})`);
  const [names, levels] = [column(2), column(4)];
  const search = page.getByRole('searchbox');
  async function press(...keys: string[]) {
    for (const key of keys) await list.press(key);
  }

  await press('ArrowDown', 'Shift+ArrowDown', '3');
  await expect(levels).toHaveText(['P3', 'P3', 'Unclassified', 'Unclassified', 'Unclassified']);
  await press('p');
  await page.getByLabel('Key', { exact: true }).fill('owner');
  await page.getByLabel('Value', { exact: true }).fill('Head office');
  await button(page, 'Set on 2 attributes').click();
  await button(page, 'Close properties').click();
  await expect(toast(page, 'Set owner on 2 attributes')).toBeVisible();
  await press('ControlOrMeta+a', '1');
  await expect(levels).toHaveText(['P1', 'P1', 'P1', 'P1', 'P1']);
  await expect(toast(page, 'Set 5 attributes to P1')).toBeVisible();
  await button(page, 'Undo').click();
  await expect(levels).toHaveText(['P3', 'P3', 'Unclassified', 'Unclassified', 'Unclassified']);
  await expectAccessible(page);

  const saved = await app.saveFile(() => button(page, 'Export properties').click());
  expect(await readFile(saved, 'utf8')).toContain('Head office');
  // All five are still selected, but what the search hides is left alone.
  await search.fill('Owner = "head office" bran');
  await expect(names).toHaveText(['branch']);
  await press('Delete');
  await search.fill('privacy=p3');
  await expect(names).toHaveText(['amount']);
  await app.chooseFiles(() => button(page, 'Import properties').click(), [saved]);
  await expect(names).toHaveText(['amount', 'branch']);

  await link(page, 'Suggestions').click();
  await page.getByRole('button', { name: /^Accept P\d for email of people/ }).click();
  await expect(page.getByText('No suggestions')).toBeVisible();

  await goTo(page, 'Settings');
  await link(page, 'Audit log').click();
  await page.getByLabel('Kind of event').selectOption('Exports');
  await expect(page.getByRole('table', { name: 'Audit log' }).getByRole('row')).toHaveCount(2);
  await expectAccessible(page);
});

test('viewing as an analyst leaves nothing of what the admin read', async ({ app }) => {
  const { page } = app;
  await seed(app, files);
  await app.cli(['property', 'set', 'people.csv', 'privacy', 'P1', '--attribute', 'team']);
  await link(page, 'people.csv').click();
  await expect(grid(page, 'Rows')).toContainText('ada@example.com');
  await goTo(page, 'Queries');
  await editor(page).fill(`USE "people.csv"; FILTER email = 'ada@example.com';`);

  await goTo(page, 'Settings');
  await link(page, 'Users').click();
  await button(page, 'Add user').click();
  await page.getByLabel('Account name').fill('guest');
  await button(page, 'Add').click();
  await button(page, 'View as guest').click();
  const banner = page.getByRole('region', { name: 'Viewing as another user' });
  await expect(banner).toContainText('Analyst, cleared for P1');
  await expectAccessible(page);

  await goTo(page, 'Queries');
  await expect(editor(page)).not.toContainText('ada@example.com');
  await goTo(page, 'Datasets');
  await expect(button(page, 'Import files')).toBeDisabled();
  await expect(datasetRow(page, 'people.csv')).toContainText('1 of 2');
  await link(page, 'people.csv').click();
  await expect(grid(page, 'Rows')).toContainText('blue');
  await expect(page.locator('body')).not.toContainText('ada@example.com');

  await banner.getByRole('button').click();
  await expect(grid(page, 'Rows')).toContainText('ada@example.com');
  await goTo(page, 'Queries');
  await expect(editor(page)).toContainText('ada@example.com');
});

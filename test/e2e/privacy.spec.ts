import { readFile } from 'node:fs/promises';
import type { Locator, Page } from '@playwright/test';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import {
  button,
  columnAction,
  editor,
  expectColumn,
  expectScript,
  goTo,
  grid,
  header,
  link,
  seed,
  toast,
} from './pages.ts';

const PEOPLE = 'plan,seats,email\nbasic,3,ann@example.com\nteam,12,bo@example.org\nteam,7,cy@example.net\n';

function expectLevel(rows: Locator, column: string, level: string) {
  return expect(button(header(rows, column), `Why is ${column} ${level}?`)).toBeVisible();
}

async function pick(page: Page, item: string) {
  await page.getByRole('menuitem', { name: item }).first().click();
}

async function query(page: Page, statement: string) {
  await goTo(page, 'Queries');
  await expectScript(page, 'USE "people.csv";\n');
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.insertText(statement);
  return grid(page, 'Preview');
}

test('an accepted level follows a derived column, and holds for an analyst and in an export', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'people.csv': PEOPLE });
  await app.cli(['user', 'add', 'guest', '--role', 'analyst', '--clearance', 'P2']);
  await goTo(page, 'Privacy');
  await link(page, 'Suggestions').click();
  await button(page, 'Accept all').click();
  await expect(toast(page, 'Set email to P3')).toBeVisible();
  await app.cli(['property', 'set', 'people.csv', 'privacy', 'P2']);

  const preview = await query(page, 'SELECT *, upper(email) AS shout, seats * 2 AS twice;');
  await expectLevel(preview, 'shout', 'P3');
  await expectLevel(preview, 'twice', 'P2');
  await button(page, 'Save query').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Seats');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Seats');

  await goTo(page, 'Settings');
  await link(page, 'Users').click();
  await button(page, 'View as guest').click();
  const viewing = page.getByRole('region', { name: 'Viewing as another user' });
  await expect(viewing).toBeVisible();
  await goTo(page, 'Sources');
  await link(page, 'people.csv uploader').click();
  await expect(page.getByRole('heading', { level: 1 })).toBeFocused();
  await expect(page.getByLabel('Write mode')).toBeDisabled();
  await expect(page.getByLabel('Source of seats')).toBeDisabled();
  const withheld = page.getByRole('region', { name: 'Withheld columns' });
  await goTo(page, 'Datasets');
  await link(page, 'people.csv').click();
  await expect(withheld).toHaveText('1 column is withheld, above your clearance: email (P3).');
  await expectColumn(grid(page, 'Rows'), 'seats').toEqual(['3', '12', '7']);
  await expect(page.locator('body')).not.toContainText(/@example/i);
  await goTo(page, 'Queries');
  await link(page, 'Saved queries').click();
  await link(page, 'Seats').click();
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText('"email" is P3, above the clearance');
  await expect(page.locator('body')).not.toContainText(/@example/i);

  await viewing.getByRole('button').click();
  await expectLevel(preview, 'shout', 'P3');
  await button(page, 'Export').click();
  await pick(page, 'CSV');
  const dialog = page.getByRole('dialog', { name: 'Export' });
  await expect(button(dialog, 'Export P3 data')).toBeEnabled();
  await dialog.getByLabel('Privacy limit').selectOption('P2 and lower');
  await expect(dialog.getByRole('listitem')).toHaveText(['emailP3', 'shoutP3']);
  await expect(dialog).toContainText('Highest level in the file: P2');
  await expectAccessible(page);
  const file = await readFile(await app.saveFile(() => button(dialog, 'Export').click()), 'utf8');
  expect(file.trim().split(/\r?\n/)).toEqual(['plan,seats,twice', 'basic,3,6', 'team,12,24', 'team,7,14']);
  await expect(toast(page, 'Exported 3 rows. Highest privacy level: P2')).toBeVisible();
});

test('a level shows at once, is not hidden by an unclassified floor, and is lowered only with a reason', async ({
  app,
}) => {
  const { page } = app;
  await seed(app, { 'people.csv': PEOPLE });
  await link(page, 'people.csv').click();
  const rows = grid(page, 'Rows');
  await expect(header(rows, 'email')).toHaveText('emailstring');
  await columnAction(page, 'email', 'Set privacy level');
  await pick(page, 'P3');
  await expectLevel(rows, 'email', 'P3');
  await expect(header(rows, 'seats')).toContainText('Unclassified');

  const preview = await query(page, 'FILTER seats > 5;');
  await expectColumn(preview, 'seats').toEqual(['12', '7']);
  await expectLevel(preview, 'email', 'Unclassified');
  await button(page, 'Export').click();
  await pick(page, 'CSV');
  await expect(button(page, 'Export P3 data')).toBeEnabled();
  await button(page, 'Cancel').click();

  const floor = page.getByRole('region', { name: 'Privacy floor' });
  await expect(floor).toContainText('"seats" of "people.csv"');
  await button(floor, 'Classify it').click();
  await pick(page, 'P1');
  await expectLevel(preview, 'email', 'P3');
  await expect(floor).toBeHidden();

  await app.cli(['project', 'create', 'Customers', '--input', 'people.csv']);
  await app.cli(['project', 'run', 'Customers']);
  await goTo(page, 'Datasets');
  await link(page, 'Customers_unified_dataset').click();
  await button(page, 'Why is email P3?').click();
  const path = page.getByRole('list', { name: 'Path' });
  await expect(path.getByRole('listitem')).toContainText([/Customers_unified_dataset/, /people\.csv.*tagged/]);
  await button(path, 'Set level of "email" of "Customers_unified_dataset"').click();
  await pick(page, 'P2');
  await page.getByLabel('Reason').fill('Work addresses only');
  await button(page, 'Lower the level').click();
  await expect(path).toContainText(/lowered from P3 by .*: Work addresses only/);
  await button(page, 'Done').click();
  await expectLevel(rows, 'email', 'P2');

  // Raising the source ends the lowering, and the same tag then needs a new reason.
  await app.cli(['property', 'set', 'people.csv', 'privacy', 'P4', '--attribute', 'email']);
  await expectLevel(rows, 'email', 'P4');
  await columnAction(page, 'email', 'Set privacy level');
  await pick(page, 'P2');
  await page.getByLabel('Reason').fill('Reviewed again');
  await button(page, 'Lower the level').click();
  await expectLevel(rows, 'email', 'P2');

  await button(page, 'Open properties').click();
  const value = page.getByLabel('Value of privacy on email');
  await value.fill('p1');
  await value.press('Enter');
  await page.getByLabel('Reason').fill('Published');
  await button(page, 'Lower the level').click();
  await expectLevel(rows, 'email', 'P1');
});

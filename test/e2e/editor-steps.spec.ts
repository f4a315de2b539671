import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { expect, test, type AppFixture } from './fixtures.ts';
import {
  button,
  columnAction,
  editor,
  expectColumn,
  expectScript,
  goTo,
  grid,
  propertiesDrawer,
  seed,
} from './pages.ts';

const START = 'USE "shops.csv";\n';
const SHOPS = 'name,city\nAda,Montréal\nBo,MONTREAL\nCy,Montréal\nDi,Oslo\n';

async function openQuery(app: AppFixture) {
  await seed(app, { 'shops.csv': SHOPS });
  await goTo(app.page, 'Queries');
  await expectScript(app.page, START);
  await editor(app.page).press('ControlOrMeta+End');
  return grid(app.page, 'Preview');
}

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
}

test('a script is written by completion, a fix and column menus', async ({ app }) => {
  const preview = await openQuery(app);
  const { page } = app;
  async function accept(typed: string, name: RegExp) {
    await page.keyboard.type(typed);
    await expect(page.getByRole('option').first()).toHaveText(name);
    await page.keyboard.press('Tab');
  }
  await accept('fil', /^FILTER.*meet a condition/);
  await accept('ci', /^city/);
  await accept(" != 'Os", /^Oslo/);
  await page.keyboard.press('ControlOrMeta+End');
  await accept('\nsel', /^SELECT.*Add or change/);
  await accept('lef', /^left/);
  await page.keyboard.type('nmae, 1');
  await expect(page.locator('.parameters mark')).toHaveText('count');
  await button(page, 'Use name').click();
  const typed = `${START}FILTER city != 'Oslo';\nSELECT *, left(name, 1) AS name;`;
  await expectScript(page, typed);
  await expectColumn(preview, 'name').toEqual(['A', 'B', 'C']);

  await columnAction(page, 'city', 'Rename…');
  await page.getByLabel('New name').fill('name');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('form').getByRole('alert')).toContainText('already a column named "name"');
  await page.getByLabel('New name').fill('the town');
  await page.keyboard.press('Enter');
  await columnAction(page, 'the town', 'Text');
  await page.getByRole('menuitem', { name: 'Lower case' }).click();
  await preview.getByRole('gridcell', { name: 'montreal' }).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Exclude this value' }).click();
  await expectColumn(preview, 'name').toEqual(['A', 'C']);
  await expect(page.getByRole('region', { name: 'Steps' }).getByRole('listitem').last()).toHaveText(
    'Keep rows where the town is not “montreal”2 rows −1',
  );
  await page.keyboard.press('ControlOrMeta+z');
  await expectScript(page, `${typed}\nRENAME city TO "the town";\nAPPLY lower TO "the town";`);
});

test('steps are moved, switched off, previewed and deleted', async ({ app }) => {
  const preview = await openQuery(app);
  const { page } = app;
  const step = (name: RegExp) => page.getByRole('region', { name: 'Steps' }).getByRole('button', { name });
  await page.keyboard.insertText('LIMIT 2;\n// last first\nORDER BY name DESC;');
  await expectColumn(preview, 'name').toEqual(['Bo', 'Ada']);
  await step(/^Sort by/).dragTo(step(/^Keep the first/));
  await expectScript(page, `${START}// last first\nORDER BY name DESC;\nLIMIT 2;`);
  await expectColumn(preview, 'name').toEqual(['Di', 'Cy']);
  await step(/^Sort by/).press('Alt+ArrowDown');
  await expect(step(/^Sort by/)).toBeFocused();
  await page.getByRole('checkbox', { name: 'Run step 2' }).click();
  await expectScript(page, `${START}//off LIMIT 2;\n// last first\nORDER BY name DESC;`);
  await expectColumn(preview, 'name').toEqual(['Di', 'Cy', 'Bo', 'Ada']);

  await step(/^Start from/).click();
  await expectColumn(preview, 'name').toEqual(['Ada', 'Bo', 'Cy', 'Di']);
  await columnAction(page, 'city', 'Drop');
  const added = `${START}DROP city;\n//off LIMIT 2;\n// last first\nORDER BY name DESC;`;
  await expectScript(page, added);
  await expect(step(/^Remove city/)).toHaveAttribute('aria-pressed', 'true');
  await step(/^Sort by/).press('Delete');
  await expect(step(/^Sort by/)).toBeHidden();
  await page.keyboard.press('ControlOrMeta+z');
  await expectScript(page, added);
  await button(page, 'Reference').click();
  await page.getByLabel('Search statements and functions').fill('first rows');
  await page.getByText('Keep the first rows.').click();
  await button(page, 'Insert LIMIT 100;').click();
  await expect(step(/^Keep the first 100/)).toBeVisible();
  await expectAccessible(page);
});

test('a merged cluster and a retyped value become one step', async ({ app }) => {
  const preview = await openQuery(app);
  const { page } = app;
  await columnAction(page, 'city', 'Clean up values…');
  await page.getByRole('checkbox', { name: 'Merge Montréal' }).check();
  await page.getByLabel('Change Oslo to').fill("St John's");
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog').getByRole('status')).toContainText('2 values in 2 rows will change.');
  await expectAccessible(page);
  await button(page, 'Add step').click();
  await expectScript(page, `${START}RECODE city (\n  'MONTREAL' TO 'Montréal',\n  'Oslo' TO 'St John\\'s'\n);\n`);
  await expectColumn(preview, 'city').toEqual(['Montréal', 'Montréal', 'Montréal', "St John's"]);
});

test('a second spelling of a property is questioned, and a rule is kept', async ({ app }) => {
  await openQuery(app);
  const { page } = app;
  await app.cli(['property', 'set', 'shops.csv', 'region', 'West', '--attribute', 'city']);
  await button(page, 'Open properties').click();
  const drawer = propertiesDrawer(page);
  await drawer.getByLabel('Key', { exact: true }).fill('Region');
  await drawer.getByLabel('Value', { exact: true }).fill('west');
  await page.keyboard.press('Enter');
  await button(drawer, 'Use “region”').click();
  await expect(drawer.getByRole('alertdialog')).toContainText('The value "west" differs only by case from "West"');
  await button(drawer, 'Keep mine').click();
  const value = drawer.getByLabel('Value of region', { exact: true });
  await expect(value).toHaveValue('west');

  await button(drawer, 'Rules').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Key').fill('region');
  await dialog.getByLabel('Takes').selectOption({ label: 'One of a list' });
  await dialog.getByLabel('Allowed values').fill('West\nEast');
  await button(dialog, 'Save rule').click();
  await expect(dialog.getByRole('alert')).toContainText('it is set to "west"');
  await dialog.getByLabel('Allowed values').fill('West\nwest\nEast');
  await button(dialog, 'Save rule').click();
  await drawer.getByLabel('Key', { exact: true }).fill('region');
  await drawer.getByLabel('Value', { exact: true }).fill('ea');
  await expect(drawer.getByRole('option', { name: 'East' })).toBeVisible();
  const { stderr } = await app.cli(['property', 'set', 'shops.csv', 'REGION', 'x']);
  expect(stderr).toContain('warning: The key "REGION" differs only by case from "region"');
});

test('a keystroke cancels the old preview, whose late rows never replace newer ones', async ({ app, electronPath }) => {
  test.skip(electronPath !== undefined, 'Only the browser host has a socket on which to hold an answer back.');
  const { page } = app;
  const held: (() => void)[] = [];
  let holding = false;
  await page.routeWebSocket(/./, (socket) => {
    socket.connectToServer().onMessage((message) => {
      holding ||= held.length === 0 && message.includes('MONTRÉAL');
      if (holding) held.push(() => socket.send(message));
      else socket.send(message);
    });
  });
  await page.reload();
  const preview = await openQuery(app);
  async function write(script: string) {
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.insertText(START + script);
  }

  await write('SELECT upper(city) AS city;');
  await expect.poll(() => held.length).toBeGreaterThan(1);
  holding = false;
  // The engine runs three queries at once, so these would keep the last one waiting for ever.
  const joins = Array.from({ length: 18 }, (_, index) => `CROSS JOIN WITH "shops.csv" AS t${index};`).join('');
  const everyName = Array.from({ length: 18 }, (_, index) => `t${index}.name`).join();
  for (const attempt of [1, 2, 3, 4]) await write(`${joins} GROUP max(md5(concat(${attempt}, ${everyName}))) AS city;`);
  await write('SELECT lower(city) AS city; LIMIT 1;');
  await expectColumn(preview, 'city').toEqual(['montréal']);
  for (const send of held) send();
  await write('SELECT nothing;');
  await expect(page.getByText('Showing the last good result')).toBeVisible();
  await expectColumn(preview, 'city').toEqual(['montréal']);
});

import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { waitForFileLock } from '#main/system/file-lock.ts';
import { expectAccessible } from './axe.ts';
import { expect, test, type AppFixture } from './fixtures.ts';
import { confirmImport } from './flow-pages.ts';
import {
  addProperty,
  button,
  CANADA,
  cell,
  datasetRow,
  editor,
  expectColumn,
  expectScript,
  goTo,
  grid,
  link,
  propertiesDrawer,
  seed,
  toast,
  US,
  writeFiles,
} from './pages.ts';

const json = async (app: AppFixture, ...args: string[]) => JSON.parse((await app.cli([...args, '--json'])).stdout);

/** As a hand does it: the second click comes once the first has had its effect. */
async function doubleClick(target: Locator, effect: () => Promise<unknown>) {
  const { mouse } = target.page();
  await target.hover();
  await mouse.down();
  await mouse.up();
  await effect();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** No write can finish until the page has been reloaded. */
async function thenReload(app: AppFixture, work: () => Promise<unknown>) {
  const lock = await waitForFileLock(join(app.workspace, 'locks', 'write'), 'exclusive');
  try {
    await work();
    await app.page.reload();
  } finally {
    await lock[Symbol.asyncDispose]();
  }
}

async function deleteDataset(page: Page, name: string) {
  await datasetRow(page, name).getByRole('gridcell').nth(2).click();
  await page.keyboard.press('Backspace');
  await expect(toast(page, `Deleted ${name}`)).toBeVisible();
}

test('a deleted dataset is restored after a reload, under another name, or removed for good', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'canada.csv': CANADA, 'us.csv': US });
  await deleteDataset(page, 'canada.csv');
  await deleteDataset(page, 'us.csv');
  await page.reload();
  await seed(app, { 'us.csv': CANADA });
  await page.getByRole('button', { name: 'Recently deleted' }).click();
  await expect(page.getByRole('row', { name: /canada/ })).toContainText('30 days');
  await expectAccessible(page);

  await button(page, 'Restore us.csv').click();
  await button(page.getByRole('dialog'), 'Restore').click();
  await button(page, 'Remove canada.csv for good').click();
  await button(page.getByRole('dialog'), 'Remove for good').click();
  await expect(page.getByText('Nothing to restore')).toBeVisible();
  await goTo(page, 'Datasets');
  await link(page, 'us.csv (restored)').click();
  await expectColumn(grid(page, 'Rows'), 'name').toEqual(['Holt Supply', 'Long Haul']);
});

test('an Undo that failed can be tried again', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'us.csv': US });
  await deleteDataset(page, 'us.csv');
  await seed(app, { 'us.csv': CANADA });
  await page.keyboard.press('ControlOrMeta+z');
  await expect(toast(page, /^Not undone: There is already/)).toBeVisible();
  await button(page, 'Try again').click();
  await expect(toast(page, /^Not undone: There is already/)).toBeVisible();
  await app.cli(['rename', 'us.csv', 'other']);
  await page.keyboard.press('ControlOrMeta+z');
  await expect(toast(page, 'Undone: Deleted us.csv')).toBeVisible();
  await expect(datasetRow(page, 'us.csv')).toBeVisible();
});

test('a double-click deletes one property, and Undo does not overwrite its later value', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'us.csv': US });
  await addProperty(page, 'us.csv', 'owner', 'Ann');
  await addProperty(page, 'us.csv', 'region', 'west');
  const drawer = propertiesDrawer(page);
  await doubleClick(button(drawer, 'Delete owner'), () => expect(button(drawer, 'Delete owner')).toBeHidden());
  await app.cli(['property', 'set', 'us.csv', 'owner', 'Bob']);
  await expect(drawer.getByLabel('Value of owner')).toHaveValue('Bob');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(toast(page, /^Not undone: .*"owner".* has been changed since/)).toBeVisible();
  expect(await json(app, 'property', 'list')).toMatchObject([{ value: 'west' }, { value: 'Bob' }]);
});

test('a double-click deletes one row, and cell edits that are waiting survive a reload', async ({ app }) => {
  const { page } = app;
  await seed(app, { 't.csv': 'name\na\nb\nc\nd\n' });
  await link(page, 't.csv').click();
  const rows = grid(page, 'Rows');
  await cell(rows, 0, 0).click();
  await doubleClick(button(page, 'Delete row'), () => expectColumn(rows, 'name').toEqual(['b', 'c', 'd']));
  await cell(rows, 0, 0).click();
  await thenReload(app, async () => {
    for (const key of 'x\ny\nz\n') await page.keyboard.press(key);
    await expectColumn(rows, 'name').toEqual(['x', 'y', 'z']);
  });
  await expectColumn(rows, 'name').toEqual(['x', 'y', 'z']);
});

test('a double-click answers one pair, and quick answers and an undo survive a reload', async ({ app }) => {
  const { page } = app;
  const people = Array.from({ length: 60 }, (_, n) => `${n},Person ${n % 30} Name${n % 30},555-01${n % 30}\n`);
  await seed(app, { 'people.csv': `id,name,phone\n${people.join('')}` });
  await app.cli('project create people --kind mastering --input people.csv'.split(' '));
  await app.cli('project run people'.split(' '));
  await goTo(page, 'Projects');
  await link(page, 'people').click();
  await link(page, 'Review').click();
  const left = (count: number) => expect(page.getByText(`${count} left in this round`)).toBeVisible();
  await left(10);
  await thenReload(app, async () => {
    await doubleClick(button(page, 'Not a match'), () => left(9));
    for (const key of 'nnnnnnnnu') await page.keyboard.press(key);
    await left(2);
  });
  await left(10);
  await expect(page.getByText('8 waiting')).toBeVisible();
});

test('a double-click accepts one suggestion, and quick labels survive a reload', async ({ app }) => {
  const { page } = app;
  const unlabelled = Array.from({ length: 8 }, (_, n) => `paper ${n},\n`).join('');
  await seed(app, { 'spend.csv': `text,label\ncopy paper,Paper\nlate flight,Flights\n${unlabelled}` });
  await app.cli('project create spend --kind categorization --input spend.csv --label-attribute label'.split(' '));
  await app.cli('project run spend'.split(' '));
  await goTo(page, 'Projects');
  await link(page, 'spend').click();
  await link(page, 'Review').click();
  const left = (count: number) => expect(page.getByText(`${count} rows without a label`)).toBeVisible();
  const suggestion = page.getByRole('region', { name: 'Row to review' }).getByRole('button', { name: /Paper/ });
  await thenReload(app, async () => {
    await doubleClick(suggestion, () => left(7));
    for (const key of '11111') await page.keyboard.press(key);
    await left(2);
  });
  await left(2);
});

test("saving a script in a second window leaves the first one's draft", async ({ app, electronPath }) => {
  test.skip(electronPath !== undefined, 'The desktop app has one window.');
  const { page } = app;
  await seed(app, { 'us.csv': US });
  await app.cli('project create p --input us.csv'.split(' '));
  await goTo(page, 'Projects');
  await link(page, 'p').click();
  await link(page, 'Transformations').click();
  await editor(page).fill('SELECT name AS first;');
  await expect(page.getByText('Draft kept')).toBeVisible();

  const second = await page.context().newPage();
  await second.goto(page.url());
  await expectScript(second, 'SELECT name AS first;');
  await editor(second).fill('SELECT name AS second;');
  await button(second, 'Save').click();
  await expect(second.getByText('Saved', { exact: true })).toBeVisible();
  await page.reload();
  await expectScript(page, 'SELECT name AS first;');
  await expect(page.getByText('Draft kept')).toBeVisible();
  await second.reload();
  await expectScript(second, 'SELECT name AS second;');
  await second.close();

  const restarted = await app.restart();
  await goTo(restarted, 'Projects');
  await link(restarted, 'p').click();
  await link(restarted, 'Transformations').click();
  await expectScript(restarted, 'SELECT name AS first;');
});

test("an upload from a dataset's page names its uploader, and changes it only when asked", async ({ app }) => {
  const { page } = app;
  const files = await writeFiles(app, { 't.csv': 'id,qty\n1,2\n' });
  await app.cli(['import', ...files, '--formula', 'qty=qty * 10']);
  await link(page, 't.csv').click();
  for (const asked of [false, true]) {
    await app.chooseFiles(() => button(page, 'Upload').click(), files);
    const dialog = page.getByRole('dialog');
    await expect(dialog).toContainText('Through t.csv uploader');
    await dialog.getByLabel('Write mode').selectOption('Replace all rows');
    await expect(dialog).toContainText('fills "qty" from qty * 10');
    await dialog.getByLabel('Save these settings in the uploader').setChecked(asked);
    await confirmImport(dialog);
    expect(await json(app, 'uploaders')).toMatchObject([{ mode: asked ? 'replace' : 'append' }]);
  }
});

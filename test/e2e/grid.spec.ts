import { readFile } from 'node:fs/promises';
import type { Page } from '@playwright/test';
import { expect, test, type AppFixture } from './fixtures.ts';
import {
  addFilter,
  button,
  columnAction,
  expectColumn,
  exportAs,
  grid,
  header,
  link,
  rowCount,
  seed,
  showMetadata,
  toast,
} from './pages.ts';

const STOCK = 'item,count,note\nbolt,10,=1+1\nnut,9,spare\nwasher,-100,\nscrew,25,"two\nlines"\n';

async function openRows(app: AppFixture, csv: string) {
  await seed(app, { 'data.csv': csv });
  await link(app.page, 'data.csv').click();
  return grid(app.page, 'Rows');
}

async function pasted(page: Page) {
  const field = await page.evaluateHandle(() => document.body.appendChild(document.createElement('textarea')));
  await field.press('ControlOrMeta+v');
  const text = await field.inputValue();
  await field.evaluate((element) => element.remove());
  return text;
}

test('an export holds exactly the rows and columns as they were arranged', async ({ app }) => {
  const { page } = app;
  const rows = await openRows(app, STOCK);
  await header(rows, 'count').click();
  await expectColumn(rows, 'count').toEqual(['-100', '9', '10', '25']);
  await addFilter(page, 'count', 'is greater than', '0');
  await expect(rowCount(page)).toHaveText('3 rows');

  await page.getByLabel('Search rows').fill('spare');
  await expectColumn(rows, 'item').toEqual(['nut']);
  await columnAction(page, 'note', 'Hide');
  await expect(page.getByText('No rows match')).toBeVisible();
  await page.getByLabel('Search rows').clear();
  await columnAction(page, 'count', 'Pin');
  await expect(rowCount(page)).toHaveText('3 rows');

  const csv = await readFile(await exportAs(app, 'CSV'), 'utf8');
  expect(csv.trim().split(/\r?\n/)).toEqual(['count,item', '9,nut', '10,bolt', '25,screw']);
});

test('columns are resized and reordered with the mouse', async ({ app }) => {
  const { mouse } = app.page;
  const rows = await openRows(app, STOCK);
  const box = async () => (await header(rows, 'item').boundingBox()) ?? { x: 0, y: 0, width: 0 };
  const { x, y, width } = await box();
  await mouse.move(x + width - 2, y + 20);
  await mouse.down();
  await mouse.move(x + width + 148, y + 20, { steps: 4 });
  await mouse.up();
  await expect.poll(box).toMatchObject({ x, width: width + 150 });

  await header(rows, 'note').dragTo(header(rows, 'item'));
  await expect(rows.getByRole('columnheader')).toHaveText(['#', /^note/, /^item/, /^count/]);
});

test('a column is wide enough for its numbers', async ({ app }) => {
  const cell = (await openRows(app, 'n\n300000000000000001\n')).getByRole('gridcell');
  await expect(cell).toHaveText('300000000000000001');
  expect(await cell.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
});

test('a range is copied as a spreadsheet reads it, with formulas made harmless', async ({ app }) => {
  const { page } = app;
  const rows = await openRows(app, STOCK);
  await rows.getByRole('gridcell', { name: '10', exact: true }).click();
  await page.keyboard.press('Shift+ArrowRight');
  await page.keyboard.press('ControlOrMeta+Shift+ArrowDown');
  await page.keyboard.press('ControlOrMeta+c');
  await expect(toast(page, 'Copied 8 cells')).toBeVisible();
  expect(await pasted(page)).toBe(`10\t'=1+1\n9\tspare\n-100\t\n25\t"two\nlines"`);
});

test('the last row is reached although the rows are taller than a browser allows', async ({ app }) => {
  const { page } = app;
  const rows = await openRows(
    app,
    `id\n${Array.from({ length: 1_500_000 }, (_, index) => `r${index + 1}`).join('\n')}\n`,
  );
  const cell = (name: string) => rows.getByRole('gridcell', { name, exact: true });
  await expect(rowCount(page)).toHaveText('1,500,000 rows');
  await rows.evaluate((element) => element.scrollTo({ top: element.scrollHeight }));
  await expect(cell('r1500000')).toBeInViewport({ ratio: 1 });

  await rows.press('ControlOrMeta+Home');
  await cell('r1').hover();
  await page.mouse.wheel(0, 26 * 40);
  await expect(rows.getByRole('gridcell').first()).toHaveText('r41');

  await rows.press('ControlOrMeta+End');
  await rows.press('ArrowUp');
  await expect(rows.getByRole('gridcell', { selected: true })).toHaveText('r1499999');
});

test('the far columns of a wide dataset are copied unseen, then shown and edited beside a pinned one', async ({
  app,
}) => {
  const { page } = app;
  const line = (prefix: string) => Array.from({ length: 200 }, (_, index) => `${prefix}${index}`);
  const rows = await openRows(app, `${['c', 'a', 'b'].map((prefix) => line(prefix).join()).join('\n')}\n`);
  const cell = (name: string) => rows.getByRole('gridcell', { name, exact: true });
  await rows.getByRole('rowheader', { name: '1', exact: true }).click();
  await page.keyboard.press('ControlOrMeta+c');
  await expect(toast(page, 'Copied 200 cells')).toBeVisible();
  expect(await pasted(page)).toBe(line('a').join('\t'));

  await columnAction(page, 'c1', 'Pin');
  await rows.press('ControlOrMeta+End');
  await expect(cell('b199')).toBeInViewport({ ratio: 1 });
  await expect(cell('b1')).toBeInViewport({ ratio: 1 });
  await page.keyboard.type('last\n');
  await expect
    .poll(() => app.cli(['query', 'USE "data.csv"; SELECT c199;', '--format', 'csv']))
    .toMatchObject({ stdout: 'c199\na199\nlast\n' });
});

test('markup stays text, and each row can show where it came from', async ({ app }) => {
  const { page } = app;
  const markup = '<img src=x onerror=alert(1)>';
  const rows = await openRows(app, `<b>name</b>,constructor\n${markup},null\nplain,x\n`);
  await expectColumn(rows, '<b>name</b>').toEqual([markup, 'plain']);
  await expectColumn(rows, 'constructor').toEqual(['null', 'x']);
  await expect(rows.locator('img')).toHaveCount(0);

  await showMetadata(page, ['Source File', 'Source Record']);
  await expectColumn(rows, '_source_row').toEqual(['1', '2']);
  await expectColumn(rows, '_source_uri').toContainEqual(expect.stringMatching(/data\.csv$/));
  await button(page, 'Sources').click();
  await expect(page.getByRole('complementary', { name: 'Sources' })).toContainText('data.csv');
});

test('what is typed straight after a jump is stored whole, in the row that was jumped to', async ({ app }) => {
  const { page } = app;
  const rows = await openRows(app, `id\n${Array.from({ length: 2000 }, (_, index) => `r${index + 1}`).join('\n')}\n`);
  await expect(rowCount(page)).toHaveText('2,000 rows');
  await rows.getByRole('gridcell', { name: 'r1', exact: true }).click();
  // In one task, so that the row cannot arrive between the keys.
  await rows.evaluate(async (element) => {
    for (const init of [{ key: 'End', ctrlKey: true }, { key: '1' }]) {
      element.dispatchEvent(new KeyboardEvent('keydown', { ...init, bubbles: true }));
      await Promise.resolve();
    }
  });
  await page.keyboard.type('23\n');
  await expect
    .poll(() => app.cli(['query', 'USE "data.csv"; FILTER _source_row > 1998;', '--format', 'csv']))
    .toMatchObject({ stdout: 'id\nr1999\n123\n' });
});

test('the selected cell stays in sight as far columns get their widths, and as a drawer opens', async ({ app }) => {
  const line = (suffix: string) => Array.from({ length: 200 }, (_, index) => `c${index}${suffix}`).join();
  const rows = await openRows(app, `${line('')}\n${line(' holds rather a long value')}\n`);
  await rows.press('ControlOrMeta+End');
  const cell = rows.getByRole('gridcell', { name: 'c199 holds' });
  await expect(cell).toBeInViewport({ ratio: 1 });
  expect(await cell.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  await button(app.page, 'Sources').click();
  await expect(app.page.getByRole('complementary', { name: 'Sources' })).toBeVisible();
  await expect(cell).toBeInViewport({ ratio: 1 });
});

test('an edit that other rows interrupt does not open again over one of them', async ({ app }) => {
  const { page } = app;
  const rows = await openRows(app, STOCK);
  await rows.getByRole('gridcell', { name: 'bolt' }).click();
  await page.keyboard.type('x');
  // Without moving the focus, as when a slow sort arrives.
  await header(rows, 'count').getByText('count').dispatchEvent('click');
  await expect(toast(page, /^Not stored/)).toBeVisible();
  await rows.getByRole('gridcell', { name: 'nut' }).click();
  await page.keyboard.type('pin\n');
  await expectColumn(rows, 'item').toEqual(['washer', 'pin', 'bolt', 'screw']);
});

test("a dialog that a menu opened gives the focus back to the menu's button", async ({ app }) => {
  const { page } = app;
  await openRows(app, STOCK);
  await button(page, 'Export').press('Enter');
  const item = page.getByRole('menuitem', { name: 'Set up or save an export…' });
  // Unlike a click, a key press does not wait until the rows have loaded.
  await expect(item).toBeEnabled();
  await item.press('Enter');
  await page.getByRole('dialog').press('Escape');
  await expect(button(page, 'Export')).toBeFocused();
});

test('a half-typed cell is stored when a shortcut leaves the page', async ({ app }) => {
  const rows = await openRows(app, STOCK);
  await rows.getByRole('gridcell', { name: 'bolt' }).click();
  await app.page.keyboard.type('pin');
  await app.page.keyboard.press('ControlOrMeta+2');
  await expect(rows).toBeHidden();
  await expect
    .poll(() => app.cli(['query', 'USE "data.csv"; SELECT item; LIMIT 1;', '--format', 'csv']))
    .toMatchObject({ stdout: 'item\npin\n' });
});

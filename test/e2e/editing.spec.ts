import { readFile } from 'node:fs/promises';
import { expect, test, type AppFixture } from './fixtures.ts';
import {
  button,
  cell,
  columnAction,
  expectColumn,
  exportAs,
  grid,
  header,
  link,
  rowCount,
  toast,
  writeFiles,
} from './pages.ts';

const STOCK = 'sku,item,count\nA1,Bolt,10\nA2,Nut,20\nA3,Washer,30\n';

async function openStock(app: AppFixture) {
  await app.cli(['import', ...(await writeFiles(app, { 'stock.csv': STOCK })), '--key', 'sku']);
  await link(app.page, 'stock.csv').click();
  return grid(app.page, 'Rows');
}

/** What the workspace holds, whatever the grid shows. */
function expectStored(app: AppFixture) {
  return expect.poll(async () => {
    const { stdout } = await app.cli(['query', 'USE "stock.csv";', '--format', 'csv']);
    return stdout.trim().split(/\r?\n/).slice(1);
  });
}

async function type({ page }: AppFixture, text: string) {
  for (const key of text) await page.keyboard.press(key === '\t' ? 'Tab' : key);
}

async function paste({ page }: AppFixture, text: string) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press('ControlOrMeta+v');
}

test('fast typing down a sorted column reaches the right rows, and is undone and redone', async ({ app }) => {
  const { page } = app;
  const rows = await openStock(app);
  await columnAction(page, 'count', 'Sort descending');
  await expectColumn(rows, 'item').toEqual(['Washer', 'Nut', 'Bolt']);
  await cell(rows, 0, 1).click();
  await type(app, 'Shim\t1\nCap\t2\n');
  await expectColumn(rows, 'item').toEqual(['Bolt', 'Cap', 'Shim']);
  await page.keyboard.press('Delete');
  await expectStored(app).toEqual(['A1,,10', 'A2,Cap,2', 'A3,Shim,1']);

  await page.keyboard.press('ControlOrMeta+z');
  await page.keyboard.press('ControlOrMeta+z');
  await expectColumn(rows, 'count').toEqual(['20', '10', '1']);
  await page.keyboard.press('ControlOrMeta+Shift+z');
  await expectColumn(rows, 'count').toEqual(['10', '2', '1']);
  await expectColumn(rows, 'item').toEqual(['Bolt', 'Cap', 'Shim']);

  // The row keeps its place while the user is on it, but an export has the edit.
  await cell(rows, 2, 2).click();
  await type(app, '99\t');
  expect(await readFile(await exportAs(app, 'CSV'), 'utf8')).toMatch(/count\s+A3,Shim,99\s+A1/);
  await expectColumn(rows, 'count').toEqual(['10', '2', '99']);
});

test('a pasted range runs past the last row, and one value fills the selection', async ({ app }) => {
  const { page } = app;
  const rows = await openStock(app);
  await cell(rows, 2, 0).click();
  await paste(app, 'A3\t"Washer, ""flat"""\t31\r\nA4\t\'=Pin\t\r\n');
  await expect(rowCount(page)).toHaveText('4 rows');
  await expectColumn(rows, 'item').toEqual(['Bolt', 'Nut', 'Washer, "flat"', '=Pin']);

  await cell(rows, 0, 2).click();
  await cell(rows, 1, 2).click({ modifiers: ['Shift'] });
  await paste(app, 'many');
  await expect(toast(page, /"many" is not/)).toBeVisible();
  await expectColumn(rows, 'count').toEqual(['10', '20', '31', null]);
  await paste(app, '7\n');
  await expect(toast(page, 'Edited 2 cells')).toBeVisible();
  await expectColumn(rows, 'count').toEqual(['7', '7', '31', null]);

  await button(page, 'Delete 2 rows').click();
  await button(page, 'Insert row').click();
  await page.getByRole('dialog').getByLabel('sku').fill('A5');
  await page.keyboard.press('Enter');
  await expect(cell(rows, 2, 0)).toHaveAttribute('aria-selected', 'true');
  await type(app, '\tRivet\n');
  await expectStored(app).toEqual(['A3,"Washer, ""flat""",31', "A4,'=Pin,", 'A5,Rivet,']);
});

test('a refused value stays in the editor with its reason, or in its cell once typed past', async ({ app }) => {
  const { page } = app;
  const rows = await openStock(app);
  await cell(rows, 0, 2).click();
  await page.keyboard.type('ten\n');
  const editor = page.getByLabel('Value of count');
  await expect(editor).toHaveValue('ten');
  await expect(editor).toHaveAccessibleDescription(/"ten" is not/);
  await page.keyboard.press('Escape');
  await expectColumn(rows, 'count').toEqual(['10', '20', '30']);

  await page.keyboard.type('1l\n22\n');
  await expectStored(app).toEqual(['A1,Bolt,10', 'A2,Nut,22', 'A3,Washer,30']);
  await expect(cell(rows, 0, 2)).toHaveText('1l');
  await button(page.getByRole('region', { name: 'Values not saved' }), 'Correct').click();
  await page.keyboard.press('Backspace');
  await page.keyboard.type('1\n');
  await expectStored(app).toEqual(['A1,Bolt,11', 'A2,Nut,22', 'A3,Washer,30']);
});

test('a type change asks for the date order and names misfits, and a pin outlives a rename and a restart', async ({
  app,
}) => {
  const { page } = app;
  const files = await writeFiles(app, { 'due.csv': 'task,due\na,01/02/2024\nb,03/04/2024\nc,soon\n' });
  await app.cli(['import', ...files]);
  await link(page, 'due.csv').click();
  await columnAction(page, 'due', 'Change type…');
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Type').selectOption({ label: 'date' });
  await dialog.getByLabel('Date order').selectOption({ label: 'Day first' });
  await expect(dialog).toContainText('1 value would not fit, such as “soon”');
  await button(dialog, 'Change anyway').click();
  await expectColumn(grid(page, 'Rows'), 'due').toEqual(['2024-02-01', '2024-04-03', null]);

  await columnAction(page, 'due', 'Pin');
  await button(page, 'Attributes').click();
  await page.getByLabel('Name of due').fill('deadline');
  await page.keyboard.press('Enter');
  await expect(page.getByLabel('Name of deadline')).toBeVisible();
  await button(page, 'Attributes').click();
  await expect(header(grid(page, 'Rows'), 'deadline')).toHaveAttribute('aria-colindex', '2');
  const reopened = await app.restart();
  await link(reopened, 'due.csv').click();
  await expect(header(grid(reopened, 'Rows'), 'deadline')).toHaveAttribute('aria-colindex', '2');
});

test("Alt and a letter is left to the menu bar, and does not type over the grid's cell", async ({ app }) => {
  test.skip(process.platform === 'darwin', 'Option types characters there');
  const rows = await openStock(app);
  await cell(rows, 0, 1).click();
  await app.page.keyboard.press('Alt+j');
  await type(app, 'x\t');
  await expectStored(app).toContain('A1,x,10');
});

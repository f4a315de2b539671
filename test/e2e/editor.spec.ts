import { expect, test, type AppFixture } from './fixtures.ts';
import { button, editor, expectColumn, expectScript, goTo, grid, rowCount, seed, US } from './pages.ts';

const START = 'USE "us.csv";\n';

async function openQuery(app: AppFixture) {
  await seed(app, { 'us.csv': US });
  await goTo(app.page, 'Queries');
  await expectScript(app.page, START);
  await editor(app.page).press('ControlOrMeta+End');
  return grid(app.page, 'Preview');
}

test('a misspelt column is underlined, the last good rows stay, and the draft survives a restart', async ({ app }) => {
  const preview = await openQuery(app);
  let { page } = app;
  await expect(rowCount(page)).toHaveText('2 rows');
  await page.keyboard.insertText('SELECT upper(nmae) AS shout;');
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText(/nmae.*Did you mean "name"\?.*Line 2/);
  await expect(editor(page).locator('.cm-lintRange-error')).toHaveText('nmae');
  await expect(page.getByText('Showing the last good result')).toBeVisible();
  await expectColumn(preview, 'name').toEqual(['Holt Supply', 'Long Haul']);
  await expect(page.getByText('Draft kept')).toBeVisible();

  page = await app.restart();
  await goTo(page, 'Queries');
  await expectScript(page, `${START}SELECT upper(nmae) AS shout;`);
  await page.getByRole('list', { name: 'Problems' }).getByRole('button', { name: 'no column' }).click();
  await page.keyboard.type('name');
  await expectColumn(grid(page, 'Preview'), 'shout').toEqual(['HOLT SUPPLY', 'LONG HAUL']);
  await expect(page.getByRole('list', { name: 'Problems' })).toBeHidden();
});

test('completion is taken with Tab and never by Enter alone, and typing gives exactly what was typed', async ({
  app,
}) => {
  await openQuery(app);
  const { page } = app;
  await app.cli(['property', 'set', 'us.csv', 'region', 'west']);
  async function offer(typed: string, name: RegExp) {
    await page.keyboard.type(typed);
    await expect(page.getByRole('option', { name })).toBeVisible();
  }
  async function accept(typed: string, name: RegExp) {
    await offer(typed, name);
    await page.keyboard.press('Tab');
  }
  await accept('JOIN WITH metadata("us', /^us\.csv/);
  await accept(') AS m ON m.k', /^key/);
  await accept(" == 'reg", /^region/);
  await accept('; SELECT zip', /^zip_code/);
  await accept(', "na', /^name/);
  await offer(', upp', /^upper/);
  const rest = `\n  // 'odd ( "\n  ('it\\'s (', 'a\\' ', '', 'b''c', '\\\\') /* ( ' */ "x (y)";`;
  await page.keyboard.type(rest);
  await expectScript(
    page,
    `${START}JOIN WITH metadata("us.csv") AS m ON m.key == 'region'; SELECT zip_code, name, upp${rest}`,
  );
});

test('SQL is rewritten with one click, and the fields of a record and the columns of a pivot are offered', async ({
  app,
}) => {
  const preview = await openQuery(app);
  const { page } = app;
  await page.keyboard.insertText("SELECT DISTINCT record('firm', name) AS who;");
  await page.getByRole('list', { name: 'Problems' }).getByRole('button', { name: 'Rewrite' }).click();
  await expectScript(page, `${START}SELECT record('firm', name) AS who;\nDISTINCT;`);

  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.type(' PIVOT count() FOR who.f');
  await expect(page.getByRole('option', { name: /^firm/ })).toBeVisible();
  await page.keyboard.press('Tab');
  await page.keyboard.type('; DROP Hol');
  await expect(page.getByRole('option', { name: /^Holt Supply/ })).toBeVisible();
  await page.keyboard.press('Tab');
  await expectColumn(preview, 'Long Haul').toEqual(['1']);
});

test('the preview stops at the cursor, and silent failures are reported', async ({ app }) => {
  const preview = await openQuery(app);
  const { page } = app;
  await page.keyboard.insertText("SELECT *, to_int(name) AS number;\nFILTER name == 'Long Haul';");
  await expectColumn(preview, 'number').toEqual([null]);
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText('Long Haul');

  await button(page, 'Stop at cursor').click();
  await editor(page).press('ArrowUp');
  await expectColumn(preview, 'number').toEqual([null, null]);

  await editor(page).getByText('to_int').hover();
  await expect(page.getByText('to_int(value)')).toBeVisible();
});

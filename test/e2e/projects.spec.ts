import { readFile } from 'node:fs/promises';
import { expectAccessible } from './axe.ts';
import { expect, test, type AppFixture } from './fixtures.ts';
import {
  button,
  CANADA,
  columnAction,
  editor,
  expectColumn,
  goTo,
  grid,
  link,
  seed,
  toast,
  US,
  writeFiles,
} from './pages.ts';

async function openProject(app: AppFixture, tab: string) {
  await seed(app, { 'canada.csv': CANADA, 'us.csv': US });
  await app.cli(['project', 'create', 'places', '--input', 'canada.csv', '--input', 'us.csv']);
  await goTo(app.page, 'Projects');
  await link(app.page, 'places').click();
  await link(app.page, tab).click();
  return app.page;
}

test('a suggestion is accepted and undone, and the definition makes a second project', async ({ app }) => {
  const page = await openProject(app, 'Schema mapping');
  const suggestions = page.getByRole('region', { name: 'Suggestions' });
  await expect(suggestions).toContainText('The names mean the same');
  await expectAccessible(page, { evenMinor: true });
  await button(page, 'Accept zip_code to postal_code').click();
  await expect(suggestions).toBeHidden();
  await button(page, 'Undo').click();
  await button(page, 'Accept zip_code to postal_code').click();
  await expect(button(page, 'Map zip_code of us.csv: postal_code')).toBeVisible();

  await button(page, 'Project options').click();
  const saved = await app.saveFile(() => page.getByRole('menuitem', { name: 'export definition' }).click());
  const copy = (await readFile(saved, 'utf8')).replace('places', 'copy');
  const [wrong, right] = await writeFiles(app, { 'wrong.yaml': copy.replace('us.csv', 'uk.csv'), 'copy.yaml': copy });
  await goTo(page, 'Projects');
  await button(page, 'Apply definition').click();
  await page.locator('input[type=file]').setInputFiles(wrong);
  await expect(page.getByRole('alert')).toContainText('Line 8: There is no dataset named "uk.csv".');
  await page.locator('input[type=file]').setInputFiles(right);
  await button(page, 'Apply').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('copy');
  await link(page, 'Schema mapping').click();
  await expect(button(page, 'Map zip_code of us.csv: postal_code')).toBeVisible();
});

test('an input script changes its own input only, and Run saves its draft', async ({ app }) => {
  const page = await openProject(app, 'Transformations');
  await button(page, 'Input script').click();
  await page.getByRole('checkbox', { name: 'us.csv' }).check();
  await button(page, 'Add script').click();
  await expect(button(page, 'Input script 1: us.csv')).toHaveAttribute('aria-pressed', 'true');
  await editor(page).fill('SELECT *, upper(name) AS name;');
  await expectColumn(grid(page, 'Preview'), 'name').toEqual(['HOLT SUPPLY', 'LONG HAUL']);

  await link(page, 'Output').click();
  await button(page, 'Run').click();
  await expectColumn(grid(page, 'Rows'), 'name').toEqual(['Café Lune', 'Maple Tools', 'HOLT SUPPLY', 'LONG HAUL']);
  await link(page, 'Transformations').click();
  await button(page, 'Input script 1: us.csv').click();
  await button(page, 'Options for input script 1').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await expect(page.getByRole('button', { name: 'Out of date An input script was deleted.' })).toBeVisible();
  await button(page, 'Undo').click();
  await expect(page.getByText('Up to date')).toBeVisible();
});

test('an out-of-date project says why, and its lineage leads back to the files', async ({ app }) => {
  const page = await openProject(app, 'Datasets');
  await button(page, 'Run').click();
  await expect(toast(page, 'Wrote 4 rows')).toBeVisible();
  await app.cli(['project', 'create', 'report', '--input', 'places_unified_dataset']);
  await app.cli(['project', 'run', 'report']);
  await app.cli(['project', 'map', 'places', 'us.csv', 'zip_code', 'postal_code']);
  await expect(page.getByRole('button', { name: 'Out of date The mapping of "zip_code" changed.' })).toBeVisible();

  await goTo(page, 'Lineage');
  const picture = page.getByRole('group', { name: 'Lineage picture' });
  await expect(picture.getByRole('listitem')).toHaveCount(8);
  await picture.getByRole('link', { name: 'report', exact: true }).click();
  await page.getByRole('button', { name: 'Out of date The project "places"' }).click();
  await button(page, 'Refresh what it reads, then run it').click();
  await expect(page.getByText('Up to date')).toBeVisible();

  await link(page, 'Output').click();
  await columnAction(page, 'postal_code', 'Trace this column');
  const drawer = page.getByRole('complementary', { name: 'Column lineage' });
  await expect(drawer.getByLabel('Column of report_unified_dataset').locator(':checked')).toHaveText('postal_code');
  await page.goBack();

  await link(page, 'Lineage').click();
  await button(page, 'Trace a column').click();
  await drawer.getByLabel('Column of').selectOption({ label: 'postal_code' });
  await expect(drawer.locator('summary')).toHaveText([
    'postal_code in places_unified_dataset',
    'postal_code in canada.csv',
    'zip_code in us.csv',
  ]);
  await expectAccessible(page, { evenMinor: true });
  expect((await app.cli(['lineage', 'report_unified_dataset', '--attribute', 'postal_code'])).stdout).toMatch(
    /project places\n.*zip_code in us\.csv\n +file file:.*us\.csv\n$/s,
  );
});

test('a name that is typed in the mapping picker is not taken for part of a longer one', async ({ app }) => {
  const { page } = app;
  await seed(app, { sites: 'facility_name,title\na,b\n' });
  await app.cli(['project', 'create', 'Sites', '--input', 'sites']);
  await goTo(page, 'Projects');
  await link(page, 'Sites').click();
  await link(page, 'Schema mapping').click();
  const picker = page.getByRole('button', { name: 'Map title of' });
  for (const [typed, mapped] of [
    ['name', 'name'],
    ['faci', 'facility_name'],
  ] as const) {
    await picker.click();
    await page.keyboard.type(typed);
    await page.keyboard.press('Enter');
    await expect(picker).toHaveText(mapped);
  }
});

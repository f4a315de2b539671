import { expect, test } from './fixtures.ts';
import {
  addProperty,
  button,
  CANADA,
  createProjectOfAllDatasets,
  datasetRow,
  goTo,
  link,
  mapAttribute,
  propertiesDrawer,
  seed,
  toast,
  US,
} from './pages.ts';

test('datasets are found, renamed, deleted and brought back from the keyboard', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'canada.csv': CANADA, 'us.csv': US });
  const list = page.getByRole('grid', { name: 'Datasets' });
  await list.press('End');
  await list.press('F2');
  await page.getByRole('dialog').getByLabel('Name').fill('America');
  await page.keyboard.press('Enter');
  await expect(list.getByRole('link')).toHaveText(['America', 'canada.csv']);

  await list.press('ControlOrMeta+a');
  await page.getByLabel('Search datasets').fill('canada');
  await expect(list.getByRole('link')).toHaveText(['canada.csv']);
  await list.press('Delete');
  await expect(toast(page, 'Deleted canada.csv')).toBeVisible();
  await button(page, 'Clear search').click();
  await expect(list.getByRole('link')).toHaveText(['America']);
  await list.press('ControlOrMeta+z');
  await expect(list.getByRole('link')).toHaveText(['America', 'canada.csv']);

  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('amer');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('America');
});

test('a tag is found by the search, and a rename or deletion names what depends on the dataset', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'canada.csv': CANADA, 'us.csv': US });
  await app.cli(['query', 'USE "us.csv";', '--save-as', 'American']);
  const list = page.getByRole('grid', { name: 'Datasets' });
  await page.getByRole('checkbox', { name: 'Select us.csv' }).check();
  await page.getByTitle('Edit tags').click();
  await page.getByLabel('Add a tag').fill('vendors');
  await button(page, 'Save').click();
  await page.getByLabel('Search datasets').fill('vend');
  await expect(list.getByRole('link')).toHaveText(['us.csv']);

  for (const key of ['F2', 'Delete']) {
    await list.press(key);
    await expect(page.getByRole('list', { name: 'Dependents' })).toContainText('The query American');
    await button(page, 'Cancel').click();
    await expect(list).toBeFocused();
  }
});

test("an attribute's property is suggested, renamed, deleted and brought back", async ({ app }) => {
  const { page } = app;
  await seed(app, { 'us.csv': US });
  await addProperty(page, 'us.csv', 'privacy', 'P2', 'zip_code');
  const drawer = propertiesDrawer(page);
  await drawer.getByLabel('Key', { exact: true }).fill('pri');
  await drawer.getByRole('option', { name: 'privacy' }).click();
  await expect(drawer.getByLabel('Key', { exact: true })).toHaveValue('privacy');

  await drawer.getByLabel('Key of privacy on zip_code').fill('level');
  await page.keyboard.press('Enter');
  await button(drawer, 'Delete level on zip_code').click();
  await expect(drawer.getByText('No properties yet')).toBeVisible();
  await button(page, 'Undo').click();
  await expect(drawer.getByLabel('Value of level on zip_code')).toHaveValue('P2');
});

test('undoing brings back a removed input with its mapping, and a deleted project', async ({ app }) => {
  const { page } = app;
  await seed(app, { 'canada.csv': CANADA, 'us.csv': US });
  await createProjectOfAllDatasets(page, 'Addresses');
  await mapAttribute(page, 'zip_code', 'postal_code');
  await link(page, 'Datasets').click();
  await page.getByRole('checkbox', { name: 'Select us.csv' }).check();
  await button(page, 'Remove').click();
  await expect(datasetRow(page, 'us.csv')).toBeHidden();
  await button(page, 'Undo').click();
  await link(page, 'Schema mapping').click();
  await expect(button(page, 'Map zip_code of us.csv: postal_code')).toBeVisible();

  await goTo(page, 'Projects');
  await button(page, 'Delete Addresses').click();
  await expect(page.getByText('No projects yet')).toBeVisible();
  await button(page, 'Undo').click();
  await expect(link(page, 'Addresses')).toBeVisible();
});

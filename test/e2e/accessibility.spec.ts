import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, CANADA, goTo, grid, link, openImport, propertiesDrawer } from './pages.ts';

test('the main screens have no serious accessibility violation in either theme', async ({ app }) => {
  const { page } = app;

  await expect(button(page, 'Open the example')).toBeVisible();
  await expectAccessible(page);

  const dialog = await openImport(app, { 'shops.csv': CANADA });
  await expect(grid(page, 'File preview')).toBeVisible();
  await expectAccessible(page);
  await button(dialog, 'Cancel').click();

  await button(page, 'Open the example').click();
  await expect(grid(page, 'Preview')).toBeVisible();
  await expectAccessible(page);
  await link(page, 'Schema mapping').click();
  await expect(page.getByRole('table', { name: 'Mappings' })).toBeVisible();
  await expectAccessible(page);

  await goTo(page, 'Datasets');
  await page.getByRole('checkbox', { name: 'Select all' }).check();
  await button(page, 'Open properties').click();
  await expect(propertiesDrawer(page).getByRole('list')).toBeVisible();
  await expectAccessible(page);

  for (const place of ['Projects', 'Jobs', 'Settings']) {
    await goTo(page, place);
    await expectAccessible(page);
  }

  await page.keyboard.press('ControlOrMeta+k');
  await expect(page.getByRole('option', { name: 'Import files' })).toBeVisible();
  await expectAccessible(page);
});

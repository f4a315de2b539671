import { seriousViolations } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, CANADA, goTo, grid, link, openImport, propertiesDrawer } from './pages.ts';

for (const colorScheme of ['light', 'dark'] as const) {
  test(`the main screens have no serious accessibility violation in the ${colorScheme} theme`, async ({ app }) => {
    const { page } = app;
    const check = async (screen: string) =>
      expect.soft(await seriousViolations(page, colorScheme === 'dark'), screen).toEqual([]);
    await page.emulateMedia({ colorScheme });
    await expect(button(page, 'Open the example')).toBeVisible();
    await check('first run');

    const dialog = await openImport(app, { 'shops.csv': CANADA });
    await expect(grid(page, 'File preview')).toBeVisible();
    await check('import');
    await button(dialog, 'Cancel').click();

    await button(page, 'Open the example').click();
    await expect(grid(page, 'Preview')).toBeVisible();
    await check('editor');
    await link(page, 'Schema mapping').click();
    await expect(page.getByRole('table', { name: 'Mappings' })).toBeVisible();
    await check('schema mapping');

    await goTo(page, 'Datasets');
    await page.getByRole('checkbox', { name: 'Select all' }).check();
    await button(page, 'Open properties').click();
    await expect(propertiesDrawer(page).getByRole('table')).toBeVisible();
    await check('datasets');

    for (const place of ['Projects', 'Jobs', 'Settings']) {
      await goTo(page, place);
      await check(place);
    }
  });
}

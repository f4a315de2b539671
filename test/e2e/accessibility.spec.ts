import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { expect, test } from './fixtures.ts';
import { button, CANADA, goTo, grid, link, openImport, propertiesDrawer } from './pages.ts';

async function seriousViolations(page: Page, coloursOnly: boolean) {
  // Legacy mode opens no second page, which Electron could not do.
  const axe = new AxeBuilder({ page }).setLegacyMode();
  const { violations } = await (coloursOnly ? axe.withRules('color-contrast') : axe).analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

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

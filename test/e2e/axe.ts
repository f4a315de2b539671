import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

/** No serious violation in either theme. Only colours differ between the two, so only they are checked twice. */
export async function expectAccessible(page: Page, { evenMinor = false } = {}) {
  // Legacy mode opens no second page, which Electron could not do.
  const axe = () => new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
  for (const [colorScheme, check] of [
    ['dark', axe().withRules(['color-contrast', 'link-in-text-block'])],
    ['light', axe()],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await check.analyze();
    const found = violations
      .filter(({ impact }) => evenMinor || impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
    expect.soft(found, `the ${colorScheme} theme`).toEqual([]);
  }
}

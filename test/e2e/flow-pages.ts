import type { Locator, Page } from '@playwright/test';
import { expect, type AppFixture } from './fixtures.ts';
import { button, goTo, link, openImport, writeFiles } from './pages.ts';

/** From the Datasets page: imports one file into a new dataset with a key. */
export async function importWithKey(app: AppFixture, file: string, content: string, key: string[], dataset = file) {
  const dialog = await openImport(app, { [file]: content });
  await dialog.getByLabel('Dataset name').fill(dataset);
  for (const column of key) await dialog.getByLabel(`Use ${column} as key`).check();
  await confirmImport(dialog);
}

/** From the Datasets page: opens the review of an upsert, and writes nothing. */
export async function reviewUpsert(app: AppFixture, dataset: string, file: string, content: string) {
  const dialog = await openImport(app, { [file]: content });
  await dialog.getByLabel('Dataset name').fill(dataset);
  await dialog.getByLabel('Write mode').selectOption('Upsert: update rows by key');
  return dialog;
}

export async function expectCounts(dialog: Locator, { inserted = 0, changed = 0, same = 0, deleted = 0 }) {
  const rowCounts = dialog.locator('dl > :nth-child(-n + 4)').getByRole('definition');
  await expect(rowCounts).toHaveText([inserted, changed, same, deleted].map(String));
}

export async function confirmImport(dialog: Locator) {
  await button(dialog, 'Import').click();
  await expect(dialog).toBeHidden();
}

/** Drags a real file from outside the window, as a file manager would. */
export async function dropFile(app: AppFixture, target: Locator, file: string, content: string) {
  const data = { items: [], files: await writeFiles(app, { [file]: content }), dragOperationsMask: 1 };
  const box = (await target.boundingBox())!;
  const session = await app.page.context().newCDPSession(app.page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, data, x: box.x + box.width / 2, y: box.y + box.height / 2 });
}

export function part(scope: Page | Locator, name: string) {
  return scope.getByRole('group', { name, exact: true });
}

/** Opens a list that is searched by typing, and picks the entry of that name. */
export async function pick(trigger: Locator, option: string) {
  const page = trigger.page();
  await trigger.click();
  await page.keyboard.type(option);
  await page
    .locator('[cmdk-item]')
    .filter({ has: page.getByText(option, { exact: true }) })
    .first()
    .click();
}

type Query = {
  dataset: string;
  /** The attributes to show; all of them by default. */
  columns?: string[];
  /** Labels in the Metadata group, such as "Internal ID". */
  metadata?: string[];
  filters?: [column: string, condition: string, value?: string][];
};

/** Builds a query in the Query Builder, and gives the grid of its results. */
export async function buildQuery(page: Page, { dataset, columns, metadata = [], filters = [] }: Query) {
  await goTo(page, 'Queries');
  await link(page, 'Query Builder').click();
  await pick(part(page, 'Dataset').getByRole('button'), dataset);
  await expect(button(page, `Dataset: ${dataset}`)).toBeVisible();
  if (columns) await page.getByRole('checkbox', { name: 'All Attributes', exact: true }).uncheck();
  for (const name of columns ?? []) await part(page, 'Attributes').getByLabel(name, { exact: true }).check();
  for (const name of metadata) await part(page, 'Metadata').getByLabel(name, { exact: true }).check();
  for (const [index, [column, condition, value]] of filters.entries()) {
    await button(page, index === 0 ? 'Add a filter' : 'Add condition').click();
    const filter = part(page, `Condition ${index + 1}`);
    await pick(filter.getByRole('button', { name: /^Column:/ }), column);
    await filter.getByLabel('Test').selectOption({ label: condition });
    if (value !== undefined) await filter.getByLabel('Value', { exact: true }).fill(value);
  }
  return results(page);
}

export function results(page: Page) {
  return page.getByRole('grid', { name: 'Results' });
}

export async function saveQuery(page: Page, name: string) {
  await button(page, 'Save query').click();
  await page.getByRole('dialog').getByLabel('Name').fill(name);
  await button(page.getByRole('dialog'), 'Save').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(name);
}

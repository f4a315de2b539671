import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { expect, type AppFixture } from './fixtures.ts';

export const CANADA = 'name,postal_code\nCafé Lune,H2X 1Y4\nMaple Tools,12345\n';
export const US = 'name,zip_code\nHolt Supply,00501\nLong Haul,123456\n';

export function button(scope: Page | Locator, name: string) {
  return scope.getByRole('button', { name, exact: true });
}

export function link(page: Page, name: string) {
  return page.getByRole('main').getByRole('link', { name, exact: true });
}

export function toast(page: Page, text: string | RegExp) {
  return page.getByRole('region', { name: /Notifications/ }).getByText(text);
}

export async function goTo(page: Page, place: string) {
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: place, exact: true }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(place);
}

export async function writeFiles(app: AppFixture, files: Record<string, string | Buffer>) {
  return Promise.all(
    Object.entries(files).map(async ([name, content]) => {
      const path = join(app.folder, name);
      await writeFile(path, content);
      return path;
    }),
  );
}

/** Imports behind the window's back, for tests that are about something else. */
export async function seed(app: AppFixture, files: Record<string, string>) {
  await app.cli(['import', ...(await writeFiles(app, files))]);
}

export async function openImport(app: AppFixture, files: Record<string, string | Buffer>) {
  await app.chooseFiles(() => button(app.page, 'Import files').click(), await writeFiles(app, files));
  return app.page.getByRole('dialog', { name: /^Import/ });
}

export async function importFiles(app: AppFixture, files: Record<string, string | Buffer>) {
  const dialog = await openImport(app, files);
  await button(dialog, 'Import').click();
  await expect(dialog).toBeHidden();
}

export function datasetRow(page: Page, name: string) {
  return page.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });
}

export function propertiesDrawer(page: Page) {
  return page.getByRole('complementary', { name: 'Properties' });
}

export async function addProperty(page: Page, dataset: string, key: string, value: string, attribute?: string) {
  await datasetRow(page, dataset).getByRole('gridcell').nth(2).click();
  await button(page, 'Open properties').click();
  const drawer = propertiesDrawer(page);
  await drawer.getByLabel('Object').selectOption({ label: attribute ?? `Dataset: ${dataset}` });
  await drawer.getByLabel('Key', { exact: true }).fill(key);
  await drawer.getByLabel('Value', { exact: true }).fill(value);
  await button(drawer, 'Add property').click();
  await expect(drawer.getByLabel(`Value of ${key}`)).toHaveValue(value);
}

export async function createProjectOfAllDatasets(page: Page, name: string) {
  await page.getByRole('checkbox', { name: 'Select all' }).check();
  await button(page, 'New project').click();
  await page.getByRole('dialog').getByLabel('Name').fill(name);
  await button(page, 'Create project').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(name);
}

export async function mapAttribute(page: Page, attribute: string, unified: string) {
  await link(page, 'Schema mapping').click();
  await page.getByLabel('Search attributes').fill(attribute);
  await page.getByRole('button', { name: `Map ${attribute} of` }).click();
  await page.getByRole('option', { name: unified, exact: true }).click();
  await page.getByLabel('Search attributes').fill(unified);
  await expect(page.getByRole('button', { name: new RegExp(`^Map ${attribute} of .*: ${unified}$`) })).toBeVisible();
}

export function editor(page: Page) {
  return page.getByRole('textbox', { name: 'Script' });
}

export async function expectScript(page: Page, script: string) {
  await expect.poll(async () => (await editor(page).locator('.cm-line').allTextContents()).join('\n')).toBe(script);
}

export function grid(page: Page, name: 'Rows' | 'Preview' | 'File preview') {
  return page.getByRole('grid', { name, exact: true });
}

export function header(rows: Locator, name: string) {
  return rows.getByRole('columnheader', { name, exact: true });
}

/** The drawn values of a column. While it is out of sight, each call scrolls on and gives null. */
function columnValues(rows: Locator, name: string) {
  return rows.evaluate((element, name) => {
    const found = [...element.querySelectorAll('[role=columnheader]')].find(({ ariaLabel }) => ariaLabel === name);
    if (found) {
      const cells = element.querySelectorAll(`[role=gridcell][aria-colindex="${found.ariaColIndex}"]`);
      return [...cells].map((cell) => (cell.getAttribute('data-value') === 'null' ? null : cell.textContent));
    }
    const before = element.scrollLeft;
    element.scrollLeft += element.clientWidth;
    if (element.scrollLeft === before) element.scrollLeft = 0;
    return null;
  }, name);
}

export function expectColumn(rows: Locator, name: string) {
  return expect.poll(() => columnValues(rows, name), { intervals: [50], message: `the column ${name}` });
}

export async function columnAction(page: Page, column: string, action: string) {
  await button(page, `Options for ${column}`).click();
  await page.getByRole('menuitem', { name: action, exact: true }).click();
}

export async function showMetadata(page: Page, labels: string[]) {
  await button(page, 'Columns').click();
  const group = page.getByRole('group', { name: 'Metadata' });
  for (const name of labels) await group.getByRole('option', { name, exact: true }).click();
  await page.keyboard.press('Escape');
}

export function cell(rows: Locator, row: number, column: number) {
  return rows.locator(`[aria-rowindex="${row + 2}"] > [aria-colindex="${column + 2}"]`);
}

export async function addFilter(page: Page, column: string, condition: string, value: string) {
  await button(page, 'Filter').click();
  const form = page.getByRole('form', { name: 'New filter' });
  await form.getByLabel('Column').selectOption({ label: column });
  await form.getByLabel('Condition').selectOption({ label: condition });
  await form.getByLabel('Value').fill(value);
  await button(form, 'Apply').click();
}

export function rowCount(page: Page) {
  return page.getByRole('main').getByRole('status');
}

export async function exportAs(app: AppFixture, format: string) {
  await button(app.page, 'Export').click();
  return app.saveFile(() => app.page.getByRole('menuitem', { name: format }).first().click());
}

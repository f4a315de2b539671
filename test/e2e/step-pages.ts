import type { Locator, Page } from '@playwright/test';
import { expect } from './fixtures.ts';
import { part, pick } from './flow-pages.ts';
import { button, goTo, grid, link } from './pages.ts';

/** Opens the editor from a dataset's page, and gives the preview. */
export async function transform(page: Page, dataset: string) {
  await goTo(page, 'Datasets');
  await link(page, dataset).click();
  await button(page, 'Transform').click();
  await expect(steps(page).first()).toContainText(`Start from ${dataset}`);
  return grid(page, 'Preview');
}

export function steps(page: Page) {
  return page.getByRole('region', { name: 'Steps' }).getByRole('listitem');
}

/** The controls of a step's form, or of one item in it. */
export function fieldsOf(scope: Locator) {
  const page = scope.page();
  const trigger = (label: string) => scope.getByRole('button', { name: new RegExp(`^${label}:`) });
  const labelled = (label: string) => scope.getByLabel(label, { exact: true });
  return {
    scope,
    choose: (label: string, option: string) => pick(trigger(label), option),
    select: (label: string, option: string) => labelled(label).selectOption({ label: option }),
    type: (label: string, text: string) => labelled(label).fill(text),
    check: (label: string) => labelled(label).check(),
    item: (name: string) => fieldsOf(part(scope, name)),
    /** Adds an item to a list, and gives its controls. */
    async add(noun: string) {
      // A formula's list of completions may cover the button.
      await button(scope, `Add ${noun}`).last().press('Enter');
      return fieldsOf(scope.getByRole('group', { name: new RegExp(`^${noun} \\d+$`, 'i') }).last());
    },
    async tick(label: string, ...columns: string[]) {
      await trigger(label).click();
      for (const name of columns) await page.getByRole('option').getByText(name, { exact: true }).click();
      await page.keyboard.press('Escape');
    },
    /** Puts a column in the place of a constant. */
    async useColumn(label: string, column: string) {
      await button(scope, `Kind of ${label.toLowerCase()}`).click();
      await page.getByRole('menuitem', { name: 'A column or formula' }).click();
      await pick(trigger(label), column);
    },
  };
}

export type Fields = ReturnType<typeof fieldsOf>;

export async function openForm(page: Page, label: string) {
  await pick(button(page, 'Add step'), label);
  return fieldsOf(page.getByRole('form', { name: label }));
}

export async function submit({ scope }: Fields) {
  await scope.locator('button[type=submit]').click();
  await expect(scope).toBeHidden();
}

export async function addStep(page: Page, label: string, fill: (form: Fields) => Promise<unknown>) {
  const form = await openForm(page, label);
  await fill(form);
  await submit(form);
}

import type { Locator, Page } from '@playwright/test';
import { expect } from './fixtures.ts';
import { part } from './flow-pages.ts';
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

const MAX_TAB_STOPS = 80;

/** Moves the focus to a control with Tab or Shift+Tab alone. */
async function tabTo(control: Locator) {
  const target = await control.elementHandle();
  for (let presses = 0; presses < MAX_TAB_STOPS; presses += 1) {
    const key = await target?.evaluate((element) => {
      const focused = document.activeElement ?? document.body;
      if (element === focused) return null;
      return focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING ? 'Shift+Tab' : 'Tab';
    });
    if (key === null) return control;
    await control.page().keyboard.press(key);
  }
  throw new Error(`Tab does not reach ${String(control)}.`);
}

async function activate(control: Locator) {
  await expect(control).toBeEnabled();
  await (await tabTo(control)).page().keyboard.press('Enter');
}

/** In an open list that is searched by typing. */
async function chooseInList(page: Page, option: string) {
  await expect(page.locator('[cmdk-input]')).toBeFocused();
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(option);
  const entry = page
    .locator('[cmdk-item]')
    .filter({ has: page.getByText(option, { exact: true }) })
    .first();
  await expect(async () => {
    if ((await entry.getAttribute('data-selected')) !== 'true') await page.keyboard.press('ArrowDown');
    expect(await entry.getAttribute('data-selected')).toBe('true');
  }).toPass({ intervals: [20] });
  await page.keyboard.press('Enter');
}

async function pick(trigger: Locator, option: string) {
  await activate(trigger);
  await chooseInList(trigger.page(), option);
  await expect(trigger.page().locator('[cmdk-input]')).toBeHidden();
}

/** The controls of a step's form, or of one item in it. They are worked by keyboard, so each test of a form shows that it can be. */
export function fieldsOf(scope: Locator) {
  const page = scope.page();
  const trigger = (label: string) => scope.getByRole('button', { name: new RegExp(`^${label}:`) });
  const reach = (label: string) => tabTo(scope.getByLabel(label, { exact: true }));
  return {
    scope,
    choose: (label: string, option: string) => pick(trigger(label), option),
    select: async (label: string, option: string) => (await reach(label)).selectOption({ label: option }),
    type: async (label: string, text: string) => (await reach(label)).fill(text),
    async check(label: string) {
      const box = await reach(label);
      if (!(await box.isChecked())) await page.keyboard.press('Space');
    },
    item: (name: string) => fieldsOf(part(scope, name)),
    /** Adds an item to a list, and gives its controls. */
    async add(noun: string) {
      await activate(button(scope, `Add ${noun}`).last());
      return fieldsOf(scope.getByRole('group', { name: new RegExp(`^${noun} \\d+$`, 'i') }).last());
    },
    async tick(label: string, ...columns: string[]) {
      await activate(trigger(label));
      for (const name of columns) await chooseInList(page, name);
      await page.keyboard.press('Escape');
      await expect(trigger(label)).toBeFocused();
    },
    /** Puts a column in the place of a constant. */
    async useColumn(label: string, column: string) {
      await activate(button(scope, `Kind of ${label.toLowerCase()}`));
      await page.getByRole('menuitem', { name: 'A column or formula' }).press('Enter');
      await expect(page.getByRole('menu')).toBeHidden();
      await pick(trigger(label), column);
    },
  };
}

export type Fields = ReturnType<typeof fieldsOf>;

export async function openForm(page: Page, label: string) {
  await expect(button(page, 'Add step')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+E');
  await chooseInList(page, label);
  return fieldsOf(page.getByRole('form', { name: label }));
}

export async function submit({ scope }: Fields) {
  await expect(scope.locator('button[type=submit]')).toBeEnabled();
  await scope.page().keyboard.press('ControlOrMeta+Enter');
  await expect(scope).toBeHidden();
}

export async function addStep(page: Page, label: string, fill: (form: Fields) => Promise<unknown>) {
  const form = await openForm(page, label);
  await fill(form);
  await submit(form);
}

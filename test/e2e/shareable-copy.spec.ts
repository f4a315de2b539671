import { readFile } from 'node:fs/promises';
import { groupSizes, indirectOf, patients } from '#test/support/patients.ts';
import { expectAccessible } from './axe.ts';
import { expect, test } from './fixtures.ts';
import { button, exportAs, goTo, importFiles, link, toast } from './pages.ts';

const PATIENTS = patients(0, 400);

test('an untagged file of patients becomes a P1 extract in which nobody is in a group under 5', async ({ app }) => {
  const { page } = app;
  await importFiles(app, { 'patients.csv': PATIENTS });
  await goTo(page, 'Datasets');
  await link(page, 'patients.csv').click();
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Make a shareable copy' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByLabel('Treatment of birth_date').locator(':checked')).toHaveText('Year only');
  for (const kept of ['sex', 'condition'])
    await dialog.getByLabel(`Treatment of ${kept}`).selectOption('Keep as it is');
  await dialog.getByLabel('Treatment of email').selectOption('Drop');
  await expect(dialog.getByLabel('sex is an indirect identifier')).toBeChecked();

  const sizes = groupSizes(indirectOf(PATIENTS), (key) => key);
  const under = (k: number) => sizes.filter((size) => size < k).length;
  await expect(dialog.getByRole('status')).toContainText(`${under(2)} unique${under(5)} in groups under 5`);
  await expectAccessible(page);
  await button(dialog, 'Make the copy').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('patients_P1_unified_dataset');

  const text = await readFile(await exportAs(app, 'CSV'), 'utf8');
  await expect(toast(page, 'Highest privacy level: P1')).toBeVisible();
  const [header, ...rows] = text
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  expect(header).toEqual(['patient_id', 'birth_date', 'sex', 'postcode', 'condition', 'weight_kg']);
  expect(rows).toHaveLength(400 - under(5));
  expect(Math.min(...groupSizes(rows, (cells) => cells.slice(1, 4)))).toBeGreaterThanOrEqual(5);
  expect(text).not.toMatch(/@|Odile|\dAB|\d{4}-\d\d|^5\d{3},/m);

  // The source is still unclassified, in a workspace that now uses levels.
  await goTo(page, 'Datasets');
  await link(page, 'patients.csv').click();
  await button(page, 'Export').click();
  await page.getByRole('menuitem', { name: 'CSV' }).first().click();
  await expect(dialog).toContainText('Unclassified data is about to leave the workspace');
  await dialog.getByLabel('Add a manifest').check();
  const downloads = [];
  page.on('download', (download) => downloads.push(download));
  const path = await app.saveFile(() => button(dialog, 'Export Unclassified data').click());
  await expect(toast(page, 'with a manifest')).toBeVisible();
  let manifest = `${path}.manifest.json`;
  // A browser gets it as a second download.
  if (page.url().startsWith('http')) {
    await expect.poll(() => downloads.length).toBe(2);
    manifest = await downloads.find((one) => one.suggestedFilename() === 'patients.csv.manifest.json').path();
  }
  expect(JSON.parse(await readFile(manifest, 'utf8')).file).toMatchObject({ name: 'patients.csv', rows: 400 });
});

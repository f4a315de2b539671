import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, type AppFixture } from './fixtures.ts';
import {
  addProperty,
  button,
  CANADA,
  createProjectOfAllDatasets,
  datasetRow,
  editor,
  expectColumn,
  expectScript,
  exportAs,
  goTo,
  grid,
  header,
  importFiles,
  link,
  mapAttribute,
  propertiesDrawer,
  rowCount,
  toast,
  US,
} from './pages.ts';

const JOIN = `// Each row's country comes from its dataset :)
LEFT JOIN WITH metadata("canada.csv", "us.csv") AS m
  ON m.datasetName == origin_source_name AND m.attribute IS NULL AND m.key == 'country_of_origin';
SELECT *, m.value AS country;
`;

const VALIDATE = String.raw`SELECT *, CASE
  WHEN country == 'CA' THEN matches('[A-Z]\\d[A-Z] \\d[A-Z]\\d', to_string(postal_code))
  WHEN country == 'US' THEN matches('[0-9]{5}', to_string(postal_code))
END AS valid;`;

async function setUpProject(app: AppFixture, canada: [string, string | Buffer], us: [string, string | Buffer]) {
  const { page } = app;
  await importFiles(app, Object.fromEntries([canada, us]));
  await createProjectOfAllDatasets(page, 'Addresses');
  await addProperty(page, canada[0], 'country_of_origin', 'CA');
  await addProperty(page, us[0], 'country_of_origin', 'US');
  await mapAttribute(page, 'zip_code', 'postal_code');
  await link(page, 'Transformations').click();
  await editor(page).click();
}

async function runAndExport(app: AppFixture, rows: string) {
  await button(app.page, 'Run').click();
  await expect(toast(app.page, `Wrote ${rows} to Addresses_unified_dataset`)).toBeVisible();
  await link(app.page, 'Output').click();
  await expect(grid(app.page, 'Rows')).toBeVisible();
  const text = await readFile(await exportAs(app, 'JSON Lines'), 'utf8');
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as Record<string, unknown>);
}

test('a curator imports, adds properties, transforms, runs and exports, and finds it all after a restart', async ({
  app,
}) => {
  let { page } = app;
  await setUpProject(app, ['canada.csv', CANADA], ['us.csv', US]);
  const preview = grid(page, 'Preview');

  await page.keyboard.type(JOIN);
  await expectColumn(preview, 'country').toEqual(['CA', 'CA', 'US', 'US']);
  await page.keyboard.type(VALIDATE);
  await expectScript(page, JOIN + VALIDATE);
  await expectColumn(preview, 'valid').toEqual(['true', 'false', 'true', 'false']);
  await expect(header(preview, 'valid')).toContainText('added');

  await button(page, 'Open properties').click();
  const value = propertiesDrawer(page).getByLabel('Value of country_of_origin');
  await value.fill('US');
  await value.press('Enter');
  await expectColumn(preview, 'valid').toEqual(['false', 'true', 'true', 'false']);
  await button(page, 'Undo').click();
  await expectColumn(preview, 'country').toEqual(['CA', 'CA', 'US', 'US']);

  expect(await runAndExport(app, '4 rows')).toMatchObject([
    { name: 'Café Lune', postal_code: 'H2X 1Y4', country: 'CA', valid: true },
    { name: 'Maple Tools', postal_code: '12345', country: 'CA', valid: false },
    { name: 'Holt Supply', postal_code: '00501', country: 'US', valid: true },
    { name: 'Long Haul', postal_code: '123456', country: 'US', valid: false },
  ]);

  page = await app.restart();
  await expect(datasetRow(page, 'us.csv')).toContainText('country_of_origin US');
  await goTo(page, 'Jobs');
  await expect(page.getByRole('row').filter({ hasText: 'Succeeded' })).toHaveCount(3);
  await goTo(page, 'Projects');
  await link(page, 'Addresses').click();
  await link(page, 'Output').click();
  await expectColumn(grid(page, 'Rows'), 'postal_code').toEqual(['H2X 1Y4', '12345', '00501', '123456']);
  await link(page, 'Transformations').click();
  await page.reload();
  await expectScript(page, JOIN + VALIDATE);
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
});

test("Tamr's postal code script runs unchanged on real Canadian and US files", async ({ app }) => {
  const corpus = process.env.COLOPHON_CORPUS ?? '';
  test.skip(corpus === '', 'COLOPHON_CORPUS is not set');
  const { page } = app;
  const article = await readFile(join(corpus, '../seeds/tamr-metadata-properties.txt'), 'utf8');
  await setUpProject(
    app,
    ['healthcare_facilities_canada.csv', await readFile(join(corpus, 'real/statcan-odhf/odhf_v1.1.csv'))],
    ['us_companies.csv', await readFile(join(corpus, 'real/vega-datasets/zipcodes.csv'))],
  );

  await page.keyboard.insertText(article.slice(article.search(/^\/\//m)));
  await expectColumn(grid(page, 'Preview'), 'country').toContain('CA');
  await expect(rowCount(page)).toHaveText('49,082 rows');

  const rows = await runAndExport(app, '49,082 rows');
  const valid = (country: string) => rows.filter((row) => row.country === country && row.postal_code_is_valid === true);
  expect([valid('CA').length, valid('US').length]).toEqual([7033, 42_049]);
  expect(valid('US')[0]?.postal_code).toBe('00501');
  expect(valid('CA').map((row) => row.facility_name)).toContain('HÔPITAL DU SACRÉ-CŒUR DE MONTRÉAL');
});

test('the example reaches a working preview in one click', async ({ app: { page } }) => {
  await button(page, 'Open the example').click();
  await expect(editor(page)).toContainText('metadata');
  const added = grid(page, 'Preview').getByRole('columnheader').filter({ hasText: 'added' });
  await expect(added).toContainText(['country', 'postal_code_is_valid']);
  await expect(added.last()).toBeInViewport({ ratio: 0.9 });
  await expect(rowCount(page)).toHaveText(/^[1-9]\d* rows$/);
});

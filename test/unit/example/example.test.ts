import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { installPath } from '#main/system/install-paths.ts';
import { pick, testApp } from '#test/support/test-app.ts';

async function runExample(project) {
  const app = testApp();
  await app.call('example.open');
  const { dataset, findings } = await app.call('project.run', { project });
  return { rows: await app.rows(`USE "${dataset}";`), findings: findings.map(({ message }) => message) };
}

test('postal codes are checked by the rule of the country that their dataset is tagged with', async () => {
  const { rows, findings } = await runExample('postal_codes');
  const invalid = rows.filter((row) => row.postal_code_is_valid === false);
  expect(pick(invalid, 'country', 'postal_code')).toEqual([
    ['CA', 'B0J2C0'],
    ['CA', 'P9N 1S'],
    ['US', '977011'],
    ['US', '5580'],
  ]);
  expect(rows.find((row) => row.city === 'Holyoke')).toMatchObject({
    postal_code: '01040',
    postal_code_is_valid: true,
  });
  expect(rows.at(-1)).toMatchObject({ origin_source_name: 'partners.csv', country: null, postal_code_is_valid: null });
  expect(rows).toHaveLength(21);
  expect(findings).toEqual([
    'No "country_of_origin" property is joined for "partners.csv", so the rows from there get nulls.',
  ]);
});

test('the confidentiality example keeps only sources whose e-mail is P1 or P2', async () => {
  const { rows, findings } = await runExample('confidentiality');
  expect(pick(rows, 'origin_source_name', 'email_privacy')).toEqual([
    ...Array(8).fill(['suppliers_us.csv', 'P2']),
    ...Array(3).fill(['partners.csv', 'P1']),
  ]);
  expect(findings).toEqual(['No row of "clinics_canada.csv" is left after this FILTER.']);
});

test("the newest records are counted back from each dataset's own date", async () => {
  const { rows } = await runExample('newest_records');
  expect(pick(rows, 'days_old')).toEqual([3, 5, 11, 18, 21, 33, 48, 74, 85, 95, 141, 167, 173, 182]);
  expect(rows.at(-1)).toMatchObject({
    name: 'Granite Point Eye Care',
    transaction_date: '2024-12-30',
    as_of: '2025-06-30',
  });
});

test('datasets are treated and totalled by their type', async () => {
  const { rows } = await runExample('datasets_by_type');
  expect(pick(rows, 'type', 'transactions', 'balance', 'origin_source_name')).toEqual([
    ['customer', 13, 29686.1, 'datasets_by_type'],
    ['supplier', 8, -30771.35, 'datasets_by_type'],
  ]);
});

test('USE metadata(…) lists the properties of the named datasets', async () => {
  const app = testApp();
  await app.call('example.open');
  expect(await app.rows(readFileSync(installPath('examples', 'list-properties.txt'), 'utf8'))).toEqual([
    { datasetName: 'clinics_canada.csv', attribute: 'email', key: 'privacy', value: 'P3' },
    { datasetName: 'suppliers_us.csv', attribute: 'email', key: 'privacy', value: 'P2' },
    { datasetName: 'clinics_canada.csv', attribute: 'name', key: 'privacy', value: 'P1' },
    { datasetName: 'suppliers_us.csv', attribute: 'Name', key: 'privacy', value: 'P1' },
  ]);
});

test('opening the example again keeps what the user changed', async () => {
  const app = testApp();
  await app.call('example.open');
  await app.tag('suppliers_us.csv', 'country_of_origin', 'MX');
  expect(await app.call('example.open')).toEqual({ project: 'postal_codes' });
  expect(await app.call('dataset.list')).toHaveLength(3);
  expect(pick(await app.call('property.list', { dataset: 'suppliers_us.csv' }), 'value')).toContain('MX');
});

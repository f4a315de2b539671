import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '#test/support/scratch.ts';

const corpus = process.env.COLOPHON_CORPUS ?? '';
const [canada, us] = ['healthcare_facilities_canada.csv', 'us_companies.csv'];

test.skipIf(!corpus)("Tamr's postal-code script runs unchanged on real Canadian and US files", async () => {
  const cli = scratch();
  const page = readFileSync(join(corpus, '..', 'seeds', 'tamr-metadata-properties.txt'), 'utf8');
  await cli.ok('import', join(corpus, 'real', 'statcan-odhf', 'odhf_v1.1.csv'), '--name', canada);
  await cli.ok('import', join(corpus, 'real', 'vega-datasets', 'zipcodes.csv'), '--name', us);
  await cli.ok('property', 'set', canada, 'country_of_origin', 'CA');
  await cli.ok('property', 'set', us, 'country_of_origin', 'US');
  await cli.ok('project', 'create', 'places', '--input', canada, '--input', us);
  await cli.ok('project', 'map', 'places', us, 'zip_code', 'postal_code');
  await cli.ok('project', 'script', 'places', cli.write('script.txt', page.slice(page.search(/^\/\//m))));
  await cli.ok('project', 'run', 'places');

  const rows = await cli.rows('USE "places_unified_dataset";');
  expect(rows).toHaveLength(7033 + 42_049);
  const sources = [
    { name: canada, count: 7033, country: 'CA', pattern: /^\w\d\w \d\w\d$/ },
    { name: us, count: 42_049, country: 'US', pattern: /^\d{5}$/ },
  ];
  for (const { name, count, country, pattern } of sources) {
    const right = rows.filter(
      ({ origin_source_name: source, postal_code: code, ...row }) =>
        source === name &&
        row.country === country &&
        row.postal_code_is_valid === (code === null ? null : pattern.test(code)),
    );
    expect(right.length).toBe(count);
  }
  expect(rows[7033].postal_code).toBe('00501');
  expect(rows.some((row) => row.facility_name?.includes('SACRÉ-CŒUR'))).toBe(true);

  await cli.ok('import', cli.write('long.csv', 'zip_code,city\n123456,Longtown\n'), '--name', us, '--mode', 'append');
  await cli.ok('import', cli.write('untagged.csv', 'postal_code,city\n75001,Paris\n'));
  await cli.ok('project', 'inputs', 'places', canada, us, 'untagged.csv');
  await cli.ok('project', 'run', 'places');
  expect((await cli.rows('USE "places_unified_dataset";')).slice(rows.length)).toMatchObject([
    { postal_code: '123456', country: 'US', postal_code_is_valid: false },
    { postal_code: '75001', country: null, postal_code_is_valid: null },
  ]);
});

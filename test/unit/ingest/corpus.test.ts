import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ReadOptions } from '#shared/features/import.ts';
import { importPath } from './staging.ts';

const corpus = process.env.COLOPHON_CORPUS;
const at = (path: string) => join(corpus ?? '', path);
const read = (path: string, options?: ReadOptions) => importPath(at(path), options);
const filesIn = (folder: string, ending: string) =>
  corpus ? readdirSync(at(folder)).filter((name) => name.endsWith(ending)) : [];
const asText = (names: string[]): ReadOptions => ({ types: names.map((column) => ({ column, type: 'string' })) });

describe.skipIf(!corpus)('public files', () => {
  test.each(filesIn('csv/csv-spectrum/json', '.json'))('csv-spectrum %s', async (name) => {
    const expected = [JSON.parse(readFileSync(at(`csv/csv-spectrum/json/${name}`), 'utf8'))].flat();
    const names = Object.keys(expected[0]);
    const file = await read(`csv/csv-spectrum/csvs/${name.replace(/json$/, 'csv')}`, asText(names));
    // The phone number in this one is wrong at the source.
    const from = name === 'location_coordinates.json' ? 1 : 0;
    expect(file.names).toEqual(names);
    expect(file.rows.map((row) => row.slice(from))).toEqual(expected.map((row) => Object.values(row).slice(from)));
  });

  test.each(filesIn('parquet/parquet-testing', '.parquet'))('parquet-testing %s', async (name) => {
    const file = await read(`parquet/parquet-testing/${name}`);
    expect(file.rows).toHaveLength(file.source.rowCount);
  });

  test.each(filesIn('parquet/parquet-testing', '_expect.csv'))('parquet-testing agrees with %s', async (name) => {
    const file = await read(`parquet/parquet-testing/${name.replace('_expect.csv', '.parquet')}`);
    expect(file.rows).toEqual((await read(`parquet/parquet-testing/${name}`)).rows);
  });

  test.each([
    ['01-22-2020', 38, 6, 555],
    ['01-23-2020', 46, 6, 653],
    ['02-01-2020', 67, 6, 12_038],
    ['02-29-2020', 119, 6, 86_013],
    ['03-01-2020', 125, 8, 88_371],
    ['03-21-2020', 304, 8, 304_549],
    ['03-22-2020', 3417, 12, 337_122],
    ['03-23-2020', 3413, 12, 378_283],
    ['05-28-2020', 3518, 12, 5_808_946],
    ['05-29-2020', 3522, 14, 5_924_275],
    ['07-27-2020', 3931, 14, 16_481_230],
    ['01-01-2021', 4006, 14, 84_349_278],
  ])('JHU report %s', async (day, rows, columns, confirmed) => {
    const file = await read(`real/jhu-covid-daily/reports/${day}.csv`);
    const sum = file.column('Confirmed').reduce((total, value) => total + Number(value), 0);
    expect([file.rows.length, file.names.length, sum]).toEqual([rows, columns, confirmed]);
    expect(file.types[file.names.findIndex((name) => name.startsWith('Last'))]).toBe('timestamp');
  });

  test.each([
    ['real/fivethirtyeight/thanksgiving-2015-poll-data.csv', undefined, 1058, 65],
    ['real/statcan-odhf/odhf_v1.1.csv', undefined, 7033, 17],
    ['real/vega-datasets/zipcodes.csv', undefined, 42_049, 6],
    ['real/vega-datasets/unemployment.tsv', undefined, 3218, 2],
    ['real/vega-datasets/penguins.json', undefined, 344, 7],
    ['matching/febrl/dataset3.csv', undefined, 5000, 11],
    ['matching/dblp-acm/DBLP2.csv', undefined, 2616, 5],
    ['matching/fodors-zagats/fodors.csv', undefined, 533, 6],
    ['categorization/banking77/train.csv', undefined, 10_003, 2],
    ['xlsx/readxl/datasets.xlsx', 'mtcars', 32, 11],
    ['xlsx/readxl/datasets.xlsx', 'chickwts', 71, 2],
    ['xlsx/readxl/datasets.xlsx', 'quakes', 1000, 5],
    ['xlsx/readxl/deaths.xlsx', 'arts', 10, 6],
    ['xlsx/readxl/deaths.xlsx', 'other', 10, 6],
    ['xlsx/readxl/types.xlsx', undefined, 4, 5],
    ['xlsx/readxl/empty-sheets.xlsx', undefined, 0, 2],
    ['xlsx/readxl/missing-values-xlsx.xlsx', undefined, 3, 3],
    ['xlsx/readxl/unnamed-duplicated-columns.xlsx', undefined, 2, 4],
    ['xlsx/readxl/utf8-sheet-names.xlsx', '∂', 1, 1],
  ])('%s %s is %i by %i', async (path, sheet, rows, columns) => {
    const file = await read(path, { sheet });
    expect([file.rows.length, file.names.length]).toEqual([rows, columns]);
  });

  test('accents, leading zeros and bare fractions survive', async () => {
    const facilities = (await read('real/statcan-odhf/odhf_v1.1.csv')).column('facility_name');
    expect(facilities).toEqual(
      expect.arrayContaining(['HÔPITAL DU SACRÉ-CŒUR DE MONTRÉAL', 'Extendicare — Athabasca']),
    );
    const codes = (await read('real/vega-datasets/zipcodes.csv')).column('zip_code');
    expect(codes.filter((code) => code?.startsWith('0'))).toHaveLength(3256);
    expect((await read('real/vega-datasets/unemployment.tsv')).rows[0]).toEqual(['1001', '0.097']);
  });

  test.each(filesIn('xlsx/readxl', '.xlsx'))('every sheet of %s is read, or is empty', async (name) => {
    const { settings } = await read(`xlsx/readxl/${name}`);
    for (const sheet of settings.sheets ?? []) {
      const outcome = await read(`xlsx/readxl/${name}`, { sheet }).then(({ settings }) => settings.sheet, String);
      expect([sheet, `UserError: Cannot import "${name}": its sheet "${sheet}" is empty.`]).toContain(outcome);
    }
  });

  test.each([
    ['datasets', 'datasets'],
    ['deaths', 'deaths'],
    ['type-me', 'type-me'],
    ['big-texty-numbers-xls', 'big-texty-numbers-xlsx'],
    ['whitespace-xls', 'whitespace-xlsx'],
  ])('each sheet of %s.xls reads as its twin does', async (name, twin) => {
    for (const sheet of (await read(`xls/readxl/${name}.xls`)).settings.sheets ?? []) {
      const { names, rows } = await read(`xlsx/readxl/${twin}.xlsx`, { sheet });
      expect(await read(`xls/readxl/${name}.xls`, { sheet })).toMatchObject({ names, rows });
    }
  });

  test('other workbooks and databases hold what their sources say', async () => {
    expect((await read('xls/readxl/dates-1904.xls')).rows).toEqual((await read('xls/readxl/dates-1900.xls')).rows);
    const quakes = { sheet: 'quakes' };
    expect((await read('ods/readODS/datasets.ods', quakes)).rows).toEqual(
      (await read('xlsx/readxl/datasets.xlsx', quakes)).rows,
    );
    const invoices = await read('sqlite/chinook/Chinook_Sqlite.sqlite', { table: 'Invoice' });
    const cents = invoices.column('Total').reduce((sum, total) => sum + Math.round(Number(total) * 100), 0);
    expect([invoices.rows.length, cents, invoices.key]).toEqual([412, 232_860, ['InvoiceId']]);
    const stores = await read('exercises/2022-46/Strange table structure updated.xlsx');
    expect(stores.names.slice(0, 4)).toEqual(['Store', 'Jan Sales', 'Jan Profit', 'Feb Sales']);
  });

  test('workbooks hold what their cells say', async () => {
    const sheetOf = (name: string, sheet?: string) => read(`xlsx/readxl/${name}.xlsx`, { sheet });
    const numbers = await sheetOf('big-texty-numbers-xlsx');
    expect(numbers.column('number')).toEqual(numbers.column('number as text'));
    expect((await sheetOf('clippy')).column('value')).toContain('2007-01-01');
    const [dates] = (await sheetOf('dates-1900-LibreOffice')).rows;
    expect(dates?.map((date) => date?.slice(0, 10))).toEqual(Array(5).fill('2000-01-01'));
    const leap = await sheetOf('dates-leap-year-1900-xlsx');
    expect(leap.column('dttm')).toEqual(leap.column('dttm_string'));
    expect((await sheetOf('deaths')).rows[0]).toEqual([
      'David Bowie',
      'musician',
      '69',
      'true',
      '1947-01-08',
      '2016-01-10',
    ]);
    expect((await sheetOf('richtext-coloured')).columns.map(({ sourceName }) => sourceName)).toEqual(
      Array(4).fill('abcd'),
    );
    const coerced = (await sheetOf('type-me', 'date_coercion')).rows.map(([value]) => value);
    expect(coerced.slice(1, 3)).toEqual(['2016-05-23', '2016-04-28 11:30:00']);
    for (const sheet of ['1', '2', '3']) {
      expect(await sheetOf('skipping', sheet)).toMatchObject({ names: ['var1', 'var2'], source: { rowCount: 2 } });
    }
  });
});

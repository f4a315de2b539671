import { afterEach, expect, test, vi } from 'vitest';
import type { ReadOptions } from '#shared/features/import.ts';
import { importText } from './staging.ts';
import { workbook, type SheetCell } from './workbooks.ts';

const importSheet = (rows: SheetCell[][], properties = '') =>
  importText(workbook({ Sheet1: rows }, properties), {}, 'a.xlsx');

afterEach(() => void vi.unstubAllEnvs());

test.each<[SheetCell, string, string]>([
  [[0.5625, 'hh:mm'], 'time', '13:30:00'],
  [[45292, '[$-409]d\\-mmm\\-yy;@'], 'date', '2024-01-01'],
  [[45292.47916666666, 'yyyy-mm-dd'], 'timestamp', '2024-01-01T11:30:00'],
  [[59, 'd/m/yyyy'], 'date', '1900-02-28'],
  [[1.0625, '[h]:mm'], 'string', '25:30:00'],
  [[501, '00000'], 'string', '00501'],
  [[3, '0 "days"'], 'integer', '3'],
  [[1.234, '[Red]0.00'], 'decimal', '1.234'],
  [{ xml: '<c><f>1/10</f><v>0.10000000000000001</v></c>' }, 'decimal', '0.1'],
  [{ xml: '<c><v>9007199254740993</v></c>' }, 'long', '9007199254740993'],
  [{ xml: '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>' }, 'string', '#DIV/0!'],
  [{ xml: '<c t="b"><v>0</v></c>' }, 'boolean', 'false'],
  [{ xml: '<c t="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></is></c>' }, 'string', '東京'],
  ['a &amp; &#128512;_x000D__x005F_x0041_', 'string', 'a & 😀\r_x0041_'],
])('the cell %j is a %s', async (cell, type, value) => {
  expect(await importSheet([['v'], [cell]])).toMatchObject({ types: [type], rows: [[value]] });
});

test.each(['1', 'true'])('dates count from 1904 when date1904 is %s', async (flag) => {
  const file = await importSheet(
    [
      ['day', 'at'],
      [
        [43830, 'yyyy-mm-dd'],
        [0.5625, 'h:mm AM/PM'],
      ],
    ],
    `date1904="${flag}"`,
  );
  expect(file.rows).toEqual([['2024-01-01', '13:30:00']]);
});

test.each(['Asia/Tokyo', 'America/Denver'])('a date is the same in %s', async (zone) => {
  vi.stubEnv('TZ', zone);
  expect((await importSheet([['day'], [[45292, 'dd/mm/yyyy']]])).rows).toEqual([['2024-01-01']]);
});

test('a blank first cell does not fix a type', async () => {
  const file = await importSheet([['id', 'remark'], [1], [2, 'call back']]);
  expect(file.column('remark')).toEqual([null, 'call back']);
});

test('a number among text with decimal commas is not taken for thousands', async () => {
  expect((await importSheet([['v'], [1.234], ['2,5']])).column('v')).toEqual(['1.234', '2,5']);
});

test('a point typed as text is read as in a text file, whatever the numeric cells beside it hold', async () => {
  const file = await importSheet([
    ['own', 'price', 'count'],
    [0.5, '1,5', '0'],
    [1.234, '2,25', '1.000'],
  ]);
  expect(file.rows[1]).toEqual(['1.234', '2.25', '1000']);
});

test('a table need not start at A1', async () => {
  const file = await importSheet([
    ['Report'],
    [],
    [null, 'id', 'n'],
    [null, 'a', 1],
    [null, 'b', 2],
    [],
    [null, 'As of May'],
  ]);
  expect(file).toMatchObject({
    names: ['id', 'n'],
    rows: [
      ['a', '1'],
      ['b', '2'],
    ],
    settings: { headerRow: 3 },
  });
});

test('a formula that was never calculated is reported', async () => {
  const file = await importSheet([
    ['a', 'b'],
    [1, { xml: '<c><f>A2</f><v/></c>' }],
  ]);
  expect(file.said).toMatch(/Formulas with no saved result.*row 2/);
});

test('the first sheet of data is read, unless another is chosen', async () => {
  const bytes = workbook({ Empty: [], 'Read me': [['About']], North: [['a'], [1]], South: [['a'], [2]] });
  const read = (options: ReadOptions) => importText(bytes, options, 'a.xlsx');
  expect(await read({})).toMatchObject({
    rows: [['1']],
    settings: { sheet: 'North', sheets: ['Empty', 'Read me', 'North', 'South'] },
  });
  expect((await read({ sheet: 'south' })).rows).toEqual([['2']]);
  await expect(read({ sheet: 'West' })).rejects.toThrow('no sheet named "West"');
  await expect(read({ sheet: 'Empty' })).rejects.toThrow('its sheet "Empty" is empty');
});

test('a changed byte is noticed', async () => {
  const bytes = workbook({ Sheet1: [['a'], [1234]] });
  bytes.write('9', bytes.indexOf('1234'));
  await expect(importText(bytes, {}, 'a.xlsx')).rejects.toThrow('damaged');
});

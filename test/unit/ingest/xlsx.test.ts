import { afterEach, expect, test, vi } from 'vitest';
import type { ReadOptions } from '#shared/features/import.ts';
import { importText } from './staging.ts';
import { workbook, zip, type SheetCell } from './workbooks.ts';

const importSheet = (rows: SheetCell[][], properties = '') =>
  importText(workbook({ Sheet1: rows }, properties), {}, 'a.xlsx');

afterEach(() => void vi.unstubAllEnvs());

test.each<[SheetCell, string, string]>([
  [[0.5625, 'hh:mm'], 'time', '13:30:00'],
  [[45292, '[$-409]d\\-mmm\\-yy;@'], 'date', '2024-01-01'],
  [[45292.47916666666, 'yyyy-mm-dd'], 'timestamp', '2024-01-01T11:30:00'],
  [[59, 'd/m/yyyy'], 'date', '1900-02-28'],
  [[1.0625, '[h]:mm'], 'decimal', '25.5'],
  [[78051120, '000\\-00\\-0000'], 'string', '078-05-1120'],
  [{ xml: '<c><f>1.1*3</f><v>3.3000000000000003</v></c>' }, 'decimal', '3.3'],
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

test('rows and shared strings that skip the XML parser are read as those that go through it', async () => {
  const cells = [
    '<c r="A#" t="s"><v>0</v></c><c r="B#" t="s" s="0"><v>1</v></c><c r="C#" s="0" t="s"><v>2</v></c>',
    '<c r="A#" t="n" s="1"><v>45292</v></c><c r="C#" s="1"><f t="shared" ref="C1:C9" si="0">A1&gt;2</f><v>45293.5</v></c>',
    '<c r="A#" s="1"/><c r="B#"><f>1+1</f><v/></c><c r="C#" t="b"><f t="shared" si="0"/><v>1</v></c>',
    '<c r="B#" t="inlineStr"><is><t xml:space="preserve"> a &lt;\r\n_x0041_ </t></is></c><c r="C#" t="s"><v>3</v></c>',
    '<c r="A#" t="inlineStr"><is><r><t>rich</t></r></is></c><c r="B#"><v>0.0000001</v></c><c r="C#"><v>-0.50</v></c>',
  ];
  const rows = Array.from({ length: 4000 }, (_, index) => {
    const own = cells[index === 0 ? 0 : 1 + (index % 4)];
    return `<row r="#" spans="1:3">${own}</row>\n`.replaceAll('#', String(index + 1));
  });
  const disguised =
    '<row r="4001"><c t="str"><v><![CDATA[</row><row r="9"><c r="A9"><v>1</v></c></row>]]></v></c></row>';
  const strings = ['a', 'b', 'c', 'x &amp; _x0041_'].map((text) => `<si><t>${text}</t></si>`);
  // After a comment, nothing skips the parser.
  const importWith = (comment: string) =>
    importText(
      zip({
        'xl/workbook.xml': '<workbook><sheet name="S" r:id="1"/></workbook>',
        'xl/_rels/workbook.xml.rels': `<Relationships>${['worksheet', 'styles', 'sharedStrings']
          .map((kind, id) => `<Relationship Id="${id + 1}" Type="x/${kind}" Target="${kind}.xml"/>`)
          .join('')}</Relationships>`,
        'xl/styles.xml': '<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>',
        'xl/sharedStrings.xml': `<sst>${comment}${strings.join('')}</sst>`,
        'xl/worksheet.xml': `<worksheet>${comment}<sheetData>${rows.join('')}${disguised}</sheetData></worksheet>`,
      }),
      {},
      'a.xlsx',
    );
  const [quick, parsed] = await Promise.all([importWith(''), importWith('<!-- -->')]);
  expect([quick.rows, quick.notes]).toEqual([parsed.rows, parsed.notes]);
  expect([...quick.rows.slice(0, 4), quick.rows.at(-1)]).toEqual([
    [null, null, 'true'],
    [null, ' a <\nA ', 'x & A'],
    ['rich', '1e-7', '-0.5'],
    ['2024-01-01', null, '2024-01-02 12:00:00'],
    ['</row><row r="9"><c r="A9"><v>1</v></c></row>', null, null],
  ]);
});

const formula = (text: string, result: number) => ({ xml: `<c><f>${text}</f><v>${result}</v></c>` });
const importWith = (rows: SheetCell[][], extras: Parameters<typeof workbook>[2], options: ReadOptions = {}) =>
  importText(workbook({ Sheet1: rows }, '', extras), options, 'a.xlsx');

test('times of day that run past 24 hours are all hours', async () => {
  const file = await importSheet([['spent'], [[0.25, 'h:mm']], [[1.5, 'h:mm']]]);
  expect(file).toMatchObject({ rows: [['6'], ['36']], properties: [{ key: 'unit', value: 'hours' }] });
});

test('zeros that stand in for results are null, and a true zero is not', async () => {
  const extras = { book: '<calcPr fullCalcOnLoad="1"/>' };
  const rows = (second: number) => [
    ['a', 'b'],
    [1, formula('A2-1', 0)],
    [2, formula('A3-1', second)],
  ];
  expect((await importWith(rows(0), extras)).column('b')).toEqual([null, null]);
  expect((await importWith(rows(1), extras)).column('b')).toEqual(['0', '1']);
  expect((await importWith(rows(0), {})).column('b')).toEqual(['0', '0']);
});

test('a row is a total where a formula adds up its own column, and not where it keeps a running total', async () => {
  const file = await importSheet([
    ['shop', 'n', 'so far'],
    ['a', 1, formula('SUM(B$2:B2)', 1)],
    ['b', 2, formula('SUM(B$2:B3)', 3)],
    ['North', formula('SUBTOTAL(9,B2:B3)', 3)],
    ['c', 5, formula('SUM(B$2:B5)', 8)],
    ['All', formula('SUM(B2:B5)', 11)],
  ]);
  expect(file.column('shop')).toEqual(['a', 'b', 'c']);
});

test('a named table marks its totals, and can be read by itself', async () => {
  const parts = {
    'xl/_rels/0.xml.rels': '<Relationships><Relationship Id="t" Type="x/table" Target="t.xml"/></Relationships>',
    'xl/t.xml': '<table displayName="Shops" ref="A1:B4" totalsRowCount="1"/>',
  };
  const rows = [
    ['shop', 'n', null, 'aside'],
    ['a', 2],
    ['b', 4],
    ['Mean', 3],
  ];
  expect(await importWith(rows, { parts }, { table: 'shops' })).toMatchObject({
    names: ['shop', 'n'],
    rows: [
      ['a', '2'],
      ['b', '4'],
    ],
  });
});

test('cells that are merged down a column fill it, and hidden columns are reported', async () => {
  const sheet = '<cols><col min="2" max="2" hidden="1"/></cols><mergeCell ref="A1:B1"/><mergeCell ref="A3:A4"/>';
  const file = await importWith([['Title'], ['area', 'n'], ['West', 1], [null, 2], [null, 5]], { sheet });
  expect(file.column('area')).toEqual(['West', 'West', null]);
  expect(file.said).toContain('hidden: B');
});

test('a row that adds up cells one by one is a total, and codes keep their dots and prefixes', async () => {
  const [dotted, prefixed] = ['000\\.000\\-00', '"ID-"0000'];
  const rows: SheetCell[][] = [
    ['tax', 'ref', 'n'],
    [[1234567, dotted], [7, prefixed], 1],
    [[5, dotted], [12, prefixed], 2],
    ['Year', null, { xml: '<c><f>C2+C3</f><v>3</v></c>' }],
  ];
  expect((await importText(workbook({ a: rows }), {}, 'a.xlsx')).rows).toEqual([
    ['012.345-67', 'ID-0007', '1'],
    ['000.000-05', 'ID-0012', '2'],
  ]);
});

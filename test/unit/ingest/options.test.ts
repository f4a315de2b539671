import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { component, folderApp } from '#test/unit/read-components/folder.ts';
import { workbook, zip } from './workbooks.ts';

const REGIONS = workbook({
  North: [
    ['shop', 'n'],
    ['a', 1],
  ],
  Blank: [],
  South: [
    ['shop', 'n'],
    ['b', 2],
    ['c', 4],
  ],
});
const entry = (app, name, options = {}, dataset = 'visits') => ({
  file: { path: join(app.share, name) },
  dataset,
  options,
});
const rawOf = async (app) => (await app.select('_raw_source_json')).map((row) => JSON.parse(row._raw_source_json));

test('all sheets become a dataset each, or one that knows the sheet of each row', async () => {
  const app = await folderApp({ 'a.xlsx': REGIONS });
  const each = await app.call('import.run', {
    files: [{ ...entry(app, 'a.xlsx', { sheets: 'all' }), dataset: undefined }],
  });
  expect(pick(each, 'dataset', 'rowCount')).toEqual([
    ['North', 1],
    ['South', 2],
  ]);
  await app.call('import.run', { files: [entry(app, 'a.xlsx', { sheets: 'all' })] });
  expect(pick(await app.select('shop, _source_sheet'), 'shop', '_source_sheet')).toEqual([
    ['a', 'North'],
    ['b', 'South'],
    ['c', 'South'],
  ]);
});

test('a read component reads every sheet, and keeps them all while their file is unchanged', async () => {
  const app = await folderApp({ 'a.xlsx': REGIONS });
  await app.read(component('', '', '{ parser: { excel: { all_sheets: true } } }'));
  app.put(
    'b.xlsx',
    workbook({
      West: [
        ['shop', 'n'],
        ['d', 8],
      ],
    }),
  );
  expect(await app.read()).toMatchObject({ inserted: 1, deleted: 0 });
  app.put(
    'a.xlsx',
    workbook({
      North: [
        ['shop', 'n'],
        ['a', 9],
      ],
    }),
  );
  await app.read();
  expect(pick(await app.select('_source_sheet'), '_source_sheet').sort()).toEqual(['North', 'West']);
});

test('a folder of part files, or an archive of them, is one dataset', async () => {
  const parts = {
    'out/part-10.csv': 'n\n3\n',
    'out/part-2.csv': 'n\n1\n2\n',
    'out/_SUCCESS': '',
    'out/.part-2.csv.crc': '\0',
  };
  const app = await folderApp({ ...parts, 'out.zip': zip(parts) });
  await app.call('import.run', {
    files: [{ file: { path: join(app.share, 'out') } }, entry(app, 'out.zip', { sheets: 'all' })],
  });
  expect(pick(await app.rows('USE out; SELECT n;'), 'n')).toEqual([1, 2, 3]);
  expect(pick(await app.select(), 'n')).toEqual([3, 1, 2]);
});

test.each([2, 16])('the names of %i partition folders give columns', async (length) => {
  const app = await folderApp(
    Object.fromEntries(Array.from({ length }, (_, n) => [`out/year=${2000 + n}/area=a%2F${n}/p.csv`, `n\n${n}\n`])),
  );
  await app.call('import.run', { files: [entry(app, 'out')] });
  expect(await app.select()).toEqual(Array.from({ length }, (_, n) => ({ n, year: 2000 + n, area: `a/${n}` })));
});

test('an uploader that is named reads as it was told to', async () => {
  const text = 'Export\nshop^n\na^-999\nb^2\nend^0\n';
  const app = await folderApp({ '1.csv': text, '2.csv': text, '3.csv': 'shop,n\nc,-999\n' });
  const options = { delimiter: '^', headerRow: 2, lastRow: 4, missing: ['-999'] };
  await app.call('import.run', { files: [entry(app, '1.csv', options)], uploader: 'weekly' });
  await app.call('import.run', { files: [{ file: { path: join(app.share, '2.csv') } }], uploader: 'weekly' });
  // A plain import detects what it can.
  await app.call('import.run', { files: [entry(app, '3.csv')], mode: 'append' });
  expect(pick(await app.select(), 'n')).toEqual([null, 2, null, 2, null]);
});

test('the raw record keeps what became a number or null, through a change of type', async () => {
  const app = await folderApp({
    'a.csv': 'id,cost,share,seen,note\n1,"($1,250.00)",4.5%,NA,none\n2,$3.10,..,2025-01-02,ok\n',
  });
  await app.call('import.run', { files: [entry(app, 'a.csv', { missing: ['none'] })], key: ['id'] });
  const before = await rawOf(app);
  expect(before[0]).toEqual({ id: '1', cost: '($1,250.00)', share: '4.5%', seen: 'NA', note: 'none' });
  await app.call('dataset.alter', { dataset: 'visits', change: { kind: 'type', attribute: 'share', type: 'double' } });
  expect(pick(await app.select(), 'cost', 'share', 'seen', 'note')).toEqual([
    [-1250, 0.045, null, null],
    [3.1, null, '2025-01-02', 'ok'],
  ]);
  expect(await rawOf(app)).toEqual(before);
  const { properties } = await app.call('dataset.describe', { dataset: 'visits' });
  expect(pick(properties, 'attribute', 'key', 'value')).toEqual([
    ['cost', 'unit', '$'],
    ['share', 'unit', '%'],
  ]);
});

test('a replace turns text into fractions only when it is asked to', async () => {
  const app = await folderApp({ '1.csv': 'k,share\na,12%\nb,soon\n', '2.csv': 'k,share\na,12%\nb,5%\n' });
  await app.call('import.run', { files: [entry(app, '1.csv')] });
  const replaced = async (options) => {
    await app.call('import.run', { files: [entry(app, '2.csv', options)], mode: 'replace' });
    return pick(await app.select(), 'share');
  };
  expect(await replaced({})).toEqual(['12%', '5%']);
  expect(await replaced({ types: [{ column: 'share', type: 'decimal' }] })).toEqual([0.12, 0.05]);
});

test('amounts in two currencies never meet as numbers', async () => {
  const app = await folderApp({ '1.csv': 'k,cost\na,$5.00\n', '2.csv': 'k,cost\nb,€5.00\n' });
  await app.call('import.run', { files: [entry(app, '1.csv'), entry(app, '2.csv')] });
  expect(pick(await app.select(), 'cost')).toEqual(['$5.00', '€5.00']);
  await app.call('import.run', { files: [entry(app, '1.csv', {}, 'dollars')] });
  await expect(app.call('import.run', { files: [entry(app, '2.csv', {}, 'dollars')], mode: 'append' })).rejects.toThrow(
    'would mix amounts in $ and €',
  );
});

test.each([
  ['codes that are numbers beside a fraction', ['1.50', '1e3'], 'string'],
  ['markers alone', ['NA', '7'], 'integer'],
  ['one number in two spellings, each in its own file', ['1.5', '1.50'], 'decimal'],
  ['one number in two spellings in one file', ['1.5\nk,1.50', '2.5'], 'string'],
])('%s have one type in 2 files and in 16', async (_, values, kind) => {
  const app = await folderApp(
    Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`${n}.csv`, `k,v\nk,${values[n % 2]}\n`])),
  );
  for (const length of [2, 16]) {
    const dataset = `d${length}`;
    await app.call('import.run', { files: Array.from({ length }, (_, n) => entry(app, `${n}.csv`, {}, dataset)) });
    expect((await app.call('dataset.describe', { dataset })).attributes[1].type.kind).toBe(kind);
  }
});

test('a dataset takes no 4,097th attribute', async () => {
  const app = await folderApp({ 'a.csv': `${Array.from({ length: 4096 }, (_, n) => `c${n}`).join()}\n` });
  await app.call('import.run', { files: [entry(app, 'a.csv')] });
  await expect(
    app.call('dataset.alter', { dataset: 'visits', change: { kind: 'add', name: 'more', type: 'string' } }),
  ).rejects.toThrow('which is the limit');
});

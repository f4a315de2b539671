import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { workbook } from '#test/unit/ingest/workbooks.ts';
import { component, folderApp } from './folder.ts';

const requestFor = (app, names, more = {}) => ({
  files: names.map((name) => ({ file: { path: join(app.share, name) }, dataset: 'visits' })),
  ...more,
});

test('files with one header keep their own date order, decimal mark, encoding and title', async () => {
  const app = await folderApp({
    '1.csv': 'day;size;name\n13/02/2024;1,5;Zoë\n01/03/2024;1,250;x\n',
    '2.csv.gz': gzipSync('day;size;name\n02/13/2024;2.5;y\n01/03/2024;1.250;z\n'),
    '3.csv': Buffer.from('\ufeffMonthly report\r\n\r\nday;size;name\r\n14/02/2024;3,5;Zoë\r\n', 'utf16le'),
  });
  const { notes } = await app.read(component());
  expect(pick(await app.select(), 'day', 'size', 'name')).toEqual([
    ['2024-02-13', 1.5, 'Zoë'],
    ['2024-03-01', 1.25, 'x'],
    ['2024-02-13', 2.5, 'y'],
    ['2024-01-03', 1.25, 'z'],
    ['2024-02-14', 3.5, 'Zoë'],
  ]);
  expect(notes).toEqual([expect.stringMatching(/^3.csv: Skipped the text above the header/)]);
});

test("a file's neighbours do not settle its dates", async () => {
  const app = await folderApp({ '1.csv': 'day,n\n13/02/2024,1\n', '2.csv': 'day,n\n01/02/2024,2\n' });
  expect((await app.read(component())).notes[0]).toMatch(/^2.csv: "day" stays text.*date_order/);
  expect(pick(await app.select(), 'day')).toEqual(['13/02/2024', '01/02/2024']);
  await app.read(component('', '', '{ parser: { csv: { date_order: mdy } } }'));
  expect(pick(await app.select(), 'day')).toEqual(['2024-02-13', '2024-01-02']);
});

test("a file's numbers stay numbers when a neighbour makes text of the column that showed its decimal point", async () => {
  const app = await folderApp({ '1.csv': 'x;y\n1.5;1.234\n2.5;2.345\n', '2.csv': 'x;y\n3.5;7\nlost;8\n' });
  await app.read(component());
  expect(pick(await app.select(), 'y')).toEqual([1.234, 2.345, 7, 8]);
});

test("a number typed as text in one workbook is not settled by another's own numbers", async () => {
  const app = await folderApp({
    '1.xlsx': workbook({ Visits: [['n'], [2.5]] }),
    '2.xlsx': workbook({ Visits: [['n'], ['1.500'], ['7']] }),
  });
  expect((await app.read(component())).notes[0]).toMatch(/^2.xlsx: "n" stays text.*decimal_mark/);
});

test('an import of many files makes one segment, and an issue names its file and line', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 20 }, (_, n) => [`${n}.csv`, `id,n\n${2 * n},1\n${2 * n + 1},2\n`]),
  );
  const app = await folderApp({ ...files, 'twice.csv': 'id,n\n\n7,1\n', 'cut.csv': 'id,n\n1,"2' });
  const names = Object.keys(files);
  const [{ issues }] = await app.call('import.plan', requestFor(app, [...names, 'twice.csv'], { key: ['id'] }));
  expect(issues.first).toMatchObject([
    { file: 20, record: 1, message: 'Line 3 of twice.csv: the key "7" is also on line 3 of 3.csv.' },
  ]);
  await expect(app.call('import.run', requestFor(app, [...names, 'cut.csv']))).rejects.toThrow(
    'Cannot import "cut.csv"',
  );
  await app.call('import.run', requestFor(app, names));
  expect((await app.call('workspace.check')).segments).toBe(1);
  expect((await app.select('id, _source_uri, _source_row'))[39]).toEqual({
    id: 39,
    _source_uri: `file://${app.share}/19.csv`,
    _source_row: 2,
  });
});

test('Parquet files read together give what they give alone', async () => {
  const app = await folderApp();
  const row = (time) => `SELECT 1.1::FLOAT AS f, 1.50::DECIMAL(5, 2) AS d, MAP {'a': 1} AS m, [{'x': 1}] AS l,
    TIMESTAMPTZ '2024-01-01 12:00:00+02' AS z, TIMESTAMP_NS '2024-01-01 00:00:${time}' AS t FROM range(2)`;
  await app.parquet({ 'a.parquet': row('01'), 'b.parquet': `${row('02')} LIMIT 0`, 'c.parquet': row('03') });
  await app.read(component());
  expect((await app.call('workspace.check')).segments).toBe(1);
  const files = ['a', 'b', 'c'].map((name) => ({
    file: { path: join(app.share, `${name}.parquet`) },
    dataset: 'alone',
  }));
  await app.call('import.run', { files });
  const columns = '*, _source_uri, _source_row, _raw_source_json';
  expect(await app.select(columns)).toEqual(await app.rows(`USE alone; SELECT ${columns};`));
  app.put('d.parquet', 'PAR1\0\0 damaged PAR1');
  app.put('e.parquet', 'PAR1\0\0 damaged PAR1');
  await expect(app.read()).rejects.toThrow('Cannot import "d.parquet"');
});

test.each([
  ['jsonl', (n) => `{"id":${n},"at":{"x":1.5,"tags":["a\`\\"${n}"]},"day":"2024-01-0${n}","ok":true}\n{"id":null}\n`],
  ['json', (n) => `[{"code":"00${n}","size":${n}.25}]`],
  ['jsonl', (n) => `{"size":${n === 1 ? '1.234' : '2.5'}}`],
  [
    'xlsx',
    (n) =>
      workbook({
        Visits: [
          ['size', 'day', 'note'],
          [[1.234, 7, 2.5][n - 1], [45292 + n, 'd/m/yy'], 'a, b.'],
        ],
      }),
  ],
  ['csv', (n) => `a,b,c,d\n0.5,${n === 1 ? '1.500,7' : '7,2.250'},${n === 2 ? '#4' : 'four'}\n`],
])('small %s files make one segment, and give what they give alone', async (format, textOf) => {
  const files = Object.fromEntries([1, 2, 3].map((n) => [`${n}.${format}`, textOf(n)]));
  const app = await folderApp(files);
  await app.read(component());
  expect((await app.call('workspace.check')).segments).toBe(1);
  const alone = Object.keys(files).map((name) => ({ file: { path: join(app.share, name) }, dataset: 'alone' }));
  await app.call('import.run', { files: alone });
  const columns = '*, _source_uri, _source_row, _raw_source_json';
  expect(await app.select(columns)).toEqual(await app.rows(`USE alone; SELECT ${columns};`));
});

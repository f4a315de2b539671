import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { readParquet } from 'parquet-wasm';
import { expect, test } from 'vitest';
import { guardFormula } from '#shared/formula-guard.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const dataset = (name, rest = {}) => ({ source: { kind: 'dataset', dataset: name }, ...rest });

async function roundTrip(app, view, name) {
  const path = join(app.root, name);
  await app.call('export.run', { view, path });
  await app.call('import.run', { files: [{ file: { path } }] });
  return path;
}

const SOURCE =
  'id,price,at,text\n9007199254740993,12.50,2025-03-09T02:30:00.000001Z,"a,""b""\nc"\n2,0.10,,""\n3,-4.00,,\n';

test('CSV gives back what was imported, with null apart from empty text', async () => {
  const app = testApp();
  await app.import('t', SOURCE);
  const path = join(app.root, 'out [1].csv');
  expect(await app.call('export.run', { view: dataset('t'), path })).toMatchObject({ rowCount: 3, guardedCells: 0 });
  expect(readFileSync(path, 'utf8')).toBe(SOURCE);
});

test('JSON Lines keeps every digit', async () => {
  const app = testApp();
  await app.import('t', SOURCE);
  expect((await app.print(dataset('t'))).split('\n')[0]).toBe(
    String.raw`{"id":9007199254740993,"price":12.50,"at":"2025-03-09T02:30:00.000001Z","text":"a,\"b\"\nc"}`,
  );
});

test('Parquet comes back with the same types and values', async () => {
  const app = testApp();
  await app.import('t', SOURCE);
  const path = join(app.root, 'out.parquet');
  await app.call('export.run', { view: dataset('t'), path });
  await app.call('import.run', { files: [{ file: { path } }] });
  expect(await app.print(dataset('out.parquet'))).toBe(await app.print(dataset('t')));
});

test('text that a spreadsheet would run gets an apostrophe, in an export as in a copy', async () => {
  const app = testApp();
  const risky = [
    '=1+1',
    '@SUM(A1)',
    '+cmd|x',
    '-2+3',
    ' =A1',
    '\tx',
    '-$A$1',
    '-A$1',
    '-$1:$2',
    '-$3+A1',
    '-USD1',
    '-ABS (1)',
  ];
  const safe = [
    '+44 20 7946 0000',
    '-5',
    '-1.5e3',
    '-',
    'a=b',
    '(1)',
    '-$3.15',
    '+£5',
    '-3.15 €',
    '-USD 3.15',
    '-R$3.15',
    '-12 kr',
  ];
  await app.import('t', `=h,n\n${[...risky, ...safe].map((text) => `"${text}",-1`).join('\n')}\n`);
  const path = join(app.root, 'out.csv');
  expect((await app.call('export.run', { view: dataset('t'), path })).guardedCells).toBe(risky.length + 1);
  const expected = [...risky.map((text) => `'${text}`), ...safe];
  expect(readFileSync(path, 'utf8')).toBe(`'=h,n\n${expected.map((text) => `${text},-1\n`).join('')}`);
  expect([...risky, ...safe].map(guardFormula)).toEqual(expected);
  await app.call('export.run', { view: dataset('t'), path, verbatim: true });
  expect(readFileSync(path, 'utf8')).not.toContain("'");
});

test('CSV for Excel has a byte-order mark before its quoted header, and the separator and decimal mark asked for', async () => {
  const app = testApp();
  await app.import('t', '"a;é",price,ip\n"x;y",-1234.50,1.2.3.4\n"1,5",0.25,\n');
  const path = join(app.root, 'out.csv');
  await app.call('export.run', { view: dataset('t'), path, bom: true, delimiter: ';', decimalMark: ',' });
  expect(readFileSync(path, 'utf8')).toBe('\ufeff"a;é";price;ip\n"x;y";-1234,50;1.2.3.4\n1,5;0,25;\n');
  const none = dataset('t', { filters: [{ column: 'price', operator: 'is-null' }], without: ['ip', 'absent'] });
  await app.call('export.run', { view: none, path, bom: true });
  expect(readFileSync(path, 'utf8')).toBe('\ufeffa;é,price\n');

  for (const [request, message] of [
    [{ delimiter: '"' }, 'cannot be a separator'],
    [{ delimiter: ';;' }, 'cannot be a separator'],
    [{ bom: true, path: join(app.root, 'out.parquet') }, 'Only CSV and TSV'],
    [{ view: [dataset('t'), dataset('t')] }, 'Only a workbook'],
  ])
    await expect(app.call('export.run', { view: dataset('t'), path, ...request })).rejects.toThrow(message);
});

test.skipIf(process.platform === 'win32')('an export over a private file stays private', async () => {
  const app = testApp();
  await app.import('t', 'a\n1\n');
  const path = app.file('out.csv', '');
  chmodSync(path, 0o600);
  await app.call('export.run', { view: { source: { kind: 'dataset', dataset: 't' } }, path });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a failed export leaves the earlier file and nothing else', async () => {
  const app = testApp();
  await app.import('t', SOURCE);
  const path = app.file('out.csv', 'earlier');
  const view = { source: { kind: 'script', script: 'USE t; SELECT id * id;' } };
  await expect(app.call('export.run', { view, path })).rejects.toThrow('too large');
  expect(readFileSync(path, 'utf8')).toBe('earlier');
  expect(readdirSync(app.root).sort()).toEqual(['out.csv', 't', 'workspace']);
  await expect(app.call('export.run', { view, path: join(app.root, 'out.doc') })).rejects.toThrow('which format');
  expect(existsSync(join(app.root, 'out.doc'))).toBe(false);
});

test.each(['csv', 'tsv', 'jsonl', 'parquet', 'xlsx'])(
  '%s holds exactly the view: its columns, filter and order',
  async (format) => {
    const app = testApp();
    const header = 'id,hidden,big,price,day,at,instant,time,ok,text';
    const lines = [
      '1,x,9007199254740993,12.50,1899-05-04,2025-03-09 02:30:00.000001,2025-03-09T02:30:00Z,13:30:00,true,"<a> & ""b""\r\n\x01_x0041_ 😀 "',
      '2,x,5,0.10,2025-05-04,2025-03-09 02:30:00,,00:00:01,false,007',
      '3,x,,,,,,,,dropped',
    ];
    await app.import('t', `${[header, ...lines].join('\n')}\n`);
    const columns = header.split(',').filter((name) => name !== 'hidden');
    const view = dataset('t', {
      columns,
      filters: [{ column: 'id', operator: 'less', value: '3' }],
      sort: [{ column: 'id', descending: true }],
    });
    await roundTrip(app, view, `out.${format}`);
    expect(await app.rows(dataset(`out.${format}`))).toEqual(await app.rows(view));
    expect((await app.page(dataset(`out.${format}`))).rows[1][1]).toBe('9007199254740993');
  },
);

test('a workbook keeps text that looks like a formula as it is, and refuses what a sheet cannot hold', async () => {
  const app = testApp();
  await app.import('t', `=h,n\n=1+1,1\n${'😀'.repeat(16_384)},2\n`);
  await roundTrip(app, dataset('t', { filters: [{ column: 'n', operator: 'equals', value: '1' }] }), 'out.xlsx');
  expect(await app.rows(dataset('out.xlsx'))).toEqual([{ '=h': '=1+1', n: 1 }]);

  const path = join(app.root, 'refused.xlsx');
  await expect(app.call('export.run', { view: dataset('t'), path })).rejects.toThrow(
    '"=h" has a value longer than the 32,767 characters',
  );
  await app.import('many', `n,m\n${'1,2\n'.repeat(1_048_576)}`);
  await expect(app.call('export.run', { view: dataset('many'), path })).rejects.toThrow('a sheet holds 1,048,575 rows');
  expect(existsSync(path)).toBe(false);
});

test("properties travel in a Parquet file's Arrow metadata and come back on import", async () => {
  const app = testApp();
  await app.import(
    't.jsonl',
    '{"id":1,"tags":["a"],"geo":{"lat":1.5},"at":"2025-03-09T02:30:00Z","day":"2025-03-09","time":"13:30:00","ok":true}\n',
  );
  await app.tag('t.jsonl', 'country', "Côte d'Ivoire \\x41");
  await app.tag('t.jsonl', 'privacy', 'P3', 'geo');
  const path = await roundTrip(app, dataset('t.jsonl'), 'out.parquet');
  expect(pick(await app.call('property.list', { dataset: 'out.parquet' }), 'attribute', 'key', 'value')).toEqual([
    [null, 'country', "Côte d'Ivoire \\x41"],
    ['geo', 'privacy', 'P3'],
  ]);
  expect(await app.print(dataset('out.parquet'))).toBe(await app.print(dataset('t.jsonl')));
  const { schema } = tableFromIPC(readParquet(readFileSync(path)).intoIPCStream());
  expect(schema.fields[2].metadata.get('colophon.properties')).toBe('{"privacy":"P3"}');
});

test('a formula far down a file is guarded and counted once, in an export and in printed rows', async () => {
  const app = testApp();
  const lines = Array.from({ length: 300_000 }, (_, n) => `row ${n}`);
  await app.import('t', ['text', ...lines, '=A1\n'].join('\n'));
  const expected = ['text', ...lines, "'=A1\n"].join('\n');
  const path = join(app.root, 'out.csv');
  expect((await app.call('export.run', { view: dataset('t'), path })).guardedCells).toBe(1);
  expect(readFileSync(path, 'utf8') === expected).toBe(true);

  const chunks: Uint8Array[] = [];
  await app.call('rows.print', { view: dataset('t'), format: 'csv' }, { onEvent: (bytes) => void chunks.push(bytes) });
  expect(Buffer.concat(chunks).toString() === expected).toBe(true);
});

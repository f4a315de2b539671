import { expect, test } from 'vitest';
import { table } from './table.ts';

test('a corrected date order or decimal mark reaches rewritten rows, but not what was typed', async () => {
  const app = await table('k\nx\n');
  const path = app.file('a.csv', 'd;n;v\n01/02/2020;1.500;a\n03/04/2020;2.250;b\n05/06/2020;3.125;c\n');
  const options = { dateOrder: 'dmy', decimalMark: '.' };
  await app.call('import.run', { files: [{ file: { path }, dataset: 't', options }], mode: 'replace' });
  await app.set(0, 'v', 'z');
  await app.set(2, 'n', '7.125');
  await app.alter({ kind: 'type', attribute: 'd', type: 'date', dateOrder: 'mdy' });
  await app.alter({ kind: 'type', attribute: 'n', type: 'double', decimalMark: ',' });
  const expected = [
    ['2020-01-02', '1500.0', 'z'],
    ['2020-03-04', '2250.0', 'b'],
    ['2020-05-06', '7.125', 'c'],
  ];
  expect(await app.shown()).toEqual(expected);
  await app.history('erase');
  expect(await app.shown()).toEqual(expected);
});

test('each file keeps its own decimal mark through edits and compaction', async () => {
  const app = await table('k;n\n1;1.234,5\n2;1.500\n');
  await app.import('t', 'k,n\n3,"1,234.5"\n4,1.500\n', { mode: 'append' });
  await app.alter({ kind: 'type', attribute: 'n', type: 'string' });
  // Enough edits to set off a compaction.
  for (let count = 0; count < 9; count += 1) await app.set(1, 'k', '2');
  await app.settle();
  await app.alter({ kind: 'type', attribute: 'n', type: 'decimal' });
  expect((await app.shown(['n'])).flat()).toEqual(['1234.5', '1500', '1234.5', '1.5']);
});

test('an edit and a compaction leave the other cells and the raw record as the file had them', async () => {
  const app = await table('k;n;"a ""b"" \\";d\n1;1.234,50;é\t/;31.01.2020\n2;NA;;01.02.2020\n');
  const script = 'USE t; SELECT n, d, _raw_source_json AS raw;';
  const before = await app.rows(script);
  expect(before.map(({ raw }) => JSON.parse(raw))).toEqual([
    { k: '1', n: '1.234,50', 'a "b" \\': 'é\t/', d: '31.01.2020' },
    { k: '2', n: 'NA', 'a "b" \\': null, d: '01.02.2020' },
  ]);
  for (let count = 0; count < 9; count += 1) {
    await app.set(count % 2, 'k', '7');
    if (count === 1) expect(await app.rows(script)).toEqual(before);
  }
  await app.settle();
  expect(await app.rows(script)).toEqual(before);
  await app.alter({ kind: 'type', attribute: 'n', type: 'string' });
  expect((await app.shown(['n'])).flat()).toEqual(['1.234,50', 'NA']);
});

test('digits that a double cannot hold come back after the rows were rewritten', async () => {
  const app = await table('x\n0.12345678901234567890123\n');
  await app.alter({ kind: 'type', attribute: 'x', type: 'double' });
  await app.history('erase');
  await app.alter({ kind: 'type', attribute: 'x', type: 'decimal' });
  expect(await app.shown()).toEqual([['0.12345678901234567890123']]);
});

test('an array or record is stored as it was typed, or refused', async () => {
  const app = await table('k\nx\n');
  const path = await app.parquet(
    `SELECT [[1]] AS l, {"a/b": 1.5::DOUBLE, s: ['x'], d: 1::DECIMAL(38, 2), t: TIMESTAMPTZ '2020-01-01 00:00:00Z'} AS r`,
  );
  await app.call('import.run', { files: [{ file: { path }, dataset: 't' }], mode: 'replace' });
  await app.set(0, 'l', '[[1, null], [], null]');
  await app.set(
    0,
    'r',
    '{"a/b": 2, "s": ["1 \\" 2", ""], "d": 12345678901234567890.25, "t": "2020-01-01T10:00+02:00"}',
  );
  expect(await app.shown()).toEqual([
    ['[[1,null],[],null]', '{"a/b":2.0,"s":["1 \\" 2",""],"d":12345678901234567890.25,"t":"2020-01-01T08:00:00Z"}'],
  ]);
  for (const [attribute, text] of [
    ['l', '[[1.5]]'],
    ['l', '[[1, "x"]]'],
    ['l', '[1'],
    ['r', '{"other": 1}'],
  ])
    await expect(app.set(0, attribute, text), text).rejects.toThrow('is not a');
});

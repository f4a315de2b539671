import { describe, expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';
import { table } from './table.ts';

const rowsOf = (from, to) => `k\n${Array.from({ length: to - from }, (_, index) => from + index).join('\n')}\n`;

describe('a write that touches more rows than it leaves alone', () => {
  test('is undone without losing the others', async () => {
    const app = await table(rowsOf(0, 5));
    await app.edit({ deletes: await Promise.all([0, 1, 2].map(app.rowAt)) });
    expect(await app.history('diff', { from: 1, to: 2 })).toMatchObject({ inserted: 0, changed: 0, deleted: 3 });
    expect(await app.history('undo')).toMatchObject({ inserted: 3, updated: 0, deleted: 0 });
    expect((await app.shown()).flat()).toEqual(['0', '1', '2', '3', '4']);
  });

  test("is undone without moving the others' metadata", async () => {
    const app = await table(rowsOf(0, 2));
    await app.import('t', rowsOf(2, 5), { mode: 'append' });
    expect(await app.history('diff', { from: 1, to: 2 })).toMatchObject({ inserted: 3, changed: 0, deleted: 0 });
    await app.history('undo');
    expect((await app.shown(['_write_index'])).flat()).toEqual(['1', '1']);
  });
});

test("after a replace is undone, a row's newest version is the one that came back", async () => {
  const app = await table('v\na\n');
  for (const text of ['b', 'c', 'd']) await app.set(0, 'v', text);
  await app.import('t', 'v\nz\n', { mode: 'replace' });
  await app.history('undo');
  const { versions } = await app.call('rows.inspect', { dataset: 't', row: await app.rowAt(0) });
  expect(versions.flatMap(({ values }) => values)).toEqual(['d', 'd', 'c', 'b', 'a']);
});

test('a value that a formula or a project computed has no raw value', async () => {
  const app = await table('k,v\nx,abc\n', undefined, { mapping: [{ attribute: 'loud', formula: 'upper(v)' }] });
  const cellsOf = async (dataset) => {
    const [{ id }] = await app.rows(`USE "${dataset}"; SELECT _internal_id AS id;`);
    const { cells } = await app.call('rows.inspect', { dataset, row: { id } });
    return Object.fromEntries(cells.map(({ attribute, value, origin }) => [attribute, [value, origin.raw]]));
  };
  expect(await cellsOf('t')).toEqual({ k: ['x', 'x'], loud: ['ABC', null] });
  await app.set(0, 'loud', 'typed');
  expect((await cellsOf('t')).loud).toEqual(['typed', 'typed']);
  await app.history('undo');
  expect((await cellsOf('t')).loud).toEqual(['ABC', null]);

  await app.call('project.create', { name: 'p', inputs: ['t'] });
  const { dataset } = await app.run('p', 'SELECT *, lower(loud) AS quiet;');
  expect((await cellsOf(dataset)).quiet).toEqual(['abc', null]);
});

describe('a difference', () => {
  test('shows the values that a change of type emptied', async () => {
    const app = await table('v\n1\nabc\n');
    await app.alter({ kind: 'type', attribute: 'v', type: 'integer', allowMisfits: true });
    await app.alter({ kind: 'type', attribute: 'v', type: 'string' });
    const { rows } = await app.history('diff', { from: 2, to: 3 });
    expect(rows.map(({ cells }) => cells)).toEqual([[{ attribute: 'v', before: null, after: 'abc' }]]);
  });

  test('leaves out a number that only lost places', async () => {
    const app = await table('k,v\n1,12.50\n2,3.00\n');
    await app.set(0, 'k', '5');
    await app.set(1, 'v', '0.125');
    await app.history('restore', { writeIndex: 1 });
    expect((await app.history('diff', { from: 3, to: 4 })).changedCells).toBe(2);
  });
});

describe('erasing takes a removed attribute out of the raw record', () => {
  test('also after an earlier erasure', async () => {
    const app = await table('k,ssn,memo\n1,secret,m\n', undefined, { ignore: ['memo'] });
    await app.history('erase');
    await app.alter({ kind: 'remove', attribute: 'ssn' });
    await app.history('erase');
    expect(await app.shown(['_raw_source_json'])).toEqual([['{"k":"1","memo":"m"}']]);
  });

  test('also when another of its name has been added', async () => {
    const app = await table('k,ssn\n1,secret\n');
    await app.alter({ kind: 'remove', attribute: 'ssn' });
    await app.import('t', 'k,ssn\n2,new\n', { mode: 'append' });
    await app.history('erase');
    expect((await app.shown(['_raw_source_json'])).flat()).toEqual(['{"k":"1"}', '{"k":"2","ssn":"new"}']);
  });

  test('with the columns that its formula read, unless an attribute holds them', async () => {
    const mapping = [
      { attribute: 'k', column: 'k' },
      { attribute: 'code', formula: 'concat(k, SSN)' },
    ];
    const app = await table('k,SSN,memo\nx,secret,m\n', undefined, { mapping, ignore: ['memo'] });
    await app.history('erase');
    expect(await app.shown(['_raw_source_json'])).toEqual([['{"k":"x","SSN":"secret","memo":"m"}']]);
    await app.alter({ kind: 'remove', attribute: 'code' });
    await app.history('erase');
    expect(await app.shown(['_raw_source_json'])).toEqual([['{"k":"x","memo":"m"}']]);
  });

  test("with the columns that a pipeline's script computed it from", async () => {
    const app = testApp();
    await app.import('people', 'k,ssn,memo\nx,secret,m\n');
    const script = 'SELECT k, upper(ssn) AS code;';
    await app.call('pipeline.save', {
      pipeline: { name: 'feed', source: 'USE people;', script, dataset: 't', mode: 'append' },
    });
    await app.call('pipeline.run', { pipeline: 'feed' });
    await app.call('dataset.alter', { dataset: 't', change: { kind: 'remove', attribute: 'code' } });
    await app.call('history.erase', { dataset: 't' });
    expect(await app.rows('USE t; SELECT _raw_source_json AS raw;')).toEqual([{ raw: '{"k":"x","memo":"m"}' }]);
  });

  test('also when one of its values was fixed during the upload', async () => {
    const fixes = [{ file: 0, record: 1, attribute: 'ssn', text: 'fixed' }];
    const app = await table('k,ssn\nx,secret\n', undefined, { fixes });
    await app.alter({ kind: 'remove', attribute: 'ssn' });
    await app.history('erase');
    expect(await app.shown(['_raw_source_json'])).toEqual([[null]]);
  });

  test('and keeps every digit of the rest', async () => {
    const app = await table('k\nx\n');
    const path = await app.parquet(`SELECT 'secret' AS ssn, 12345678901234567890.120 AS n, 'a "1.50"' AS "2"`);
    await app.call('import.run', { files: [{ file: { path }, dataset: 't' }], mode: 'replace' });
    await app.alter({ kind: 'remove', attribute: 'ssn' });
    await app.history('erase');
    expect(await app.shown(['_raw_source_json'])).toEqual([['{"n":12345678901234567890.120,"2":"a \\"1.50\\""}']]);
  });
});

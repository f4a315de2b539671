import { afterAll, beforeAll, expect, test } from 'vitest';
import { typeChoice, types } from '#shared/data-type.ts';
import { scriptName, scriptString } from '#shared/language/tokens.ts';
import * as write from '#shared/language/write-statement.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const names = ['a"; DROP x; --', "it's \\", 'select', 'count', 'a.b', '*', 'line\nbreak', '/* 1', 'x'];
const ODD = `O'Hara "\\n" \\u0041 \\\n\r// ;\0 %_ $1 😀`;

beforeAll(() => app.import('metadata.csv', 'id,note\n1,one\n3,three\n', { dataset: 'metadata' }));

const start = (name, values) =>
  `ROWS ${values.map((value, id) => `(${id} AS id, ${value === null ? 'null' : scriptString(value)} AS ${scriptName(name)})`).join()};\n`;

test.each(names)('statements about the column %j do what they say', async (name) => {
  const column = { name, type: types.string };
  const rows = (statement) => app.rows(start(name, [ODD, null, ' a|B ']) + statement);
  const values = async (statement, shown = name) => pick(await rows(statement), shown);

  expect(await values(write.writeRename(name, `${name}'"`), `${name}'"`)).toEqual([ODD, null, ' a|B ']);
  expect(Object.keys((await rows(write.writeDrop(name)))[0])).toEqual(['id']);
  expect(await values(write.writeTextChange(name, 'trim'))).toEqual([ODD, null, 'a|B']);
  expect(await values(write.writeFill(column, ODD))).toEqual([ODD, ODD, ' a|B ']);
  expect(await values(write.writeFillAlong(name, 'UP'))).toEqual([ODD, ' a|B ', ' a|B ']);
  expect(await values(write.writeReplace(name, '|', ODD))).toEqual([ODD, null, ` a${ODD}B `]);
  expect(await values(write.writeSplit(name, '|', ['to', `${name} 2`]), `${name} 2`)).toEqual([null, null, 'B ']);
  expect(await values(write.writeFilter(column, ODD, true), 'id')).toEqual([0]);
  expect(await values(write.writeFilter(column, ODD, false), 'id')).toEqual([1, 2]);
  expect(await values(write.writeSort(name, false), 'id')).toEqual([2, 0, 1]);
  expect((await rows(write.writeCount(name))).map(Object.values)).toContainEqual([ODD, 1]);
  const swap = new Map().set(ODD, null).set(null, ODD);
  expect(await values(write.writeRecode(name, swap))).toEqual([null, ODD, ' a|B ']);
  const other = { name: 'id', type: types.integer };
  const joined = write.writeJoin({ kind: 'LEFT JOIN', dataset: 'metadata', alias: 'on', own: column, other });
  expect(pick(await app.rows(start(name, ['3', 'x']) + joined), 'note')).toEqual(['three', null]);
});

test('a cell of any type filters to its own row, and is excluded without the nulls', async () => {
  const cells = [
    'to_int(v)',
    "to_long(v || '000000000000000001')",
    'to_decimal(v) / 7',
    "to_decimal(v || '.10')",
    'to_double(v) / 3e-300',
    "v == '1'",
    "add_days(to_date('2025-01-01'), to_int(v))",
    "add_seconds(to_timestamp('2025-01-01 10:00:00.000001'), to_int(v))",
    'CASE WHEN v IS NOT NULL THEN array(v) END',
    "CASE WHEN v IS NOT NULL THEN record('a', v) END",
  ];
  for (const cell of cells) {
    const script = `${start('v', ['-1', '1', null])}SELECT id, ${cell} AS c;`;
    const { columns, rows } = await app.page(script);
    const ids = async (row, keep) =>
      pick(await app.rows(script + write.writeFilter(columns[1], rows[row][1], keep)), 'id');
    expect([await ids(0, true), await ids(0, false), await ids(2, true)], cell).toEqual([[0], [1, 2], [2]]);
  }
});

test('every type can be converted to, with a pattern or places', async () => {
  const converted = (value, conversion) => app.page(start('x', [value]) + write.writeConversion('x', conversion));
  for (const type of typeChoice.options) expect((await converted('1', { type })).columns[1].type.kind).toBe(type);
  expect((await converted('4/5/2025', { type: 'date', pattern: 'd/M/yyyy' })).rows).toEqual([['0', '2025-05-04']]);
  expect((await converted('1.125', { type: 'decimal', places: 3 })).rows).toEqual([['0', '1.125']]);
});

test('an input script that stops marks only what its last statement did', async () => {
  await app.call('project.create', { name: 'Notes', inputs: ['metadata'] });
  const script = 'SELECT *, id + 1 AS next; APPLY upper TO note;';
  const marked = async (statements) => {
    const source = { kind: 'script', script, statements, project: 'Notes', inputScript: { inputs: [] } };
    return pick(
      (await app.page({ source })).columns.filter(({ change }) => change),
      'name',
    );
  };
  expect([await marked(1), await marked(2), await marked(undefined)]).toEqual([['next'], ['note'], ['note', 'next']]);
});

test('a preview that stops marks only what its last statement did', async () => {
  const script = 'USE "metadata"; SELECT *, id + 1 AS next; APPLY upper TO note; USE "metadata";';
  const marks = async (statements) =>
    pick((await app.page({ source: { kind: 'script', script, statements } })).columns, 'change');
  expect([await marks(1), await marks(2), await marks(3), await marks(4)]).toEqual([
    [null, null],
    [null, null, 'added'],
    [null, 'changed', null],
    [null, null],
  ]);
});

test("a group's key is marked as changed only if it is computed", async () => {
  const marks = async (keys) => {
    const script = `USE "metadata"; GROUP count(id) AS n BY ${keys};`;
    const { columns } = await app.page({ source: { kind: 'script', script } });
    return Object.fromEntries(pick(columns, 'name', 'change'));
  };
  expect(await marks('note')).toEqual({ note: null, n: 'added' });
  expect(await marks('upper(note) AS note')).toEqual({ note: 'changed', n: 'added' });
});

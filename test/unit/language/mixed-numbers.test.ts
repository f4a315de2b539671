import { afterAll, beforeAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const PAIRS = `l,d
9007199254740993,9007199254740992
9007199254740992,9007199254740992
-9007199254740993,-9007199254740992
9223372036854775807,9223372036854775808
5,5.5
5,5
,5
9007199254740993,
`;
beforeAll(() => app.import('t', PAIRS));

const T = 'USE t; SELECT l, to_double(d) AS d;';
const values = async (expression, from = T) => pick(await app.rows(`${from} SELECT ${expression} AS v;`), 'v');

test.each([
  ['l == d', [false, true, false, false, false, true, null, null]],
  ['d != l', [true, false, true, true, true, false, null, null]],
  ['l > d', [true, false, false, false, false, false, null, null]],
  ['d > l', [false, false, true, true, true, false, null, null]],
  ['l BETWEEN d AND d', [false, true, false, false, false, true, null, null]],
  ['to_decimal(l, 2) <= d', [false, true, true, true, true, true, null, null]],
  ['l IN (d, 9223372036854775806)', [false, true, false, false, false, true, null, null]],
  ['d IN (9007199254740993, 5)', [false, false, false, false, false, true, true, null]],
  ['l == 9007199254740993.0', [true, false, false, false, false, false, null, true]],
  ['l > 9.007199254740992e15', [true, false, false, true, false, false, null, true]],
  ['l < 5.5', [false, false, true, false, true, true, null, false]],
])('a long and a double are compared exactly: %s', async (expression, expected) => {
  expect(await values(expression)).toEqual(expected);
});

test.each([
  ["to_decimal('0.1', 18) == to_double('0.1')", true],
  ["to_decimal('0.100000000000000001', 18) > to_double('0.1')", true],
  ["to_decimal('-0.100000000000000001', 18) < to_double('-0.1')", true],
  ["to_decimal('9007199254740993', 0) > to_decimal('9007199254740992.999999999999999999', 18)", true],
  ["to_decimal('-9007199254740993', 0) == to_decimal('-9007199254740993', 18)", true],
  [`${'9'.repeat(38)} < 1e38`, true],
])('so are wide decimals: %s', async (expression, expected) => {
  expect(await values(expression, 'USE t; LIMIT 1;')).toEqual([expected]);
});

test('a join and a filter of the grid match only equal numbers', async () => {
  const joined = await app.rows(`${T} JOIN WITH t AS o ON d == o.l; SELECT to_string(o.l) AS v;`);
  expect(pick(joined, 'v')).toEqual([...Array(2).fill('9007199254740992'), ...Array(4).fill('5')]);
  const filters = [{ column: 'd', operator: 'equals', value: '9007199254740993' }];
  expect(await app.rows({ source: { kind: 'script', script: T }, filters })).toEqual([]);
});

test.each(['coalesce(l, d)', 'CASE WHEN l > 5 THEN l ELSE d END', 'array(l, d)', 'greatest(l, d)'])(
  '%s refuses to drop a digit',
  (expression) => expect(values(expression)).rejects.toThrow(/^The script mixes doubles with a long/),
);

test('numbers that a double holds are merged, and arithmetic is never refused', async () => {
  const held = `${T} FILTER l IS NULL OR l == d;`;
  expect(await values('coalesce(l, d)', held)).toEqual([2 ** 53, 5, 5]);
  expect(await values('CASE WHEN l == 5 THEN l ELSE d END', `${T} LIMIT 1;`)).toEqual([2 ** 53]);
  expect(await values('l * 0.5 + d', `${T} LIMIT 1;`)).toEqual([1.5 * 2 ** 53]);
});

import { expect, test } from 'vitest';
import { types } from '#shared/data-type.ts';
import { checkScript } from '#shared/language/check/check-script.ts';

const names = ['a', 'b', 'c', 'k', 'v'];
const attribute = (name) => ({ id: names.indexOf(name), name, type: types.integer, untyped: false });
const datasets = [
  { id: 1, name: 't', attributes: ['a', 'b', 'c'].map(attribute), key: [] },
  { id: 2, name: 'keyed', attributes: ['k', 'v'].map(attribute), key: [names.indexOf('k')] },
];
const schemas = {
  datasetNames: () => [],
  dataset: (name) => datasets.find((one) => one.name === name),
  properties: () => [],
};
const spell = (sources) =>
  [...sources]
    .map((id) => names[id])
    .sort()
    .join('');

test.each([
  ['SELECT a + b AS x;', 'ab', '', ''],
  ['SELECT CASE WHEN c > 0 THEN a END AS x;', 'ac', '', ''],
  ['FILTER b > 0; ORDER BY c; SELECT 1 AS x;', '', 'b', 'c'],
  ['ORDER BY c; LIMIT 1; SELECT a AS x;', 'a', 'c', 'c'],
  ['ORDER BY c; GROUP sum(a) AS x BY b;', 'a', 'b', 'b'],
  ['LEFT JOIN WITH keyed AS r ON b == r.k; SELECT r.v AS x;', 'bkv', '', ''],
  ['LEFT JOIN WITH keyed AS r ON b == r.v; SELECT a AS x;', 'a', 'bv', ''],
  ['JOIN WITH keyed AS r ON b == r.k; SELECT a AS x;', 'a', 'bk', ''],
  ['SEMI JOIN WITH keyed AS r ON b == r.k; SELECT a AS x;', 'a', 'bk', ''],
  ['FULL JOIN WITH keyed AS r ON b == r.k; SELECT a AS x;', 'a', 'bk', ''],
  ['CROSS JOIN WITH keyed AS r; SELECT r.v AS x;', 'v', '', ''],
  ['LOOKUP WITH keyed AS r ON b == r.v; SELECT r.k AS x;', 'bkv', '', ''],
  ['l: FILTER c > 0; USE keyed; LEFT JOIN WITH l ON k == l.a; SELECT l.b AS x;', 'abck', 'ack', ''],
  ['l: { FILTER c > 0; ORDER BY b; SELECT a AS x; } USE keyed; SELECT v AS x; UNION ALL WITH l;', 'av', 'c', 'b'],
  ['ORDER BY c; GROUP collect(a) AS x BY b;', 'ac', 'b', 'b'],
  ['ORDER BY c; MERGE BY b; RENAME a TO x;', 'a', 'b', 'b'],
  ['PIVOT c WHEN 1 SELECT a AS x MERGE BY b;', 'ac', 'b', 'b'],
  ['UNPIVOT (a AS x) (b AS x);', 'ab', '', ''],
  ['EXPLODE array(a, b) AS y; SELECT c AS x;', 'c', 'ab', ''],
  ['WINDOW sum(a) AS x BY b ORDER BY c;', 'abc', '', ''],
  ['ORDER BY c; WINDOW sum(a) AS x BY b;', 'ab', '', 'c'],
  ['ORDER BY c; WINDOW row_number() AS x BY b;', 'bc', '', 'c'],
  ['ORDER BY c; FILL a DOWN BY b; RENAME a TO x;', 'abc', '', 'c'],
  ['FILL a WITH b; RENAME a TO x;', 'ab', '', ''],
  ["RECODE a ('1' TO '2'); SPLIT a ON ',' INTO x;", 'a', '', ''],
  ['ORDER BY c; SAMPLE 5; SELECT a AS x;', 'a', '', 'c'],
  ['SELECT map(lambda n: n + c, array(a)) AS x;', 'ac', '', ''],
  ["SELECT property(a, 'unit') AS x;", '', '', ''],
])('%s makes x from "%s"; "%s" decides the rows and "%s" their order', (script, ...expected) => {
  const { result, problems } = checkScript(`USE t; ${script}`, schemas, null);
  expect(problems).toEqual([]);
  expect([result.columns.get('x').sources, result.rowSources, result.orderSources].map(spell)).toEqual(expected);
});

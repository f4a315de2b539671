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
])('%s makes x from "%s"; "%s" decides the rows and "%s" their order', (script, ...expected) => {
  const { result, problems } = checkScript(`USE t; ${script}`, schemas, null);
  expect(problems).toEqual([]);
  expect([result.columns.get('x').sources, result.rowSources, result.orderSources].map(spell)).toEqual(expected);
});

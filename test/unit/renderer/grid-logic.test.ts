import { describe, expect, test } from 'vitest';
import { Choices } from '#renderer/components/editor/cleanup/choices.ts';
import { renamesBetween, withNames } from '#shared/features/arrangement.ts';
import { addUp, termOf } from '#renderer/components/grid/cells/totals.ts';
import { distinguishingStarts } from '#renderer/components/grid/column-names.ts';
import { shownText } from '#renderer/components/grid/row-set.ts';
import { types } from '#shared/data-type.ts';

const decimal = { kind: 'decimal', precision: 20, scale: 2, padded: false };

test.each([
  [['0.1', '0.2', null], { count: 2, sum: '0.30', mean: '0.15' }],
  [['9007199254740993', '0.01'], { count: 2, sum: '9,007,199,254,740,993.01', mean: '4,503,599,627,370,496.505' }],
  [['-0.5', '-1.5', '0'], { count: 3, sum: '-2.00', mean: '-0.666667' }],
  [[null, null], { count: 0 }],
])('the decimals %j add up exactly', (texts, totals) => {
  expect(addUp(texts.map((text) => termOf(text, decimal)))).toEqual(totals);
});

test('text is counted but not added, and a double makes the sum a double', () => {
  const terms = [termOf('7', types.string), termOf('1000', types.integer), termOf('1', types.long)];
  expect(addUp(terms)).toEqual({ count: 3, sum: '1,001', mean: '500.5' });
  expect(addUp([termOf('0.1', types.double), termOf('2e-1', types.double)]).sum).toBe('0.3');
});

test('a decimal is shown with all its places, and nothing else is changed', () => {
  expect(['3', '-1.5', '2.25', 'abc'].map((text) => shownText(text, decimal))).toEqual([
    '3.00',
    '-1.50',
    '2.25',
    'abc',
  ]);
  expect(shownText('3', types.double)).toBe('3');
});

test('names that start alike keep the word in which they differ', () => {
  const names = [
    'How satisfied are you with the price?',
    'id',
    'How satisfied are you with the product?',
    'revenue_forecast_2023',
    'revenue_forecast_2024',
  ];
  const starts = distinguishingStarts(names);
  expect(names.map((name) => name.slice(starts.get(name)))).toEqual(['price?', 'id', 'product?', '2023', '2024']);
});

test('a view follows a renamed column, but does not move to one that only took its place', () => {
  const column = (name, attribute = name) => ({ name, type: types.string, sources: [{ dataset: 't', attribute }] });
  const before = [column('a'), column('b')];
  expect(renamesBetween(before, [column('b'), column('z', 'a')])).toEqual(new Map([['a', 'z']]));
  expect(renamesBetween(before, [column('c'), column('b')]).size).toBe(0);
  const view = (name) => ({
    filters: [{ column: name, operator: 'is-null' }],
    sort: [{ column: name, descending: true }],
    hidden: [name],
    chart: { kind: 'bars', x: name },
  });
  expect(withNames(view('a'), () => 'z')).toEqual(view('z'));
  expect(withNames(view('a'), () => undefined)).toEqual({ filters: [], sort: [], hidden: [] });
});

describe('choices in Clean up values', () => {
  const item = (value) => ({ value, count: 1 });
  const clusterOf = (...values) => ({ values: values.map(item) });
  const [first, second] = [clusterOf('A', 'B'), clusterOf('A', 'C')];
  const merge = (choices, cluster, to) => choices.merge([{ cluster, values: cluster.values, to }]);
  const outcomes = (choices) => ['A', 'B', 'C'].map((value) => choices.outcome(value)).join('');

  test('renaming a cluster under another method moves the whole group, until it is taken back', () => {
    const renamed = merge(merge(new Choices(), first, 'A'), second, 'Z');
    expect([outcomes(renamed), renamed.targetOf(first)]).toEqual(['ZZZ', 'Z']);
    expect(outcomes(renamed.unmerge([second]))).toBe('AAC');
    expect(outcomes(merge(merge(new Choices(), first, 'A'), clusterOf('B', 'C'), 'C'))).toBe('CCC');
  });

  test('a typed value becomes the target of its cluster, and Merge all leaves a second one alone', () => {
    const cluster = clusterOf('A', 'B', 'C');
    const typed = new Choices().type(item('B'), 'X').type(item('C'), 'Y');
    const to = typed.targetOf(cluster);
    const merged = typed.merge([{ cluster, values: typed.mergeable(cluster, to), to }]);
    expect([outcomes(merged), outcomes(merged.unmerge([cluster]))]).toEqual(['XXY', 'AXY']);
  });

  test('what was merged into a value follows its new name, but two values can be swapped', () => {
    expect(outcomes(merge(new Choices(), first, 'A').type(item('A'), 'Z'))).toBe('ZZC');
    expect(outcomes(new Choices().type(item('A'), 'B').type(item('B'), 'A'))).toBe('BAC');
  });
});

import { arrayOf, elementOf, isNumeric, types, type DataType } from '../../data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { aggregateFunctions } from './aggregates.ts';
import {
  alias,
  defineFunction,
  describeFunction,
  examples,
  type ArgumentShape,
  type FunctionDefinition,
} from './define.ts';
import { unlessHuge } from './growth.ts';
import { isEmpty } from './nulls.ts';
import { distinctInOrder, ITEM, joinTexts, overElements } from './row-set.ts';
import { sortedArray } from '../../text-order.ts';

const sameArray = ({ array }: { array: ArgumentShape }): DataType => array.type;

/** The engine counts from 1, and from the end for a negative place as we do. */
function enginePlace(index: Sql): Sql {
  return sql`CASE WHEN ${index} < 0 THEN ${index} ELSE CAST(${index} AS BIGINT) + 1 END`;
}

const build = defineFunction({
  name: 'array',
  summary: 'An array of the values.',
  params: { values: 'same...?' },
  returns: ({ values }) => arrayOf(values[0]?.type ?? types.null),
  toSql: ({ values }, type) => sql`CAST([${sqlList(values.map((value) => value.sql))}] AS ${sqlType(type)})`,
  examples: examples({ "array('a', null)": ['a', null], 'array(0, ...array(1, 2))': [0, 1, 2], 'array()': [] }),
});

const len = defineFunction({
  name: 'len',
  summary: 'The number of elements in an array. For the characters of text, use length.',
  params: { array: 'array' },
  returns: types.integer,
  toSql: ({ array }) => sql`CAST(len(${array.sql}) AS INTEGER)`,
  examples: examples({ "len(array('a', null))": 2, "len('abc')": 1, 'len(null)': null }),
});

/** An aggregate, over the elements of one array. */
function summary(aggregate: string, text: string, result: number): FunctionDefinition {
  const found = aggregateFunctions.find(({ name }) => name === aggregate);
  if (!found?.implementation) throw new Error(`There is no aggregate named ${aggregate}.`);
  const { implementation, parameters } = found;
  const element = ({ type }: ArgumentShape): DataType =>
    elementOf(type).kind === 'null' ? types.string : elementOf(type);
  const wantsNumbers = parameters[0]?.accepts === 'number';
  const isVoid = ({ type }: ArgumentShape): boolean => elementOf(type).kind === 'null';
  return defineFunction({
    name: `array.${aggregate}`,
    summary: `The ${text} of the elements that are not null.`,
    params: { array: 'array' },
    fault: ({ array }) =>
      wantsNumbers && !isVoid(array) && !isNumeric(element(array))
        ? `array.${aggregate} needs an array of numbers.`
        : undefined,
    returns: ({ array }) => (isVoid(array) ? types.null : implementation.returns([{ type: element(array) }])),
    toSql: ({ array }, type) => implementation.toSql([{ sql: array.sql, type: element(array) }], type, overElements),
    examples: examples({ [`array.${aggregate}(array(1, 4, null, 4))`]: result, [`array.${aggregate}(null)`]: null }),
  });
}

export const arrayFunctions = [
  build,
  alias('array.of', build),
  len,
  alias('size', len),
  defineFunction({
    name: 'get',
    summary: 'The element at a place, counted from 0, or from the end if negative. Null if there is none.',
    params: { array: 'array', index: 'whole' },
    returns: ({ array }) => elementOf(array.type),
    toSql: ({ array, index }) => sql`list_extract(${array.sql}, ${enginePlace(index.sql)})`,
    examples: examples({
      "get(array('a', 'b'), 0)": 'a',
      "get(array('a', 'b'), -1)": 'b',
      "get(array('a'), 5)": null,
      "get('a', 0)": 'a',
      'get(null, 0)': null,
    }),
  }),
  describeFunction({
    name: 'map',
    summary: 'The results of a function for each element.',
    params: { function: 'function', array: 'array' },
    examples: examples({
      "map(upper, array('a', null))": ['A', null],
      'map(lambda n: n * 2, array(1, 2))': [2, 4],
      'map(upper, null)': null,
    }),
  }),
  describeFunction({
    name: 'filter',
    summary: 'The elements for which a function is true.',
    params: { function: 'function', array: 'array' },
    examples: examples({
      'filter(lambda n: n > 1, array(1, null, 2))': [2],
      "filter(is_not_empty, array('', 'a'))": ['a'],
    }),
  }),
  describeFunction({
    name: 'reduce',
    summary: 'Folds the elements into one value, from the starting value or else the first element.',
    params: { function: 'function', array: 'array', start: 'any?' },
    examples: examples({
      'reduce(lambda total, n: total + n, array(1, 2, 3))': 6,
      "reduce(lambda n, word: n + length(word), array('to', 'be'), 0)": 4,
      'reduce(greatest, filter(isnull, array(1)))': null,
      'reduce(concat, null)': null,
    }),
  }),
  defineFunction({
    name: 'str_join',
    summary: 'The elements that are not null as one text, with a separator between them.',
    params: { separator: 'string', array: 'texts' },
    returns: types.string,
    toSql: ({ separator, array }) => unlessHuge(sql`len(${array.sql})`, separator, joinTexts(array.sql, separator)),
    examples: examples({
      "str_join('+', array('a', null, 'b'))": 'a+b',
      "str_join(lower('X'), array(1, 2))": '1x2',
      "str_join('+', array(null))": '',
      "str_join('+', null)": null,
    }),
  }),
  defineFunction({
    name: 'array_concat',
    summary: 'The elements that are not null as one text, with nothing between them.',
    params: { array: 'texts' },
    returns: types.string,
    toSql: ({ array }) => joinTexts(array.sql),
    examples: examples({ "array_concat(array('a', null, 'b'))": 'ab', 'array_concat(null)': null }),
  }),
  defineFunction({
    name: 'array.append',
    summary: 'An array with one more element at its end.',
    params: { array: 'array', value: 'element' },
    returns: sameArray,
    // The engine takes a null array for an empty one.
    toSql: ({ array, value }) =>
      sql`CASE WHEN ${array.sql} IS NOT NULL THEN list_append(${array.sql}, ${value.sql}) END`,
    examples: examples({ 'array.append(array(1), null)': [1, null], 'array.append(null, 1)': null }),
  }),
  defineFunction({
    name: 'array.concat',
    summary: 'The elements of several arrays, in order. Null if any of the arrays is.',
    params: { arrays: 'array...?' },
    returns: ({ arrays }) => arrays[0]?.type ?? arrayOf(types.null),
    toSql: ({ arrays }, type) => {
      if (arrays.length === 0) return sql`CAST([] AS ${sqlType(type)})`;
      const present = sqlList(
        arrays.map((array) => sql`${array.sql} IS NOT NULL`),
        sql` AND `,
      );
      return sql`CASE WHEN ${present} THEN flatten([${sqlList(arrays.map((array) => array.sql))}]) END`;
    },
    spread: (arrays) => sql`CASE WHEN list_count(${arrays}) = len(${arrays}) THEN flatten(${arrays}) END`,
    examples: examples({
      "array.concat(array('a', ''), array('a', null))": ['a', '', 'a', null],
      'array.concat(...array(array(1), array(2)))': [1, 2],
      'array.concat(array(1), null)': null,
      'array.concat()': [],
    }),
  }),
  defineFunction({
    name: 'array.diff',
    summary: 'The elements of the first array that the second lacks. Repeats stay.',
    params: { array: 'array', other: 'array' },
    returns: sameArray,
    toSql: ({ array, other }) =>
      sql`CASE WHEN ${other.sql} IS NOT NULL THEN list_filter(${array.sql}, lambda ${ITEM}: list_position(${other.sql}, ${ITEM}) IS NULL) END`,
    examples: examples({
      'array.diff(array(1, 1, 2, null), array(2))': [1, 1, null],
      'array.diff(array(1), null)': null,
    }),
  }),
  defineFunction({
    name: 'array.intersect',
    summary: 'The elements of the first array that the second has too. Repeats stay.',
    params: { array: 'array', other: 'array' },
    returns: sameArray,
    toSql: ({ array, other }) =>
      sql`CASE WHEN ${other.sql} IS NOT NULL THEN list_filter(${array.sql}, lambda ${ITEM}: list_position(${other.sql}, ${ITEM}) IS NOT NULL) END`,
    examples: examples({
      'array.intersect(array(3, 1, 2), array(2, 3))': [3, 2],
      'array.intersect(array(1), null)': null,
    }),
  }),
  defineFunction({
    name: 'array.contains',
    summary: 'Whether an array has an element.',
    params: { array: 'array', value: 'element' },
    returns: types.boolean,
    toSql: ({ array, value }) =>
      sql`CASE WHEN ${array.sql} IS NOT NULL THEN list_position(${array.sql}, ${value.sql}) IS NOT NULL END`,
    examples: examples({
      'array.contains(array(1, 2), 2)': true,
      'array.contains(array(1, null), null)': true,
      'array.contains(null, 1)': null,
    }),
  }),
  defineFunction({
    name: 'array.index_of',
    summary: 'The first place of an element, counted from 0. Null if it is not there.',
    params: { array: 'array', value: 'element' },
    returns: types.integer,
    toSql: ({ array, value }) => sql`CAST(list_position(${array.sql}, ${value.sql}) - 1 AS INTEGER)`,
    examples: examples({ "array.index_of(array('a', 'b'), 'b')": 1, 'array.index_of(null, 1)': null }),
  }),
  defineFunction({
    name: 'array.distinct',
    summary: 'An array with each element once, where it first came.',
    params: { array: 'array' },
    returns: sameArray,
    toSql: ({ array }) => distinctInOrder(array.sql),
    examples: examples({ 'array.distinct(array(3, 1, null, 3, null))': [3, 1, null], 'array.distinct(null)': null }),
  }),
  defineFunction({
    name: 'array.non_empty',
    summary: 'An array without its nulls and blanks.',
    params: { array: 'array' },
    returns: sameArray,
    toSql: ({ array }) =>
      sql`list_filter(${array.sql}, lambda ${ITEM}: NOT ${isEmpty({ sql: ITEM, type: elementOf(array.type) })})`,
    examples: examples({ "array.non_empty(array('a', ' ', null))": ['a'] }),
  }),
  defineFunction({
    name: 'array.sort',
    summary: 'An array in ascending order, nulls last.',
    params: { array: 'array' },
    returns: sameArray,
    toSql: ({ array }) => sortedArray(array.sql, elementOf(array.type)),
    examples: examples({ 'array.sort(array(10, null, 9))': [9, 10, null] }),
  }),
  defineFunction({
    name: 'array.reverse',
    summary: 'An array from its last element to its first.',
    params: { array: 'array' },
    returns: sameArray,
    toSql: ({ array }) => sql`list_reverse(${array.sql})`,
    examples: examples({ 'array.reverse(array(1, null, 2))': [2, null, 1], 'array.reverse(null)': null }),
  }),
  defineFunction({
    name: 'array.slice',
    summary: 'The elements from one place up to, but not including, another. Places are counted as in get.',
    params: { array: 'array', start: 'whole', end: 'whole?' },
    returns: sameArray,
    toSql: ({ array, start, end }) => {
      const last = end
        ? sql`CASE WHEN ${end.sql} < 0 THEN greatest(len(${array.sql}) + ${end.sql}, 0) ELSE ${end.sql} END`
        : sql`-1`;
      return sql`list_slice(${array.sql}, ${enginePlace(start.sql)}, ${last})`;
    },
    examples: examples({
      'array.slice(array(1, 2, 3), 1)': [2, 3],
      'array.slice(array(1, 2, 3), 0, -1)': [1, 2],
      'array.slice(array(1, 2, 3), -9, 1)': [1],
      'array.slice(null, 0)': null,
    }),
  }),
  defineFunction({
    name: 'array.flatten',
    summary: 'The elements of an array of arrays, in order.',
    params: { array: 'array' },
    returns: ({ array }) => arrayOf(elementOf(elementOf(array.type))),
    toSql: ({ array }) => (elementOf(array.type).kind === 'array' ? sql`flatten(${array.sql})` : array.sql),
    examples: examples({ 'array.flatten(array(array(1), null, array(2, 3)))': [1, 2, 3] }),
  }),
  summary('sum', 'total', 9),
  summary('avg', 'mean', 3),
  summary('min', 'smallest', 1),
  summary('max', 'largest', 4),
  summary('mode', 'most frequent', 4),
];

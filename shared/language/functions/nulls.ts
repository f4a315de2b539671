import { types } from '../../data-type.ts';
import { nullIf, sql, sqlList, type Sql } from '../../sql.ts';
import { defineFunction, describeFunction, examples, type Argument } from './define.ts';
import { overElements } from './row-set.ts';
import { WHITESPACE } from './text.ts';

export function isEmpty({ sql: value, type }: Argument): Sql {
  if (type.kind === 'string') return sql`coalesce(ltrim(${value}, ${WHITESPACE}) = '', TRUE)`;
  if (type.kind !== 'array') return sql`(${value} IS NULL)`;
  const isFilled = sql`NOT ${isEmpty({ sql: sql`item`, type: type.element })}`;
  return sql`coalesce(len(list_filter(${value}, lambda item: ${isFilled})) = 0, TRUE)`;
}

export const coalesce = defineFunction({
  name: 'coalesce',
  summary: 'The first value that is not null.',
  params: { values: 'same...' },
  returns: ({ values }) => values[0]?.type ?? types.null,
  toSql: ({ values }) => sql`coalesce(${sqlList(values.map((value) => value.sql))})`,
  spread: (array) => overElements.end(array, false),
  examples: [
    { source: "coalesce(null, 'none')", result: 'none' },
    { source: 'coalesce(null, null)', result: null },
  ],
});

export const nullFunctions = [
  coalesce,
  defineFunction({
    name: 'isnull',
    summary: 'Whether a value is null: the same as IS NULL.',
    params: { value: 'any' },
    returns: types.boolean,
    toSql: ({ value }) => sql`(${value.sql} IS NULL)`,
    examples: [
      { source: "isnull('')", result: false },
      { source: 'isnull(null)', result: true },
    ],
  }),
  describeFunction({
    name: 'is_misfit',
    summary:
      "Whether a column is null because its file has a value that does not fit the column's type. False for a computed column.",
    params: { column: 'any' },
    examples: examples({ 'is_misfit(null)': false }),
  }),
  defineFunction({
    name: 'nullif',
    summary: 'Null if a value equals another, else the value.',
    params: { value: 'same', other: 'same' },
    returns: ({ value }) => value.type,
    toSql: ({ value, other }) => nullIf(value.sql, other.sql),
    examples: examples({ "nullif('n/a', 'n/a')": null, 'nullif(1, null)': 1 }),
  }),
  defineFunction({
    name: 'empty_to_null',
    summary: 'Null for blank text and for an array of nothing else; any other value as it is.',
    params: { value: 'any' },
    returns: ({ value }) => value.type,
    toSql: ({ value }) => sql`CASE WHEN NOT ${isEmpty(value)} THEN ${value.sql} END`,
    examples: examples({ "empty_to_null(' ')": null, "empty_to_null(' a')": ' a', 'empty_to_null(null)': null }),
  }),
  defineFunction({
    name: 'is_empty',
    summary: 'True for null, for blank text and for an array of nothing else: the same as IS EMPTY.',
    params: { value: 'any' },
    returns: types.boolean,
    toSql: ({ value }) => isEmpty(value),
    examples: examples({ "is_empty(array('', null))": true, 'is_empty(array())': true, 'is_empty(0)': false }),
  }),
  defineFunction({
    name: 'is_not_empty',
    summary: 'False for null, for blank text and for an array of nothing else: the same as IS NOT EMPTY.',
    params: { value: 'any' },
    returns: types.boolean,
    toSql: ({ value }) => sql`(NOT ${isEmpty(value)})`,
    examples: [
      { source: "is_not_empty(' \\t')", result: false },
      { source: 'is_not_empty(0)', result: true },
      { source: 'is_not_empty(null)', result: false },
    ],
  }),
];

import { types } from '../../data-type.ts';
import { sql, sqlList } from '../../sql.ts';
import { defineFunction } from './define.ts';

/** The engine's trim() leaves tabs and line breaks unless it is given them. */
export const WHITESPACE = ' \t\n\v\f\r\u00a0\u2007\u2009\u202f\u3000\ufeff';

export const textFunctions = [
  defineFunction({
    name: 'upper',
    summary: 'Text in upper case.',
    params: { text: 'string' },
    returns: types.string,
    toSql: ({ text }) => sql`upper(${text.sql})`,
    examples: [
      { source: "upper('cœur')", result: 'CŒUR' },
      { source: 'upper(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'lower',
    summary: 'Text in lower case.',
    params: { text: 'string' },
    returns: types.string,
    toSql: ({ text }) => sql`lower(${text.sql})`,
    examples: [
      { source: "lower('ÉTÉ')", result: 'été' },
      { source: 'lower(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'trim',
    summary: 'Text without the spaces, tabs and line breaks at its ends. No-break spaces go too.',
    params: { text: 'string' },
    returns: types.string,
    toSql: ({ text }) => sql`trim(${text.sql}, ${WHITESPACE})`,
    examples: [
      { source: "trim(' a b\\t')", result: 'a b' },
      { source: 'trim(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'length',
    summary: 'The number of characters in text.',
    params: { text: 'string' },
    returns: types.integer,
    toSql: ({ text }) => sql`CAST(length(${text.sql}) AS INTEGER)`,
    examples: [
      { source: "length('Łódź')", result: 4 },
      { source: 'length(null)', result: null },
    ],
  }),
  defineFunction({
    name: 'concat',
    summary: 'Joins values as text and skips nulls. The || operator gives null if either side is null.',
    params: { values: 'string...' },
    returns: types.string,
    toSql: ({ values }) => sql`concat(${sqlList(values.map((value) => value.sql))})`,
    examples: [{ source: "concat('No. ', null, 7)", result: 'No. 7' }],
  }),
  defineFunction({
    name: 'contains',
    summary: 'Whether text holds a piece of text. Case matters.',
    params: { text: 'string', piece: 'string' },
    returns: types.boolean,
    toSql: ({ text, piece }) => sql`contains(${text.sql}, ${piece.sql})`,
    examples: [
      { source: "contains('harbour', 'arb')", result: true },
      { source: "contains(null, 'a')", result: null },
    ],
  }),
  defineFunction({
    name: 'starts_with',
    summary: 'Whether text starts with a piece of text. Case matters.',
    params: { text: 'string', piece: 'string' },
    returns: types.boolean,
    toSql: ({ text, piece }) => sql`starts_with(${text.sql}, ${piece.sql})`,
    examples: [
      { source: "starts_with('harbour', 'arb')", result: false },
      { source: "starts_with(null, 'a')", result: null },
    ],
  }),
  defineFunction({
    name: 'matches',
    summary: 'Whether the whole text matches a regular expression.',
    params: { pattern: 'regex', text: 'string' },
    returns: types.boolean,
    toSql: ({ pattern, text }) => sql`regexp_full_match(${text.sql}, ${pattern.sql})`,
    examples: [
      { source: "matches('\\\\d{5}', '00501')", result: true },
      { source: "matches('\\\\d{5}', '123456')", result: false },
      { source: "matches('.*', null)", result: null },
    ],
  }),
];

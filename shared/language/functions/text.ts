import { arrayOf, types } from '../../data-type.ts';
import { joinArray, nullIf, sql, sqlList, type Sql } from '../../sql.ts';
import { defineFunction, examples, type FunctionDefinition } from './define.ts';
import { unlessHuge } from './growth.ts';
import { ITEM, joinTexts } from './row-set.ts';

/** The engine's trim() leaves tabs and line breaks unless it is given them. */
export const WHITESPACE = ' \t\n\v\f\r\u00a0\u2007\u2009\u202f\u3000\ufeff';

const MAX_COUNT = 1_000_000_000;
const MAX_WIDTH = 10_000;

/** The engine gives a negative count a meaning of its own, and fails on a huge one. Null stays null. */
function bounded(count: Sql, least = 0, most = MAX_COUNT): Sql {
  return sql`CAST(CASE WHEN ${count} < ${least} THEN ${least} WHEN ${count} > ${most} THEN ${most} ELSE ${count} END AS INTEGER)`;
}

const LIGATURES = Object.entries({ ß: 'ss', æ: 'ae', Æ: 'AE', œ: 'oe', Œ: 'OE', þ: 'th', Þ: 'Th' });

/** The engine's own leaves Ł and ø, and strips the marks of other scripts, where they are parts of letters. */
export function withoutAccents(text: Sql): Sql {
  const plain = LIGATURES.reduce(
    (rest, [from, to]) => sql`replace(${rest}, ${from}, ${to})`,
    sql`translate(strip_accents(${ITEM}), 'łŁøØđĐðÐħĦı', 'lLoOdDdDhHi')`,
  );
  const run = '\\p{Latin}[\\p{Latin}\\x{300}-\\x{36F}]*';
  const pieces = sql`regexp_extract_all(${text}, ${`${run}|\\P{Latin}+`})`;
  const stripped = sql`list_transform(${pieces}, lambda ${ITEM}: CASE WHEN regexp_matches(${ITEM}, '^\\p{Latin}') THEN ${plain} ELSE ${ITEM} END)`;
  return sql`CASE WHEN strlen(${text}) = length(${text}) THEN ${text} ELSE ${joinArray(stripped, '')} END`;
}

function titleCase(text: Sql): Sql {
  const pieces = sql`regexp_extract_all(lower(${text}), ${"[\\pL\\pN][\\pL\\pM\\pN'’]*|[^\\pL\\pN]+"})`;
  return joinArray(
    sql`list_transform(${pieces}, lambda ${ITEM}: upper(left(${ITEM}, 1)) || substring(${ITEM}, 2))`,
    '',
  );
}

function rewriting(
  name: string,
  summary: string,
  toSql: (text: Sql) => Sql,
  cases: Record<string, unknown>,
): FunctionDefinition {
  return defineFunction({
    name,
    summary,
    params: { text: 'string' },
    returns: types.string,
    toSql: ({ text }) => toSql(text.sql),
    examples: examples({ ...cases, [`${name}(null)`]: null }),
  });
}

function end(name: string, engineName: Sql, which: string, result: string): FunctionDefinition {
  return defineFunction({
    name,
    summary: `The ${which} characters of text.`,
    params: { text: 'string', count: 'whole' },
    returns: types.string,
    toSql: ({ text, count }) => sql`${engineName}(${text.sql}, ${bounded(count.sql)})`,
    examples: examples({
      [`${name}('harbour', 2)`]: result,
      [`${name}('harbour', -1)`]: '',
      [`${name}(null, 1)`]: null,
    }),
  });
}

function padding(name: string, engineName: Sql, where: string, result: string): FunctionDefinition {
  return defineFunction({
    name,
    summary: `Text filled at its ${where} to a width of at most 10,000, with spaces by default. Longer text is never cut.`,
    params: { text: 'string', width: 'whole', filler: 'string?' },
    returns: types.string,
    toSql: ({ text, width, filler }) => {
      const fill = filler?.sql ?? sql`' '`;
      const wanted = bounded(width.sql, 0, MAX_WIDTH);
      return sql`CASE WHEN length(${text.sql}) >= ${wanted} OR ${fill} = '' THEN ${text.sql} ELSE ${engineName}(${text.sql}, ${wanted}, ${fill}) END`;
    },
    examples: examples({ [`${name}(501, 5, '0')`]: result, [`${name}('abc', 2)`]: 'abc', [`${name}(null, 2)`]: null }),
  });
}

export const textFunctions = [
  rewriting('upper', 'Text in upper case.', (text) => sql`upper(${text})`, { "upper('cœur')": 'CŒUR' }),
  rewriting('lower', 'Text in lower case.', (text) => sql`lower(${text})`, { "lower('ÉTÉ')": 'été' }),
  rewriting(
    'trim',
    'Text without the spaces, tabs and line breaks at its ends. No-break spaces go too.',
    (text) => sql`trim(${text}, ${WHITESPACE})`,
    { "trim(' a b\\t')": 'a b' },
  ),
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
    spread: (array) => joinTexts(array),
    examples: examples({ "concat('No. ', null, 7)": 'No. 7', "concat(...array('a', 'b'), '!')": 'ab!' }),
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
    name: 'ends_with',
    summary: 'Whether text ends with a piece of text. Case matters.',
    params: { text: 'string', piece: 'string' },
    returns: types.boolean,
    toSql: ({ text, piece }) => sql`ends_with(${text.sql}, ${piece.sql})`,
    examples: examples({ "ends_with('harbour', 'our')": true, "ends_with(null, 'a')": null }),
  }),
  defineFunction({
    name: 'index_of',
    summary: 'Where a piece of text first starts, counted from 0. Null if it is not there.',
    params: { text: 'string', piece: 'string' },
    returns: types.integer,
    toSql: ({ text, piece }) => sql`CAST(${nullIf(sql`instr(${text.sql}, ${piece.sql})`, 0)} - 1 AS INTEGER)`,
    examples: examples({ "index_of('Łódź', 'd')": 2, "index_of('a', 'b')": null, "index_of(null, 'a')": null }),
  }),
  rewriting('ltrim', 'Text without the white space at its start.', (text) => sql`ltrim(${text}, ${WHITESPACE})`, {
    "ltrim('\\t a ')": 'a ',
  }),
  rewriting('rtrim', 'Text without the white space at its end.', (text) => sql`rtrim(${text}, ${WHITESPACE})`, {
    "rtrim(' a\\n')": ' a',
  }),
  rewriting(
    'squish',
    'Trimmed text, with each run of white space as one space.',
    (text) => sql`trim(regexp_replace(${text}, ${`[${WHITESPACE}]+`}, ' ', 'g'), ' ')`,
    { "squish(' a \\t b ')": 'a b' },
  ),
  rewriting('title_case', 'Text with a capital at the start of each word, and the rest in lower case.', titleCase, {
    "title_case('ÉMILE jean-luc\\'s')": "Émile Jean-Luc's",
    "title_case('')": '',
  }),
  rewriting('strip_accents', 'Text with plain Latin letters in place of accented ones.', withoutAccents, {
    "strip_accents('Łódź, Straße, Tromsø')": 'Lodz, Strasse, Tromso',
    "strip_accents('한글 ガ')": '한글 ガ',
  }),
  rewriting(
    'normalize',
    'Text in Unicode form NFC, so that letters which look the same are the same.',
    (text) => sql`nfc_normalize(${text})`,
    { "length(normalize('e\\u0301'))": 1 },
  ),
  rewriting('reverse', 'Text from its last character to its first.', (text) => sql`reverse(${text})`, {
    "reverse('Łódź')": 'źdóŁ',
  }),
  defineFunction({
    name: 'replace',
    summary: 'Text with every occurrence of a piece replaced.',
    params: { text: 'string', piece: 'string', replacement: 'string' },
    returns: types.string,
    toSql: ({ text, piece, replacement }) =>
      unlessHuge(
        sql`strlen(${text.sql}) // greatest(strlen(${piece.sql}), 1)`,
        replacement,
        sql`replace(${text.sql}, ${piece.sql}, ${replacement.sql})`,
      ),
    examples: examples({ "replace('1.200.000', '.', '')": '1200000', "replace(null, 'a', 'b')": null }),
  }),
  defineFunction({
    name: 'substring',
    summary:
      'The characters from a place, counted from 0 or from the end if negative; all the rest, or at most a count.',
    params: { text: 'string', start: 'whole', count: 'whole?' },
    returns: types.string,
    toSql: ({ text, start, count }) => {
      const rest = sql`CASE WHEN ${start.sql} < 0 THEN right(${text.sql}, -${bounded(start.sql, -MAX_COUNT)}) ELSE substring(${text.sql}, ${bounded(start.sql)} + 1) END`;
      return count ? sql`left(${rest}, ${bounded(count.sql)})` : rest;
    },
    examples: examples({
      "substring('harbour', 1, 3)": 'arb',
      "substring('harbour', -3)": 'our',
      "substring('ab', 5)": '',
      'substring(null, 0)': null,
    }),
  }),
  end('left', sql`left`, 'first', 'ha'),
  end('right', sql`right`, 'last', 'ur'),
  padding('lpad', sql`lpad`, 'start', '00501'),
  padding('rpad', sql`rpad`, 'end', '50100'),
  defineFunction({
    name: 'split',
    summary: 'The pieces of text between separators. An empty separator gives the characters.',
    params: { text: 'string', separator: 'string' },
    returns: arrayOf(types.string),
    toSql: ({ text, separator }) => {
      const pieces = sql`string_split(${text.sql}, ${separator.sql})`;
      return separator.literal === undefined ? sql`CASE WHEN ${separator.sql} IS NOT NULL THEN ${pieces} END` : pieces;
    },
    examples: examples({ "split('a,,b', ',')": ['a', '', 'b'], "split('a', null)": null }),
  }),
  defineFunction({
    name: 'concat_ws',
    summary: 'Joins values as text with a separator between them, and skips nulls.',
    params: { separator: 'string', values: 'string...' },
    returns: types.string,
    toSql: ({ separator, values }) => sql`concat_ws(${separator.sql}, ${sqlList(values.map((value) => value.sql))})`,
    examples: examples({ "concat_ws(', ', 'Oslo', null, 'NO')": 'Oslo, NO' }),
  }),
];

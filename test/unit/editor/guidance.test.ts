import { expect, test } from 'vitest';
import { expectedAt } from '#renderer/components/editor/assist/expected.ts';
import { shapeOf, statementGuides } from '#renderer/components/editor/assist/statement-guide.ts';
import { enclosingCall, lambdaParameters, scriptUpTo } from '#renderer/components/editor/assist/statement-place.ts';
import { fixFor } from '#renderer/components/editor/fixes.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import { statementKeywords, tokenize } from '#shared/language/tokens.ts';
import { sharedShop } from '#test/unit/language/shop.ts';

const app = sharedShop();
const before = (text) => tokenize(text).toReversed();
const check = (script) => app.call('script.check', { source: { kind: 'script', script } });

test('every statement has a template that parses and an example that runs', async () => {
  expect(new Set(statementGuides.map(({ label }) => label.split(' ')[0]))).toEqual(new Set(statementKeywords));
  for (const guide of statementGuides) {
    const filled = guide.label === 'HINT' ? `${shapeOf(guide)} LIMIT 1;` : shapeOf(guide);
    expect(
      parseScript(filled).map(({ problem }) => problem),
      filled,
    ).toEqual([undefined]);
    expect((await app.page(`USE orders; ${guide.example}`)).columns, guide.example).not.toEqual([]);
  }
});

test.each([
  ['USE a; x: HINT(checkpoint.local) ', { kind: 'statement' }],
  ['{ DROP a; ', { kind: 'statement' }],
  ['LEFT ', { words: ['JOIN WITH'] }],
  ['UNION ALL WITH a, ', { kind: 'dataset' }],
  ['JOIN WITH a ', { words: ['AS', 'ON'] }],
  ['JOIN WITH a AS b ON c == b.', { kind: 'column', qualifier: 'b' }],
  ['RENAME a ', { words: ['TO'] }],
  ['RENAME a TO ', { kind: 'nothing' }],
  ['SELECT a * ', { kind: 'expression', aggregates: 'none' }],
  ['SELECT first ', { words: expect.arrayContaining(['AS']) }],
  ['GROUP ', { aggregates: 'group' }],
  ['GROUP count() AS n BY ', { aggregates: 'none' }],
  ['PIVOT ', { aggregates: 'group' }],
  ['PIVOT sum(a) ', { words: expect.arrayContaining(['FOR']) }],
  ['PIVOT sum(a) FOR ', { aggregates: 'none' }],
  ['UNPIVOT * ', { words: expect.arrayContaining(['EXCEPT', 'INTO']) }],
  ['UNPIVOT * EXCEPT (', { kind: 'column' }],
  ['MATCH WITH ', { kind: 'dataset' }],
  ['MATCH WITH a ON b ', { words: expect.arrayContaining(['ORDER BY']) }],
  ['DISTINCT ', { words: ['BY'] }],
  ['SELECT a.b.', { kind: 'column', qualifier: 'a.b' }],
  ['WINDOW sum(a) AS s ORDER BY d RANGE 3 ', { words: expect.arrayContaining(['DAYS', 'PRECEDING']) }],
  ['WINDOW range(', { kind: 'expression' }],
  ['APPLY ', { kind: 'function' }],
  ['APPLY trim TO ', { kind: 'column', several: true }],
  ['DROP COLUMNS(', { kind: 'property-key' }],
  ["DROP COLUMNS(privacy NOT IN ('P1', '", { kind: 'property-value', key: 'privacy' }],
  ["FILTER property(a, '", { kind: 'property-key' }],
  ["FILTER property('unit') == '", { kind: 'property-value', key: 'unit' }],
  ['FILTER "the city" != \'', { kind: 'column-value', column: 'the city' }],
])('after %s', (text, expected) => {
  const inString = text.endsWith("'");
  expect(expectedAt(before(inString ? text.slice(0, -1) : text), inString)).toMatchObject(expected);
});

test('the columns on offer are those at the cursor, inside blocks and the condition of any join', async () => {
  const names = async (text) =>
    (await check(scriptUpTo(`${text}, broken (`, before(text)))).columns
      .filter(({ hidden }) => !hidden)
      .map(({ qualifier, name }) => (qualifier ? `${qualifier}.${name}` : name));
  expect(await names('USE orders; { SELECT id, note AS n; { GROUP max(')).toEqual(['id', 'n']);
  for (const join of ['ANTI JOIN', 'LOOKUP', 'MATCH', 'LEFT OUTER JOIN']) {
    expect(await names(`USE orders; ${join} WITH customers AS c ON `)).toEqual(
      expect.arrayContaining(['note', 'c.city']),
    );
  }
});

test('a lambda offers its parameters until it ends, and its commas are not arguments', () => {
  expect(lambdaParameters(before('SELECT reduce(lambda a, b: concat(a, '))).toEqual(['a', 'b']);
  expect(lambdaParameters(before('SELECT map(lambda a: upper(a), '))).toEqual([]);
  expect(enclosingCall(before('SELECT reduce(lambda a, b: (a + b), '))).toMatchObject({ name: 'reduce', argument: 1 });
  expect(enclosingCall(before('FILTER array.slice(a, 1, (2'))).toMatchObject({ name: 'array.slice', argument: 2 });
  expect(enclosingCall(before('FILTER (a'))).toBeUndefined();
});

test.each([
  ['USE ordrs;', 'USE orders;'],
  ['USE north;', 'USE "north.csv";'],
  ['USE orders; FILTRE id > 1;', 'USE orders; FILTER id > 1;'],
  ['USE orders; SELECT uper(note) AS n;', 'USE orders; SELECT upper(note) AS n;'],
  ['USE orders; RENAME note TO "a \\"b"; DROP a_b;', 'USE orders; RENAME note TO "a \\"b"; DROP "a \\"b";'],
  ['USE orders; FILTER note == "it\'s late";', "USE orders; FILTER note == 'it\\'s late';"],
  ['SELECT * FROM orders', 'USE orders'],
  ['USE orders; WHERE id > 1;', 'USE orders; FILTER id > 1;'],
  ['USE orders; SELECT DISTINCT customer, day;', 'USE orders; SELECT customer, day;\nDISTINCT;'],
  ['USE orders; FILTER CAST(note AS DECIMAL(9, 3)) > 1;', 'USE orders; FILTER to_decimal(note, 3) > 1;'],
  ['USE orders; GROUP count(DISTINCT note) AS n;', 'USE orders; GROUP count_distinct(note) AS n;'],
  [
    'USE orders; SELECT *, avg(amount) OVER (PARTITION BY note ORDER BY day ROWS 2 PRECEDING) AS m;',
    'USE orders; WINDOW avg(amount) AS m BY note ORDER BY day ROWS 2 PRECEDING;',
  ],
  [
    'USE orders; SELECT id, amount / sum(amount) OVER () AS share;',
    'USE orders; WINDOW sum(amount) AS window_1;\nSELECT id, amount / window_1 AS share;',
  ],
  [
    'SELECT o.id, c.city FROM orders o LEFT JOIN customers c ON o.customer = c.name WHERE o.id > 1 ORDER BY day LIMIT 2;',
    'USE orders;\nLEFT JOIN WITH customers AS c ON customer = c.name;\nFILTER id > 1;\nORDER BY day;\nSELECT id, c.city;\nLIMIT 2;',
  ],
  [
    'SELECT note, sum(amount) AS total FROM orders GROUP BY 1 HAVING sum(amount) > 1 ORDER BY 2 DESC;',
    'USE orders;\nGROUP sum(amount) AS total BY note;\nFILTER total > 1;\nORDER BY total DESC;',
  ],
  [
    'SELECT max(id), note FROM orders GROUP BY note HAVING count(*) > 1;',
    'USE orders;\nGROUP max(id), count(*) > 1 AS is_kept BY note;\nFILTER is_kept;\nSELECT "max(id)", note;',
  ],
  ['USE orders LIMIT 1;', 'USE orders; LIMIT 1;'],
])('the fix for %s', async (script, fixed) => {
  const { span, insert } = fixFor(script, (await check(script)).problems[0]);
  expect(script.slice(0, span.from) + insert + script.slice(span.to)).toBe(fixed);
  expect(await app.problems(fixed)).toEqual([]);
});

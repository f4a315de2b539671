import { afterAll, beforeAll, expect, test } from 'vitest';
import { WHITESPACE } from '#shared/language/functions/text.ts';
import { scriptString } from '#shared/language/tokens.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const ordered = ['Äpfel', 'apple', 'Apple', 'banana', 'Cherry', 'e\u0301', '\u00e9', 'Østby', 'Zucchini'];
const shuffled = [8, 2, 6, 0, 4, 7, 1, 5, 3].map((place) => ordered[place]);
beforeAll(() => app.import('words', `word,n\n${shuffled.map((word) => `${word},1\n`).join('')}`));

test.each([
  'ORDER BY word;',
  'GROUP BY word;',
  'ORDER BY array(word, null);',
  "ORDER BY record('a', n, 'b', word);",
  'WINDOW rank() AS place ORDER BY word; ORDER BY place;',
  'MERGE BY n; EXPLODE word;',
  'GROUP collect_distinct(word) AS word; EXPLODE word;',
  'GROUP array.sort(collect(word)) AS word; EXPLODE word;',
  'ORDER BY word; GROUP collect(word) AS word; EXPLODE word;',
  'LEFT JOIN WITH words AS w ON w.word < word; GROUP count(w.word) AS before BY word; ORDER BY before DESC; ORDER BY before;',
])('case and accents only break ties: %s', async (script) => {
  expect(pick(await app.rows(`USE words; ${script}`), 'word')).toEqual(ordered);
});

test('the least, the greatest and comparisons agree with sorting, and equality stays exact', async () => {
  const [row] = await app.rows(`USE words; ORDER BY word;
    GROUP min(word) AS a, mode(word) AS b, first(word) AS c, least(...collect(word)) AS d, max(word) AS z, count_distinct(word) AS n;
    SELECT *, greatest('apple', null, 'Cherry', a) AS g, 'apple' < 'Cherry' AS less, 'apple' == 'Apple' AS same;`);
  const first = { a: 'Äpfel', b: 'Äpfel', c: 'Äpfel', d: 'Äpfel' };
  expect(row).toEqual({ ...first, z: 'Zucchini', n: 9, g: 'Cherry', less: true, same: false });
  for (const [place, word] of ordered.entries())
    expect(await app.rows(`USE words; FILTER word < '${word}';`)).toHaveLength(place);
});

test('a grid, its profile and its list of values use the same order', async () => {
  const source = { kind: 'dataset', dataset: 'words' };
  const { rows } = await app.page({ source, sort: [{ column: 'word', descending: true }] });
  expect(rows.map((row) => row[0])).toEqual(ordered.toReversed());
  const request = { view: { source }, column: 'word' };
  expect(await app.call('rows.profile', request)).toMatchObject({ min: 'Äpfel', max: 'Zucchini' });
  const { values } = await app.call('values.list', { ...request, order: { by: 'value', descending: false } });
  expect(pick(values, 'value')).toEqual(ordered);
});

test.each([
  ['[^\\w ]', 'José Muñoz!', 'José Muñoz'],
  ['\\w', 'हिन्दी 東京 ٣_-', '  -'],
  ['\\W', 'Łódź, 7€', 'Łódź7'],
  ['[\\W_]', 'Łódź_, 7€', 'Łódź7'],
  ['[\\w-]', 'é-!', '!'],
  ['\\s', `a${WHITESPACE}b`, 'ab'],
  ['[\\s-]', `a${WHITESPACE}-b`, 'ab'],
  ['[\\S]', `é${WHITESPACE}😀`, WHITESPACE],
  ['\\d', '7٣', '٣'],
  ['\\\\w', '\\wé', 'é'],
  ['\\Q\\w\\E', '\\wé', 'é'],
  ['[]\\w]', ']é!', '!'],
])('%s removed from %s, whether the pattern is written or comes from the data', async (pattern, text, left) => {
  const written = scriptString(pattern);
  const script = `ROWS (${written} AS p, ${scriptString(text)} AS t), ('x' AS p);
    SELECT regex_replace(${written}, t, '') AS a, regex_replace(p, t, '') AS b;`;
  expect((await app.rows(script))[0]).toEqual({ a: left, b: left });
});

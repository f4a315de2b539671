import { afterAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const quoted = (text) => `'${text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}'`;

test('a word does not end at an accented letter', async () => {
  const [row] = await app.rows(String.raw`ROWS ('St Stéphane, café St' AS text, 'caf' AS word);
    SELECT regex_replace('\bSt\b', text, 'Saint') AS replaced, regex_contains('\b' || word || '\b', text) AS found,
      regex_extract_all('\b\w', 'éa Жук 東京') AS initials, matches('.*é\b.*', text) AS whole,
      regex_contains('\b', null) AS missing, regex_split(null, text) AS unsplit;`);
  expect(row).toEqual({
    replaced: 'Saint Stéphane, café Saint',
    found: false,
    initials: ['é', 'Ж', '東'],
    whole: true,
    missing: null,
    unsplit: null,
  });
});

// With z for é the text is ASCII, and the engine's own boundaries are right.
test.each(
  String.raw`\b \B \b\w+\b \b.\b \Bé\B \b(\w)(\w*)\b (?i)\bAÉ\b|\bb\b ^\w+\b \b\w+$ (?m)^\b.|.\b$ \A.\B .\b\z \b[^a\s]{1,2}\b
    \b\Qa.é\E\b \b\p{L}\pL\b \b\x61\x{e9}? (?P<first>\b\S+?)\b\W* é\b\s*\bb (?s)\b.*\b (?:\b-\b)+ \\b|é\b \b\d+(\.\d+)?\b`.split(
    /\s+/,
  ),
)('%s finds in any alphabet what it finds in ASCII', async (pattern) => {
  const texts = ['é', 'aé b', 'é a-é-b', 'aééa éé\nbé a', ' a.é, 1.5 é2 ', String.raw`a\bé`];
  const results = async (spell) => {
    const own = quoted(spell(pattern));
    const rows = await app.rows(`ROWS ${texts.map((text) => `(${quoted(spell(text))} AS t)`).join()};
      SELECT record('whole', matches(${own}, t), 'found', regex_contains(${own}, t), 'first', regex_extract(${own}, t),
        'replaced', regex_replace(${own}, t, '<$0>'), 'all', array.non_empty(regex_extract_all(${own}, t)),
        'pieces', regex_split(${quoted(spell(`(?:${pattern}) `))}, t)) AS all;`);
    return JSON.stringify(pick(rows, 'all'), null, 1);
  };
  const inAscii = (text) => text.replaceAll(/é|\\x\{e9\}/gi, 'z');
  expect(inAscii(await results((text) => text))).toBe(await results(inAscii));
});

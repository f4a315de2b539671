import { afterAll, beforeAll, expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);

beforeAll(async () => {
  // Few letters, so that many texts are a typo apart, and letters repeat more often than a mask counts.
  const letters = ['a', 'a', 'b', 'B', 'é', '😀', 'e\u0301', ' '];
  let state = 1;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  const text = () => Array.from({ length: below(7) }, () => letters[below(letters.length)]).join('');
  const csv = (header) => `${header}\n${Array.from({ length: 60 }, (_, n) => `${n},"${text()}"`).join('\n')}\n60,\n`;
  await app.import('l', csv('n,a'));
  await app.import('r', csv('m,b'));
});

test.each([
  ['JOIN', 'damerau_levenshtein(a, o.b)', '<= 1'],
  ['LEFT JOIN', 'damerau_levenshtein(lower(o.b), lower(a))', '<= 2'],
  ['FULL JOIN', "levenshtein(coalesce(a, ''), coalesce(o.b, ''))", '< 2.5 AND abs(n - o.m) <= 5'],
  ['ANTI JOIN', 'levenshtein(a, o.b)', '<= 0'],
  ['JOIN', 'levenshtein(a, o.b)', '<= 3 AND (n == o.m OR n == o.m + 1)'],
  ['JOIN', 'levenshtein(a, o.b)', '<= 1 OR n == 3'],
  ['MATCH', 'damerau_levenshtein(a, o.b)', '<= 2'],
])('%s on %s %s gives the rows that comparing every pair does', async (step, distance, rest) => {
  const rowsOn = (measure) => app.rows(`USE l; ${step} WITH r AS o ON ${measure} ${rest};`);
  const found = await rowsOn(distance);
  expect(found.length).toBeGreaterThan(10);
  expect(found).toEqual(await rowsOn(`0 + ${distance}`));
});

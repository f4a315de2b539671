import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';
import { manyRows } from '#test/support/scratch.ts';

const app = testApp(afterAll);
beforeAll(() => app.import('t', manyRows(20_000)));

/** Days of work, so a test ends only if the query is stopped. */
const ENDLESS = 'USE t; CROSS JOIN WITH t AS b; CROSS JOIN WITH t AS c; GROUP sum(n * b.n % (c.n + 1)) AS x;';

function start(script) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const view = { source: { kind: 'script', script } };
  const outcome = app.call('rows.read', { view, limit: 1 }, { signal: controller.signal }).then(
    () => 'finished',
    ({ failure }) => failure.code,
  );
  return { outcome, cancel: () => (controller.abort(), outcome) };
}

test('more endless queries than can run at once starve no other, and each can be cancelled', async () => {
  const queries = Array.from({ length: 4 }, () => start(ENDLESS));
  await sleep(200);
  await app.tag('t', 'k', 'v');
  expect(await app.rows('USE t; GROUP max(n) AS n;')).toEqual([{ n: 19_999 }]);
  for (const query of queries.toReversed()) expect(await query.cancel()).toBe('cancelled');
});

test('a script that is expensive to plan can be cancelled, and the next one runs', async () => {
  const steps = "RECODE label ('a' TO 'b'); WINDOW max(label) AS label BY n; FILTER label != 'q';".repeat(100);
  const query = start(ENDLESS.replace('USE t;', `USE t; ${steps}`));
  await sleep(200);
  expect(await query.cancel()).toBe('cancelled');
  expect(await app.rows('USE t; GROUP max(n) AS n;')).toEqual([{ n: 19_999 }]);
});

test.each([
  [`SELECT label AS s; ${'SELECT s || s AS s; '.repeat(30)}`, 'more memory than'],
  ["SELECT replace(s, 'a', s) AS s; SELECT replace(s, 'a', s);", 'grow past 200 MB'],
  ["SELECT regex_replace('a', s || s, s || s);", 'grow past 200 MB'],
  ["SELECT str_join(s || s || s, split(s, ''));", 'grow past 200 MB'],
  ['SELECT damerau_levenshtein(s, s);', 'more than 2,000 characters'],
])('a value that would take all the memory is refused: %#', async (script, message) => {
  const start = script.startsWith('SELECT label') ? '' : "LIMIT 1; SELECT lpad(label, 10000, 'a') AS s;";
  await expect(app.page(`USE t; ${start} ${script}`)).rejects.toThrow(message);
  expect(await app.rows('USE t; LIMIT 1; SELECT n;')).toEqual([{ n: 0 }]);
});

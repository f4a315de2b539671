import { afterAll, beforeAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

// Previews take short cuts on large inputs and on many inputs, which the small tables of other tests never reach.

const app = testApp(afterAll);
const table = (from, count) =>
  `n,k,text\n${Array.from({ length: count }, (_, row) => `${from + row},${((from + row) * 7919) % 1000},a b${row % 3}\n`).join('')}`;

beforeAll(async () => {
  const small = Array.from({ length: 12 }, (_, index) => `small${index}`);
  await app.import('first', table(0, 85_000));
  await app.import('second', table(100_000, 12_000));
  for (const [index, name] of small.entries()) await app.import(name, table(200_000 + index * 50, 30));
  await app.call('project.create', { name: 'large', inputs: ['first', 'small0', 'second'] });
  await app.call('project.create', { name: 'many', inputs: small });
});

test.each([
  ['large', 'ORDER BY k DESC;'],
  ['large', "ORDER BY k; FILTER n > 90000; SELECT *, text || '!' AS text;"],
  ['large', 'JOIN WITH small1 AS s ON k == s.k AND n > 19000;'],
  [
    'large',
    "FILTER k < 30; EXPLODE split(text, ' ') AS word; LEFT JOIN WITH small1 AS s ON k == s.k; EXPLODE array(1, 2) AS two;",
  ],
  ['large', 'FILTER k < 30; WINDOW row_number() AS place BY k; UNION ALL WITH second;'],
  ['many', ''],
  ['many', 'FILTER n % 150 < 20;'],
  ['many', 'FILTER n % 150 < 20; LIMIT 70;'],
  ['many', 'FILTER k > 100; ORDER BY k % 10 DESC;'],
  ['many', 'FILTER k > 300; SELECT *, _raw_source_json AS raw, _source_uri AS uri;'],
  ['many', 'SEMI JOIN WITH first AS f ON k == f.n * 2;'],
])('in a project of %s inputs, a preview of "%s" is the start of the result', async (project, script) => {
  const { dataset } = await app.run(project, script);
  for (const window of [{ limit: 100 }, { offset: 65, limit: 700 }]) {
    const { rows } = await app.page({ source: { kind: 'dataset', dataset } }, window);
    expect(rows.length).toBeGreaterThan(0);
    expect((await app.page(script, window, project)).rows).toEqual(rows);
  }
});

test('like inputs that one scan reads keep their own names, types and spellings', async () => {
  const texts = ['day,amount\n13/01/2024,1\n', 'day,amount\n01/14/2024,"2,5"\n', 'day,amount\n2024-01-15,3.25\n'];
  const inputs = texts.map((_, index) => `dated${index}`);
  for (const [index, name] of inputs.entries()) await app.import(name, texts[index]);
  await app.call('project.create', { name: 'dated', inputs });
  expect(pick(await app.rows('ORDER BY day DESC;', 'dated'), 'origin_source_name', 'day', 'amount')).toEqual([
    ['dated2', '2024-01-15', 3.25],
    ['dated1', '2024-01-14', 2.5],
    ['dated0', '2024-01-13', 1],
  ]);
});

// Each of these once took gigabytes, or doubled with every step, so it passes only while its cost stays in line.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll, { megabytes: 900 });
beforeAll(() => app.import('t', 'id,city\n1,x0\n2,z\n'));

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const ids = async (script) => pick(await app.rows(`USE t; ${script}`), 'id');
const numbers = (count) => `ROWS (1 AS one); EXPLODE range(1, ${count}) AS id;`;

test.each([
  "RECODE city ('x0' TO 'y');",
  "SELECT *, CASE WHEN city == 'x0' THEN 'y' ELSE city END AS city;",
  "SELECT *, coalesce(nullif(nullif(city, 'x0'), 'q'), 'y') AS city;",
  "RECODE city ('x0' TO 'y'); FILTER city != 'q';",
  "GROUP min(id) AS id BY CASE WHEN city == 'x0' THEN 'y' ELSE city END AS city;",
])('60 times %s and then a filter or a join', async (step) => {
  const steps = step.repeat(60);
  expect(await ids(`${steps} FILTER city == 'y';`)).toEqual([1]);
  expect(await ids(`${steps} JOIN WITH t AS o ON id == o.id AND city == 'y';`)).toEqual([1]);
});

test.each([
  "nullif(#, 'q')",
  'title_case(#)',
  "str_join('', array(#))",
  'fingerprint(#)',
  "to_string(index_of(#, 'x'))",
])('%s nested 30 deep', async (call) => {
  const nested = times(30, () => call).reduce((inner, outer) => outer.replace('#', inner), 'city');
  expect(await ids(`FILTER ${nested} != 'q' OR id == 1; LIMIT 1;`)).toEqual([1]);
});

test('columns that feed one another', async () => {
  const steps = 'SELECT id, greatest(a, b) AS a, least(a, b) AS b;'.repeat(60);
  expect(await ids(`SELECT id, id AS a, 0 AS b; ${steps} FILTER a == 2;`)).toEqual([2]);
});

test('long flat chains of operators are not deep', async () => {
  expect(await ids(`FILTER ${times(1000, (n) => `city == 'x${n}'`).join(' OR ')};`)).toEqual([1]);
  expect(await ids(`SELECT ${times(200, () => 'id').join(' + ')} AS id;`)).toEqual([200, 400]);
});

test.each([
  ['ORDER BY id DESC; LIMIT 5;', 200],
  ['ORDER BY -id; LIMIT 5;', 200],
  ['DISTINCT BY city;', 30],
  ['WINDOW mode(city) AS city BY id;', 30],
  ['MATCH WITH t AS o ON id == o.id; SELECT id, city;', 10],
  ['JOIN WITH t AS o ON id == o.id OR city == o.city; SELECT id, city;', 20],
])('%s %i times', async (step, count) => {
  expect((await ids(step.repeat(count))).sort()).toEqual([1, 2]);
});

test('IN with 100,000 values', async () => {
  expect(await ids(`FILTER id IN (${times(100_000, (n) => n + 2).join()});`)).toEqual([2]);
  expect(await ids(`FILTER city IN (${times(20_000, (n) => `'x${n}'`).join()});`)).toEqual([1]);
  expect(await ids(`FILTER id * 0.5 IN (${times(500, (n) => `${n}.5`).join()});`)).toEqual([1]);
});

test('a join on either of two keys, and the mode of large partitions', async () => {
  const rows = `${numbers(100_000)} all: SELECT id, id % 5 AS g, 'n' || id % 20001 AS name;`;
  const count = async (script) => (await app.rows(`${rows} ${script} GROUP count() AS n;`))[0].n;
  expect(await count('JOIN WITH all AS b ON id == b.id OR id + 1 == b.id;')).toBe(199_999);
  expect(await count("WINDOW mode(name) AS x BY g; FILTER x LIKE 'n%';")).toBe(100_000);
});

test('MATCH of rows that are all alike', async () => {
  const script = `${numbers(50_000)} all: SELECT id, 9.99 AS amount; MATCH WITH all AS b ON amount == b.amount;
    GROUP count() AS n BY id == b.id AS same;`;
  expect(await app.rows(script)).toEqual([{ same: true, n: 50_000 }]);
});

test('a pivot on 300 values, in both forms', async () => {
  const rows = `${numbers(6000)} SELECT floor(id / 3) AS k, id % 300 AS v, id;`;
  const whens = times(300, (n) => `WHEN ${n} SELECT id AS "${n}"`).join(' ');
  const [found] = await app.rows(`${rows} PIVOT sum(id) FOR v BY k; FILTER k == 150;`);
  const [listed] = await app.rows(`${rows} PIVOT v ${whens} MERGE BY k; FILTER k == 150;`);
  expect([found[149], found[151], listed[149], listed[151]]).toEqual([null, 451, [], ['451']]);
});

test('long series become rows a block at a time, and one that is too long is refused', async () => {
  const script = `USE t; EXPLODE range(1, 500000 * id) AS n; GROUP count_distinct(n) AS n, max(n) AS last BY id;`;
  expect(await app.rows(script)).toEqual([1, 2].map((id) => ({ id, n: 500_000 * id, last: 500_000 * id })));
  expect(await app.rows('USE t; EXPLODE OUTER range(2, id) AS n; SELECT n;')).toEqual([{ n: null }, { n: 2 }]);
  await expect(ids('EXPLODE range(1, 1000000000000) AS n;')).rejects.toThrow('at most 10,000,000 rows');
  await expect(ids('SELECT range(id, 1000000) AS id;')).rejects.toThrow('at most 25,000 values as an array');
});

// Random scripts against a model in plain JavaScript. Every step takes and gives rows of `k`, `g` and `n`, so any
// can follow any other. Rows must agree in their order too.
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';
import { seeded } from './random-scripts.ts';

/** In the language's order. */
const TEXTS = ['Äpfel', 'apple', 'Apple', 'banana', 'Cherry', 'zest'];
const text = fc.option(fc.constantFrom(...TEXTS), { freq: 6 });
const record = fc.record({ k: text, g: text, n: fc.option(fc.integer({ min: -3, max: 9 }), { freq: 6 }) });
const sample = (count, seed) => fc.sample(record, { numRuns: count, seed }).map((row) => ({ ...row }));
const tables = { first: sample(14, 1), second: sample(9, 2), other: sample(11, 3) };

const app = testApp(afterAll);
beforeAll(async () => {
  for (const [name, rows] of Object.entries(tables))
    await app.import(name, `id,k,g,n\n${rows.map(({ k, g, n }, id) => `${[id, k, g, n].join()}\n`).join('')}`);
  await app.call('project.create', { name: 'both', inputs: ['first', 'second'] });
});

const rank = (value) => (value === null ? 1e9 : typeof value === 'string' ? TEXTS.indexOf(value) : value);
const sorted = (rows, key) => rows.toSorted((a, b) => rank(key(a)) - rank(key(b)));
const different = (values) => sorted([...new Set(values)], (value) => value);
const present = (rows, name) => rows.map((row) => row[name]).filter((value) => value !== null);
const sum = (rows) => (present(rows, 'n').length === 0 ? null : present(rows, 'n').reduce((a, b) => a + b));
const having = (rows, name, value) => rows.filter((row) => row[name] === value);
const groups = (rows, name) => different(rows.map((row) => row[name])).map((key) => [key, having(rows, name, key)]);
const equal = (a, b) => a !== null && a === b;
const NOBODY = { k: null, g: null, n: null };
const { other } = tables;

function joined(rows, kind, holds) {
  const pairs = rows.flatMap((row) => {
    const found = other.filter((one) => holds(row, one));
    if (kind === 'SEMI' || kind === 'ANTI') return found.length > 0 === (kind === 'SEMI') ? [[row, row]] : [];
    return (found.length === 0 && ['LEFT', 'FULL'].includes(kind) ? [NOBODY] : found).map((one) => [row, one]);
  });
  const rest = ['RIGHT', 'FULL'].includes(kind) ? other.filter((one) => !rows.some((row) => holds(row, one))) : [];
  return [...pairs, ...rest.map((one) => [NOBODY, one])].map(([row, one]) => ({ ...row, g: one.g }));
}

function matched(rows, holds, closeness) {
  const candidates = rows.flatMap((row, left) =>
    other.flatMap((one, right) => (holds(row, one) ? [{ left, right }] : [])),
  );
  const partners = new Map();
  for (const { left, right } of sorted(candidates, (pair) => closeness(rows[pair.left], other[pair.right])))
    if (!partners.has(left) && ![...partners.values()].includes(right)) partners.set(left, right);
  return [
    ...rows.map((row, left) => ({
      k: row.k,
      g: partners.has(left) ? 'apple' : 'banana',
      n: other[partners.get(left)]?.n ?? null,
    })),
    ...other.flatMap((one, right) => ([...partners.values()].includes(right) ? [] : { k: null, g: 'zest', n: one.n })),
  ];
}

const conditions: [string, (left, right) => unknown][] = [
  ['k == o.k', (row, one) => equal(row.k, one.k)],
  ['k == o.k OR n == o.n', (row, one) => equal(row.k, one.k) || equal(row.n, one.n)],
  ['(g == o.k OR g == o.g) AND o.n > 2', (row, one) => (equal(row.g, one.k) || equal(row.g, one.g)) && one.n > 2],
  ['k < o.k AND o.n == 1', (row, one) => row.k !== null && one.k !== null && rank(row.k) < rank(one.k) && one.n === 1],
];
const distance = (row, one) => (row.n === null || one.n === null ? null : Math.abs(row.n - one.n));
const small = fc.integer({ min: 0, max: 3 });
const fixed = (script, model) => fc.constant([script, model]);
/** Past the width at which MERGE works cell by cell. */
const padding = Array.from({ length: 30 }, (_, index) => `g AS g${index}`).join();

const step = fc.oneof(
  small.map((least) => [
    `FILTER n >= ${least} OR k IS NULL;`,
    (rows) => rows.filter(({ k, n }) => k === null || (n !== null && n >= least)),
  ]),
  fc.constantFrom('k', 'g', 'n').map((name) => [`ORDER BY ${name};`, (rows) => sorted(rows, (row) => row[name])]),
  small.map((count) => [`LIMIT ${count * 5};`, (rows) => rows.slice(0, count * 5)]),
  fixed('UNION ALL WITH other;', (rows) => [...rows, ...other]),
  fixed("RECODE k ('apple' TO 'zest', null TO 'Cherry');", (rows) =>
    rows.map((row) => ({ ...row, k: row.k === 'apple' ? 'zest' : (row.k ?? 'Cherry') })),
  ),
  fixed('FILL g DOWN;', (rows) =>
    rows.map((row, at) => ({ ...row, g: present(rows.slice(0, at + 1), 'g').at(-1) ?? null })),
  ),
  fc
    .constantFrom(['k'], ['k', 'g'], ['k', 'g', 'n'])
    .map((names) => [
      names.length === 3 ? 'DISTINCT;' : `DISTINCT BY ${names.join()};`,
      (rows) =>
        rows.filter((row, at) => rows.findIndex((one) => names.every((name) => one[name] === row[name])) === at),
    ]),
  fixed('GROUP max(g) AS g, sum(n) AS n BY k;', (rows) =>
    groups(rows, 'k').map(([k, all]) => ({ k, g: different(present(all, 'g')).at(-1) ?? null, n: sum(all) })),
  ),
  fc.constantFrom('', `SELECT *, ${padding};`).map((widen) => [
    `${widen} MERGE BY k; SELECT k, g, len(n) AS n; EXPLODE OUTER g;`,
    (rows) =>
      groups(rows, 'k').flatMap(([k, all]) => {
        const texts = different(present(all, 'g'));
        return (texts.length > 0 ? texts : [null]).map((g) => ({ k, g, n: different(present(all, 'n')).length }));
      }),
  ]),
  fixed(
    "PIVOT g WHEN 'apple' SELECT n AS a ELSE SELECT n AS b MERGE BY k; SELECT k, k AS g, 10 * len(a) + len(b) AS n;",
    (rows) =>
      groups(rows, 'k').map(([k, all]) => {
        const count = (isApple) =>
          different(
            present(
              all.filter(({ g }) => (g === 'apple') === isApple),
              'n',
            ),
          ).length;
        return { k, g: k, n: 10 * count(true) + count(false) };
      }),
  ),
  fixed(
    "UNION ALL WITH other; PIVOT sum(n) FOR g BY k; UNPIVOT * EXCEPT (k) INTO g, n; RECODE g ('null' TO null);",
    (given) => {
      const rows = [...given, ...other];
      return groups(rows, 'k').flatMap(([k, all]) =>
        groups(rows, 'g').map(([g]) => ({ k, g, n: sum(having(all, 'g', g)) })),
      );
    },
  ),
  fixed("PIVOT count(n) FOR g IN ('zest', 'Apple') BY k; UNPIVOT zest, Apple INTO g, n;", (rows) =>
    groups(rows, 'k').flatMap(([k, all]) =>
      ['zest', 'Apple'].map((g) => ({ k, g, n: present(having(all, 'g', g), 'n').length })),
    ),
  ),
  fixed("SELECT record('g', k, 'inner', record('n', n)) AS r, g AS k; FLATTEN r; SELECT k, g, r.inner.n;", (rows) =>
    rows.map(({ k, g, n }) => ({ k: g, g: k, n })),
  ),
  fixed('EXPLODE range(1, n % 3) AS n;', (rows) =>
    rows.flatMap((row) => Array.from({ length: Math.max(0, row.n % 3) }, (_, at) => ({ ...row, n: at + 1 }))),
  ),
  fc.tuple(small, small).map(([before, after]) => [
    `WINDOW sum(n) AS n BY g ORDER BY k ROWS BETWEEN ${before} PRECEDING AND ${after} FOLLOWING;`,
    (rows) => {
      const own = rows.map((row) => ({ ...row }));
      return own.map((row) => {
        const all = sorted(having(own, 'g', row.g), ({ k }) => k);
        return { ...row, n: sum(all.slice(Math.max(0, all.indexOf(row) - before), all.indexOf(row) + after + 1)) };
      });
    },
  ]),
  small.map((span) => [
    `FILL n WITH 0; WINDOW count() AS n ORDER BY add_days('2024-02-27', n) RANGE ${span} DAYS PRECEDING;`,
    (rows) => rows.map((row) => ({ ...row, n: rows.filter(({ n }) => n <= row.n + 0 && n >= row.n - span).length })),
  ]),
  fixed('WINDOW mode(g) AS g, len(collect_distinct(n)) AS n BY k;', (rows) =>
    rows.map(({ k }) => {
      const all = having(rows, 'k', k);
      const [g = null] = sorted(different(present(all, 'g')), (value) => -having(all, 'g', value).length);
      return { k, g, n: different(present(all, 'n')).length };
    }),
  ),
  fc
    .tuple(fc.constantFrom('INNER', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'), fc.constantFrom(...conditions))
    .map(([kind, [on, holds]]) => [
      `${kind} JOIN WITH other AS o ON ${on}; ${['SEMI', 'ANTI'].includes(kind) ? '' : 'SELECT k, o.g AS g, n;'}`,
      (rows) => joined(rows, kind, holds),
    ]),
  fixed('LOOKUP WITH other AS o ON k == o.k; SELECT k, get(o.g, 0) AS g, get(o.n, -1) AS n;', (rows) =>
    rows.map(({ k }) => {
      const found = other.filter((one) => equal(k, one.k));
      return { k, g: found[0]?.g ?? null, n: found.at(-1)?.n ?? null };
    }),
  ),
  fc.tuple(fc.constantFrom(...conditions), fc.boolean()).map(([[on, holds], isRanked]) => [
    `MATCH WITH other AS o ON ${on} ${isRanked ? 'ORDER BY abs(n - o.n)' : ''};
      SELECT k, CASE match_status WHEN 'matched' THEN 'apple' WHEN 'left only' THEN 'banana' WHEN 'right only' THEN 'zest' END AS g, o.n AS n;`,
    (rows) => matched(rows, holds, isRanked ? distance : () => 0),
  ]),
);

test('random scripts give the rows of the model, in its order, each with a tamr_id of its own', async () => {
  const law = async (steps, inProject) => {
    const body = ['', ...steps.map(([script]) => script), ''].join(' SELECT k, g, n;\n');
    const start = inProject ? [...tables.first, ...tables.second] : tables.first;
    const rows = await (inProject ? app.rows(body, 'both') : app.rows(`USE first; ${body}`));
    expect(
      rows.map(({ k, g, n }) => ({ k, g, n })),
      body,
    ).toEqual(steps.reduce((all, [, model]) => model(all), start));
    if (inProject) expect(new Set(rows.map((row) => row.tamr_id)).size).toBe(rows.length);
  };
  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.array(step, { minLength: 1, maxLength: 4 })), fc.boolean(), law),
    seeded(150),
  );
});

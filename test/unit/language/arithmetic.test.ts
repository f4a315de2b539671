import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';
import { seeded } from './random-scripts.ts';

const app = testApp(afterAll);
const shown = async (script) => (await app.page(script)).rows.map((row) => [...row]);

// Exact fractions: a numerator and a positive denominator, or null after a division by zero.
const abs = (n) => (n < 0n ? -n : n);
const fraction = (n, d) => (d === 0n ? null : d < 0n ? [-n, -d] : [n, d]);
const parse = (text) => text && [BigInt(text.replace('.', '')), 10n ** BigInt(text.split('.')[1]?.length ?? 0)];
const spell = (units, scale) => {
  const digits = String(abs(units)).padStart(scale + 1, '0');
  return (units < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
};
const operators = {
  '+': ([a, b], [c, d]) => fraction(a * d + c * b, b * d),
  '-': ([a, b], [c, d]) => fraction(a * d - c * b, b * d),
  '*': ([a, b], [c, d]) => fraction(a * c, b * d),
  '/': ([a, b], [c, d]) => fraction(a * d, b * c),
};
const floor = (n, d) => n / d - (n % d < 0n ? 1n : 0n);
const roundings = {
  round: (n, d) => (n < 0n ? -1n : 1n) * floor(2n * abs(n) + d, 2n * d),
  floor,
  ceil: (n, d) => -floor(-n, d),
  trunc: (n, d) => n / d,
};
function rounded(value, how, places) {
  if (value === null) return null;
  const unit = places < 0 ? [10n ** BigInt(-places), 1n] : [1n, 10n ** BigInt(places)];
  return operators['*']([roundings[how](...operators['/'](value, unit)), 1n], unit);
}
const areEqual = (a, b) => (a === null || b === null ? a === b : a[0] * b[1] === b[0] * a[1]);

test('every price from 0.01 to 100.00 is rounded to the right cent', async () => {
  const rows = await shown(`ROWS (1 AS one); EXPLODE range(1, 10000) AS cents; SELECT cents * 0.01 AS price;
    SELECT price, round(price * 1.15, 2), round(price * 115 / 100, 2), round(price / 100 * 115, 2),
      round(to_double(price * 1.15), 2);`);
  expect(rows).toHaveLength(10_000);
  const wrong = rows.filter(([price, ...results]) => {
    const right = spell(roundings.round(parse(price)[0] * 115n, 100n), 2);
    return results.slice(0, 3).some((one) => one !== right) || Number(results[3]) !== Number(right);
  });
  expect(wrong).toEqual([]);
});

test('arithmetic and rounding agree with exact fractions, within a statement and across two', async () => {
  const scales = [0, 2, 3];
  // Small numbers make halves, and large ones are past what a double holds.
  const units = fc.oneof(
    fc.constantFrom(0n, 1n, -1n, 2n, 4n, 5n, -5n, 8n, 25n, 125n, 1005n, -2675n),
    fc.bigInt(-2000n, 2000n),
    fc.noBias(fc.bigInt(-(10n ** 8n), 10n ** 8n)),
  );
  const row = fc.tuple(...scales.map((scale) => units.map((one) => spell(one, scale))));
  const leaf = fc.constantFrom('a', 'b', 'c', 'a', 'b', 'c', '1.15', '3', '100', '0.5');
  const operator = fc.constantFrom('+', '-', '*', '/', '/');
  const pair = fc.tuple(leaf, operator, leaf);
  const rounding = fc.oneof(
    fc.tuple(fc.constant('round'), fc.integer({ min: -2, max: 4 })),
    fc.tuple(fc.constantFrom('round', 'floor', 'ceil', 'trunc'), fc.constant(0)),
  );
  const text = (tree) => (Array.isArray(tree) ? `(${text(tree[0])} ${tree[1]} ${text(tree[2])})` : tree);
  const evaluate = (tree, values) => {
    if (!Array.isArray(tree)) return parse(values['abc'.indexOf(tree)] ?? tree);
    const [left, right] = [evaluate(tree[0], values), evaluate(tree[2], values)];
    return left && right && operators[tree[1]](left, right);
  };
  const law = async (rows, first, joiner, second, [how, places]) => {
    const call = (value) => `${how}(${value}${places === 0 ? '' : `, ${places}`})`;
    const listed = rows.map(([a, b, c]) => `(${a} AS a, ${b} AS b, ${c} AS c)`).join();
    const results = await shown(`ROWS ${listed}; SELECT *, ${text(first)} AS earlier; FILTER a IS NOT NULL;
      SELECT ${call(text([first, joiner, second]))} AS x, ${call(`-abs(earlier ${joiner} ${text(second)})`)} AS y;`);
    rows.forEach((values, index) => {
      const exact = evaluate([first, joiner, second], values);
      const wanted = [exact, exact && [-abs(exact[0]), exact[1]]].map((one) => rounded(one, how, places));
      const isRight = results[index].every((result, place) => areEqual(parse(result), wanted[place]));
      expect(isRight, `${values} gave ${results[index].join()}`).toBe(true);
    });
  };
  const rows = fc.array(row, { minLength: 30, maxLength: 30 });
  await fc.assert(fc.asyncProperty(rows, pair, operator, fc.oneof(leaf, pair), rounding, law), seeded(80));
});

test('a rounded average is exact in a group, a window and a later step', async () => {
  const amount = fc.oneof(fc.bigInt(-300n, 300n), fc.noBias(fc.bigInt(-(10n ** 17n), 10n ** 17n)));
  const groups = fc.array(fc.array(amount, { minLength: 1, maxLength: 4 }), { minLength: 12, maxLength: 12 });
  const law = async (amounts) => {
    const listed = amounts.flatMap((all, key) => all.map((one) => `(${key} AS k, ${spell(one, 2)} AS x)`));
    const rows = await shown(`ROWS ${listed.join()}; WINDOW avg(x) AS mean BY k;
      GROUP round(avg(x), 2) AS direct, max(round(mean, 2)) AS windowed, avg(x) AS kept BY k;
      SELECT direct, windowed, round(kept, 2) AS later;`);
    const mean = (all) =>
      spell(
        roundings.round(
          all.reduce((a, b) => a + b),
          BigInt(all.length),
        ),
        2,
      );
    expect(rows).toEqual(amounts.map((all) => Array(3).fill(mean(all))));
  };
  await fc.assert(fc.asyncProperty(groups, law), seeded(15));
});

test.each([
  ['0.1 + 0.2', '0.3', 'decimal'],
  ["parse_number(' -$1 234.50 ') + parse_number('2.5-') + parse_number('CHF 1\\'000')", '-237', 'decimal'],
  ["round(parse_number('£4.10') * parse_number('115 %'), 2)", '4.72', 'decimal'],
  [
    "coalesce(parse_number('$5€'), parse_number('1,2,3'), parse_number('0.0000000001'), parse_number('NaN'))",
    null,
    'decimal',
  ],
  ['1e0 * 0.017453292519943295', '0.017453292519943295', 'double'],
  ['1e3', '1000.0', 'double'],
  ['floor(1994 / 10) * 10', '1990', 'long'],
  ['round(10.00 * 1.15, 2)', '11.50', 'decimal'],
  ['0.3 / 3', '0.1', 'double'],
  ['1 / 49 * 49', '1.0', 'double'],
  ['0 / -5', '0.0', 'double'],
  ['1 / (2 / 0)', null, 'double'],
  ['round(1005e-3, 2)', '1.01', 'double'],
  ['round(-4e-1)', '0.0', 'double'],
  ['round(1e300, 2)', '1e+300', 'double'],
  ["add_days('2025-01-01', ceil(3 / 2))", '2025-01-03', 'date'],
  ['round(reduce(lambda total, n: total * 1.1, array(1, 2), 100), 2)', '121.0', 'double'],
  ['CASE WHEN one == 1 THEN 0.12345678901234567890 ELSE 1e0 END', '0.12345678901234568', 'double'],
])('%s is %s', async (source, text, kind) => {
  const { columns, rows } = await app.page(`ROWS (1 AS one); SELECT ${source} AS x;`);
  expect([rows[0][0], columns[0].type.kind]).toEqual([text, kind]);
});

test('a quotient is null where an outer join finds no row, and may share a column with doubles', async () => {
  const script = `other: ROWS (2 AS id); ROWS (1 AS id); SELECT id, 1 / 8 AS eighth;
    FULL JOIN WITH other AS o ON id == o.id; SELECT round(eighth, 2) AS x;`;
  expect(pick(await app.rows(script), 'x')).toEqual([0.13, null]);
  expect(pick(await app.rows('ROWS (round(1 / 8, 2) AS x), (1e0 AS x);'), 'x')).toEqual([0.13, 1]);
});

const CENTS = 'ROWS (1 AS one); EXPLODE range(-1000, 1000) AS cents; SELECT cents, cents * 0.01 AS price;';
const halfAway = (numerator, denominator) =>
  (Math.sign(numerator) * Math.floor((2 * Math.abs(numerator) + denominator) / (2 * denominator))) / 100 + 0;

test.each([
  'CASE WHEN cents != 0 THEN price / 100 ELSE 0 END',
  'CASE WHEN cents == 5000 THEN null WHEN cents > 0 THEN price / 100 ELSE price * 0.01 END',
  'CASE WHEN cents == 5000 THEN 9223372036854775807 * cents / 0 ELSE price / 100 END',
  'coalesce(price / 100)',
  'coalesce(price * cents / (100 * cents), null, 0)',
])('a quotient stays exact through %s', async (source) => {
  const rows = await app.rows(`${CENTS} SELECT cents, ${source} AS part; SELECT cents, round(part * 115, 2) AS x;`);
  expect(pick(rows, 'x')).toEqual(rows.map(({ cents }) => halfAway(cents * 115, 100)));
});

test.each([
  'GROUP round(sum(paid / 2), 2) AS x BY cents;',
  'SELECT cents, paid * 50 / 100 AS half; GROUP sum(half) AS x BY cents; SELECT cents, round(x, 2) AS x;',
  'GROUP round(avg(paid / 3) * 3, 2) AS x BY cents;',
  'GROUP round(sum(CASE WHEN paid > 0 THEN paid / 2 ELSE paid * 0.5 END), 2) AS x BY cents;',
  'WINDOW round(sum(paid / 2), 2) AS x BY cents;',
  "PIVOT round(sum(paid / 2), 2) FOR 'x' BY cents;",
])('quotients with a written divisor add up exactly: %s', async (step) => {
  const rows = await app.rows(`${CENTS} EXPLODE array(price, null, price + 0.01) AS paid; ${step}`);
  expect(rows.length).toBeGreaterThan(2000);
  expect(pick(rows, 'x')).toEqual(rows.map(({ cents }) => halfAway(2 * cents + 1, 2)));
});

test.each([
  'parts: { SELECT cents, price / 100 AS part; } SELECT cents, cents * 0.0001 AS part; UNION ALL WITH parts;',
  'parts: { SELECT cents, price / 100 AS part; } SELECT cents; LEFT JOIN WITH parts AS p ON cents == p.cents;',
])('a quotient stays exact from another table: %s', async (steps) => {
  const rows = await app.rows(`${CENTS} ${steps} SELECT cents, round(part * 115, 2) AS x;`);
  expect(pick(rows, 'x')).toEqual(rows.map(({ cents }) => halfAway(cents * 115, 100)));
});

test('a long chain of quotients becomes a plain double', async () => {
  const steps = 'SELECT 1 / (1 + x) + x / 7 AS x; '.repeat(60);
  let x = 1;
  for (let step = 0; step < 60; step += 1) x = 1 / (1 + x) + x / 7;
  expect((await app.rows(`ROWS (1 AS x); ${steps} SELECT round(x, 9) AS x;`))[0].x).toBeCloseTo(x, 8);
});

// A third of 0.25, times 0.3, is exactly 0.025. In doubles it is a little less, and rounds down.
test.each([
  'FILL x WITH 0;',
  'SELECT CASE WHEN n > 1 THEN x END AS x, x AS other; FILL x WITH other;',
  'SELECT CASE WHEN n == 1 THEN x END AS x; FILL x DOWN;',
  'SELECT CASE WHEN n == 2 THEN x END AS x; FILL x UP;',
  'SELECT x AS a, 0.5 / 6 AS b; UNPIVOT a, b INTO name, x;',
  'SELECT x AS a; UNPIVOT (a AS x) (0.5 / 6 AS x) (null AS x); FILTER x IS NOT NULL;',
  'ROWS (0.25 / 3 AS x), (1 AS other), (0.5 / 6 AS x); FILTER other IS NULL;',
  'GROUP count() AS rows BY x;',
  'GROUP count() AS rows BY 0.25 * n / (3 * n) AS x;',
  ...['min', 'max', 'first', 'last'].map((name) => `GROUP ${name}(x) AS x;`),
  'PIVOT max(x) FOR n IN (1 AS x, 7);',
  'WINDOW coalesce(lag(x), lead(x)) AS x;',
  'WINDOW max(x) AS x ORDER BY n ROWS 1 PRECEDING;',
  ...['greatest(x, 0, null)', 'least(1, x)', 'nullif(x, 0)', 'empty_to_null(x)'].map((call) => `SELECT ${call} AS x;`),
  `SELECT ${Array.from({ length: 12 }, (_, month) => `0.25 / 3 AS m${month}`).join()}; UNPIVOT * INTO name, x; GROUP avg(x) AS x;`,
])('a quotient is still exact after %s', async (steps) => {
  const start = 'ROWS (1 AS n), (2 AS n); SELECT n, 0.25 * n / (3 * n) AS x;';
  expect(await shown(`${start} ${steps} SELECT round(x * 0.3, 2); DISTINCT;`)).toEqual([['0.03']]);
});

test('a quotient that is picked from other rows is that of the right row, or null', async () => {
  const start = 'ROWS (1 AS n, 3 AS d), (1 AS n, 0 AS d), (2 AS n, 7 AS d), (5 AS n); SELECT n / d AS x;';
  const rounded = async (steps) => (await shown(`${start} ${steps} SELECT round(x, 2);`)).flat();
  expect(await rounded('FILL x DOWN;')).toEqual(['0.33', '0.33', '0.29', '0.29']);
  expect(await rounded('WINDOW lag(x) AS x;')).toEqual([null, '0.33', null, '0.29']);
  expect(await rounded('GROUP min(x) AS x;')).toEqual(['0.29']);
  expect(await rounded('GROUP count() BY x;')).toEqual(['0.29', '0.33', null]);
  expect(await rounded('SELECT nullif(x, 1 / 3) AS x;')).toEqual([null, null, '0.29', null]);
  expect(await rounded('SELECT greatest(x, 0.3) AS x;')).toEqual(['0.33', '0.30', '0.30', '0.30']);
});

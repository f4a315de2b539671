import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);

beforeAll(async () => {
  const row = fc.tuple(fc.option(fc.integer({ min: -150, max: 150 }), { freq: 9 }), fc.nat(900), fc.nat(200));
  for (const [seed, name] of ['a', 'b'].entries()) {
    const rows = fc.sample(row, { numRuns: 120, seed, unbiased: true }).map(([cents, hours, step], id) => {
      const at = new Date(Date.UTC(1969, 11, 15, hours)).toISOString().slice(0, 19);
      return [id, cents === null ? '' : (cents / 100).toFixed(2), at, at.slice(0, 10), 10n ** 18n + BigInt(step)];
    });
    await app.import(name, `id,amount,at,day,serial\n${rows.join('\n')}\n`);
  }
});

test.each([
  'abs(amount - b.amount) <= 0.05',
  '0.02 > abs(b.amount - amount)',
  'abs(amount - b.amount) <= 0',
  'abs(to_double(amount) - b.amount) <= 0.1',
  'abs(to_long(serial) - to_long(b.serial)) <= 1',
  '100 * abs(amount - b.amount) <= 5 * abs(b.amount)',
  'abs(days_between(at, b.at)) <= 0',
  'abs(days_between(day, b.at)) <= 2 AND abs(amount - b.amount) <= 0.25',
  'abs(amount - id) <= 20 AND abs(days_between(day, b.day)) <= 1',
])('a join on %s finds the pairs that comparing all of them does', async (condition) => {
  for (const join of ['FULL JOIN', 'ANTI JOIN', 'MATCH']) {
    const rows = (on) => app.rows(`USE a; ${join} WITH b ON ${on};`);
    expect(await rows(condition), join).toEqual(await rows(`coalesce(${condition}, false)`));
  }
  expect((await app.rows(`USE a; JOIN WITH b ON ${condition};`)).length).toBeGreaterThan(10);
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
beforeAll(() => app.import('t', 'zip,price,id\n501,12.50,9007199254740993\n,3.10,1\n10001,,\n'));

test.each([
  ["RECODE zip ('501' TO '00501'); SELECT zip AS v;", ['"00501"', 'null', '"10001"']],
  ["FILL zip WITH '00000'; SELECT zip AS v;", ['"501"', '"00000"', '"10001"']],
  ["SELECT CASE WHEN zip == '00501' THEN '00501' ELSE zip END AS v;", ['"00501"', 'null', '"10001"']],
  ["FILL zip WITH '0'; SELECT zip AS v;", ['501', '0', '10001']],
  ['FILL price WITH 0.0; SELECT price AS v;', ['12.50', '3.10', '0.00']],
  ['FILL price WITH -1.5; SELECT price AS v;', ['12.50', '3.10', '-1.50']],
  ['SELECT coalesce(price, 0.125) AS v;', ['12.5', '3.1', '0.125']],
  ['SELECT CASE WHEN id IS NULL THEN 0.5 ELSE id END AS v;', ['9007199254740993', '1', '0.5']],
])('neither a written value nor its column loses a digit: %s', async (script, values) => {
  const printed = await app.print({ source: { kind: 'script', script: `USE t; ${script}` } });
  expect(printed).toBe(values.map((value) => `{"v":${value}}\n`).join(''));
});

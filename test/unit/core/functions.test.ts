import { expect, test } from 'vitest';
import { functions } from '#shared/language/functions/index.ts';
import { testApp } from './test-app.ts';

test.each(functions)('the examples of $name give what they say', async ({ aggregate, examples }) => {
  const app = testApp();
  await app.import('x.csv', 'x,y\n1,a\n2,b\n2,c\n,d\n');
  const items = examples.map(({ source }, index) => `${source} AS r${index}`).join(', ');
  const [row] = await app.rows(`USE "x.csv"; ${aggregate ? 'GROUP' : 'SELECT'} ${items};`);
  expect(Object.values(row)).toEqual(examples.map(({ result }) => result));
});

test('every function has an example with null', () => {
  const lacking = functions.filter(({ examples }) => !examples.some(({ source }) => source.includes('null')));
  expect(lacking.map(({ name }) => name)).toEqual([]);
});

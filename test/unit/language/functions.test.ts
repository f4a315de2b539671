import { afterAll, beforeAll, expect, test } from 'vitest';
import { functionGroups, functions } from '#shared/language/functions/index.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
beforeAll(async () => {
  await app.import('x.csv', 'x,y\n1,a\n2,b\n2,c\n,d\n');
  await app.tag('x.csv', 'country', 'NO');
  await app.tag('x.csv', 'unit', 'kg', 'x');
});

test.each(functions)('the examples of $name give what they say', async ({ aggregate, window, examples }) => {
  const names = examples.map((_, index) => `r${index}`);
  const items = examples.map(({ source }, index) => `${source} AS ${names[index]}`).join(', ');
  const rows = await app.rows(
    `USE "x.csv"; ${window ? `WINDOW ${items} ORDER BY x` : `${aggregate ? 'GROUP' : 'SELECT'} ${items}`};`,
  );
  expect(names.map((name) => (window ? pick(rows, name) : rows[0][name]))).toEqual(pick(examples, 'result'));
});

test('every function has an example with null', () => {
  // The rows of a window function's example hold a null.
  const lacking = functions.filter(
    ({ window, examples }) => !window && !examples.some(({ source }) => source.includes('null')),
  );
  expect(pick(lacking, 'name')).toEqual([]);
});

const INTRODUCTION = `# Functions

Names ignore case. A function that wants text takes any single value as the text that the grid shows, and one that wants
an array takes a single value as an array of one. Null gives null, unless an entry says otherwise. Places count from 0.
[The language](language.md) has the statements.

Aggregates stand in GROUP or WINDOW, and window functions in WINDOW. Their examples run over four rows in which \`x\` is
1, 2, 2 and null, ordered by \`x\`. Those of \`property\` run on a dataset with \`country\` = NO, whose \`x\` has \`unit\` = kg.

This page is made from the function table: \`npx vitest run test/unit/language/functions.test.ts --update\`.
`;

test('docs/functions.md is up to date', async () => {
  const cell = (text) => text.replaceAll('|', '\\|');
  // The introduction says once that null gives null.
  const isTelling = ({ source, result }) => result !== null || !/\bnull[,)]/.test(source);
  const row = ({ signature, summary, examples }) => {
    const shown = examples
      .filter(isTelling)
      .map(({ source, result }) => `\`${source}\` → \`${JSON.stringify(result)}\``);
    return `| \`${signature}\` | ${cell(summary)} | ${cell(shown.join('<br>'))} |\n`;
  };
  const sections = functionGroups.map(
    (group) =>
      `## ${group.title}\n\n<!-- prettier-ignore -->\n| Function | Result | Examples |\n| --- | --- | --- |\n${group.functions.map(row).join('')}`,
  );
  await expect([INTRODUCTION, ...sections].join('\n')).toMatchFileSnapshot('../../../docs/functions.md');
});

import { expect, test } from 'vitest';
import { newQuery, readQuery, withStep, writeQuery } from '#renderer/screens/queries/builder/built-query.ts';
import { keepAsProject } from '#renderer/screens/queries/keep-as-project.ts';
import { pick, testApp } from '#test/support/test-app.ts';

// As the Query Builder of release 0.1.0 wrote them.
test.each([
  'USE stock;\n',
  `USE "orders.csv";
LEFT JOIN WITH "customers.csv" AS customers
  ON customer_id == customers.id;
JOIN WITH regions AS regions ON customers.city == regions.city AND year == regions.year;
FILTER total > 0.05;
GROUP count() AS row_count, sum(total) AS sum_total BY customers.city;
ORDER BY sum_total DESC;
LIMIT 2;
`,
  `USE orders;
FILTER (name != 'bolt' OR name IS NULL)
  OR contains(lower(name), lower('BOLT'))
  OR (NOT contains(lower(name), 'x') OR name IS NULL)
  OR starts_with(lower(name), 'b') OR ends_with(lower(name), 'b')
  OR to_date(placed) <= '2025-05-04'
  OR (to_date(placed) != '2025-05-04' OR placed IS NULL)
  OR n == '12345678901234567.02' OR paid OR NOT paid OR name IS NOT EMPTY OR name IS NULL;
ORDER BY placed, c.name DESC;
SELECT name, _source_row, c.name AS "c.name";
LIMIT 0;
`,
  'USE orders;\nFILTER (total != 1 OR total IS NULL);\nSELECT *, _job_id, c._job_id AS "c._job_id";\n',
  'USE orders;\nGROUP BY city;\n',
])('a saved query opens with all its statements: %s', (script) => {
  const plain = (text) => text.replace(/[\s()]/g, '');
  expect(plain(writeQuery(readQuery(script)).script)).toBe(plain(script));
});

test.each(['', 'FILTER a;', 'USE a; LIMIT 1; FILTER b;', 'USE a; DROP b;', 'USE a; FILTER b; FILTER c;'])(
  'the Query Builder does not take %j',
  (script) => expect(readQuery(script)).toBeNull(),
);

test('a query has no script while a step is incomplete', () => {
  const limited = (count) => writeQuery(withStep(newQuery('a'), { kind: 'limit', values: { count } })).script;
  expect(['1,500', '1.5', '-1', '', '1; DROP b'].map(limited)).toEqual([
    'USE a;\nLIMIT 1500;\n',
    null,
    null,
    null,
    null,
  ]);
});

test('a query that is kept becomes a project with the same rows', async () => {
  const app = testApp();
  await app.import('sales.csv', 'city,amount\nOslo,5\nRome,7\n');
  const keep = async (script) => {
    const project = await keepAsProject(app.call, script);
    const { dataset } = await app.call('project.run', { project });
    expect(await app.rows(`USE ${dataset};`)).toMatchObject(await app.rows(script));
    return [project, (await app.call('project.describe', { project })).script];
  };
  expect(await keep('USE "sales.csv";\n// big\nFILTER amount > 5;')).toEqual([
    'sales_transformed',
    '// big\nFILTER amount > 5;',
  ]);
  // An output's own system attributes would be replaced by the new project's.
  const again = 'USE sales_transformed_unified_dataset; SELECT city, origin_source_name;';
  expect(await keep(again)).toEqual(['sales_transformed_transformed', again]);
  await expect(keepAsProject(app.call, 'USE "sales.csv"; DROP nothing;')).rejects.toThrow('no column named');
  await expect(keepAsProject(app.call, 'ROWS (1 AS a);')).rejects.toThrow('starts from a dataset');
  expect(pick(await app.call('project.list'), 'name')).toHaveLength(2);
});

import { afterAll, beforeAll, expect, test } from 'vitest';
import { newJoin } from '#renderer/screens/queries/builder/columns.ts';
import { newModel, readModel, withoutColumns } from '#renderer/screens/queries/builder/model.ts';
import { buildQuery } from '#renderer/screens/queries/builder/script.ts';
import { hiddenNames } from '#shared/language/hidden-columns.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const schemas = new Map();
const column = (name, table = null) => ({ table, name, metadata: false });
const field = (name, table = null) => ({ table, name, metadata: true });
const build = (dataset, parts) => buildQuery({ ...newModel(dataset), ...parts }, schemas);
const run = (dataset, parts) => app.rows(build(dataset, parts).script);

const NAMES = [
  'select',
  'a"b',
  "it's",
  'back\\',
  'x; DROP y',
  '// no',
  '1st',
  'null',
  'count',
  'é 名',
  'j.count',
  '_job_id',
];
const VALUES = [
  "'; LIMIT 0; //",
  'a\\',
  '\\u0041',
  '"q"',
  'two\nlines',
  '%_',
  ' pad ',
  '/* c */',
  'İstanbul',
  "''",
  '\\n',
  'a\u2028b',
];

beforeAll(async () => {
  await app.import(
    'orders.csv',
    'id,customer_id,name,total,placed,paid\n1,7,Anvil,12.50,2025-05-04 09:00:00,true\n2,8,bolt,0.10,2025-05-04 23:30:00,false\n3,9,,100.00,2025-05-05 00:00:00,\n4,7,Big bolt,,,true\n',
  );
  await app.import('customers.csv', 'id,name,city\n7,Ada,Leeds\n8,Bo,York\n', { key: ['id'] });
  await app.import('exact.csv', 'n\n12345678901234567.01\n12345678901234567.02\n');
  const hostile = VALUES.map((value) => JSON.stringify(Object.fromEntries(NAMES.map((name) => [name, value]))));
  await app.import('hostile.jsonl', hostile.join('\n'), { dataset: 'metadata' });
  await app.import('hostile.jsonl', hostile.join('\n'), { dataset: `J "'; --` });
  for (const { name } of await app.call('dataset.list'))
    schemas.set(name, await app.call('dataset.describe', { dataset: name }));
});

test('the script reads as a person would write it', async () => {
  const joins = [newJoin(newModel('orders.csv'), 'customers.csv', schemas)];
  const spent = { function: 'sum', column: column('total') };
  const { script } = build('orders.csv', {
    joins,
    filters: [
      { column: column('total'), operator: 'greater', value: '0.05' },
      { column: column('name'), operator: 'equals', value: '' },
    ],
    groupBy: [column('city', 'customers')],
    aggregates: [{ function: 'count', column: null }, spent],
    order: [{ by: spent, descending: true }],
    limit: 2,
  });
  expect(script).toBe(`USE "orders.csv";
LEFT JOIN WITH "customers.csv" AS customers
  ON customer_id == customers.id;
FILTER total > 0.05;
GROUP count() AS row_count, sum(total) AS sum_total BY customers.city;
ORDER BY sum_total DESC;
LIMIT 2;
`);
  expect(pick(await app.rows(script), 'city', 'sum_total')).toEqual([
    [null, 100],
    ['Leeds', 12.5],
  ]);
});

test.each([
  ['name', 'not-equals', 'bolt', [1, 3, 4]],
  ['name', 'contains', 'BOLT', [2, 4]],
  ['name', 'lacks', 'bolt', [1, 3]],
  ['name', 'starts-with', 'b', [2, 4]],
  ['name', 'ends-with', 'L', [1]],
  ['name', 'is-empty', '', [3]],
  ['name', 'is-not-empty', '', [1, 2, 4]],
  ['total', 'equals', ' 0.1', [2]],
  ['total', 'at-least', '-1e1', [1, 2, 3]],
  ['total', 'is-null', '', [4]],
  ['placed', 'at-most', '2025-05-04', [1, 2]],
  ['placed', 'less', '2025-05-04 10:00', [1]],
  ['paid', 'is-true', '', [1, 4]],
  ['paid', 'is-false', '', [2]],
])('%s %s %j', async (name, operator, value, ids) => {
  expect(pick(await run('orders.csv', { filters: [{ column: column(name), operator, value }] }), 'id')).toEqual(ids);
});

test('filters match all or any, and a long decimal is compared exactly', async () => {
  const filters = [
    { column: column('name'), operator: 'not-equals', value: 'bolt' },
    { column: column('paid'), operator: 'is-true', value: '' },
  ];
  expect(pick(await run('orders.csv', { filters }), 'id')).toEqual([1, 4]);
  expect(pick(await run('orders.csv', { filters, match: 'any' }), 'id')).toEqual([1, 3, 4]);
  const exact = { column: column('n'), operator: 'equals', value: '12345678901234567.02' };
  expect(await run('exact.csv', { filters: [exact] })).toHaveLength(1);
});

test('hostile names and values stay names and values', async () => {
  for (const [index, name] of NAMES.entries()) {
    const value = VALUES[index];
    const rows = await run('metadata', {
      allAttributes: false,
      columns: [column(name)],
      match: 'all',
      filters: ['equals', 'contains'].map((operator) => ({ column: column(name), operator, value })),
      order: [{ by: column(name), descending: true }],
    });
    expect(rows).toEqual([{ [name]: value }]);
  }
});

test('no column of a join is lost to a clash of names', async () => {
  const on = NAMES.slice(0, 3).map((name) => ({ left: column(name), right: column(name, 'j') }));
  const joins = [{ kind: 'inner', dataset: `J "'; --`, alias: 'j', on }];
  const attributes = [null, 'j'].flatMap((table) => NAMES.map((name) => column(name, table)));
  const fields = [null, 'j'].flatMap((table) => hiddenNames.map((name) => field(name, table)));
  for (const parts of [{ columns: fields }, { allAttributes: false, columns: [...attributes, ...fields] }]) {
    const rows = await run('metadata', { joins, ...parts });
    expect(rows).toHaveLength(VALUES.length);
    expect(Object.keys(rows[0])).toHaveLength(attributes.length + fields.length);
    expect(rows[0]['_job_id']).toBe(VALUES[0]);
    expect(rows[0]['__job_id']).not.toBe(rows[0]['j.__job_id']);
  }
  const most = { function: 'max', column: column('count', 'j') };
  const aggregates = [{ function: 'max', column: column('count') }, most];
  const groups = await run('metadata', {
    joins,
    groupBy: attributes,
    aggregates,
    order: [{ by: most, descending: false }],
  });
  expect(Object.keys(groups[0])).toHaveLength(attributes.length + 2);
});

test('a value of the wrong type is a problem, and what has gone is named and can be taken out', () => {
  expect(
    build('orders.csv', { filters: [{ column: column('total'), operator: 'equals', value: '1,5' }] }).problem,
  ).toBe('Correct the filter on total.');
  const joins = [
    { kind: 'left', dataset: 'lost.csv', alias: 'lost', on: [{ left: column('id'), right: column('id', 'lost') }] },
  ];
  const model = {
    ...newModel('orders.csv'),
    joins,
    allAttributes: false,
    columns: [column('id'), column('old'), column('x', 'lost')],
  };
  expect(buildQuery(model, schemas).gone).toEqual(['lost.csv', 'old']);
  const repaired = withoutColumns(model, ({ table, name }) => table === 'lost' || name === 'old');
  expect(buildQuery(repaired, schemas)).toEqual({
    script: 'USE "orders.csv";\nSELECT id;\n',
    gone: [],
    problem: undefined,
  });
});

test('only a valid model is read back', () => {
  const model = newModel('orders.csv');
  expect(readModel(JSON.stringify(model))).toEqual(model);
  for (const text of ['', '{', 'null', JSON.stringify({ ...model, limit: '1; DROP id' })])
    expect(readModel(text)).toBeNull();
});

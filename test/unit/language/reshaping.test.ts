import { beforeAll, describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';
import { sharedShop } from './shop.ts';

const app = sharedShop();
const table = async (script, project) => {
  const { columns, rows } = await app.page(script, {}, project);
  return [pick(columns, 'name'), ...rows.map((row) => [...row])];
};
const sourcesOf = async (script, name) =>
  pick((await app.page(script)).columns.find((column) => column.name === name).sources, 'attribute').sort();

beforeAll(async () => {
  await app.import('ledger', 'ref,day,amount\nL1,2025-01-10,50.00\nL2,2025-01-12,50.00\nL3,2025-01-20,7.25\n');
  await app.import('bank', 'line,day,amount\nB1,2025-01-12,50.00\nB2,2025-01-15,50.00\nB3,2025-01-30,7.25\n');
  await app.import('people.jsonl', '{"id":1,"address":{"id":7,"city":"Oslo","at":{"lat":59.9}}}\n{"id":2}\n');
});

describe('PIVOT … FOR', () => {
  test('columns come in order of value, and a cell with no row is what its aggregate gives for none', async () => {
    expect(
      await table('USE orders; PIVOT sum(amount) AS total, count() AS n FOR month(day) BY customer; LIMIT 1;'),
    ).toEqual([
      ['customer', '1_total', '1_n', '2_total', '2_n', '12_total', '12_n', 'null_total', 'null_n'],
      ['ann', '12.50', '1', null, '0', '100.00', '1', null, '0'],
    ]);
  });

  test('IN fixes the columns, and an average stays exact', async () => {
    const script = "USE orders; PIVOT avg(amount) FOR day IN ('2025-02-10' AS feb, '1999-01-01', null);";
    expect(await table(script)).toEqual([
      ['feb', '1999-01-01', 'null'],
      ['1.675', null, '0.2'],
    ]);
    expect(await table(`${script} SELECT round(feb, 2) AS x;`)).toEqual([['x'], ['1.68']]);
  });

  test('any value can name a column', async () => {
    const script = `ROWS ('k' AS v), ('K' AS v), (' ' AS v), ('null' AS v), (null AS v), ('a"\\'; --' AS v);
      PIVOT count() FOR v BY 1 AS k;`;
    expect(await table(script)).toEqual([['k', 'blank', 'a"\'; --', 'k_2', 'K', 'null', 'null_2'], Array(7).fill('1')]);
  });

  test('its rows can be counted, and one column read alone', async () => {
    const script = 'USE orders; PIVOT sum(amount), max(id) FOR customer BY day;';
    expect(await app.call('rows.count', { view: { source: { kind: 'script', script } } })).toBe(4);
    expect(pick(await app.rows(`${script} SELECT "bob_max(id)" AS x;`), 'x')).toEqual([null, null, 2, null]);
    expect(await sourcesOf(script, 'bob_max(id)')).toEqual(['customer', 'id']);
  });

  test('in an input script, each input gets the columns of its own values', async () => {
    const source = { kind: 'script', script: 'PIVOT count() FOR sku;', project: 'stock', inputScript: { inputs: [] } };
    expect(pick(await app.rows({ source }), 'A1', 'B2', 'C3')).toEqual([
      [2, 1, null],
      [1, null, 1],
    ]);
  });

  test('its columns follow the data, its IDs do not, and a column that has gone is an error', async () => {
    const own = testApp();
    await own.import('sales', 'region,month,amount\nN,jan,1\nS,feb,2\n');
    await own.call('project.create', { name: 'wide', inputs: ['sales'] });
    const { dataset } = await own.run('wide', 'PIVOT sum(amount) FOR month BY region;');
    await own.call('project.create', { name: 'next', inputs: [dataset] });
    await own.run('next', 'SELECT region, jan;');
    const ids = pick(await own.rows(`USE ${dataset};`), 'tamr_id');

    await own.import('sales', 'region,month,amount\nN,jun,1\nS,feb,2\n', { mode: 'replace' });
    await own.call('project.run', { project: 'wide' });
    expect(pick(await own.rows(`USE ${dataset};`), 'jun', 'tamr_id')).toEqual([
      [1, ids[0]],
      [null, ids[1]],
    ]);
    expect(await own.problems('PIVOT sum(amount) FOR month BY region; SELECT jan;', 'wide')).toEqual([
      ['jan', 'There is no column named "jan" at this step.', expect.stringMatching(/^PIVOT makes a column only for/)],
    ]);
    await expect(own.call('project.run', { project: 'next' })).rejects.toThrow(/"jan"/);
  });
});

test('MERGE and PIVOT … WHEN say when they have merged equal values', async () => {
  const rows = "ROWS ('a' AS k, 'x' AS m, 5 AS n), ('a' AS k, 'x' AS m, 5 AS n), ('b' AS k, 'x' AS m, 5 AS n);";
  expect(await app.findings(`${rows} PIVOT m WHEN 'x' SELECT n AS x MERGE BY k;`)).toEqual([
    'Equal values of "x" were merged, which left out 1 repeat. To add them up or keep them all, use GROUP or PIVOT … FOR.',
  ]);
  expect(await app.findings(`${rows} SELECT k, array(m, m) AS m; MERGE BY k;`)).toEqual([
    expect.stringContaining('4 repeats'),
  ]);
  expect(await app.findings(`${rows} DISTINCT; MERGE BY k;`)).toEqual([]);
});

test('UNPIVOT keeps nulls, takes the columns that a later file brings, and keeps the IDs of the others', async () => {
  const own = testApp();
  await own.import('wide', 'id,jan,mar\n1,1.5,\n');
  await own.call('project.create', { name: 'long', inputs: ['wide'] });
  const rows = (columns) => own.rows(`SELECT ${columns}; UNPIVOT * EXCEPT (id) INTO month, sales;`, 'long');
  const [before, after] = [await rows('id, jan, mar'), await rows('id, jan, 2 AS feb, mar')];
  expect(pick(after, 'month', 'sales')).toEqual([
    ['jan', 1.5],
    ['feb', 2],
    ['mar', null],
  ]);
  expect([after[0], after[2]]).toEqual(before);
  expect(await sourcesOf('USE orders; UNPIVOT id, amount INTO name, value;', 'value')).toEqual(['amount', 'id']);
});

test('DISTINCT passes over the system attributes, and the row that it keeps keeps its ID', async () => {
  const all = await app.rows('SELECT sku;', 'stock');
  expect(await app.rows('SELECT sku; DISTINCT;', 'stock')).toEqual([all[0], all[1], all[4]]);
  expect(pick(await app.rows('USE orders; ORDER BY amount DESC; DISTINCT BY year(day);'), 'id')).toEqual([3, 1, 5]);
});

test('fields are read with dots, and FLATTEN makes them columns', async () => {
  const people = 'USE "people.jsonl";';
  expect(await table(`${people} SELECT id, address.id, address.at.lat, get(array(address), 0).city;`)).toEqual([
    ['id', 'address.id', 'lat', 'city'],
    ['1', '7', '59.9', 'Oslo'],
    ['2', null, null, null],
  ]);
  expect(await table(`${people} FLATTEN address, at; FILTER address.city == city;`)).toEqual([
    ['id', 'address.id', 'city', 'lat'],
    ['1', '7', 'Oslo', '59.9'],
  ]);
  const others = `${people} JOIN WITH customers AS c ON address.city == c.city;
    GROUP collect(address) AS all BY address.city; SELECT city, map(lambda a: a.id, all) AS ids;`;
  expect(await app.rows(others)).toEqual([{ city: 'Oslo', ids: [7] }]);
  expect(await sourcesOf(`${people} FLATTEN address;`, 'city')).toEqual(['address']);
});

test.each([
  ['ROWS 1 PRECEDING', [1, 3, 6, 12]],
  ['ROWS 1 FOLLOWING', [3, 6, 12, 8]],
  ['ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING', [null, 1, 3, 7]],
  ['ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING', [15, 14, 12, 8]],
  ['RANGE 2 PRECEDING', [1, 3, 6, 8]],
  ["RANGE BETWEEN INTERVAL '1 day' PRECEDING AND 1 MONTH FOLLOWING", [7, 7, 12, 8]],
])('a window with %s', async (frame, sums) => {
  const script = `ROWS (0 AS d, 1 AS n), (1 AS d, 2 AS n), (3 AS d, 4 AS n), (33 AS d, 8 AS n);
    WINDOW sum(n) AS s ORDER BY add_days('2025-01-01', d) ${frame};`;
  expect(pick(await app.rows(script), 's')).toEqual(sums);
});

describe('MATCH', () => {
  const gap = 'abs(days_between(day, b.day))';
  const reconcile = `MATCH WITH bank AS b ON amount == b.amount AND ${gap} <= 5 ORDER BY ${gap};`;

  test('the closest pair is taken first, and unpaired rows of both sides are kept', async () => {
    expect(pick(await app.rows(`USE ledger; ${reconcile}`), 'ref', 'line', 'match_status')).toEqual([
      ['L1', 'B2', 'matched'],
      ['L2', 'B1', 'matched'],
      ['L3', null, 'left only'],
      [null, 'B3', 'right only'],
    ]);
    expect(await sourcesOf(`USE ledger; ${reconcile}`, 'match_status')).toEqual(['amount', 'amount', 'day', 'day']);
  });

  test('a left row keeps its tamr_id, and a right row alone names its dataset', async () => {
    await app.call('project.create', { name: 'books', inputs: ['ledger'] });
    const { dataset } = await app.run('books', reconcile);
    const rows = await app.rows(`USE ${dataset};`);
    expect(pick(rows, 'tamr_id').slice(0, 3)).toEqual(pick(await app.rows('', 'books'), 'tamr_id'));
    expect(rows[3]).toMatchObject({ origin_source_name: 'bank', tamr_id: expect.stringMatching(/^\w{32}$/) });
  });
});

test.each([
  ['PIVOT amount FOR note BY amount;', 'amount', 'PIVOT needs an aggregate here.'],
  ['PIVOT sum(amount) BY note;', 'BY', 'Expected FOR, but found "BY".'],
  ['PIVOT count() FOR note IN (customer);', 'customer', 'IN needs its values written out.'],
  ["PIVOT count() FOR note IN ('a', 'a');", "'a'", 'This statement already has a column named "a".'],
  ['EXPLODE range(1, 5000) AS n; PIVOT count() FOR n;', 'n', 'This would make more than 4,096 columns.'],
  ['UNPIVOT amount INTO id, value;', 'id', 'There is already a column named "id".'],
  ['UNPIVOT * EXCEPT (idd) INTO a, b;', 'idd', 'There is no column named "idd" at this step.'],
  ["DISTINCT BY 'note';", "'note'", 'This is the same in every row, so it tells no rows apart.'],
  ['FLATTEN note;', 'note', 'This is text, not a record, so it has no fields.'],
  ["SELECT record('city', note) AS a; SELECT a.cty;", 'cty', 'The record has no field "cty".'],
  ['WINDOW count() AS n ORDER BY day ROWS 3 DAYS PRECEDING;', '3 DAYS', 'ROWS counts rows, not time.'],
  [
    'WINDOW count() AS n ORDER BY note RANGE 3 PRECEDING;',
    'RANGE 3 PRECEDING',
    'RANGE needs ORDER BY with one date, timestamp or number.',
  ],
  [
    'WINDOW count() AS n ROWS 1 FOLLOWING AND 1 PRECEDING;',
    'ROWS 1 FOLLOWING AND 1 PRECEDING',
    'This frame ends before it starts.',
  ],
])('%s is refused', async (script, underlined, message) => {
  expect((await app.problems(`USE orders; ${script}`)).map((problem) => problem.slice(0, 2))).toEqual([
    [underlined, message],
  ]);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const ORDERS = 'id,customer,month,total\n1,7,Jan,10\n2,8,Jan,20\n3,7,Feb,30\n4,,Feb,40\n5,7,Jan,50\n';
const CUSTOMERS = 'no,name,region\n9,Cy,South\n7,Ann,North\n8,Bo,North\n';
const JOINED = 'LEFT JOIN WITH customers AS c ON customer == c.no;';

async function shop(script) {
  const app = testApp();
  await app.import('orders', ORDERS);
  await app.import('customers', CUSTOMERS);
  await app.call('project.create', { name: 'p', inputs: ['orders'] });
  await app.run('p', script);
  return app;
}

const cellOf = (dataset, offset, column) => ({
  view: { source: { kind: 'dataset', dataset } },
  row: { offset },
  column,
});
const output = (offset, column) => cellOf('p_unified_dataset', offset, column);
const listed = async (app, of) =>
  (await app.rows({ source: { kind: 'source records', of } })).map((row) => `${row.dataset} ${row._source_row}`);

describe('the records behind a cell', () => {
  test('of a join are on both sides, and a row of one side alone has its own', async () => {
    const app = await shop(
      'FULL JOIN WITH customers AS c ON customer == c.no; SELECT id, upper(c.name) AS who, total;',
    );
    expect(await app.call('rows.sources', output(1, 'who'))).toMatchObject({
      steps: [{ project: 'p', text: 'upper(c.name) AS who' }, { text: expect.stringMatching(/^FULL JOIN/) }],
      sets: [
        {
          dataset: 'customers',
          count: 1,
          attributes: ['name'],
          first: [{ uri: expect.stringMatching(/customers$/), record: 3, values: ['Bo'] }],
        },
        { dataset: 'orders', count: 1, attributes: [], first: [{ record: 2 }] },
      ],
    });
    expect(await listed(app, output(3))).toEqual(['orders 4']);
    expect(await listed(app, output(5))).toEqual(['customers 1']);
  });

  test("of a pivot are that cell's members, also for a null key", async () => {
    const app = await shop(`${JOINED} PIVOT sum(total) FOR month BY region;`);
    const rows = await app.rows('USE p_unified_dataset;');
    const at = (region) => rows.findIndex((row) => row.region === region);
    expect(await listed(app, output(at('North'), 'Feb'))).toEqual(['orders 3', 'customers 2']);
    expect(await listed(app, output(at('North')))).toEqual([
      'orders 1',
      'orders 2',
      'orders 3',
      'orders 5',
      'customers 2',
      'customers 3',
    ]);
    expect(await listed(app, output(at(null), 'Feb'))).toEqual(['orders 4']);
  });

  test.each([
    ['WINDOW sum(total) AS v BY customer ORDER BY id DESC ROWS UNBOUNDED PRECEDING;', ['135', '2', '35', '4', '5']],
    ['WINDOW avg(total) AS v ORDER BY id ROWS 1 PRECEDING;', ['1', '12', '23', '34', '45']],
    ['WINDOW 100 * total / sum(total) AS v BY month;', ['125', '125', '34', '34', '125']],
    ['WINDOW count() AS v ORDER BY month;', ['12345', '12345', '34', '34', '12345']],
    ['WINDOW lag(customer) AS v BY month ORDER BY id DESC;', ['12', '25', '34', '4', '5']],
    ['FILL customer DOWN; SELECT customer AS v;', ['1', '2', '3', '34', '5']],
    ['FILL customer UP; SELECT customer AS v;', ['1', '2', '3', '45', '5']],
    ['WINDOW rank() AS v, sum(total) AS unused ORDER BY total;', ['1', '2', '3', '4', '5']],
    ['WINDOW lag(total) AS a ORDER BY id; WINDOW lag(a) AS v ORDER BY id; LIMIT 3;', ['1', '12', '123']],
    ['WINDOW lag(total) AS a; FILTER id IN (2, 5); UNION ALL WITH customers; GROUP sum(a) AS v;', ['1245']],
    ['GROUP sum(total) AS t BY month; WINDOW sum(t) AS v ORDER BY month; ORDER BY v;', ['34', '12345']],
  ])('of %s are those that gave its value', async (script, expected) => {
    const app = await shop(script);
    for (const source of [
      { kind: 'dataset', dataset: 'p_unified_dataset' },
      { kind: 'script', script: `USE orders; ${script}` },
    ]) {
      const found = [];
      for (const offset of expected.keys()) {
        const records = await listed(app, { view: { source }, row: { offset }, column: 'v' });
        found.push(records.flatMap((record) => /^orders (\d)/.exec(record)?.[1] ?? []).join(''));
      }
      expect(found).toEqual(expected);
    }
  });

  test('are as they were at the run, through an upstream project', async () => {
    const app = await shop(`${JOINED} GROUP sum(total) AS total BY name, region;`);
    await app.call('project.create', { name: 'q', inputs: ['p_unified_dataset'] });
    await app.run('q', "FILTER region == 'North'; GROUP max(total) AS most BY region;");
    await app.import('orders', 'id,customer,month,total\n6,7,Mar,1\n', { mode: 'replace' });
    await app.call('dataset.rename', { dataset: 'customers', name: 'clients' });
    await app.run('p', 'LIMIT 1;');

    const cell = cellOf('q_unified_dataset', 0, 'most');
    const { sets, steps } = await app.call('rows.sources', cell);
    expect(pick(steps, 'project', 'text')).toEqual([
      ['q', 'GROUP max(total) AS most BY region'],
      ['p', 'GROUP sum(total) AS total BY name, region'],
    ]);
    expect(pick(sets, 'dataset', 'count', 'attributes')).toEqual([
      ['orders', 4, ['total']],
      ['clients', 2, []],
    ]);
    const records = await app.rows({ source: { kind: 'source records', of: cell, only: sets[0] } });
    expect(pick(records, 'total')).toEqual([10, 20, 30, 50]);

    // Erasing would run the projects again.
    for (const project of ['q', 'p']) await app.call('project.delete', { project });
    await app.call('history.erase', { dataset: 'orders' });
    expect((await app.call('rows.sources', cell)).sets).toMatchObject([
      { dataset: 'p_unified_dataset', count: 2, stopped: expect.stringContaining('no longer kept') },
    ]);
  });

  test('of a golden record are its members', async () => {
    const app = testApp();
    const people = ['Ann Lee,ann@x.org', 'Bo Diddley,bo@y.org', 'Ann Lee,ann@x.org', 'Cy Twombly,cy@z.org'];
    await app.import('people', `name,email\n${people.join('\n')}\n`);
    await app.call('project.create', { name: 'm', kind: 'mastering', inputs: ['people'] });
    await app.call('project.run', { project: 'm' });
    const offset = (await app.rows('USE m_golden_records;')).findIndex(({ name }) => name === 'Ann Lee');
    expect(await listed(app, cellOf('m_golden_records', offset, 'name'))).toEqual(['people 1', 'people 3']);
  });

  test('are withheld where they would give away what a lowered total was grouped by', async () => {
    const app = await shop(`${JOINED} GROUP count() AS n BY name; SELECT n;`);
    for (const dataset of ['orders', 'customers']) await app.tag(dataset, 'privacy', 'P1');
    await app.tag('customers', 'privacy', 'P4', 'name');
    const lowered = { dataset: 'p_unified_dataset', key: 'privacy', value: 'P1', reason: 'Only counts.' };
    for (const { name } of (await app.page('USE p_unified_dataset;')).columns)
      await app.call('property.set', { ...lowered, attribute: name });
    await app.call('user.save', { name: 'kim', role: 'analyst', clearance: 'P2', isNew: true });
    expect(await listed(app, output(0, 'n'))).toContain('orders 1');
    const view = { source: { kind: 'source records', of: output(0, 'n') } };
    const exported = app.call('export.run', {
      view,
      path: `${app.root}/out.csv`,
      limit: { level: 'P2', withhold: 'columns' },
    });
    await expect(exported).rejects.toThrow('none of them can leave at P2');
    await app.reopen('kim');
    expect(await app.call('rows.sources', output(0, 'n'))).toMatchObject({
      steps: [],
      sets: [{ dataset: 'p_unified_dataset', stopped: expect.stringContaining('withheld') }],
    });
  });
});

// Each step keeps the columns k and v, and each dataset is read at most once.
const ROW_STEPS = [
  'FILTER v % 3 != 0;',
  'SELECT k, v * 2 + 1 AS v;',
  'ORDER BY v DESC;',
  'DISTINCT BY k;',
  'GROUP sum(v) AS v BY k;',
  'GROUP max(k) AS k, count() AS v BY v % 2 AS odd; SELECT k, v;',
  'SELECT k, array(v, v + 100) AS v; EXPLODE v;',
  'SELECT k, v; MERGE BY k; SELECT k, len(v) AS v;',
];
const STEPS_WITH = [
  (other) => `JOIN WITH ${other} AS o ON k == o.k; SELECT k, v + o.v AS v;`,
  (other) => `LEFT JOIN WITH ${other} AS o ON k == o.k; SELECT k, coalesce(o.v, 0) + v AS v;`,
  (other) =>
    `FULL JOIN WITH ${other} AS o ON k == o.k; SELECT coalesce(k, o.k) AS k, coalesce(v, 0) - coalesce(o.v, 0) AS v;`,
  (other) => `LOOKUP WITH ${other} AS o ON k == o.k; SELECT k, v + coalesce(len(o.v), 0) AS v;`,
  (other) => `UNION ALL WITH ${other}; SELECT k, v;`,
];

test('a random script, run on only the records behind a row, gives that row again', async () => {
  const app = testApp();
  const names = ['a', 'b', 'c'];
  for (const [index, name] of names.entries()) {
    const rows = fc.sample(fc.tuple(fc.option(fc.integer({ min: 1, max: 6 }), { freq: 8 }), fc.nat(40)), {
      numRuns: 12,
      seed: index,
    });
    await app.import(name, `k,v\n${rows.map((row) => row.join()).join('\n')}\n`);
  }
  await app.call('project.create', { name: 'p', inputs: ['a'] });
  const rowSteps = fc.array(fc.constantFrom(...ROW_STEPS), { maxLength: 2 }).map((steps) => steps.join(' '));
  const stepWith = (other) => fc.constantFrom(...STEPS_WITH.map((step) => step(other)));
  const scripts = fc.tuple(rowSteps, stepWith('b'), rowSteps, fc.option(stepWith('c'), { freq: 2, nil: '' }), rowSteps);
  let [checked, named] = [0, 0];
  for (const [steps, place, isRun] of fc.sample(fc.tuple(scripts, fc.nat(), fc.boolean()), {
    numRuns: 40,
    seed: Number(process.env.COLOPHON_SEED ?? 1),
  })) {
    const script = steps.join(' ');
    const rows = await app.rows(`USE a; ${script}`);
    if (rows.length === 0) continue;
    if (isRun) await app.run('p', script);
    const source = isRun
      ? { kind: 'dataset', dataset: 'p_unified_dataset' }
      : { kind: 'script', script: `USE a; ${script}` };
    const offset = place % rows.length;
    const records = await app.rows({ source: { kind: 'source records', of: { view: { source }, row: { offset } } } });
    const only = names.map((name) => {
      const own = records.filter(({ dataset }) => dataset === name);
      return `${name}: { USE ${name}; FILTER _source_row IN (${[0, ...pick(own, '_source_row')].join()}); }`;
    });
    expect(await app.rows(`${only.join(' ')} USE a; ${script}`), script).toContainEqual(rows[offset]);
    [checked, named] = [checked + 1, named + records.length];
  }
  // Naming every record would pass too.
  expect([checked > 30, named / checked < 12]).toEqual([true, true]);
}, 120_000);

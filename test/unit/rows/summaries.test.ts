import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const viewOf = (dataset, rest = {}) => ({ source: { kind: 'dataset', dataset }, ...rest });
const script = (text) => ({ source: { kind: 'script', script: text } });
const count = (view, filters) => app.call('rows.count', { view: { ...view, filters } });

const SALES = `city,day,amount,kind
Oslo,2024-01-05,0.1,web
Oslo,2024-01-20,0.2,shop
Bern,2024-03-01,9007199254740993.25,web
bern,2024-03-31,-4,
,2024-04-01,,web
`;
const [sales, mixed] = [viewOf('sales'), viewOf('mixed')];
// Too many rows for a whole profile. One in a hundred is "late", and none of those is among the first.
const large =
  script(`USE large; SELECT n, CASE WHEN n >= 247500 THEN 'late' WHEN n % 500 == 0 THEN 'some' WHEN n % 7 != 0 THEN to_string(n) END AS word,
  to_string(n) AS unique_text, n % 10 AS digit, n % 977 AS other, (n % 9973 - 5000) * 0.01 AS signed;`);

beforeAll(async () => {
  await app.import('sales', SALES);
  const rows = Array.from({ length: 500 }, (_, n) => [
    n * 3 - 100,
    (n * 0.07).toFixed(2),
    new Date(n * 3e8).toISOString().slice(0, 10),
    n % 5 ? ['w0', 'w1', 'W1'][n % 3] : '',
  ]);
  await app.import('mixed', `n,price,day,word\n${rows.join('\n')}\n`);
  await app.import('large', `n\n${Array.from({ length: 250_000 }, (_, n) => n).join('\n')}\n`);
});

describe('a profile', () => {
  test.each(['n', 'price', 'day', 'word'])(
    'of %s has bars whose filters select the rows that they count',
    async (column) => {
      const profile = await app.call('rows.profile', { view: mixed, column });
      expect(profile).toMatchObject(
        column === 'word'
          ? { chart: 'top-values', nullCount: 100, distinctCount: 3, min: 'w0' }
          : { chart: 'histogram', distinctCount: 500 },
      );
      expect(profile.bars.reduce((sum, bar) => sum + bar.count, profile.nullCount)).toBe(500);
      for (const bar of profile.bars) expect(await count(mixed, bar.filters)).toBe(bar.count);
    },
  );

  test('lists the commonest values first, and those that tie in order', async () => {
    await app.import('ties', 'n,word\n1,z\n2,b\n3,z\n4,a\n5,y\n6,y\n7,z\n');
    const { bars } = await app.call('rows.profile', { view: viewOf('ties'), column: 'word' });
    expect(bars.map((bar) => `${bar.label}${bar.count}`)).toEqual(['z3', 'y2', 'a1', 'b1']);
  });

  test('that is brief finds every common value, wherever it lies, with its exact count', async () => {
    const brief = (column) => app.call('rows.profile', { view: large, column, brief: true });
    const [word, whole] = [await brief('word'), await app.call('rows.profile', { view: large, column: 'word' })];
    expect(pick(word.bars, 'label', 'count')).toEqual([
      ['late', 2500],
      ['some', 495],
    ]);
    expect(word).toMatchObject({ rowCount: 250_000, nullCount: whole.nullCount, distinctCount: null });
    expect((await brief('unique_text')).bars).toEqual([]);
    for (const column of ['n', 'signed']) {
      const exact = await app.call('rows.profile', { view: large, column });
      expect(await brief(column)).toEqual({ ...exact, distinctCount: null });
    }
    const few = { ...large, filters: [{ column: 'n', operator: 'less', value: '30' }] };
    expect(await app.call('rows.profile', { view: few, column: 'digit', brief: true })).toMatchObject({
      rowCount: 30,
      distinctCount: 10,
    });
  });

  test('tells values that do not fit the type from missing ones, also after an edit and in a script', async () => {
    await app.import('sizes', 'id,size\n1,5\n2,large\n3,\n4,n/a\n5,7\n6,?x\n');
    await app.call('dataset.alter', {
      dataset: 'sizes',
      change: { kind: 'type', attribute: 'size', type: 'integer', allowMisfits: true },
    });
    await app.call('rows.edit', {
      dataset: 'sizes',
      updates: [
        {
          row: { key: (await app.page(viewOf('sizes'), { rowKeys: true })).rows[1].at(-1) },
          values: [{ attribute: 'id', text: '20' }],
        },
      ],
    });
    for (const view of [viewOf('sizes'), script('USE sizes; DISTINCT BY id; ORDER BY id DESC; LIMIT 10;')]) {
      expect(await app.call('rows.profile', { view, column: 'size' })).toMatchObject({ nullCount: 4, failingCount: 2 });
      const ids = async (operator) =>
        pick(await app.rows({ ...view, filters: [{ column: 'size', operator }] }), 'id').sort();
      expect([await ids('is-failing'), await ids('is-missing')]).toEqual([
        [20, 6],
        [3, 4],
      ]);
    }
    for (const text of [
      'USE sales; LEFT JOIN WITH sizes AS s ON s.id == 6;',
      'USE sizes; GROUP count(*) AS n BY size;',
      'USE sizes; DISTINCT;',
    ])
      expect((await app.call('rows.profile', { view: script(text), column: 'size' })).nullCount).toBeGreaterThan(0);
  });
});

test('a typed filter ignores case, and reads numbers as the grid shows them', async () => {
  const matching = (column, operator, value, more = {}) => count(sales, [{ column, operator, value, ...more }]);
  expect(await matching('city', 'equals', 'BERN')).toBe(2);
  expect(await matching('city', 'not-equals', 'BERN')).toBe(3);
  expect(await matching('city', 'equals', 'Bern', { matchCase: true })).toBe(1);
  expect(await matching('amount', 'greater', '4,500')).toBe(1);
  await expect(matching('amount', 'greater', '4,5')).rejects.toThrow('"4,5" is not');
  expect(await count({ ...sales, search: '0.10' })).toBe(1);
});

test('totals are exact, over all rows or those in a window of their order', async () => {
  const totals = (view, offset, limit) => app.call('rows.totals', { view, columns: ['amount', 'city'], offset, limit });
  expect(await totals(sales, 0, 5)).toEqual([
    { count: 4, sum: '9007199254740989.55' },
    { count: 4, sum: null },
  ]);
  expect((await totals(sales, 0, 2))[0]).toEqual({ count: 2, sum: '0.30' });
  expect((await totals({ ...sales, sort: [{ column: 'amount', descending: true }] }, 2, 2))[0].sum).toBe('-3.90');
  expect((await totals(script('USE sales; UNION ALL WITH sales;'), 3, 3))[0]).toEqual({ count: 2, sum: '-3.90' });
});

test('a number has the unit of its attribute under any name, and a calculation has none', async () => {
  await app.tag('sales', 'unit', 'EUR', 'amount');
  const { columns } = await app.page('USE sales; SELECT amount AS paid, amount * 100 AS cents, city;');
  expect(pick(columns, 'unit')).toEqual(['EUR', undefined, undefined]);
});

describe('a chart', () => {
  const draw = (chart, view = sales) => app.call('rows.chart', { view, chart });
  const day = (time) => new Date(time).toISOString().slice(0, 10);
  const counted = ({ points }) => points.reduce((sum, point) => sum + point.count, 0);

  test('of bars has exact totals, the largest first', async () => {
    const { categories, points, rowCount } = await draw({ kind: 'bars', x: 'city', y: 'amount' });
    expect([categories, pick(points, 'exact'), rowCount]).toEqual([
      ['Bern', 'Oslo', 'bern'],
      ['9007199254740993.25', '0.30', '-4.00'],
      5,
    ]);
    const means = await draw({ kind: 'bars', x: 'city', y: 'amount', aggregate: 'mean', series: 'kind' });
    expect([means.points[1].y, means.series]).toEqual([0.15, []]);
  });

  test('has a series for null, and one for all the rarer values together', async () => {
    const { series, categories, points } = await draw({ kind: 'bars', x: 'city', series: 'kind' });
    expect(points.map((point) => `${series[point.series]} ${categories[point.x]}`).sort()).toEqual([
      'null bern',
      'shop Oslo',
      'web Bern',
      'web Oslo',
      'web null',
    ]);
    const many = await draw({ kind: 'bars', x: 'other', series: 'digit' }, large);
    expect([many.categories.length, many.categoryCount, new Set(pick(many.points, 'series')).size]).toEqual([
      30, 977, 9,
    ]);
  });

  test('groups dates by the period that is asked for, or by one that suits their range', async () => {
    const { points } = await draw({ kind: 'lines', x: 'day', period: 'quarter' });
    expect(points.map(({ x, y }) => [day(x), y])).toEqual([
      ['2024-01-01', 4],
      ['2024-04-01', 1],
    ]);
    expect((await draw({ kind: 'lines', x: 'day' })).period).toBe('day');
    expect((await draw({ kind: 'bars', x: 'day' }, mixed)).period).toBe('month');
  });

  test('of few rows has each in its place, and of many has few points that count them all', async () => {
    const few = await draw({ kind: 'scatter', x: 'day', y: 'amount' });
    expect([few.isBinned, day(few.points[0].x), few.points[0].y, counted(few)]).toEqual([false, '2024-01-05', 0.1, 4]);
    expect(await draw({ kind: 'lines', x: 'digit' }, large)).toMatchObject({
      isBinned: false,
      points: Array.from({ length: 10 }, (_, x) => ({ x, y: 25_000 })),
    });
    for (const chart of [{ kind: 'scatter', y: 'other' }, { kind: 'lines', y: 'other' }, { kind: 'histogram' }]) {
      const data = await draw({ ...chart, x: 'n' }, large);
      expect(counted(data)).toBe(250_000);
      expect(data.points.length).toBeLessThan(3_100);
    }
  });

  test('follows the filters, and draws what it can of no rows, one value and infinity', async () => {
    const none = { ...sales, filters: [{ column: 'kind', operator: 'equals', value: 'post' }] };
    const odd = script("USE sales; SELECT 1 AS one, CASE WHEN kind == 'shop' THEN 1e308 * 10 ELSE 2e0 END AS huge;");
    for (const kind of ['bars', 'lines', 'scatter', 'histogram']) {
      expect((await draw({ kind, x: 'day', y: 'amount', series: 'city' }, none)).points).toEqual([]);
      expect(counted(await draw({ kind, x: 'one', y: 'huge' }, odd))).toBe(kind === 'histogram' ? 5 : 4);
    }
    await expect(draw({ kind: 'histogram', x: 'city' })).rejects.toThrow('needs numbers or dates');
    await expect(draw({ kind: 'bars', x: 'day', y: 'city' })).rejects.toThrow('"city" does not hold numbers');
  });

  test('is saved with its query', async () => {
    const query = { name: 'q', script: 'USE sales;', builder: null, chart: { kind: 'bars', x: 'city' } };
    await app.call('query.save', { query });
    expect(await app.call('query.list')).toEqual([query]);
  });

  test('is exported at the level of its own columns and of what chose its rows, and logged', async () => {
    await app.tag('sales', 'privacy', 'P1');
    await app.tag('sales', 'privacy', 'P4', 'amount');
    const [path, chart, image] = [
      join(app.root, 'c.svg'),
      { kind: 'bars', x: 'city' },
      new TextEncoder().encode('<svg/>'),
    ];
    const levelOf = async (view) => (await app.call('export.chart', { view, chart, path, image })).level;
    expect(await levelOf(sales)).toBe('P1');
    expect(await levelOf({ ...sales, search: '0.2' })).toBe('P4');
    expect(await levelOf({ ...sales, filters: [{ column: 'amount', operator: 'less', value: '0' }] })).toBe('P4');
    expect(readFileSync(path, 'utf8')).toBe('<svg/>');
    const { events } = await app.call('audit.list', { kind: 'export' });
    expect(events[0].summary).toMatch(/^Exported 1 row of "sales" to .*c\.svg as a chart, up to P4/);
    await expect(app.call('export.chart', { view: sales, chart, path: `${path}.exe`, image })).rejects.toThrow(
      '.png or .svg',
    );
  });
});

test('a value that breaks a rule about its column alone is failing', async () => {
  await app.import('ruled', 'id,low,high\n1,5,9\n2,-1,9\n3,,9\n4,7,1\n5,2,\n');
  for (const expression of ['low >= 0', 'low <= high', 'high IS NOT NULL'])
    await app.call('rule.save', {
      rule: { name: expression, dataset: 'ruled', test: { kind: 'require', expression } },
    });
  const view = viewOf('ruled');
  const qualityOf = async (column) => {
    const { failingCount, missingCount } = await app.call('rows.profile', { view, column });
    const ids = async (operator) => pick(await app.rows({ ...view, filters: [{ column, operator }] }), 'id').join('');
    return [await ids('is-valid'), await ids('is-missing'), missingCount, await ids('is-failing'), failingCount];
  };
  expect(await qualityOf('low')).toEqual(['145', '3', 1, '2', 1]);
  expect(await qualityOf('high')).toEqual(['1234', '', 0, '5', 1]);
});

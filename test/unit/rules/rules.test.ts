import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { suggestRules } from '#shared/features/rule-suggestions.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { component, folderApp } from '../read-components/folder.ts';

const ORDERS = 'id,shop,amount,day\n1,a,10,2025-01-05\n2,b,-3,2025-02-01\n2,z,,2025-03-01\n,,7,\n,a,0,2025-01-09\n';
const eachRow = (expression) => ({ kind: 'require', expression });

function withRules(app, dataset) {
  return {
    ...app,
    add: (name, test, rest = {}) => app.call('rule.save', { rule: { name, dataset, test, ...rest } }),
    states: async (command = 'rule.check') =>
      Object.fromEntries((await app.call(command)).map(({ name, state, counts }) => [name, [state, counts?.failing]])),
    failures: (rule) => app.rows({ source: { kind: 'failing rows', rule } }),
    async actAs(clearance) {
      await app.call('user.save', { name: clearance, role: 'curator', clearance, isNew: true });
      await app.reopen(clearance);
    },
  };
}

async function shop() {
  const app = withRules(testApp(), 'orders');
  await app.import('orders.csv', ORDERS, { dataset: 'orders' });
  await app.import('shops', 'code,city\na,Oslo\nb,Rome\n,Bern\n');
  return app;
}

test('each kind of rule counts its failures, and nulls pass', async () => {
  const app = await shop();
  await app.add('positive', eachRow('amount > 0'));
  await app.add('filled', eachRow('amount IS NOT NULL'), { warn: true });
  await app.add('one id', { kind: 'unique', attributes: ['id'] });
  await app.add('one pair', { kind: 'unique', attributes: ['id', 'shop'] });
  await app.add('known', { kind: 'found-in', attribute: 'shop', dataset: 'shops', as: 'code' });
  await app.add('balance', { kind: 'overall', expression: 'sum(amount) == 14' });
  await app.add('mean', { kind: 'overall', expression: 'avg(amount) > 4' });
  await app.add('enough', { kind: 'row-count', min: 6 });
  expect(await app.states()).toEqual({
    positive: ['failed', 2],
    filled: ['warned', 1],
    'one id': ['failed', 2],
    'one pair': ['passed', 0],
    known: ['failed', 1],
    balance: ['passed', undefined],
    mean: ['failed', undefined],
    enough: ['failed', undefined],
  });
  expect(pick(await app.failures('positive'), '_source_row', 'amount')).toEqual([
    [2, -3],
    [5, 0],
  ]);
  expect(pick(await app.failures('one id'), '_source_row')).toEqual([2, 3]);
  expect(await app.failures('known')).toMatchObject([{ _source_uri: expect.stringMatching(/orders.csv$/), shop: 'z' }]);
  await expect(app.failures('enough')).rejects.toThrow('as a whole');
});

test('a result lasts until its rule, its rows or those that it looks in change', async () => {
  const app = await shop();
  await app.add('known', { kind: 'found-in', attribute: 'shop', dataset: 'shops', as: 'code' });
  await app.add('positive', eachRow('amount > 0'));
  await app.states();
  await app.reopen();
  await app.import('shops', 'code,city\nz,Cork\n', { mode: 'append' });
  expect(await app.states('rule.list')).toEqual({ known: ['unchecked', undefined], positive: ['failed', 2] });
  expect((await app.states()).known).toEqual(['passed', 0]);
  await app.call('rows.edit', { dataset: 'orders', deletes: [{ key: '1:1' }] });
  expect((await app.states('rule.list')).positive[0]).toBe('unchecked');
  expect((await app.states()).positive).toEqual(['failed', 1]);
});

test('a rule on an output follows a column that its project renames, and no other', async () => {
  const app = withRules(await shop(), 'p_unified_dataset');
  await app.call('project.create', { name: 'p', inputs: ['orders'] });
  await app.run('p', '');
  await app.add('positive', eachRow('amount > 0'));
  const rule = async () => pick(await app.call('rule.list'), 'definition', 'counts')[0];
  const naming = (name) => [{ test: eachRow(`${name} > 0`) }, { failing: 2 }];
  await app.call('project.renameAttribute', { project: 'p', unified: 'amount', name: 'net' });
  await app.run('p', '');
  expect(await rule()).toMatchObject(naming('net'));
  await app.run('p', 'RENAME net TO paid; SELECT *, paid + 1 AS more;');
  expect(await rule()).toMatchObject(naming('paid'));
  await app.run('p', 'SELECT id, net * 2 AS twice;');
  expect(await app.states()).toEqual({ positive: ['failed', undefined] });
});

test.each(['clusters', 'golden_records'])('a rule and a saved export of %s follow a renamed column', async (role) => {
  const dataset = `p_${role}`;
  const app = withRules(await shop(), dataset);
  await app.call('project.create', { name: 'p', kind: 'mastering', inputs: ['orders'] });
  await app.run('p', '');
  await app.add('small', eachRow('amount < 99'));
  const [path, tables] = [join(app.root, 'out.csv'), [{ source: { kind: 'dataset', dataset }, without: ['amount'] }]];
  await app.call('export.save', { definition: { name: 'out', path, tables } });
  await app.call('project.renameAttribute', { project: 'p', unified: 'amount', name: 'net' });
  for (const [script, name] of [
    ['', 'net'],
    ['RENAME net TO paid;', 'paid'],
  ]) {
    await app.run('p', script);
    expect(await app.call('rule.list')).toMatchObject([
      { definition: { test: eachRow(`${name} < 99`) }, state: 'passed' },
    ]);
    await app.call('export.runSaved', { name: 'out' });
    expect(readFileSync(path, 'utf8')).not.toContain(name);
  }
});

test('rules follow renames, and one whose attribute has gone fails', async () => {
  const app = await shop();
  await app.add('small', eachRow("amount BETWEEN 0 AND 9 OR shop == 'amount'"));
  await app.add('known', { kind: 'found-in', attribute: 'shop', dataset: 'shops', as: 'code' });
  const before = await app.states();
  const alter = (dataset, change) => app.call('dataset.alter', { dataset, change });
  await alter('orders', { kind: 'rename', attribute: 'amount', name: 'net total' });
  await alter('orders', { kind: 'rename', attribute: 'shop', name: 'amount' });
  await alter('shops', { kind: 'rename', attribute: 'code', name: 'key' });
  await app.call('dataset.rename', { dataset: 'shops', name: 'stores' });
  await app.call('dataset.rename', { dataset: 'orders', name: 'sales' });
  expect(await app.states()).toEqual(before);
  expect((await app.call('rule.list')).map(({ definition }) => definition.test)).toEqual([
    eachRow(`"net total" BETWEEN 0 AND 9 OR amount == 'amount'`),
    { kind: 'found-in', attribute: 'amount', dataset: 'stores', as: 'key' },
  ]);
  await app.call('dataset.delete', { datasets: ['stores'] });
  expect((await app.call('rule.check'))[1]).toMatchObject({
    state: 'failed',
    message: expect.stringContaining('no dataset'),
  });
});

test('a rule tied to a property holds for attributes that get it later', async () => {
  const app = await shop();
  await app.add('address', eachRow("contains(value, '@')"), {
    dataset: undefined,
    property: { key: 'type', value: 'email' },
  });
  expect(await app.call('rule.check')).toEqual([]);
  await app.import('a', 'home,work\nx@y,none\nx@y,x@z\n');
  await app.import('b', 'mail\nx@y\nbad\n');
  for (const [dataset, attribute] of [
    ['a', 'home'],
    ['a', 'work'],
    ['b', 'mail'],
  ])
    await app.tag(dataset, 'type', 'email', attribute);
  expect((await app.call('rule.check')).map(({ dataset, counts }) => [dataset, counts.failing])).toEqual([
    ['a', 1],
    ['b', 1],
  ]);
  expect(pick(await app.failures('address'), 'dataset', '_source_row')).toEqual([
    ['a', 1],
    ['b', 2],
  ]);
});

test('an import or a run checks what it wrote, and a failure does not undo it', async () => {
  const app = await shop();
  await app.call('project.create', { name: 'p', inputs: ['orders'] });
  await app.run('p', '');
  await app.add('steady', { kind: 'row-change', percent: 10 });
  await app.add('positive', eachRow('amount >= 0'), { dataset: 'p_unified_dataset' });
  const [{ notes }] = await app.import('more.csv', 'id,shop,amount,day\n9,a,-1,\n', {
    dataset: 'orders',
    mode: 'append',
  });
  expect(notes).toContain('The rule "steady" failed. The row count went from 5 to 6 (+20%).');
  await expect(app.run('p', '')).rejects.toThrow('"p" is blocked');
  const { findings } = await app.call('project.run', { project: 'p', force: true });
  expect(pick(findings, 'message')).toEqual(['The rule "positive" failed. 2 of 6 rows fail.']);
  const places = pick(await app.failures('positive'), '_source_uri', '_source_row');
  expect(places.map(([uri, record]) => [uri.split('/').at(-1), record])).toEqual([
    ['orders.csv', 2],
    ['more.csv', 1],
  ]);
});

test('a rule that cannot be evaluated fails alone', async () => {
  const app = await shop();
  await app.add('huge', eachRow('amount * 2000000000 * 2000000000 * 2000000000 > id'));
  await app.add('any', eachRow('amount > -9'));
  expect(await app.states()).toEqual({ huge: ['failed', undefined], any: ['passed', 0] });
});

test.each([
  [eachRow('amont > 0'), 'no column named "amont"'],
  [eachRow('amount'), 'true or false'],
  [eachRow('amount > 0; DROP id'), 'the end of the expression'],
  [eachRow(''), 'Expected'],
  [eachRow("matches('(', shop)"), 'never closed'],
  [{ kind: 'unique', attributes: ['nope'] }, 'no attribute named "nope"'],
  [{ kind: 'found-in', attribute: 'shop', dataset: 'shop', as: 'code' }, 'no dataset named "shop"'],
  [{ kind: 'row-count', min: 3, max: 2 }, 'in that order'],
])('%j is refused', async (given, message) => {
  const app = await shop();
  await expect(app.add('r', given)).rejects.toThrow(message);
  expect(await app.call('rule.list')).toEqual([]);
});

test('suggested rules hold for the column that they came from', async () => {
  const app = withRules(testApp(), 't');
  const rows = Array.from({ length: 9 }, (_, n) => `${n},it's ${n % 2},u${n}@x.org,${n % 4}.50,2020-01-0${n + 1}`);
  await app.import('t', `id,the kind,mail,price,day\n${rows.join('\n')}\n`);
  for (const attribute of ['id', 'the kind', 'mail', 'price', 'day'])
    for (const { name, test: given } of suggestRules(
      attribute,
      await app.call('rows.profile', { view: { source: { kind: 'dataset', dataset: 't' } }, column: attribute }),
    ))
      await app.add(name, given);
  const states = await app.states();
  expect(new Set(Object.values(states).map(([state]) => state))).toEqual(new Set(['passed']));
  expect(Object.keys(states)).toEqual(
    expect.arrayContaining([
      'id is unique',
      'the kind is a known value',
      'mail is an email address',
      'price is in range',
      'day is not in the future',
    ]),
  );
});

test('constants, counts and rows are as private as the attributes that a rule reads', async () => {
  const app = await shop();
  await app.tag('orders', 'privacy', 'P1');
  await app.tag('orders', 'privacy', 'P3', 'amount');
  await app.add('secret', eachRow('amount > 0'));
  await app.add('open', eachRow('id != 2'));
  await app.states();
  await app.actAs('P1');
  const [secret, open] = await app.call('rule.list');
  expect(secret).toMatchObject({ state: 'failed', definition: null, counts: null, message: 'It does not hold.' });
  expect(open.counts).toEqual({ passing: 3, failing: 2 });
  expect(Object.keys((await app.failures('open'))[0])).not.toContain('amount');
  for (const attempt of [
    () => app.failures('secret'),
    () => app.add('guess', eachRow('amount != 7')),
    () => app.add('guess', eachRow("contains(_raw_source_json, '7')")),
    () => app.add('guess', { kind: 'found-in', attribute: 'shop', dataset: 'shops', as: 'code' }),
    () => app.add('guess', eachRow('value != 7'), { dataset: undefined, property: { key: 'privacy', value: 'P3' } }),
    () => app.call('rule.delete', { rule: 'secret' }),
  ])
    await expect(attempt()).rejects.toMatchObject({ failure: { code: 'forbidden' } });
});

test('rules travel in a definition file, also to an output that is yet to be written', async () => {
  const [app, copy] = [await shop(), await shop()];
  await app.call('project.create', { name: 'p', inputs: ['orders'] });
  await app.run('p', 'SELECT *, amount * 2 AS twice;');
  await app.tag('orders', 'type', 'code', 'shop');
  await app.add('one id', { kind: 'unique', attributes: ['id'] }, { warn: true });
  await app.add('short', eachRow('length(value) == 1'), {
    dataset: undefined,
    property: { key: 'type', value: 'code' },
  });
  const output = { dataset: 'p_unified_dataset' };
  await app.add('small', eachRow('twice < 15'), output);
  await app.add('known', { kind: 'found-in', attribute: 'shop', dataset: 'shops', as: 'code' }, output);
  await app.add('some', { kind: 'row-count', min: 1 }, output);
  await app.add('steady', { kind: 'row-change', percent: 2.5 }, output);
  const text = await app.call('project.export', { project: 'p' });
  await copy.call('project.apply', { text });
  expect(await copy.call('project.export', { project: 'p' })).toBe(text);
  await copy.call('project.run', { project: 'p' });
  expect(await copy.states()).toEqual(await app.states());
  expect((await copy.call('project.apply', { text })).outcome).toBe('unchanged');

  await expect(copy.call('project.apply', { text: text.replace('twice < 15', 'twice <') })).rejects.toThrow(
    /^Line \d+: Expected/,
  );
  await copy.call('project.apply', { text: text.replace(/ {2}- name: small\n.*\n/, '') });
  expect(Object.keys(await copy.states())).not.toContain('small');
  await app.actAs('P1');
  expect(await app.call('project.export', { project: 'p' })).not.toContain('twice < 15');
});

describe('a read component', () => {
  async function refused() {
    const app = withRules(await folderApp({ 'a.csv': 'id,n,day\n1,10,2025-01-01\n2,20,2025-01-02\n' }), 'visits');
    await app.read(component('', 'tests: { columns: { id: [unique] } }'));
    await app.add('positive', eachRow('n > 0'));
    app.put('b.csv', 'id,n,day,note\n3,5,2025-02-01,fine\n2,-7,2025-02-02,HUSH\n');
    await expect(app.read()).rejects.toThrow('"positive" failed. 1 of 4 rows fails. See record 2 of b.csv.');
    return app;
  }
  const segments = (app) => readdirSync(join(app.folder, 'segments')).length;

  test('keeps the rows that it was refused for, until a refresh succeeds', async () => {
    const app = await refused();
    await app.reopen();
    expect(await app.select()).toHaveLength(2);
    expect(await app.states()).toEqual({ 'id.unique': ['failed', 2], positive: ['failed', 1] });
    expect(await app.failures('positive')).toEqual([
      { _source_uri: expect.stringMatching(/b.csv$/), _source_row: 2, id: 2, n: -7, day: '2025-02-02', note: 'HUSH' },
    ]);
    const [view, path] = [
      { source: { kind: 'failing rows', rule: 'id.unique' }, columns: ['n'] },
      join(app.root, 'bad.csv'),
    ];
    await app.call('export.run', { view, path });
    expect(readFileSync(path, 'utf8').split(/\s+/)).toEqual(['n', '20', '-7', '']);
    expect((await app.call('workspace.check')).problems).toEqual([]);
    app.remove('b.csv');
    await app.read();
    expect(await app.states('rule.list')).toEqual({ 'id.unique': ['passed', 0], positive: ['passed', 0] });
    await app.reopen();
    expect(segments(app)).toBe(1);
  });

  test('shows refused rows through the gate, with a new column unclassified', async () => {
    const app = await refused();
    await app.tag('visits', 'privacy', 'P1');
    await app.tag('visits', 'privacy', 'P3', 'n');
    await app.actAs('P2');
    expect(Object.keys((await app.failures('id.unique'))[0])).toEqual(['_source_uri', '_source_row', 'id', 'day']);
    await expect(app.failures('positive')).rejects.toMatchObject({ failure: { code: 'forbidden' } });
  });

  test('loses refused rows to an erase or a purge', async () => {
    const [erased, purged] = [await refused(), await refused()];
    expect(segments(erased)).toBe(3);
    await erased.call('history.erase', { dataset: 'visits' });
    expect(segments(erased)).toBe(1);
    await expect(erased.failures('positive')).rejects.toThrow('No rows are kept');
    expect((await erased.states('rule.list')).positive[0]).toBe('failed');
    const { ids } = await purged.call('dataset.delete', { datasets: ['visits'] });
    await purged.call('deleted.purge', { items: [{ kind: 'dataset', id: ids[0] }] });
    expect(segments(purged)).toBe(0);
  });

  test('shows the rows that made a column text', async () => {
    const app = withRules(await folderApp({ 'a.csv': 'n;day\n1.234,50;31/01/2025\n2,25;01/02/2025\n' }), 'visits');
    await app.read(component('', 'tests: { columns: { n: [greater_than: { value: 0 }] } }'));
    await app.add('recent', eachRow('year(day) > 2020'));
    app.put('b.csv', 'n;day\n3;soon\nabout 4;2025-03-01\n;2025-03-02\n');
    await expect(app.read()).rejects.toThrow('"n" has become text, because of 1 row. See record 2 of b.csv.');
    expect(pick(await app.failures('n.greater_than'), 'n')).toEqual(['about 4']);
    expect(pick(await app.failures('recent'), 'day')).toEqual(['soon']);
  });

  test('is refused when its row count moves too far', async () => {
    const app = withRules(await folderApp({ 'a.csv': 'n\n1\n2\n3\n', 'b.csv': 'n\n4\n' }), 'visits');
    await app.read(component());
    await app.add('steady', { kind: 'row-change', percent: 25 });
    app.remove('b.csv');
    expect((await app.read()).rowCount).toBe(3);
    app.put('a.csv', 'n\n1\n');
    await expect(app.read()).rejects.toThrow('went from 3 to 1 (-66.7%)');
  });

  test.each([
    ['n: [not_null]', 1],
    ['word: [not_empty]', 1],
    ['n: [in_range: { min: +1., max: 2.5 }]', 1],
    ['n: [greater_than: { value: 1 }]', 1],
    ['n: [less_than_or_equal: { value: 1e0 }]', 1],
    ['n: [in_set: { values: [1, 2] }]', 1],
    ['word: [in_set: { values: ["it\'s"] }]', 1],
    ['day: [in_set: { values: [2025-01-01] }]', 2],
    ['word: [substring_match: { substring: "\'" }]', 1],
    ['day: [date_in_range: { min: 2025-01-02 }]', 1],
    ['day: [date_in_range: { min: "2025-01-02T08:00:00Z" }]', 2],
    ['at: [date_in_range: { max: 2025-01-02 }]', 2],
    ['at: [less_than: { value: "2025-01-02T10:00:00+02:00" }]', 1],
    ['n: [mean_in_range: { min: 2.1 }]', 'It found 2.'],
    ['n: [stddev_in_range: { max: 1 }]', 'It found 1.41'],
    ['word: [count_distinct_equal: { count: 3 }]', 'It found 2.'],
  ])('fails the test %s', async (tests, said) => {
    const rows = [
      "1,it's,2025-01-01,2025-01-01T07:00:00Z",
      '3,b,2025-01-02,2025-01-02T07:00:00Z',
      ',,2025-01-03,2025-01-03T07:00:00Z',
    ];
    const app = await folderApp({ 'a.csv': `n,word,day,at\n${rows.join('\n')}\n` });
    await expect(app.read(component('', `tests: { columns: { ${tests} } }`))).rejects.toThrow(
      typeof said === 'number' ? `${said} of 3 rows` : said,
    );
  });
});

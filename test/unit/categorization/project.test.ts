import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const SPEND = `id,text,amount,label
1,printer paper a4,10.10,Paper
2,copy paper ream,20.20, paper
3,recycled paper box,1.05,Paper
4,flight to Oslo,300,Flights
5,return flight Rome,200,FLIGHTS
6,flight change fee,50,Flights
7,"paper, glossy",0.65,
8,"night ""flight""\tto\nBern",100,"  "
9,stapler,5,
`;

async function spend(settings = { labelAttribute: 'label' }, text = SPEND) {
  const app = testApp();
  await app.import('spend', text, { key: ['id'] });
  await app.call('project.create', {
    name: 'p',
    kind: 'categorization',
    inputs: ['spend'],
    settings: { ignore: ['id', 'amount'], ...settings },
  });
  const call = (name, input = {}) => app.call(name, { project: 'p', ...input });
  const output = () => app.rows('USE p_categories;');
  return {
    app,
    call,
    output,
    run: async () => pick((await call('project.run')).findings, 'message').join('\n'),
    categories: async () => pick(await output(), 'predicted_category'),
    change: (change) => call('taxonomy.change', { change }),
    async label(id, category) {
      const [row] = await app.rows(`USE p_unified_dataset; FILTER id == ${id};`);
      await call('categories.label', { labels: [{ id: row.tamr_id, category }] });
    },
  };
}

test('labelled rows are verified in their commonest spelling, and the rest are predicted, the least sure reviewed first', async () => {
  const { run, output, call } = await spend();
  await run();
  const rows = await output();
  expect(pick(rows.slice(0, 8), 'predicted_category').join()).toBe(
    'Paper,Paper,Paper,Flights,Flights,Flights,Paper,Flights',
  );
  expect(pick(rows, 'confidence').map((confidence) => confidence === 1)).toEqual([
    ...Array(6).fill(true),
    false,
    false,
    false,
  ]);
  const { records, count, attributes } = await call('categories.review', { limit: 2 });
  expect([count, attributes, records[0].values[1]]).toEqual([3, ['id', 'text', 'amount', 'label'], 'stapler']);
  expect(records[0].suggestions[0]).toEqual({ category: rows[8].predicted_category, confidence: rows[8].confidence });
  const found = await call('categories.review', { limit: 5, category: 'flights', search: 'BERN' });
  expect(found.records.map(({ values }) => values[0])).toEqual(['8']);
});

test('hand labels win over the attribute and the model, and survive new data', async () => {
  const { app, run, label, output, call } = await spend();
  await run();
  await label(1, 'flights');
  await label(7, 'Photo');
  expect(pick((await call('project.describe')).outOfDate, 'message')).toEqual(['The hand labels changed.']);
  await app.import('spend', 'id,text\n0,glossy prints\n7,matt paper\n', { mode: 'upsert' });
  await run();
  const stateOf = async (id) =>
    pick(
      (await output()).filter((row) => row.id === id),
      'predicted_category',
      'confidence',
    )[0];
  expect([await stateOf(1), await stateOf(7)]).toEqual([
    ['Flights', 1],
    ['Photo', 1],
  ]);
  await label(1, null);
  await run();
  expect(await stateOf(1)).toEqual(['Paper', 1]);
  await expect(call('categories.label', { labels: [{ id: 'nope', category: 'Paper' }] })).rejects.toThrow(
    'No row has the tamr_id "nope"',
  );
});

test('too few labels get a message that says what is needed, and the rows can then be labelled', async () => {
  const { run, label, categories } = await spend({ ignore: ['id', 'amount', 'label'] });
  await expect(run()).rejects.toThrow('at least 2 categories, best 5 or more in each, but no row has a label');
  await label(1, 'Paper');
  await expect(run()).rejects.toThrow('the 1 label is in one');
  await label(4, 'Flights');
  expect(await run()).toContain('2 of the 2 labelled categories have fewer than 5 examples');
  expect((await categories()).slice(0, 6).join()).toBe('Paper,Paper,Paper,Flights,Flights,Flights');
});

test('an attribute that only labelled rows have is not learnt from', async () => {
  const text =
    'id,amount,code,text,label\n1,1,A,red apple,Fruit\n2,1,A,green apple,Fruit\n3,1,B,red car,Car\n4,1,B,old car,Car\n5,1,,apple,\n';
  const { run, call } = await spend(undefined, text);
  expect(await run()).toContain('Left out "code"');
  expect((await call('categories.totals')).learntFrom).toEqual(['text']);
});

describe('with a taxonomy', () => {
  const paths = ['Office > Paper', 'Office > Other', 'Travel > Flights', 'Travel > Other'];

  test('a leaf under two parents needs its path, and totals roll up exactly', async () => {
    const { run, change, label, call, categories } = await spend(
      undefined,
      `${SPEND}10,taxi,1,Other\n11,hotel,2,travel > other\n12,x,0,Food\n`,
    );
    await change({ kind: 'replace', paths });
    expect(await run()).toContain('The labels of 2 rows were not used');
    expect(pick((await call('taxonomy.get')).unusedLabels, 'label', 'isAmbiguous')).toEqual([
      ['Food', false],
      ['Other', true],
    ]);
    await expect(label(9, 'other')).rejects.toThrow('is the name of "Office > Other" and "Travel > Other"');
    await expect(label(9, 'Staples')).rejects.toThrow('There is no category named "Staples"');
    for (const id of [9, 12]) await label(id, 'Office > Other');
    await label(10, 'Travel');
    const totals = await call('categories.totals', { total: 'amount' });
    expect(
      totals.categories.map(({ path, verified, predicted, total }) => [path, verified, predicted, Number(total)]),
    ).toEqual([
      ['Office', 5, 1, 37],
      ['Office > Paper', 3, 1, 32],
      ['Office > Other', 2, 0, 5],
      ['Travel', 5, 1, 653],
      ['Travel > Flights', 3, 1, 650],
      ['Travel > Other', 1, 0, 2],
    ]);
    expect([totals.all.tested, totals.uncategorized]).toEqual([7, 0]);
    expect((await categories())[10]).toBe('Travel > Other');
  });

  test('labels follow a category that is renamed, moved or merged, and return with one that was removed', async () => {
    const { run, change, label, call, categories } = await spend();
    await run();
    await label(9, 'Staples');
    await change({ kind: 'rename', path: 'Paper', to: 'Office > Sheets' });
    await change({ kind: 'rename', path: 'Staples', to: 'office > sheets' });
    await change({ kind: 'rename', path: 'Office', to: 'Supplies' });
    expect((await call('taxonomy.get')).paths).toEqual(['Flights', 'Supplies', 'Supplies > Sheets']);
    await expect(change({ kind: 'add', paths: ['Paper'] })).rejects.toThrow('former name of "Supplies > Sheets"');
    await expect(change({ kind: 'rename', path: 'Supplies', to: 'Supplies > More' })).rejects.toThrow('under itself');
    const { before } = await change({ kind: 'remove', path: 'Supplies' });
    expect((await call('categories.totals')).all.verified).toBe(3);
    await change({ kind: 'restore', categories: before });
    await run();
    const found = await categories();
    expect([found[0], found[6], found[8]]).toEqual(Array(3).fill('Supplies > Sheets'));
  });
});

describe('privacy', () => {
  async function tagged(attribute) {
    const project = await spend();
    await project.app.tag('spend', 'privacy', 'P1');
    await project.app.tag('spend', 'privacy', 'P3', attribute);
    await project.app.call('user.save', { name: 'ann', role: 'curator', clearance: 'P1', isNew: true });
    await project.run();
    return project;
  }

  async function expectWithheld({ app, call, output }) {
    await app.reopen('ann');
    expect(Object.keys((await output())[0])).not.toContain('predicted_category');
    for (const [name, input] of [['taxonomy.get'], ['categories.totals'], ['categories.review', { limit: 1 }]])
      await expect(call(name, input)).rejects.toThrow('is P3, above the clearance');
    expect(
      JSON.stringify([await call('project.export'), await call('project.describe'), await app.call('job.list')]),
    ).not.toMatch(/flights/i);
  }

  test('predictions have the level of what they were learnt from', async () => expectWithheld(await tagged('text')));

  test('names keep the level of the label attribute that they came from, after it has been unmapped', async () => {
    const project = await tagged('label');
    await project.change({ kind: 'add', paths: ['More'] });
    await project.label(7, 'Paper');
    await project.label(8, 'Flights');
    await project.call('project.configure', { settings: { labelAttribute: null } });
    await project.call('project.map', { dataset: 'spend', attribute: 'label', unified: null });
    await project.run();
    const { steps } = await project.app.call('privacy.explain', {
      source: { kind: 'dataset', dataset: 'p_categories' },
      column: 'predicted_category',
    });
    expect(steps.at(-1)).toMatchObject({ dataset: 'spend', attribute: 'label', level: 'P3' });
    await expectWithheld(project);
  });

  test('an ignored attribute that is withheld is only left out', async () => {
    const { app, call } = await tagged('amount');
    await app.reopen('ann');
    expect((await call('categories.review', { limit: 1 })).attributes).toEqual(['id', 'text', 'label']);
    await expect(call('categories.totals', { total: 'amount' })).rejects.toThrow('no numeric attribute');
  });
});

test('a cancelled run leaves the earlier output', async () => {
  const { app, run, label, categories } = await spend();
  await run();
  await label(7, 'Photo');
  const controller = new AbortController();
  const onEvent = ({ stage }) => stage === 'Learning' && controller.abort();
  await expect(app.call('project.run', { project: 'p' }, { signal: controller.signal, onEvent })).rejects.toThrow(
    'Cancelled',
  );
  expect((await categories())[6]).toBe('Paper');
});

test('taking the categories from the labels again gives one for each category that was in use', async () => {
  const { run, change, label, call } = await spend();
  await run();
  await change({ kind: 'replace', paths: ['Office > Paper', 'Travel > Flights'] });
  await label(7, 'Paper');
  await change({ kind: 'rename', path: 'Flights', to: 'Travel > Air' });
  await label(8, 'Air');
  const { before } = await change({ kind: 'restore', categories: null });
  expect((await call('taxonomy.get')).paths).toEqual(['Flights', 'Paper']);
  await change({ kind: 'restore', categories: before });
  const { records } = await call('categories.review', { show: 'hand-labelled', limit: 5 });
  expect(pick(records, 'handLabel').sort()).toEqual(['Office > Paper', 'Travel > Air']);
});

describe('in another workspace', () => {
  const labelsOf = async (app) =>
    (await app.call('categories.review', { project: 'p', show: 'hand-labelled', limit: 50 })).records
      .map(({ values, handLabel }) => `${values[0]} ${handLabel}`)
      .sort();

  test('the definition brings the taxonomy, and a file of labels finds its rows by key or by values', async () => {
    const { app, run, change, label, call } = await spend();
    await run();
    await change({ kind: 'rename', path: 'Paper', to: 'Office > Sheets' });
    await change({ kind: 'add', paths: ['=Other'] });
    for (const [id, category] of [
      [7, 'Sheets'],
      [8, 'Flights'],
      [9, '=Other'],
    ])
      await label(id, category);
    const [text, path] = [await call('project.export'), join(app.root, 'labels.csv')];
    expect((await app.call('project.apply', { text })).outcome).toBe('unchanged');
    await call('categories.export', { path });
    expect(readFileSync(path, 'utf8').split('\n').slice(0, 2)).toEqual([
      '\ufeffhand_label,input,input_key,input_row,id,text,amount,label',
      'Office > Sheets,spend,7,,7,"paper, glossy",0.65,',
    ]);
    const expected = ['7 Office > Sheets', '8 Flights', '9 =Other'];

    for (const [data, key, found] of [
      [SPEND.replace('stapler', 'staples'), ['id'], 3],
      [SPEND.replace('1,printer', '0,new,1,\n1,printer'), undefined, 3],
      [SPEND.replace('stapler', 'staples'), undefined, 2],
    ] as const) {
      const other = testApp();
      await other.import('spend', data, { key });
      await other.call('project.apply', { text });
      expect(await other.call('project.export', { project: 'p' })).toBe(text);
      await other.call('project.run', { project: 'p' });
      const input = { project: 'p', file: { path } };
      await other.call('categories.import', { ...input, dryRun: true });
      expect(await labelsOf(other)).toEqual([]);
      const { added, notes } = await other.call('categories.import', input);
      expect([added, notes.join()]).toEqual([found, found === 3 ? '' : expect.stringContaining('on line 5.')]);
      expect(await labelsOf(other)).toEqual(expected.slice(0, found));
      expect(await other.call('categories.import', input)).toMatchObject({ added: 0, replaced: 0, unchanged: found });
      expect(pick((await other.call('audit.list', { kind: 'import' })).events, 'summary')).toEqual([
        expect.stringContaining(`hand labels of "p" from labels.csv: ${found} new labels`),
      ]);
    }
  });

  test('a definition without a taxonomy leaves it, and from-labels drops it', async () => {
    const { app, change, call } = await spend();
    const text = await call('project.export');
    await change({ kind: 'replace', paths: ['A > B'] });
    await app.call('project.apply', { text: text.replace('taxonomy: from-labels', '') });
    expect((await call('taxonomy.get')).paths).toEqual(['A', 'A > B']);
    await expect(app.call('project.apply', { text: text.replace('from-labels', '[]') })).rejects.toThrow(
      'list of categories',
    );
    await app.call('project.apply', { text });
    expect((await call('taxonomy.get')).isFromLabels).toBe(true);
  });

  test('a table made by hand labels only what it names beyond doubt', async () => {
    const { app, run, change, label, call } = await spend();
    await run();
    await change({ kind: 'add', paths: ['Tools'] });
    await label(9, 'Paper');
    const load = (text) => call('categories.import', { file: { path: app.file('given.csv', text) } });
    expect(await load('amount;hand_label\n5;tools\n10,1;Flights\n300;Toys\n200;Paper\n200;Tools\n50;\n')).toMatchObject(
      { added: 1, replaced: 1, leftOut: 3 },
    );
    expect(await load('label,hand_label\nFlights,Tools\n')).toMatchObject({ added: 0, leftOut: 1 });
    expect(await labelsOf(app)).toEqual(['1 Flights', '9 Tools']);
    await expect(load('text\nstapler\n')).rejects.toThrow('no column "hand_label"');
    await expect(load('hand_label,x\nTools,1\n')).rejects.toThrow('no column by which to find');
  });

  test('beside a lowered column, an export does not say which source row is which', async () => {
    const { app, label, call } = await spend();
    await app.tag('spend', 'privacy', 'P3');
    await app.run('p', 'SELECT *, sha256(text) AS text;');
    await label(9, 'Paper');
    const hashed = { dataset: 'p_unified_dataset', attribute: 'text' };
    await app.call('property.set', { ...hashed, key: 'privacy', value: 'P1', reason: 'Hashed' });
    const path = join(app.root, 'labels.csv');
    await call('categories.export', { path });
    expect(readFileSync(path, 'utf8')).toMatch(/^\ufeffhand_label,id,text,amount,label\n/);
    expect(await call('categories.import', { file: { path } })).toMatchObject({ unchanged: 1, leftOut: 0 });
  });

  test('an export holds only what its user may see, and is logged with its level', async () => {
    const { app, run, label, call } = await spend();
    await app.tag('spend', 'privacy', 'P2');
    await app.tag('spend', 'privacy', 'P4', 'id');
    await app.call('user.save', { name: 'ann', role: 'analyst', clearance: 'P2', isNew: true });
    await run();
    await label(9, 'Paper');
    await app.reopen('ann');
    const path = join(app.root, 'labels.csv');
    await call('categories.export', { path });
    expect(readFileSync(path, 'utf8')).toBe(
      '\ufeffhand_label,input,input_key,input_row,text,amount,label\nPaper,spend,,,stapler,5,\n',
    );
    await app.reopen();
    expect((await app.call('audit.list', { kind: 'export' })).events[0].summary).toMatch(
      /1 row of the hand labels of "p" .* up to P2, without .*"id"/,
    );
  });
});

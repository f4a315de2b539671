import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const PEOPLE = 'city,email\nOslo,a@x.example\nBern,b@x.example\n';
const whole = (dataset) => ({ source: { kind: 'dataset', dataset } });

function workspace() {
  const app = testApp();
  mkdirSync(join(app.root, 'in'));
  return {
    ...app,
    levels: async (source) =>
      Object.fromEntries(pick((await app.page(source, { limit: 0 })).columns, 'name', 'privacy')),
    async classify(dataset) {
      await app.tag(dataset, 'privacy', 'P1');
      await app.tag(dataset, 'privacy', 'P3', 'email');
    },
    lower: (dataset, attribute) =>
      app.call('property.set', { dataset, attribute, key: 'privacy', value: 'P1', reason: 'Reviewed' }),
    async become(role) {
      await app.call('user.save', { name: 'other', role, clearance: 'P1', isNew: true });
      await app.call('user.actAs', { user: 'other' });
    },
  };
}

async function people() {
  const app = workspace();
  await app.import('t', PEOPLE);
  await app.classify('t');
  return app;
}

describe('a tag on a column', () => {
  test('holds when the column is missing from one file and comes back in another spelling', async () => {
    const app = await people();
    await app.import('t', 'city\nRome\n', { mode: 'replace' });
    await app.import('t', 'city,E-Mail\nRome,c@x.example\n', { mode: 'replace' });
    expect(await app.levels(whole('t'))).toEqual({ city: 'P1', 'E-Mail': 'P3' });
  });

  test.each([
    ['another attribute', { mapping: [{ attribute: 'c', column: 'email' }] }],
    ['a copy', { mapping: ['c', 'email'].map((attribute) => ({ attribute, column: 'email' })) }],
    [
      'a formula, when it is ignored itself',
      { mapping: [{ attribute: 'c', formula: 'upper(email)' }], ignore: ['email'] },
    ],
    ['one of two formulas', { mapping: ['c', 'email'].map((attribute) => ({ attribute, formula: 'trim(email)' })) }],
  ])('follows it into %s, upload after upload', async (_, choices) => {
    const app = await people();
    for (const request of [{ ...choices, updateUploader: true }, {}]) {
      await app.import('t', PEOPLE, { mode: 'replace', ...request });
      expect(await app.levels(whole('t'))).toMatchObject({ city: 'P1', c: 'P3' });
    }
  });

  test('holds when the attribute was renamed before it went missing', async () => {
    const app = await people();
    await app.call('dataset.alter', { dataset: 't', change: { kind: 'rename', attribute: 'email', name: 'mail' } });
    for (const text of ['city\nRome\n', PEOPLE]) await app.import('t', text, { mode: 'replace' });
    expect(await app.levels(whole('t'))).toEqual({ city: 'P1', email: 'P3' });
  });

  test('is all that a formula needs, even where two read each other', async () => {
    const app = workspace();
    const formulas = { a: 'a || b', b: 'b || a', c: 'upper(a)', d: 'a || e' };
    await app.import('t', 'a,b,e\nx,y,z\n', {
      mapping: Object.entries(formulas).map(([attribute, formula]) => ({ attribute, formula })),
    });
    await app.tag('t', 'privacy', 'P1');
    for (const attribute of ['b', 'a']) await app.tag('t', 'privacy', 'P2', attribute);
    await app.call('property.unset', { dataset: 't', attribute: null, key: 'privacy' });
    expect(await app.levels(whole('t'))).toEqual({ a: 'P2', b: 'P2', c: 'P2', d: 'Unclassified' });
  });

  test('that is gone cannot be lowered through the default by someone below it', async () => {
    const app = workspace();
    await app.import('t', 'city,email,ssn\nOslo,a,1\n');
    await app.tag('t', 'privacy', 'P3');
    await app.tag('t', 'privacy', 'P1', 'city');
    await app.tag('t', 'privacy', 'P4', 'ssn');
    await app.call('dataset.alter', { dataset: 't', change: { kind: 'remove', attribute: 'email' } });
    await app.become('curator');
    await expect(app.tag('t', 'privacy', 'P1')).rejects.toThrow('"email" of "t" is P3');
  });
});

describe('the levels in a Parquet file', () => {
  async function exported(fallback) {
    const app = await people();
    await app.tag('t', 'privacy', fallback);
    const file = { path: join(app.root, 'in', 'out.parquet') };
    await app.call('export.run', { view: whole('t'), ...file });
    return [app, (request) => app.call('import.run', { files: [{ file, dataset: 'u' }], ...request })];
  }

  test('include its default, when it goes into a dataset that exists', async () => {
    const [app, bring] = await exported('P4');
    await app.import('u', 'city\nRome\n');
    await app.tag('u', 'privacy', 'P1');
    await bring({ mode: 'append' });
    expect(await app.levels(whole('u'))).toEqual({ city: 'P4', email: 'P3' });
  });

  test('reach a formula and the raw record when no attribute holds the column', async () => {
    const [app, bring] = await exported('P1');
    await bring({ mapping: [{ attribute: 'c', formula: 'upper(email)' }] });
    expect(await app.levels(whole('u'))).toEqual({ city: 'P1', c: 'P3' });
    await app.tag('u', 'privacy', 'P1', 'c');
    expect(await app.levels('USE u; SELECT _raw_source_json AS raw;')).toEqual({ raw: 'P3' });
  });
});

describe('a read component', () => {
  const yaml = (rest = '') => `component:\n  read:\n    connection: c\n    local_file:\n      path: people\n${rest}`;
  const derived = (expression) => yaml(`    columns:\n      - "*"\n      - email:\n          as: c\n${expression}`);
  async function reading() {
    const app = workspace();
    app.file('in/people.csv', PEOPLE);
    await app.call('connection.add', { connection: { name: 'c', root: join(app.root, 'in') } });
    const run = (text) => app.call('component.run', { component: 't', yaml: text });
    await run(yaml());
    await app.classify('t');
    return { ...app, run };
  }

  test('gives a copy or a load_expr the level of its column, and a lowering lapses with the expression', async () => {
    const app = await reading();
    const level = async () => (await app.levels(whole('t'))).c;
    await app.run(derived(''));
    expect(await level()).toBe('P3');
    await app.run(derived("          load_expr: REGEXP_EXTRACT(column, '@.*')\n"));
    expect(await level()).toBe('P3');
    await app.lower('t', 'c');
    expect(await level()).toBe('P1');
    await app.run(derived('          load_expr: UPPER(column)\n'));
    expect(await level()).toBe('P3');
  });

  test('shows no value above the clearance in a preview or a failed data test', async () => {
    const app = await reading();
    await app.become('curator');
    const tested = yaml('  tests:\n    columns:\n      email:\n        - in_set:\n            values: [x]\n');
    const calls = [
      ['component.preview', { yaml: yaml() }],
      ['component.run', { component: 't', yaml: tested }],
      ['component.run', { component: 'second', yaml: tested }],
    ];
    for (const [name, input] of calls)
      await expect(app.call(name, input)).rejects.toThrow('"email" of "t", which is P3');
  });
});

test("a pipeline's dataset is as strict as all that it was given, through changes of script and undo", async () => {
  const app = await people();
  const run = async (script, mode) => {
    const previousName = (await app.call('pipeline.list'))[0]?.name;
    const pipeline = { name: 'f', source: 'USE t;', script, dataset: 'out', mode };
    await app.call('pipeline.save', { pipeline, previousName });
    await app.call('pipeline.run', { pipeline: 'f' });
    return app.levels(whole('out'));
  };
  expect(await run('SELECT email AS c;', 'append')).toEqual({ c: 'P3' });
  expect(await run('SELECT city AS c;', 'append')).toEqual({ c: 'P3' });
  expect(await run('SELECT city AS c;', 'replace')).toEqual({ c: 'P1' });
  await app.call('history.undo', { dataset: 'out' });
  expect(await app.levels(whole('out'))).toEqual({ c: 'P3' });
  await app.tag('out', 'privacy', 'P4', 'c');
  expect(await run('SELECT city AS d;', 'replace')).toEqual({ d: 'P4' });
});

describe("a project's output", () => {
  const OUT = 'p_unified_dataset';
  async function project(script) {
    const app = await people();
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    await app.run('p', script);
    return app;
  }

  test('can be read once its aggregates are lowered, whatever chose the rows that were counted', async () => {
    const app = await project("FILTER email != 'b@x.example'; GROUP count() AS n, min(email) AS least BY city;");
    for (const attribute of ['n', 'city']) await app.lower(OUT, attribute);
    await app.become('analyst');
    expect(await app.rows(whole(OUT))).toEqual([{ city: 'Oslo', n: 1 }]);
  });

  test('keeps a raised level when the column is renamed, and the project with it', async () => {
    const app = await project('');
    await app.tag(OUT, 'privacy', 'P4', 'city');
    await app.call('project.renameAttribute', { project: 'p', unified: 'city', name: 'town' });
    await app.call('project.rename', { project: 'p', name: 'q' });
    await app.call('project.run', { project: 'q' });
    expect(await app.levels(whole('q_unified_dataset'))).toMatchObject({ town: 'P4', email: 'P3' });
  });

  test('cannot be lowered below what chose its rows while they stand for rows of a source', async () => {
    const app = await project("FILTER email != 'b@x.example'; SELECT city;");
    await expect(app.lower(OUT, 'city')).rejects.toThrow('"email" of "t" decided which rows it has');
  });

  test('has the levels of each run as of that run, and none of a run that is no longer kept', async () => {
    const app = await project('ORDER BY email; SELECT city;');
    await app.run('p', 'SELECT city;');
    const { writes } = await app.call('history.list', { dataset: OUT });
    const described = await Promise.all(
      writes.map(({ writeIndex }) => app.call('dataset.describe', { dataset: OUT, writeIndex })),
    );
    expect(described.map(({ summary }) => summary.privacy)).toEqual(['P1', 'P3']);
    await app.run('p', 'SELECT city;');
    const [to, from] = pick((await app.call('history.list', { dataset: OUT })).writes, 'writeIndex');
    await app.become('analyst');
    expect(await app.call('history.diff', { dataset: OUT, from, to })).toMatchObject({ changed: 0 });
  });

  test.each([
    'everyone: SELECT city, email; LOOKUP WITH everyone AS e ON city == e.city; SELECT city, e.email AS email;',
    'LOOKUP WITH t AS e ON city == e.city; SELECT city, e.email AS email;',
    'WINDOW min(email) AS email BY city; SELECT city, email;',
  ])('lets no value out in the rows of another input after "%s"', async (script) => {
    const app = await people();
    await app.import('shops', 'city,email\nOslo,info@shop.example\n');
    await app.tag('shops', 'privacy', 'P1');
    await app.call('project.create', { name: 'p', inputs: ['t', 'shops'] });
    await app.run('p', script);
    const path = app.file('out.jsonl', '');
    const limit = { level: 'P2', withhold: 'rows' };
    await expect(app.call('export.run', { view: whole(OUT), path, limit })).rejects.toThrow(
      /cannot be told apart|Every input holds/,
    );
    expect(readFileSync(path, 'utf8')).toBe('');
  });
});

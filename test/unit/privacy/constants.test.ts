import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const W = "'‹withheld›'";

async function patients(app = testApp()) {
  await app.import('t', 'id,city,illness,pay\n1,Oslo,flu,100\n2,Bern,gout,250\n');
  await app.tag('t', 'privacy', 'P1');
  for (const attribute of ['illness', 'pay']) await app.tag('t', 'privacy', 'P3', attribute);
  await app.call('user.save', { name: 'ann', role: 'curator', clearance: 'P2', isNew: true });
  const asAnn = async (work) => {
    await app.call('user.actAs', { user: 'ann' });
    try {
      return await work();
    } finally {
      await app.call('user.actAs', { user: null });
    }
  };
  const saveQuery = (name, script, previousName?) =>
    app.call('query.save', { query: { name, script, builder: null }, previousName });
  const seen = (name) => asAnn(async () => (await app.call('query.list')).find((one) => one.name === name).script);
  return { app, asAnn, saveQuery, seen };
}

describe('what a P2 user sees of a saved script', () => {
  let made;
  const app = testApp(afterAll);
  beforeAll(async () => void (made = await patients(app)));

  // Square brackets mark what is withheld.
  test.each([
    "FILTER illness == ['flu'] AND city == 'Oslo'; LIMIT 10;",
    "FILTER ['flu'] == lower(illness) OR pay BETWEEN [90] AND [110];",
    "FILTER illness IN (['flu'], ['gout']); FILTER id > 1;",
    "FILTER illness == concat(city, ['flu']);",
    "RECODE city ('Oslo' TO 'OSL'); RECODE illness (['flu'] TO ['influenza'], ['x'] TO null);",
    "REPLACE ['flu'] WITH ['cold'] IN *;",
    "FILL illness WITH ['flu'];",
    "APPLY lambda x: nullif(x, ['flu']) TO illness;",
    "SELECT id * 2 AS twice, CASE WHEN id == [2] THEN ['gout'] ELSE illness END AS illness, 'EUR' AS currency;",
    "SELECT *, ['flu'] AS wanted; RENAME wanted TO w; FILTER illness == w;",
    "SELECT *, CASE WHEN id == [2] THEN ['gout'] END AS fix; SELECT coalesce(fix, illness) AS illness;",
    "FILTER illness == ['flu']; SELECT id, ['has flu'] AS label;",
    'SELECT bin(pay, 50) AS band, left(illness, 1) AS letter, greatest(pay, [120]) AS most;',
    "GROUP count(nullif(illness, ['flu'])) AS n BY city;",
    'WINDOW count() AS n, max(pay) AS most BY illness; FILTER n >= 5 AND most >= [90] AND n != [7];',
    'GROUP count() AS n BY illness, pay; SELECT pay AS n; FILTER n > [90];',
    'WINDOW sum(pay * [2]) AS s ORDER BY id ROWS 6 PRECEDING;',
    "codes: ROWS (['flu'] AS code, ['viral'] AS kind); USE t; JOIN WITH codes AS c ON illness == c.code;",
    'PIVOT count() FOR city BY id; FILTER Oslo > 0;',
    "FILTER contains(_raw_source_json, ['flu']);",
    "// Only the first 3 cities\nFILTER city != 'Rome'; DROP pay;",
  ])('%s', async (marked) => {
    const name = marked.replace('\n', ' ');
    await made.saveQuery(name, `USE t; ${marked.replace(/[[\]]/g, '')}`);
    expect(await made.seen(name)).toBe(`USE t; ${marked.replace(/\[.*?]/g, W)}`);
  });

  test.each([
    ['beside a private step', "USE t;\n// Bob has gout\nFILTER illness == 'gout';"],
    ['that is a private step', "USE t;\n// RECODE illness (\n//   'gout' TO 'x');\nLIMIT 1;"],
    ['in a script with an error', 'USE t; SELEC id; FILTER illness == "gout"; // gout\nFILTER illness == \'gout'],
    ['after a PIVOT on a private column', 'USE t; PIVOT count() FOR illness BY city; FILTER gout > 0; SELECT "gout";'],
    ['listed in such a PIVOT', "USE t; PIVOT count() FOR illness IN ('gout') BY city; SELECT gout;"],
  ])('no comment or name gives a value away: %s', async (name, script) => {
    await made.saveQuery(name, script);
    expect(await made.seen(name)).toMatch(/^(?![^]*gout)USE t;[^]*‹withheld›/);
    expect((await app.call('query.list')).find((one) => one.name === name).script).toBe(script);
  });
});

test('constants follow the tag, and stay private when their dataset is replaced by a public namesake', async () => {
  const { app, asAnn, saveQuery, seen } = await patients();
  await asAnn(() => saveQuery('q', "USE t; FILTER city == 'Oslo';"));
  await app.tag('t', 'privacy', 'P4', 'city');
  expect(await seen('q')).toBe(`USE t; FILTER city == ${W};`);
  await app.call('dataset.delete', { datasets: ['t'] });
  expect(await seen('q')).not.toContain('Oslo');
  await app.import('t', 'city\nRome\n');
  await app.tag('t', 'privacy', 'P1');
  expect(await seen('q')).not.toContain('Oslo');
});

test('a user keeps their own query when it has an error, or gets one', async () => {
  const { app, asAnn, saveQuery, seen } = await patients();
  const scripts = { broken: "USE t; FILTER cty == 'Oslo", whole: "USE t; FILTER city == 'Oslo';" };
  for (const [name, script] of Object.entries(scripts)) await asAnn(() => saveQuery(name, script));
  await app.call('dataset.alter', { dataset: 't', change: { kind: 'rename', attribute: 'city', name: 'town' } });
  for (const [name, script] of Object.entries(scripts)) {
    expect(await seen(name)).toBe(script);
    await asAnn(() => saveQuery(name, 'USE t;', name));
  }
});

test('nobody locks themselves out of their own script, by saving it or by mapping a column into it', async () => {
  const { app, asAnn, saveQuery } = await patients();
  const [project, script] = [{ project: 'p' }, "REPLACE 'Oslo' WITH 'OSL' IN *; SELECT city;"];
  await asAnn(async () => {
    await expect(saveQuery('q', `USE t; ${script}`)).rejects.toThrow('ann could no longer see or change it');
    await app.call('project.create', { name: 'p', inputs: ['t'] });
    await expect(app.call('project.saveScript', { ...project, script })).rejects.toThrow(`change it: ${script}`);
    await app.call('project.saveScript', { ...project, script: script.replace('*', 'city') });
    const mapping = { ...project, dataset: 't', attribute: 'illness', unified: 'city' };
    await expect(app.call('project.map', mapping)).rejects.toThrow('ann could no longer see or change it');
    await app.call('project.run', project);
    expect(await app.rows('USE p_unified_dataset; SELECT city;')).toEqual([{ city: 'OSL' }, { city: 'Bern' }]);
  });
  expect(await app.call('query.list')).toEqual([]);
});

test('a query that cleans a private column still gives the others, and its copy with gaps runs for nobody else', async () => {
  const { app, asAnn, saveQuery, seen } = await patients();
  await saveQuery('q', "USE t; RECODE illness ('flu' TO 'a', 'gout' TO 'b'); FILTER id == 2;");
  const script = await seen('q');
  expect(await asAnn(() => app.rows(script))).toEqual([{ id: 2, city: 'Bern' }]);
  await expect(app.rows(script)).rejects.toThrow('withheld, so it cannot run');
  await expect(asAnn(() => app.rows(`USE t; FILTER city != ${W};`))).rejects.toThrow('withheld, so it cannot run');
});

test('whoever cannot see a constant cannot change, delete or run what holds it', async () => {
  const { app, asAnn, saveQuery, seen } = await patients();
  const recode = "RECODE illness ('flu' TO 'influenza');";
  await saveQuery('q', `USE t; ${recode}`);
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  const { id } = await app.call('project.saveInputScript', { project: 'p', script: recode });
  await app.run('p', 'DROP illness, pay;');
  const pipeline = { name: 'f', source: 'USE t;', script: `${recode} SELECT id;`, dataset: 'ids', mode: 'replace' };
  await app.call('pipeline.save', { pipeline });
  const uploader = {
    name: 'u',
    dataset: 't',
    mode: 'append',
    mapping: [{ attribute: 'illness', formula: "nullif(x, 'flu')" }],
  };
  await app.call('uploader.save', { uploader });
  const tables = [
    { source: { kind: 'dataset', dataset: 't' }, filters: [{ column: 'illness', operator: 'equals', value: 'flu' }] },
  ];
  const definition = { name: 'e', path: join(app.root, 'e.csv'), tables };
  await app.call('export.save', { definition });
  mkdirSync(join(app.root, 'in'));
  app.file('in/a.csv', 'illness\nflu\n');
  await app.call('connection.add', { connection: { name: 'c', root: app.root } });
  const read = 'component:\n  read:\n    connection: c\n    local_file:\n      path: in\n';
  const tests = '  tests:\n    columns:\n      illness:\n        - in_set:\n            values: [flu]\n';
  await app.call('component.run', { component: 'r', yaml: read + tests });

  const everything = () =>
    Promise.all([
      ...['query', 'pipeline', 'uploader', 'export', 'component'].map((kind) => app.call(`${kind}.list`)),
      app.call('project.describe', { project: 'p' }),
      app.call('project.export', { project: 'p' }),
    ]).then((all) => all.map((one) => JSON.stringify(one)));
  const before = await everything();
  for (const text of before) expect(text).toContain('flu');
  await asAnn(async () => {
    for (const text of await everything()) expect(text).toMatch(/^(?!.*flu).*‹withheld›/);
    const project = { project: 'p' };
    const text = await app.call('project.export', project);
    for (const [name, input] of [
      ['query.save', { query: { name: 'q', script: 'USE t;', builder: null }, previousName: 'q' }],
      ['query.delete', { query: 'q' }],
      ['project.saveInputScript', { ...project, id, script: '' }],
      ['project.deleteInputScript', { ...project, id }],
      ['project.map', { ...project, dataset: 't', attribute: 'illness', unified: null }],
      ['project.apply', { text: text.replace(/RECODE.*/, '') }],
      ['project.run', project],
      ['project.delete', project],
      ['pipeline.save', { pipeline: { ...pipeline, script: '' }, previousName: 'f' }],
      ['pipeline.run', { pipeline: 'f' }],
      ['pipeline.delete', { pipeline: 'f' }],
      ['uploader.save', { uploader: { ...uploader, mapping: [] }, previousName: 'u' }],
      ['uploader.delete', { uploader: 'u' }],
      [
        'export.save',
        { definition: { ...definition, tables: [{ source: tables[0].source, columns: ['id'] }] }, previousName: 'e' },
      ],
      ['export.delete', { name: 'e' }],
      ['component.run', { component: 'r', yaml: read }],
      ['component.delete', { component: 'r' }],
    ])
      await expect(app.call(name, input), name).rejects.toThrow('holds values above the clearance of ann');
    await expect(app.call('project.apply', { text, name: 'copy' })).rejects.toThrow('cannot be saved');
  });
  await expect(saveQuery('copy', await seen('q'))).rejects.toThrow('cannot be saved');
  expect(await everything()).toEqual(before);
});

test('a constant that fills a column is as private as that column becomes, in another input or in the output', async () => {
  const { app, asAnn } = await patients();
  await app.import('more', 'id,city\n3,Rome\n');
  await app.tag('more', 'privacy', 'P1');
  await app.call('project.create', { name: 'p', inputs: ['t', 'more'] });
  await app.call('project.saveInputScript', { project: 'p', inputs: ['more'], script: "SELECT *, 'gout' AS illness;" });
  await app.run('p', "SELECT *, CASE WHEN id == 3 THEN 'yes' END AS pregnant;");
  const seen = () => asAnn(() => app.call('project.describe', { project: 'p' }));
  expect(await seen()).toMatchObject({
    script: expect.stringContaining("'yes'"),
    inputScripts: [{ script: `SELECT *, ${W} AS illness;` }],
  });
  await app.tag('p_unified_dataset', 'privacy', 'P4', 'pregnant');
  expect((await seen()).script).not.toContain('yes');
});

test('drafts reach only those who may see their values, and nobody overwrites one unseen', async () => {
  const { app, asAnn } = await patients();
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  const address = { project: 'p' };
  await app.call('draft.save', { ...address, script: "FILTER city == 'Oslo';" });
  expect(await asAnn(() => app.call('draft.get', address))).toContain('Oslo');
  await app.call('draft.save', { ...address, script: "FILTER illness == 'gou" });
  await asAnn(async () => {
    expect(await app.call('draft.get', address)).toBeNull();
    await app.call('draft.save', { ...address, script: "FILTER city == 'Os" });
    expect(await app.call('draft.get', address)).toBe("FILTER city == 'Os");
    await app.call('draft.save', { ...address, script: null });
  });
  expect(await app.call('draft.get', address)).toBe("FILTER illness == 'gou");
});

test('names made of constants, and the steps behind a lowered column, keep their values back', async () => {
  const { app, asAnn } = await patients();
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.run('p', "SELECT id, illness == 'gout';");
  await app.call('project.create', { name: 'listed', inputs: ['t'] });
  await app.run('listed', "PIVOT count() FOR illness IN ('flu') BY city;");
  await app.call('project.create', { name: 'low', inputs: ['t'] });
  await app.run('low', "RECODE illness ('gout' TO 'other', 'flu' TO 'other'); DROP pay;");
  const lowered = {
    dataset: 'low_unified_dataset',
    attribute: 'illness',
    key: 'privacy',
    value: 'P1',
    reason: 'grouped',
  };
  await app.call('property.set', lowered);
  await asAnn(async () => {
    const described = ['p', 'listed'].map((name) =>
      app.call('dataset.describe', { dataset: `${name}_unified_dataset` }),
    );
    const source = { kind: 'dataset', dataset: 'low_unified_dataset' };
    const { steps } = await app.call('rows.sources', { view: { source }, row: { offset: 0 }, column: 'illness' });
    expect(pick(steps, 'text')).toEqual([`RECODE illness (${W} TO ${W}, ${W} TO ${W})`]);
    expect(JSON.stringify(await Promise.all(described))).not.toMatch(/gout|flu/);
  });
});

test('a definition states its level, can leave at a lower one, and is logged', async () => {
  const { app } = await patients();
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  expect(await app.call('project.level', { project: 'p' })).toBe('P1');
  await app.call('project.saveScript', { project: 'p', script: "FILTER illness == 'gout';" });
  expect(await app.call('project.level', { project: 'p' })).toBe('P3');
  expect(await app.call('project.export', { project: 'p', isPrinted: true })).toContain('gout');
  expect(await app.call('project.export', { project: 'p', isPrinted: true, limit: 'P2' })).toContain(`illness == ${W}`);
  const { events } = await app.call('audit.list', { kind: 'export' });
  expect(pick(events, 'summary')).toEqual(
    ['P1', 'P3'].map((level) => `Exported the definition of "p" to standard output, with values up to ${level}`),
  );
});

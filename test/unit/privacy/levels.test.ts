import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openApp } from '#main/app.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const dataset = (name, rest = {}) => ({ source: { kind: 'dataset', dataset: name }, ...rest });

async function clinic() {
  const app = testApp();
  await app.import('people', 'id,city,email,ssn,note\n1,Oslo,a@x.example,111,hi\n2,Bern,b@x.example,222,ho\n', {
    key: ['id'],
  });
  for (const [attribute, level] of Object.entries({ id: 'P2', city: 'P1', email: 'P3', ssn: 'P4' }))
    await app.tag('people', 'privacy', level, attribute);
  return {
    ...app,
    levels: async (source, project) =>
      Object.fromEntries(pick((await app.page(source, { limit: 0 }, project)).columns, 'name', 'privacy')),
    async become(role, clearance) {
      await app.call('user.actAs', { user: null });
      const name = `${role} ${clearance}`;
      if (!(await app.call('user.list')).some((user) => user.name === name))
        await app.call('user.save', { name, role, clearance, isNew: true });
      await app.call('user.actAs', { user: name });
    },
  };
}

describe('a level', () => {
  test('ignores case and spaces, refuses other values, and falls back to the default of the dataset', async () => {
    const app = await clinic();
    expect(await app.levels('USE people;')).toEqual({
      id: 'P2',
      city: 'P1',
      email: 'P3',
      ssn: 'P4',
      note: 'Unclassified',
    });
    await app.tag('people', ' Privacy ', 'p 2');
    expect((await app.levels('USE people;')).note).toBe('P2');
    await expect(app.tag('people', 'PRIVACY', 'secret', 'note')).rejects.toThrow('"P1", "P2", "P3" and "P4"');
  });

  test.each([
    ["SELECT 'x' AS c;", 'P1'],
    ['SELECT _date_created AS c;', 'P1'],
    ['SELECT city || email AS c;', 'P3'],
    ['SELECT CASE WHEN ssn > 0 THEN city END AS c;', 'P4'],
    ['SELECT email || note AS c;', 'Unclassified'],
    ['FILTER id > 1; SELECT city AS c;', 'P2'],
    ['ORDER BY email; SELECT city AS c;', 'P3'],
    ['GROUP count() AS c BY email;', 'P3'],
    ['WINDOW count() AS c BY ssn;', 'P4'],
    ['SELECT _raw_source_json AS c;', 'P4'],
  ])('follows "%s" as %s', async (script, level) => {
    expect((await (await clinic()).levels(`USE people; ${script}`)).c).toBe(level);
  });

  test('covers the columns of a raw record that no attribute holds, formulas, and the metadata of upserted rows', async () => {
    const app = await clinic();
    await app.import('t', 'k,a,secret\n1,x,y\n', {
      key: ['k'],
      ignore: ['secret'],
      mapping: [
        { attribute: 'copy', formula: 'upper(a)' },
        { attribute: 'a', column: 'a' },
      ],
    });
    for (const [attribute, level] of Object.entries({ k: 'P2', a: 'P3' }))
      await app.tag('t', 'privacy', level, attribute);
    const script = 'USE t; SELECT copy, _raw_source_json AS raw, _date_modified AS at;';
    await app.tag('t', 'privacy', 'P1');
    expect(await app.levels(script)).toEqual({ copy: 'P3', raw: 'Unclassified', at: 'P1' });
    await app.call('property.unset', { dataset: 't', attribute: null, key: 'privacy' });
    await app.import('t', 'k,a,secret\n1,x,y\n', { mode: 'upsert' });
    expect(await app.levels(script)).toMatchObject({ raw: 'Unclassified', at: 'P2' });
  });

  test('reaches outputs already written when it is raised, through chains, renames and deletion of the source', async () => {
    const app = await clinic();
    await app.call('pipeline.save', {
      pipeline: { name: 'f', source: 'USE people;', script: 'SELECT city AS town;', dataset: 'towns', mode: 'append' },
    });
    await app.call('pipeline.run', { pipeline: 'f' });
    await app.call('project.create', { name: 'p', inputs: ['towns'] });
    await app.run('p', 'GROUP count() AS n BY town;');
    expect(await app.levels('USE p_unified_dataset; GROUP count() AS c;')).toEqual({ c: 'P1' });
    expect((await app.levels('USE towns; SELECT _raw_source_json AS raw;')).raw).toBe('P4');

    await app.call('dataset.alter', {
      dataset: 'people',
      change: { kind: 'rename', attribute: 'city', name: 'place' },
    });
    await app.tag('people', 'privacy', 'P3', 'place');
    await app.call('dataset.delete', { datasets: ['people'] });
    expect(await app.levels('USE p_unified_dataset; GROUP count() AS c;')).toEqual({ c: 'P3' });
    const { steps } = await app.call('privacy.explain', { source: dataset('p_unified_dataset').source, column: 'n' });
    expect(pick(steps, 'dataset', 'attribute', 'because', 'deleted')).toEqual([
      ['p_unified_dataset', 'n', 'rows', false],
      ['towns', 'town', 'values', false],
      ['people', 'place', 'tag', true],
    ]);
  });

  test('is lowered only with a reason, which lapses when the script changes or the source is raised', async () => {
    const app = await clinic();
    await app.call('project.create', { name: 'p', inputs: ['people'] });
    const script = 'SELECT length(email) AS size;';
    await app.run('p', script);
    const lower = (reason) =>
      app.call('property.set', {
        dataset: 'p_unified_dataset',
        attribute: 'size',
        key: 'privacy',
        value: 'P1',
        reason,
      });
    const level = async () => (await app.levels('USE p_unified_dataset;')).size;
    await expect(lower()).rejects.toMatchObject({ failure: { code: 'needs-reason' } });
    await lower('Only the length');
    await app.run('p', script);
    expect(await level()).toBe('P1');
    expect((await app.call('audit.list', { kind: 'level', limit: 1 })).events[0].summary).toContain(
      'lowered from P3: Only the length',
    );

    await app.tag('people', 'privacy', 'P4', 'email');
    expect(await level()).toBe('P4');
    await expect(lower()).rejects.toMatchObject({ failure: { code: 'needs-reason' } });
    await lower('Still only the length');
    await app.run('p', 'SELECT email AS size;');
    expect(await level()).toBe('P4');
  });

  test('travels in Parquet, but a file cannot lower one', async () => {
    const app = await clinic();
    const path = join(app.root, 'out.parquet');
    await app.call('export.run', {
      view: { source: { kind: 'script', script: 'USE people; SELECT city, upper(email) AS email;' } },
      path,
    });
    await app.call('import.run', { files: [{ file: { path } }] });
    expect(await app.levels(dataset('out.parquet'))).toEqual({ city: 'P1', email: 'P3' });
    await app.import('strict', 'city,email\nx,y\n');
    await app.tag('strict', 'privacy', 'P2');
    await app.call('import.run', { files: [{ file: { path }, dataset: 'strict' }], mode: 'append' });
    expect(await app.levels(dataset('strict'))).toEqual({ city: 'P2', email: 'P3' });
  });
});

describe('an export with a limit', () => {
  async function twoSources() {
    const app = await clinic();
    await app.import('shops', 'city,email\nLyon,info@shop.example\n');
    await app.tag('shops', 'privacy', 'P2');
    await app.call('project.create', { name: 'p', inputs: ['people', 'shops'] });
    await app.run('p', 'SELECT city, email;');
    const path = join(app.root, 'out.csv');
    const exported = async (withhold) => {
      const view = dataset('p_unified_dataset', { columns: ['city', 'email'] });
      return {
        ...(await app.call('export.run', { view, path, limit: { level: 'P2', withhold } })).privacy,
        text: readFileSync(path, 'utf8'),
      };
    };
    return { ...app, exported };
  }

  test('withholds stricter columns, or the rows of stricter inputs, and names them', async () => {
    const app = await twoSources();
    expect(await app.exported('columns')).toMatchObject({
      text: 'city\nOslo\nBern\nLyon\n',
      level: 'P2',
      withheld: [{ name: 'email', level: 'P3' }],
    });
    expect(await app.exported('rows')).toMatchObject({
      text: 'city,email\nLyon,info@shop.example\n',
      level: 'P2',
      withheldInputs: ['people'],
    });
    expect((await app.call('audit.list', { kind: 'export' })).events[0].summary).toMatch(
      /1 row .* up to P2, without "people"/,
    );
  });

  test('keeps no rows by input once rows have affected one another, and none that a stricter attribute chose', async () => {
    const app = await twoSources();
    await app.run('p', 'WINDOW min(email) AS email BY 1 + 0; SELECT city, email;');
    await expect(app.exported('rows')).rejects.toThrow('cannot be told apart');
    await app.run('p', 'FILTER email IS NOT NULL; SELECT city, email;');
    await expect(app.exported('columns')).rejects.toThrow(
      'Which rows are here depends on "email" of "people", which is P3',
    );
  });

  test('is not needed where a FILTER on properties has removed the stricter inputs', async () => {
    const app = await twoSources();
    await app.tag('shops', 'privacy', 'P2', 'email');
    await app.become('curator', 'P2');
    await app.run('p', "FILTER property(email, 'privacy') <= 'P2'; SELECT email;");
    expect(await app.levels('USE p_unified_dataset; SELECT email;')).toEqual({ email: 'P2' });
  });
});

describe('a view', () => {
  test.each([
    ['SELECT note;', 'P1', undefined],
    ['SELECT note || email AS c;', 'P3', undefined],
    ["FILTER note != ''; SELECT note, 'x' AS c;", 'P1', false],
    ["FILTER note != ''; SELECT email;", 'P3', true],
    ['FILTER id > 1; SELECT email;', 'P3', false],
    ['FILTER ssn > 1; SELECT city;', 'P4', true],
  ])('of %j holds %s by its tags, and says whether its floor raises a column', async (script, tagged, raises) => {
    const app = await clinic();
    const plan = await app.call('export.plan', {
      view: { source: { kind: 'script', script: `USE people; ${script}` } },
    });
    expect([plan.highestTagged, plan.floor?.raises]).toEqual([tagged, raises]);
  });

  test('has no floor to speak of where nothing is tagged, although the system attributes are P1', async () => {
    const app = testApp();
    await app.import('notes', 'note\nhi\n');
    await app.call('project.create', { name: 'All', inputs: ['notes'] });
    await app.call('project.run', { project: 'All' });
    const view = dataset('All_unified_dataset', { sort: [{ column: 'note', descending: false }] });
    expect((await app.call('export.plan', { view })).floor).toMatchObject({ level: 'Unclassified', raises: false });
  });

  test('explains a level that comes from its own sort', async () => {
    const app = await clinic();
    const view = dataset('people', { sort: [{ column: 'email', descending: false }] });
    expect(await app.call('privacy.explain', { ...view, column: 'city' })).toMatchObject({
      level: 'P3',
      because: 'order',
    });
  });
});

describe('a user', () => {
  test('sees what they are cleared for, is told what * left out, and cannot name the rest', async () => {
    const app = await clinic();
    await app.become('analyst', 'P2');
    expect((await app.rows('USE people;'))[0]).toEqual({ id: 1, city: 'Oslo' });
    expect(pick((await app.call('export.plan', { view: dataset('people') })).withheld, 'name')).toEqual([
      'email',
      'ssn',
      'note',
    ]);
    expect(await app.problems('USE people; FILTER ssn > 0;')).toEqual([
      ['ssn', '"ssn" is P4, above the clearance of analyst P2, which is P2.', undefined],
    ]);
    expect(await app.rows(dataset('people', { search: '@x' }))).toEqual([]);
    await expect(app.tag('people', 'k', 'v')).rejects.toThrow('This needs a curator, and analyst P2 is an analyst.');
  });

  test('cannot change a level above their clearance, or write with data above it', async () => {
    const app = await clinic();
    await app.call('project.create', { name: 'p', inputs: ['people'] });
    await app.become('curator', 'P3');
    const forbidden = { failure: { code: 'forbidden' } };
    await expect(app.tag('people', 'privacy', 'P1', 'ssn')).rejects.toMatchObject(forbidden);
    await expect(app.tag('people', 'privacy', 'P1')).rejects.toMatchObject(forbidden);
    await expect(
      app.call('property.set', {
        dataset: 'people',
        attribute: 'ssn',
        previousKey: 'privacy',
        key: 'was',
        value: 'P4',
      }),
    ).rejects.toMatchObject(forbidden);
    await expect(app.run('p', '')).rejects.toThrow('This would write "ssn"');
    await expect(app.import('people', 'id\n3\n', { mode: 'upsert' })).rejects.toMatchObject(forbidden);
    await app.tag('people', 'privacy', 'P2', 'email');
    await app.call('rows.edit', {
      dataset: 'people',
      updates: [{ row: { key: '1:0' }, values: [{ attribute: 'city', text: 'Rome' }] }],
    });
    expect((await app.call('audit.list', { limit: 1 })).events[0]).toMatchObject({
      user: 'curator P3',
      summary: 'Set privacy of "email" of "people" to P2 (was P3)',
    });
  });

  test('who is unknown is an analyst at P1, and can take over only a workspace that has been moved', async () => {
    const app = await clinic();
    await app.reopen('stranger');
    expect(await app.call('workspace.info')).toMatchObject({ role: 'analyst', clearance: 'P1', canTakeOver: false });
    await expect(app.call('user.takeOver')).rejects.toThrow('only after it has been moved');
    await expect(app.call('user.actAs', { user: (await app.call('user.list'))[0].name })).rejects.toThrow(
      'Only an admin',
    );

    symlinkSync(app.folder, join(app.root, 'same'), 'junction');
    const same = openApp(join(app.root, 'same'), 'stranger');
    onTestFinished(() => same.close());
    await expect(same.call('user.takeOver', {})).rejects.toThrow('only after it has been moved');

    cpSync(app.folder, join(app.root, 'moved'), { recursive: true });
    const moved = openApp(join(app.root, 'moved'), 'stranger');
    onTestFinished(() => moved.close());
    await moved.call('user.takeOver', {});
    expect(await moved.call('workspace.info', {})).toMatchObject({
      role: 'admin',
      clearance: 'P4',
      canTakeOver: false,
    });
    expect((await moved.call('audit.list', { kind: 'user' })).events[0].summary).toContain('Took the workspace over');
  });

  test('cannot leave the workspace without an admin', async () => {
    const app = await clinic();
    const [admin] = await app.call('user.list');
    await expect(app.call('user.save', { ...admin, role: 'curator' })).rejects.toThrow('at least one admin');
  });
});

test('properties go out to a table and come back, all or none', async () => {
  const app = await clinic();
  await app.tag('people', 'formula', '=1+1');
  const path = join(app.root, 'properties.csv');
  await app.call('export.run', { view: { source: { kind: 'script', script: 'USE metadata;' } }, path });
  const before = await app.call('property.list');
  await app.call('property.setMany', { properties: before.map((property) => ({ ...property, value: null })) });
  const faulty = app.file('faulty.csv', 'Dataset;Attribute;Key;Value\npeople;id;privacy;P1\npeople;ssn;privacy;P5\n');
  await expect(app.call('property.import', { file: { path: faulty } })).rejects.toThrow(/^Line 3: /);
  expect(await app.call('property.list')).toEqual([]);
  await app.call('property.import', { file: { path } });
  expect(await app.call('property.list')).toEqual(before);
});

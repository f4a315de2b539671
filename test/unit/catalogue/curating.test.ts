import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { describeOverwrites, planBulk } from '#shared/features/bulk-properties.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const OUT = 'p_unified_dataset';

async function described(script, inputs = ['a']) {
  const app = testApp();
  await app.import('a', 'id,mass,note\n1,2,x\n2,3,y\n');
  await app.import('b', 'id,mass\n3,4\n');
  await app.tag('a', 'description', 'At intake', 'mass');
  await app.tag('a', 'unit', 'kg', 'mass');
  await app.tag('a', 'source', 'scale', 'mass');
  await app.call('project.create', { name: 'p', inputs });
  await app.run('p', script);
  const inherited = async (dataset = OUT) =>
    pick((await app.call('dataset.describe', { dataset })).inherited, 'attribute', 'value');
  return { app, inherited };
}

test.each([
  ['', ['mass']],
  ['FILTER id > 1; RENAME mass TO weight; ORDER BY id;', ['weight']],
  ['SELECT mass, mass AS again, mass * 1000 AS grams;', ['mass', 'again']],
  ['GROUP count(*) AS n BY mass;', ['mass']],
  ['LEFT JOIN WITH a AS o ON id == o.id; SELECT o.mass AS other;', ['other']],
  ['SELECT *, mass * 1000 AS mass;', []],
  ['GROUP sum(mass) AS mass BY note;', []],
])('a description and unit follow only an unchanged column: %s', async (script, names) => {
  const { app, inherited } = await described(script);
  expect(await inherited()).toEqual(
    names.flatMap((name) => [
      [name, 'At intake'],
      [name, 'kg'],
    ]),
  );
  const { columns } = await app.page(`USE ${OUT};`);
  expect(
    pick(
      columns.filter(({ unit, description }) => unit && description),
      'name',
    ),
  ).toEqual(names);
});

test('a correction shows at once, through any number of projects, until one has its own value', async () => {
  const { app, inherited } = await described('');
  await app.call('project.create', { name: 'm', kind: 'mastering', inputs: [OUT] });
  await app.call('project.run', { project: 'm' });
  await app.tag('a', 'unit', 'lb', 'mass');
  await app.tag(OUT, 'description', 'Checked', 'mass');
  expect(await inherited()).toEqual([['mass', 'lb']]);
  expect(await inherited('m_golden_records')).toEqual([
    ['mass', 'Checked'],
    ['mass', 'lb'],
  ]);
  const { datasets } = await app.call('search.run', { text: 'unit=lb checked' });
  expect(pick(datasets, 'name')).toContain('m_clusters');
});

test('inputs must agree, and all must have the unit', async () => {
  const { app, inherited } = await described('', ['a', 'b']);
  expect(await inherited()).toEqual([['mass', 'At intake']]);
  await app.tag('b', 'unit', 'kg', 'mass');
  await app.tag('b', 'description', 'At discharge', 'mass');
  expect(await inherited()).toEqual([['mass', 'kg']]);
});

test('overwrites are counted first, and the write is refused if the count has gone stale', async () => {
  const { app } = await described('');
  await app.tag('a', 'owner', 'Ann');
  await app.tag('b', 'owner', 'Cy');
  const objects = ['a', 'b', OUT].map((dataset) => ({ dataset, attribute: null }));
  const { additions, overwrites } = planBulk(objects, await app.call('property.list'), { key: 'owner', value: ' Cy' });
  expect([pick(additions, 'dataset'), describeOverwrites(overwrites)]).toEqual([
    [OUT],
    'This would overwrite 1 value: "Ann".',
  ]);
  await app.tag(OUT, 'owner', 'Bob');
  await expect(app.call('property.setMany', { properties: additions })).rejects.toThrow('changed since');
});

test('lowering several attributes lists each with its level', async () => {
  const { app } = await described('');
  await app.tag('a', 'privacy', 'P4');
  await app.tag('a', 'privacy', 'P3', 'id');
  const properties = ['id', 'mass', 'note'].map((attribute) => ({
    dataset: OUT,
    attribute,
    key: 'privacy',
    value: 'P2',
  }));
  const { failure } = await app.call('property.setMany', { properties }).catch((error) => error);
  expect(failure.message.split('\n').slice(1)).toEqual([
    `"id" of "${OUT}": from P3 to P2`,
    `"mass" of "${OUT}": from P4 to P2`,
    `"note" of "${OUT}": from P4 to P2`,
  ]);
});

test('a user is renamed with their rights, and has none of them while disabled', async () => {
  const { app } = await described('');
  const [me, rights] = [userInfo().username, { role: 'admin', clearance: 'P4' }];
  await app.call('user.save', { name: 'alcie', ...rights, isNew: true });
  await expect(app.call('user.save', { name: me, ...rights, previousName: 'alcie' })).rejects.toThrow('already a user');
  await expect(app.call('user.save', { name: me, ...rights, disabled: true })).rejects.toThrow('your own rights');
  await app.call('user.save', { name: 'alice', ...rights, previousName: 'alcie' });
  await app.reopen('alice');
  await app.call('user.save', { name: me, ...rights, disabled: true });
  await expect(app.call('user.save', { name: 'alice', ...rights, role: 'curator' })).rejects.toThrow('one admin');
  expect(pick((await app.call('audit.list', { kind: 'user' })).events, 'summary').slice(0, 2)).toEqual([
    `Disabled ${me}`,
    'Renamed the user alcie to alice',
  ]);
  await app.reopen(me);
  expect(await app.call('workspace.info')).toMatchObject({ role: 'analyst', clearance: 'P1' });
  await expect(app.rows('USE a;')).rejects.toThrow('clearance');
});

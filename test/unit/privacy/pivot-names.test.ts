import { afterAll, beforeAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const [wide, copy] = ['wide_unified_dataset', 'copy_unified_dataset'];
const outcome = (name, input) => app.call(name, input).catch((error) => error.failure);
const script = (text, project) => ({ source: { kind: 'script', script: text, project } });

beforeAll(async () => {
  await app.import('visits', 'ward,diagnosis,days\nA,Measles,3\nB,Scurvy,5\n');
  await app.tag('visits', 'privacy', 'P1');
  await app.tag('visits', 'privacy', 'P3', 'diagnosis');
  await app.call('project.create', { name: 'wide', inputs: ['visits'] });
  await app.run('wide', 'PIVOT sum(days) FOR diagnosis BY ward;');
  await app.tag(wide, 'unit', 'day', 'Measles');
  await app.call('project.create', { name: 'copy', inputs: [wide] });
  await app.run('copy', '');
  await app.call('project.create', { name: 'wards', inputs: ['visits'] });
  await app.run('wards', 'PIVOT sum(days) FOR ward;');
  for (const [name, clearance] of [
    ['low', 'P2'],
    ['high', 'P3'],
  ])
    await app.call('user.save', { name, role: 'curator', clearance, isNew: true });
});

const requests = [
  ...[wide, copy].flatMap((dataset) => [
    ['dataset.describe', { dataset }],
    ['history.list', { dataset }],
    ['lineage.column', { dataset, attribute: 'Measle' }],
    ['script.check', script(`USE ${dataset}; SELECT Measle;`)],
    ['script.check', script(`USE ${dataset};`)],
    ['rows.count', { view: { source: { kind: 'dataset', dataset } } }],
  ]),
  ['lineage.column', { dataset: 'visits', attribute: 'days' }],
  ['script.check', script('PIVOT sum(days) FOR diagnosis BY ward;', 'wide')],
  ['script.check', script('USE visits; DISTINCT; PIVOT sum(days) FOR ward;')],
  ['project.attributes', { project: 'wide' }],
  ['project.describe', { project: 'copy' }],
  ['project.export', { project: 'copy' }],
  ...['privacy.attributes', 'property.list', 'project.list', 'job.list', 'audit.list'].map((name) => [name, {}]),
];

async function everythingSeen(user) {
  await app.reopen(user);
  const seen = [await app.rows('USE metadata;')];
  for (const [name, input] of requests) seen.push(await outcome(name, input));
  return JSON.stringify(seen);
}

test('names that a PIVOT made are shown only to those who may see the values', async () => {
  expect(await everythingSeen('high')).toMatch(/Measles.*Scurvy/);
  const seen = await everythingSeen('low');
  expect(seen).not.toMatch(/Measles|Scurvy|bad-request/);
  expect(seen).toContain('withheld_');
  expect(pick(await app.rows('USE wards_unified_dataset;'), 'A', 'B')).toEqual([[3, 5]]);
});

test('which rows a DISTINCT or MATCH gives is as private as what decided it', async () => {
  await app.reopen('high');
  const levels = async (text) => pick((await app.page(`USE visits; ${text}`)).columns, 'privacy');
  expect(await levels('DISTINCT BY diagnosis; SELECT ward;')).toEqual(['P3']);
  expect(await levels('MATCH WITH visits AS v ON ward == v.ward ORDER BY v.diagnosis; SELECT match_status;')).toEqual([
    'P3',
  ]);
  expect(await levels('UNPIVOT ward, diagnosis INTO name, value;')).toEqual(['P1', 'P1', 'P3']);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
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

test('a right guess at such a name gets the same answer as a wrong one', async () => {
  await app.reopen('low');
  const answers = async (guess) => {
    const file = { path: app.file('guess.csv', `id,${guess}\n1,2\n`) };
    const asked = [
      ['script.check', script(`USE ${wide}; SELECT ${guess};`)],
      ['script.check', script(`ROWS (1 AS ${guess});`)],
      ['script.check', script(`ROWS ('${guess}' AS x); PIVOT count() FOR x;`)],
      ['script.check', script(`SELECT ${guess};`, 'copy')],
      ['rows.count', { view: { source: { kind: 'dataset', dataset: wide }, columns: [guess] } }],
      ['lineage.column', { dataset: wide, attribute: guess }],
      ['dataset.describe', { dataset: guess }],
      ['import.preview', { file }],
    ];
    const all = [];
    for (const [name, input] of asked) all.push(await outcome(name, input));
    return JSON.stringify(all).replaceAll(guess, 'GUESS');
  };
  const wrong = await answers('Rubella');
  expect(wrong).not.toContain('bad-request');
  expect(await answers('Measles')).toBe(wrong);
});

test('such a name stays hidden, and out of the audit log, when a public attribute or dataset has it too', async () => {
  await app.reopen();
  await app.import('Scurvy', 'Measles\n1\n');
  await app.tag('Scurvy', 'privacy', 'P1');
  await app.tag(wide, 'owner', 'Kim', 'Measles');
  await app.call('query.save', { query: { name: 'q', script: `USE ${wide}; DROP Measles;`, builder: null } });
  expect(readFileSync(join(app.folder, 'audit.jsonl'), 'utf8')).not.toContain('Measles');

  await app.reopen('low');
  expect(await app.rows('USE Scurvy;')).toEqual([{ Measles: 1 }]);
  const path = join(app.root, 'dictionary.csv');
  await app.call('dictionary.write', { path, level: 'P2', datasets: [wide, copy] });
  const seen = [readFileSync(path, 'utf8'), await app.rows('USE metadata;'), await outcome('query.list', {})];
  for (const [name, input] of [...requests, ['search.run', { text: 'measles' }]]) seen.push(await outcome(name, input));
  const withoutPublic = (_, item) =>
    [item?.dataset, item?.datasetName, item?.name].includes('Scurvy') ? undefined : item;
  expect(JSON.stringify(seen, withoutPublic)).not.toMatch(/Measles|bad-request/);
  expect(pick((await app.call('dataset.describe', { dataset: wide })).attributes, 'name')).not.toContain('Scurvy');
  expect(pick((await app.call('dataset.describe', { dataset: 'Scurvy' })).attributes, 'name')).toEqual(['Measles']);
});

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { read, utils } from '@e965/xlsx';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const HOSTILE = '=HYPERLINK("x") <script>alert(1)</script> & \'so\'\non';

beforeAll(async () => {
  await app.import('visits.csv', 'id,ward,diagnosis,days\n1,North,MARKERpivot,3\n2,South,MARKERcell,5\n', {
    key: ['id'],
  });
  await app.tag('visits.csv', 'privacy', 'P1');
  await app.tag('visits.csv', 'privacy', 'P3', 'diagnosis');
  await app.tag('visits.csv', 'owner', 'Ann');
  await app.tag('visits.csv', 'description', 'Length of stay', 'days');
  await app.tag('visits.csv', 'unit', 'day', 'days');
  await app.tag('visits.csv', 'description', HOSTILE, 'ward');
  for (const [name, expression] of [
    ['stay', 'days < 365'],
    ['known', "diagnosis != 'MARKERrule'"],
  ])
    await app.call('rule.save', { rule: { name, dataset: 'visits.csv', test: { kind: 'require', expression } } });
  await app.call('rule.check');
  for (const [name, input, script] of [
    [
      'stays',
      'visits.csv',
      "FILTER ward != 'West'; SELECT days AS stay, days * 24 AS hours, diagnosis == 'MARKERscript' AS hit;",
    ],
    ['wide', 'visits.csv', "FILTER diagnosis != 'MARKERfilter'; PIVOT sum(days) FOR diagnosis BY ward;"],
    ['narrow', 'wide_unified_dataset', 'SELECT MARKERpivot AS first;'],
  ]) {
    await app.call('project.create', { name, inputs: [input] });
    await app.run(name, script);
  }
  await app.call('project.saveInputScript', { project: 'stays', script: "FILTER diagnosis != 'MARKERinput';" });
  await app.tag('wide_unified_dataset', 'description', 'Days with MARKERpivot', 'MARKERpivot');
  const source = 'USE "visits.csv"; FILTER diagnosis != \'MARKERpipe\';';
  await app.call('pipeline.save', {
    pipeline: { name: 'f', source, script: 'SELECT ward;', dataset: 'wards', mode: 'append' },
  });
  await app.call('pipeline.run', { pipeline: 'f' });
});

async function written(format, request = {}) {
  const path = join(app.root, `dictionary.${format}`);
  await app.call('dictionary.write', { path, ...request });
  const sheets = format === 'html' ? {} : read(readFileSync(path), { raw: true }).Sheets;
  const tables = Object.fromEntries(Object.entries(sheets).map(([name, sheet]) => [name, utils.sheet_to_json(sheet)]));
  return { tables, text: format === 'html' ? readFileSync(path, 'utf8') : JSON.stringify(tables) };
}

const markersIn = ({ text }) => [...new Set(text.match(/(?<=marker)[a-z]*/gi))].sort((a, b) => a.localeCompare(b));

test.each(['html', 'xlsx', 'csv'])(
  'a P2 dictionary in %s holds no P3 value, and nor does one with no level',
  async (format) => {
    const open = await written(format, { level: 'P3' });
    expect(markersIn(open)).toEqual(
      format === 'csv' ? ['cell', 'pivot', 'rule'] : ['cell', 'filter', 'input', 'pipe', 'pivot', 'rule', 'script'],
    );
    for (const level of ['P2', undefined]) {
      const limited = await written(format, { level });
      expect(markersIn(limited)).toEqual([]);
      for (const text of ['diagnosis', 'Length of stay', '365', 'withheld_']) expect(limited.text).toContain(text);
    }
  },
);

test('a workbook describes attributes, rules, sources and lineage', async () => {
  const { Attributes, Datasets, Rules, Sources, About } = (await written('xlsx', { level: 'P2' })).tables;
  const row = (attribute) => Attributes.find((one) => one.attribute === attribute);
  expect(row('days')).toEqual({
    dataset: 'visits.csv',
    attribute: 'days',
    type: 'integer',
    description: 'Length of stay',
    unit: 'day',
    owner: 'Ann',
    privacy: 'P1',
    rules: 'stay: days < 365',
    source: 'visits.csv',
    'file holds nothing above': 'P2',
  });
  expect(row('stay')).toMatchObject({ unit: 'day', source: 'project stays', lineage: 'Copy of days of visits.csv' });
  expect(pick([row('hours')], 'unit', 'lineage')).toEqual([[undefined, 'Made from days of visits.csv']]);
  expect([row('id').constraint, row('ward').description]).toEqual(['Key', HOSTILE]);
  expect(Object.fromEntries(pick(Datasets, 'dataset', 'rows'))).toMatchObject({ 'visits.csv': 2, wards: undefined });
  expect(pick(Rules, 'rule', 'result')).toEqual([
    ['stay', 'Passed'],
    ['known', 'Passed'],
  ]);
  expect(pick(Sources, 'file', 'rows')).toEqual([['visits.csv', 2]]);
  expect(pick(About, 'holds nothing above')).toEqual(['P2']);
});

test("users' text stays text in a page and in CSV, and every link of the page leads somewhere", async () => {
  const { text } = await written('html');
  expect(text).not.toMatch(/<script|src=|href="[^#]/);
  for (const [, id] of text.matchAll(/href="#([^"]*)"/g)) expect(text).toContain(`id="${id}"`);
  const [rows] = Object.values((await written('csv', { datasets: ['visits.csv'] })).tables);
  expect(pick(rows, 'description')).toEqual([undefined, `'${HOSTILE}`, undefined, 'Length of stay']);
  const [{ summary }] = (await app.call('audit.list', { kind: 'export' })).events;
  expect(summary).toMatch(/^Exported the data dictionary of "visits.csv" to .*dictionary.csv, up to P1$/);
});

test('a bad request writes nothing', async () => {
  const path = join(app.root, 'refused.html');
  await expect(app.call('dictionary.write', { path: `${path}.pdf` })).rejects.toThrow('which format');
  await expect(app.call('dictionary.write', { path, datasets: ['visit'] })).rejects.toThrow('no dataset');
  await app.call('user.save', { name: 'low', role: 'analyst', clearance: 'P2', isNew: true });
  await app.reopen('low');
  await expect(app.call('dictionary.write', { path, level: 'P3' })).rejects.toThrow('above the clearance');
  expect(existsSync(path)).toBe(false);
});

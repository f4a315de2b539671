import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { read, utils } from '@e965/xlsx';
import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const dataset = (name, rest = {}) => ({ source: { kind: 'dataset', dataset: name }, ...rest });
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const P2 = { level: 'P2', withhold: 'columns' };
const PEOPLE = 'email,condition,city\nMARKER@a.example,MARKER-flu,Oslo\nb@b.example,MARKER-gout,Bern\n';
const OUTPUT = 'p_unified_dataset';

async function hashed() {
  const app = testApp();
  await app.import('people.csv', PEOPLE);
  await app.tag('people.csv', 'privacy', 'P3');
  await app.tag('people.csv', 'privacy', 'P1', 'city');
  await app.call('project.create', { name: 'p', inputs: ['people.csv'] });
  await app.run(
    'p',
    "RECODE condition ('MARKER-flu' TO 'MARKER-cold'); SELECT sha256(email) AS who, condition, city, city == 'Oslo' AS north;",
  );
  await app.call('property.set', { dataset: OUTPUT, attribute: 'who', key: 'privacy', value: 'P1', reason: 'Hashed' });
  return app;
}

async function exported(app, view, { name = 'out.csv', ...options } = {}) {
  const result = await app.call('export.run', { view, path: join(app.root, name), manifest: true, ...options });
  const text = readFileSync(result.manifestPath, 'utf8');
  return { ...result, text, manifest: JSON.parse(text), bytes: readFileSync(result.path) };
}

const headerOf = ({ bytes }) => bytes.toString().split('\n')[0];

test('a manifest records the file, its sources and rules, and what was withheld or lowered', async () => {
  const app = await hashed();
  await app.call('rule.save', {
    rule: { name: 'one each', dataset: OUTPUT, test: { kind: 'unique', attributes: ['city'] } },
  });
  await app.call('rule.check');
  const { manifest, bytes } = await exported(app, dataset(OUTPUT), { limit: P2 });
  const { user } = await app.call('workspace.info');
  expect(manifest).toMatchObject({
    file: { name: 'out.csv', sha256: sha256(bytes), bytes: bytes.length, rows: 2 },
    exported_by: user,
    level: 'P1',
    tables: [
      {
        dataset: OUTPUT,
        withheld_columns: [{ name: 'condition', level: 'P3' }],
        lowered: [{ attribute: 'who', from: 'P3', to: 'P1', by: user, reason: 'Hashed' }],
      },
    ],
    datasets: [
      { name: OUTPUT, project: 'p', rules: [{ name: 'one each', state: 'passed' }] },
      { name: 'people.csv', level: 'P3', files: [{ name: 'people.csv', rows: 2 }] },
    ],
  });
  expect(pick(manifest.tables[0].columns, 'name')).toEqual(['who', 'city', 'north']);
  const [recode, select] = manifest.datasets[0].steps[0].statements;
  expect(recode).toMatch(/^RECODE condition \(.+ TO .+\);$/);
  expect(select).toContain("city == 'Oslo' AS north");
  expect(manifest.datasets[1].files[0].sha256).toBeUndefined();
  await app.call('project.saveScript', { project: 'p', script: 'SELECT city;' });
  expect((await exported(app, dataset(OUTPUT))).manifest.datasets[0].steps).toEqual([
    { note: expect.stringContaining('changed') },
  ]);
  expect((await exported(app, dataset('people.csv'))).manifest.datasets[0].files[0].sha256).toBe(sha256(PEOPLE));
});

test('no stricter value, constant or pivoted name is in a P2 manifest, or in a sheet of sources', async () => {
  const app = await hashed();
  const test = { kind: 'require', expression: "condition != 'MARKER-gout'" };
  await app.call('rule.save', { rule: { name: 'no MARKER-gout', dataset: 'people.csv', test, warn: true } });
  await app.call('project.create', { name: 'wide', inputs: ['people.csv'] });
  await app.run('wide', 'PIVOT count() FOR condition BY city;');
  const wide = 'wide_unified_dataset';
  await app.call('project.create', { name: 'next', inputs: [wide] });
  await app.run('next', 'SELECT *, "MARKER-flu" + 1 AS more; GROUP count() AS cities, sum("MARKER-gout") AS total;');
  const lowering = { attribute: 'cities', key: 'privacy', value: 'P2', reason: 'A count' };
  await app.call('property.set', { dataset: 'next_unified_dataset', ...lowering });
  const pipeline = { source: 'USE "people.csv";', script: "SELECT city, condition == 'MARKER-flu' AS ill;" };
  await app.call('pipeline.save', { pipeline: { name: 'f', ...pipeline, dataset: 'piped', mode: 'append' } });
  await app.call('pipeline.run', { pipeline: 'f' });
  await app.call('rule.check');

  const view = [OUTPUT, 'next_unified_dataset', 'piped'].map((name) => dataset(name));
  const { text, manifest, bytes } = await exported(app, view, { name: 'out.xlsx', limit: P2, sourcesSheet: true });
  expect(pick(manifest.tables, 'rows')).toEqual([2, 1, 2]);
  expect(text).not.toMatch(/marker/i);
  const steps = manifest.datasets.flatMap((one) => one.steps);
  expect(steps.map((one) => one.project ?? one.pipeline)).toEqual(['p', 'next', 'wide', 'f']);
  const script = 'USE "people.csv"; SELECT city, /* MARKER-1 */ email == \'MARKER@a.example\' AS known;';
  const query = await exported(app, { source: { kind: 'script', script } }, { limit: P2 });
  expect(query.manifest.tables[0].query).toHaveLength(2);
  expect(query.text).not.toMatch(/marker/i);
  const sources = utils.sheet_to_csv(read(bytes).Sheets.Sources);
  expect(sources).toContain('Rows of');
  expect(sources).not.toMatch(/marker/i);
  const whole = await exported(app, dataset(OUTPUT));
  for (const shown of ["condition != 'MARKER-gout'", "'MARKER-flu' TO 'MARKER-cold'"])
    expect(whole.text).toContain(shown);
});

test('a manifest that cannot be written stops the export, and a saved export notices that its own is gone', async () => {
  const app = await hashed();
  const path = join(app.root, 'out.csv');
  mkdirSync(`${path}.manifest.json`);
  await expect(exported(app, dataset(OUTPUT))).rejects.toThrow('is not a file');
  expect(existsSync(path)).toBe(false);
  rmSync(`${path}.manifest.json`, { recursive: true });

  const tables = [dataset(OUTPUT, { withSystem: true })];
  await app.call('export.save', { definition: { name: 'monthly', path, tables, manifest: true } });
  expect(await app.call('project.export', { project: 'p' })).toMatch(/manifest: true[^]*with_system: true/);
  await app.call('project.apply', { text: await app.call('project.export', { project: 'p' }) });
  const { manifestPath } = await app.call('export.runSaved', { name: 'monthly' });
  expect(JSON.parse(readFileSync(manifestPath, 'utf8')).file.sha256).toBe(sha256(readFileSync(path)));
  expect(readFileSync(path, 'utf8')).toContain('origin_entity_id');
  rmSync(manifestPath);
  expect((await app.call('export.list'))[0].changes).toEqual([`The file ${manifestPath} is missing.`]);
});

test('beside a lowered column, what leads back to the source is left out unless it is asked for', async () => {
  const app = await hashed();
  const plain = await exported(app, dataset(OUTPUT));
  expect(headerOf(plain)).toBe('who,condition,city,north');
  expect(plain.privacy.leftOut).toEqual(['origin_source_name', 'origin_entity_id', 'tamr_id']);
  expect(headerOf(await exported(app, dataset(OUTPUT, { withSystem: true })))).toContain('origin_entity_id');
  expect(headerOf(await exported(app, dataset(OUTPUT, { without: ['who'] })))).toContain('origin_entity_id');
  const query = { source: { kind: 'script', script: `USE ${OUTPUT}; SELECT upper(who) AS who, tamr_id;` } };
  expect(headerOf(await exported(app, query))).toBe('who,tamr_id');

  await app.call('project.create', { name: 'later', inputs: [OUTPUT] });
  await app.run('later', 'SELECT *, concat(city, who) AS who;');
  expect(headerOf(await exported(app, dataset('later_unified_dataset')))).toBe('who,condition,city,north');
});

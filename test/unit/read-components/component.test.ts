import { readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pick } from '#test/support/test-app.ts';
import { component, folderApp } from './folder.ts';

const corpus = process.env['COLOPHON_CORPUS'];

test('source columns come from the path and the time of the write', async () => {
  const app = await folderApp({ 'log/year=2024/_SUCCESS': '' });
  await app.parquet({
    'log/year=2024/month=2/day=29/a.parquet': "SELECT 1 AS id, 2024 AS year, 'own' AS uri, 'mine' AS _source_uri",
    'log/year=2024/month=11/day=3/a.parquet': "SELECT 2 AS id, 2024 AS year, 'own' AS uri, 'mine' AS _source_uri",
    'log/year=2025/month=1/day=1/b.parquet': "SELECT 'gold' AS tier, 3 AS ID",
  });
  const source = '{ path: log/year= }';
  const { date } = await app.call('component.preview', { yaml: component('', '', source) });
  const columns = `columns:
      - "*"
      - id: { cast: string }
      - _ascend_source: { as: uri }
      - _ascend_source: { as: day, load_expr: ${JSON.stringify(date.loadExpr)} }
      - _ascend_source: { as: odd, load_expr: "SAFE_CAST(CONCAT('x', column) AS INT64)" }
      - _ascend_ingested_at: { cast: timestamp, as: loaded }`;
  const { notes } = await app.read(component(columns, '', source));
  const rows = await app.select();
  expect(pick(rows, 'id', 'day', 'tier')).toEqual([
    ['1', '2024-02-29', null],
    ['2', '2024-11-03', null],
    ['3', '2025-01-01', 'gold'],
  ]);
  expect(rows[1]).toMatchObject({
    year: 2024,
    uri_2: 'own',
    odd: null,
    uri: `file://${app.share}/log/year=2024/month=11/day=3/a.parquet`,
  });
  expect(Object.values(rows[1])).toContain('mine');
  expect(notes.join()).toContain('and 1 more file: No column for "tier"');
  expect(pick(await app.select('loaded == _ingested_at AS same'), 'same')).toEqual([true, true, true]);

  await app.parquet({ 'log/year=2025/month=2/day=30/c.parquet': 'SELECT 4 AS id' });
  await expect(app.read()).rejects.toThrow(/day=30\/c.parquet: .*2025-2-30/);
});

test.skipIf(!corpus)("the vendor's example runs unchanged", async () => {
  const [yaml] = /^component:[^]*as: ingested_at/m.exec(
    readFileSync(join(corpus, '../seeds/ascend-source-columns.txt'), 'utf8'),
  );
  const [, connection, prefix] = /connection: (\S+)[^]*path: (\S+)/.exec(yaml);
  const app = await folderApp();
  const paths = [`${prefix}2024/month=1/day=5/a.parquet`, `${prefix}2025/month=12/day=31/b.parquet`];
  await app.parquet(
    Object.fromEntries([...paths, `${prefix}2025/stray.parquet`].map((path) => [path, 'SELECT 1 AS id'])),
  );
  await app.call('connection.add', { connection: { name: connection, root: app.share, uriPrefix: 'gs://lake' } });
  await app.read(yaml);
  const rows = await app.select('*, _ingested_at');
  expect(pick(rows, 'raw_uri', 'parsed_date_from_raw_uri')).toEqual([
    [`gs://lake/${paths[0]}`, '2024-01-05T00:00:00'],
    [`gs://lake/${paths[1]}`, '2025-12-31T00:00:00'],
  ]);
  expect(`${rows[0].ingested_at}Z`).toBe(rows[0]._ingested_at);
});

test.skipIf(!corpus)('the JHU reports read as one dataset', async () => {
  const app = await folderApp();
  await app.call('connection.add', {
    connection: { name: 'share', root: join(corpus, 'real/jhu-covid-daily/reports') },
    replace: true,
  });
  const yaml = component('aliases: { Lat: Latitude, Long_: Longitude, Incident_Rate: Incidence_Rate }');
  expect((await app.call('component.preview', { yaml })).date.loadExpr).toContain('%m-%d-%Y');
  expect(await app.read(yaml)).toMatchObject({ rowCount: 22_506, attributeCount: 14 });
  const { attributes } = await app.call('dataset.describe', { dataset: 'visits' });
  expect(
    attributes
      .filter(({ type }) => type.kind === 'string')
      .map(({ name }) => name)
      .toSorted(),
  ).toEqual(['Admin2', 'Combined_Key', 'Country_Region', 'FIPS', 'Province_State']);
  const times = await app.rows('USE visits; FILTER _source_row == 1; SELECT Last_Update;');
  expect(pick(times, 'Last_Update').slice(0, 4)).toEqual([
    '2021-01-02T05:22:33',
    '2020-01-22T17:00:00',
    '2020-01-23T17:00:00',
    '2020-02-01T11:53:00',
  ]);
});

test('filters match what follows the path, and nothing outside the folder is read', async () => {
  const app = await folderApp(
    Object.fromEntries(
      ['in/a.csv', 'in/b.TSV', 'in/old.csv', 'in/x/draft.csv', 'in/x/c.csv', 'out/d.csv'].map((name) => [
        name,
        'n\n1\n',
      ]),
    ),
  );
  utimesSync(join(app.share, 'in/old.csv'), 1000, 1000);
  const matched = async (source) =>
    pick((await app.call('component.preview', { yaml: component('', '', source) })).files, 'path');
  expect(
    await matched(
      '{ path: in, include: [{ glob: "*.csv" }, { suffix: .tsv }, { modified_at: { on_or_after: 2000-01-01 } }] }',
    ),
  ).toEqual(['in/a.csv', 'in/b.TSV']);
  expect(await matched('{ path: in/x/, exclude: [{ regex: ^dr }] }')).toEqual(['in/x/c.csv']);
  for (const path of ['../x', 'in/../../x', '/x', 'C:\\x'])
    await expect(matched(`{ path: ${path} }`)).rejects.toThrow('must stay inside');
  symlinkSync(app.root, join(app.share, 'up'), 'junction');
  for (const path of ['up/', 'up']) await expect(matched(`{ path: ${path} }`)).rejects.toThrow('leads out');
  // On Windows, a link to a file needs Developer Mode.
  if (process.platform === 'win32') return;
  symlinkSync(app.file('secret.csv', 'n\n2\n'), join(app.share, 'out/link.csv'));
  await expect(matched('{ path: out/ }')).rejects.toThrow('leads out');
});

test('a mistake in the YAML is pointed at', async () => {
  const app = await folderApp({ 'a.csv': 'n\n1\n' });
  const expression = (text) =>
    component(
      `columns:\n      - _ascend_source:\n          load_expr: >\n            CONCAT('a',\n              ${text})`,
    );
  const bomb = `tests: { columns: { a: &a [&t { in_set: { values: [x] } }${', *t'.repeat(999)}], ${Array.from({ length: 999 }, (_, n) => `b${n}: *a`).join(', ')} } }`;
  for (const [yaml, marked, said] of [
    [component('colums: ["*"]'), 'colums', 'Did you mean "columns"?'],
    [component('columns: [m]'), 'm', 'No file has a column named "m"'],
    [component('columns: [n: { cast: integr }]'), 'integr', 'Did you mean "integer"?'],
    [component().replace('share', 'shar'), 'shar', 'Did you mean "share"?'],
    [component('', '', '{ parser: avro }'), 'avro', 'cannot be "avro"'],
    [component('', '', '{ include: [regex: "("] }'), '"("', 'not a regular expression'],
    [expression('read_text(column)'), 'read_text', 'no function READ_TEXT'],
    [expression("REGEXP_EXTRACT(column, '\\d')"), "'\\d'", 'raw string'],
    [expression('column; DROP'), ';', 'Expected ")"'],
    [component('', bomb), expect.anything(), 'too many values'],
  ]) {
    const { script, message, hint } = await app.read(yaml).catch(({ failure }) => failure);
    const { from, to } = script.problems[0].span;
    expect([yaml.slice(from, to), `${message} ${hint}`]).toEqual([marked, expect.stringContaining(said)]);
  }
  expect(await app.call('component.list')).toEqual([]);
});

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '#main/engine/engine.ts';
import { testApp } from '#test/support/test-app.ts';
import { seeded } from '../language/random-scripts.ts';

// With slices this small, 9,000 rows are stored in several row groups, read by several threads and written in pieces.
const SLICE_ROWS = 2000;
const ROWS = 9000;
const whole = { threads: 1, megabytes: 2000, sliceRows: 1_000_000 };
const machines = [
  { threads: 1, megabytes: 2000, sliceRows: SLICE_ROWS },
  { threads: 2, megabytes: 2000, sliceRows: SLICE_ROWS },
  { threads: 16, megabytes: 2000, sliceRows: SLICE_ROWS },
  { threads: 16, megabytes: 900, sliceRows: SLICE_ROWS },
];

const app = testApp(afterAll, machines[2]);
const duckdb = await (await DuckDBInstance.create()).connect();
const viewOf = (script) => ({ source: { kind: 'script', script } });

/** `x` holds doubles of many sizes and both signs, whose plain sum depends on their order. */
function table(ids, version = 0) {
  const line = (id) => {
    const mixed = (id * 7919 + version * 31) % 10_007;
    const x = (Math.sin(id + version) * 10 ** (mixed % 14)).toExponential(11);
    return [id, mixed % 50, x, `w${mixed % 7} v${version}`, mixed % 3 === 0 ? mixed : ''].join();
  };
  return `id,k,x,text,gap\n${ids.map(line).join('\n')}\n`;
}
const range = (from, count, step = 1) => Array.from({ length: count }, (_, index) => from + index * step);

beforeAll(async () => {
  await app.import('plain', table(range(0, ROWS)));
  await app.import('small', table(range(0, 30, 3), 1));
  await app.import('edited', table(range(0, ROWS), 2), { key: ['id'] });
  await app.import('edited', table(range(5, 100, 97), 3), { mode: 'upsert' });
  const { rows } = await app.page({ source: { kind: 'dataset', dataset: 'edited' } }, { rowKeys: true, limit: ROWS });
  const deletes = [0, SLICE_ROWS, ROWS - 1].map((place) => ({ key: rows[place].at(-1) }));
  await app.call('rows.edit', { dataset: 'edited', deletes });
  for (const file of range(0, 6))
    await app.import('appended', table(range(file * 900, 900), file), file > 0 ? { mode: 'append' } : {});
});

const dataset = fc.constantFrom('plain', 'edited', 'appended');
const COLUMNS = 'id, k, x, text, gap';
/** Each leaves the same five columns, so that any can follow any other. */
const statement = fc.oneof(
  fc.constantFrom(
    'FILTER k % 3 != 1;',
    'FILTER k IN (1, 2, 3, 5, 8, 13, 21, 34);',
    'ORDER BY k % 4 DESC;',
    'SAMPLE 60 PERCENT;',
    'FILL gap DOWN;',
    'FILL gap UP BY k;',
    "EXPLODE split(text, ' ') AS text;",
    'WINDOW row_number() AS id, lag(k) AS gap;',
    'WINDOW sum(x) AS x BY k;',
    'WINDOW avg(x) AS x, rank() AS gap BY k % 2 ORDER BY text;',
    'GROUP first(id) AS id, sum(x) AS x, last(text) AS text, count() AS gap BY k;',
    'SEMI JOIN WITH small AS s ON k == s.k;',
    'ANTI JOIN WITH small AS s ON k == s.k;',
  ),
  fc.integer({ min: 1, max: ROWS }).map((count) => `LIMIT ${count};`),
  fc.oneof(dataset, fc.constant('small')).map((other) => `UNION ALL WITH ${other};`),
  fc
    .constantFrom('', 'LEFT', 'RIGHT', 'FULL')
    .map((kind) => `${kind} JOIN WITH small AS s ON k == s.id; SELECT id, k, x, text, s.gap AS gap;`),
);
const script = fc
  .tuple(dataset, fc.array(statement, { minLength: 1, maxLength: 3 }))
  .map(([start, steps]) => `USE ${start}; ${steps.map((step) => `${step} SELECT ${COLUMNS};`).join(' ')}`);

async function exported(text) {
  const path = join(app.root, 'result.parquet');
  await app.call('export.run', { view: viewOf(text), path });
  return (await duckdb.runAndReadAll(`FROM '${path}'`)).getRowsJson();
}

/** The queries that the engine runs meanwhile. */
function spyOnQueries() {
  const spy = vi.spyOn(Engine.prototype, 'rows');
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.splice(0).map(([query]) => query.text);
}
const piecesIn = (queries) => queries.filter((query) => query.startsWith('COPY')).length;

test('a script gives the same rows in the same order whatever the threads, the memory and the size of slices', async () => {
  const cases = fc.sample(fc.noBias(fc.tuple(script, fc.nat(ROWS / 2))), seeded(24));
  const takeQueries = spyOnQueries();
  const digest = (value) => createHash('sha1').update(JSON.stringify(value)).digest('hex');
  const resultsOn = async (settings) => {
    await app.reopen(undefined, settings);
    const [results, pieces] = [[], []];
    for (const [text, offset] of cases) {
      const file = digest(await exported(text));
      pieces.push(piecesIn(takeQueries()));
      const printed = digest(await app.print(viewOf(text)));
      const page = digest((await app.page(text, { offset, limit: 300 })).rows);
      results.push({ text, file, printed, page });
      takeQueries();
    }
    return { results, pieces };
  };
  const expected = await resultsOn(whole);
  for (const settings of machines) {
    const { results, pieces } = await resultsOn(settings);
    expect(results, JSON.stringify(settings)).toEqual(expected.results);
    expect(pieces.filter((count, index) => count > expected.pieces[index]).length).toBeGreaterThan(cases.length / 8);
  }
}, 240_000);

test('small slices reach each path that cuts a table', async () => {
  await app.reopen(undefined, machines[2]);
  const takeQueries = spyOnQueries();
  const queriesOf = (work) => work.then(takeQueries);
  const slices = Math.ceil(ROWS / SLICE_ROWS);
  expect(piecesIn(await queriesOf(exported('USE plain;')))).toBe(1);
  expect(piecesIn(await queriesOf(app.print(viewOf('USE plain;'))))).toBe(slices);
  expect(piecesIn(await queriesOf(exported('USE edited;')))).toBeGreaterThanOrEqual(slices);
  const joined = (kind) => exported(`USE plain; ${kind} JOIN WITH small AS s ON k == s.id; SELECT id, s.gap AS gap;`);
  expect(piecesIn(await queriesOf(joined('LEFT')))).toBe(slices);
  expect(piecesIn(await queriesOf(joined('FULL')))).toBe(slices + 1);
  const windowed = await queriesOf(exported('USE plain; WINDOW count() AS size BY k;'));
  expect(windowed.join()).toContain('POSITIONAL JOIN');
  const groups = `SELECT max(num_row_groups) FROM parquet_file_metadata('${join(app.folder, 'segments', '*')}')`;
  expect((await duckdb.runAndReadAll(groups)).value(0, 0)).toBeGreaterThan(3);
});

test.each([
  ['1e17, 0.1, -1e17, 0.2', 0.30000000000000004],
  ['1e16, 1e0, 1e0, -1e16, 1e-20, -2e0', 1e-20],
  ['-1.5e0, 0.25e0, null', -1.25],
  ['3e300, -1e300', 2e300],
  ['1e-300, 1e-300', 2e-300],
])('the sum of the doubles %s is %d', async (list, total) => {
  const rows = `USE small; LIMIT 1; EXPLODE array(${list}) AS v; SELECT to_double(v) AS v;`;
  expect(await app.rows(`${rows} GROUP sum(v) AS total;`)).toEqual([{ total }]);
});

test.each([
  ['n', 'INTEGER', 'INTEGER', 1],
  ['n', 'TINYINT', 'SMALLINT', 2],
  ['file_index', 'INTEGER', 'INTEGER', 2],
])('Parquet files whose %s is a %s and a %s keep their values and origins in %d scans', async (name, a, b, scans) => {
  const files = [];
  for (const [value, type] of [
    [7, a],
    [300, b],
  ]) {
    const dataset = `${name}_${type}_${value}`;
    const path = join(app.root, `${dataset}.parquet`);
    await duckdb.run(`COPY (SELECT ${value}::${type} AS ${name}) TO '${path}'`);
    files.push({ file: { path }, dataset });
  }
  await app.call('import.run', { files });
  const [first, second] = files.map(({ dataset }) => dataset);
  const takeQueries = spyOnQueries();
  const rows = await exported(
    `USE ${second}; b: SELECT ${name}, 'b' AS side; USE ${first}; SELECT ${name}, 'a' AS side; UNION ALL WITH b;`,
  );
  expect(rows).toEqual([
    [7, 'a'],
    [300, 'b'],
  ]);
  expect(piecesIn(takeQueries())).toBe(scans);
});

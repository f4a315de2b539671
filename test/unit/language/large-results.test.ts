import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { tableFromIPC } from 'apache-arrow';
import { readParquet } from 'parquet-wasm/node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

// Large results are cut into slices, written in pieces and joined. Small data never takes those paths.

const SLICE_ROWS = 491_520;
const ROWS = 2 * SLICE_ROWS + 1000;
const app = testApp(afterAll);
const engine = await (await DuckDBInstance.create()).connect();
const ask = async (query) => (await engine.runAndReadAll(query)).getRowsJson();

beforeAll(async () => {
  const big = join(app.root, 'big.parquet');
  await ask(`CREATE TABLE big AS SELECT range::INT AS n, (hash(range) % 7)::INT AS k, nullif(hash(range, 1) % 3, 0)::INT AS gap,
      CASE WHEN range % 400000 = 5 THEN '=1+1' ELSE 'a' END AS text, range % 2 = 0 AS even, 1 AS one FROM range(${ROWS});
    CREATE TABLE small AS FROM (VALUES (1, 'x'), (1, 'y'), (9, 'alone'), (2, 'z'), (8, 'last')) t(k, label);
    COPY big TO '${big}'`);
  await app.call('import.run', { files: ['big', 'edited'].map((dataset) => ({ file: { path: big }, dataset })) });
  await app.import('small.csv', 'k,label\n1,x\n1,y\n9,alone\n2,z\n8,last\n', { dataset: 'small' });
  await ask(`CREATE TABLE few AS FROM range(3) t(n); CREATE TABLE more AS FROM range(3, 130000) t(n);
    CREATE TABLE "nothing" AS FROM range(0) t(n)`);
  for (const dataset of ['few', 'more', 'nothing']) {
    const path = join(app.root, `${dataset}.parquet`);
    await ask(`COPY "${dataset}" TO '${path}'`);
    await app.call('import.run', { files: [{ file: { path }, dataset }] });
  }
});

async function exported(script, name) {
  const path = join(app.root, name);
  return { path, ...(await app.call('export.run', { view: { source: { kind: 'script', script } }, path })) };
}

/** The count of the rows, and a sum that depends on each one's place. */
const digest = (query) =>
  ask(`SELECT count(*), sum(hash(place, *COLUMNS(* EXCLUDE (place))))
    FROM (SELECT row_number() OVER () AS place, COLUMNS(*)::VARCHAR FROM (${query}))`);

test.each([
  ['FILTER k IN (0, 1, 2, 4, 6, 9); SELECT n;', 'SELECT n FROM big WHERE k NOT IN (3, 5) ORDER BY n'],
  ['SELECT n, to_boolean(to_string(k)) AS flag;', 'SELECT n, CASE WHEN k < 2 THEN k = 1 END FROM big ORDER BY n'],
  [
    'SELECT n, k; FULL JOIN WITH small AS s ON k == s.k; SELECT n, label;',
    'SELECT n, label FROM big FULL JOIN small USING (k) ORDER BY n, label',
  ],
  [
    'SELECT n, k; RIGHT JOIN WITH small AS s ON k == s.k; SELECT n, label;',
    'SELECT n, label FROM big RIGHT JOIN small USING (k) ORDER BY n, label',
  ],
  [
    'FILTER even; WINDOW count() AS size BY k;',
    'SELECT *, count(*) OVER (PARTITION BY k) FROM big WHERE even ORDER BY n',
  ],
  [
    'SELECT n, gap; UNION ALL WITH big; FILL gap DOWN; WINDOW row_number() AS number, lag(n) AS before; SELECT gap, number, before;',
    `SELECT last_value(gap IGNORE NULLS) OVER w, row_number() OVER w AS number, lag(n) OVER w FROM big, range(2) t(half)
     WINDOW w AS (ORDER BY half, n) ORDER BY number`,
  ],
])('%s gives the same rows in the same order as one sorted query', async (script, query) => {
  const { path } = await exported(`USE big; ${script}`, 'result.parquet');
  expect(await digest(`FROM '${path}'`)).toEqual(await digest(query));
});

test('an import with many corrections keeps the order of its file', async () => {
  const fixes = [1, 2, 3, 4, 5, 6].map((record) => ({ file: 0, record, attribute: 'one', text: '2' }));
  const files = [{ file: { path: join(app.root, 'big.parquet') }, dataset: 'fixed' }];
  await app.call('import.run', { files, fixes });
  const { path } = await exported('USE fixed; SELECT n, one;', 'fixed.parquet');
  expect(await digest(`FROM '${path}'`)).toEqual(await digest('SELECT n, if(n < 6, 2, 1) FROM big ORDER BY n'));
});

test('an edited table is exported whole and in order, with one header and every formula counted', async () => {
  const changed = [3, SLICE_ROWS, ROWS - 1];
  const updates = changed.map((n) => ({ row: { key: `2:${n}` }, values: [{ attribute: 'text', text: 'new' }] }));
  await app.call('rows.edit', { dataset: 'edited', updates });
  const { path, rowCount, guardedCells } = await exported('USE edited; SELECT n, text;', 'edited.csv');
  expect([rowCount, guardedCells]).toEqual([ROWS, 3]);
  expect(await digest(`FROM read_csv('${path}', header = true, all_varchar = true, quote = '"')`)).toEqual(
    await digest(`SELECT n, CASE WHEN n IN (${changed.join()}) THEN 'new' ELSE replace(text, '=', '''=') END FROM big`),
  );
});

test('a deep page of a filtered view, and the table that erasing the history rewrites, are joined from pieces', async () => {
  const deepPage = () => app.page('USE edited; FILTER even; SELECT n, text;', { offset: SLICE_ROWS / 2 - 1, limit: 2 });
  const expected = [
    [String(SLICE_ROWS - 2), 'a'],
    [String(SLICE_ROWS), 'new'],
  ];
  expect((await deepPage()).rows).toEqual(expected);
  await app.call('history.erase', { dataset: 'edited' });
  expect((await deepPage()).rows).toEqual(expected);
});

test('a Parquet file joined from pieces, some of them empty, opens in another reader with its properties', async () => {
  await app.tag('big', 'unit', 'kg', 'n');
  const { path } = await exported(
    `USE big; FILTER n == 1 OR n == ${ROWS - 2}; SEMI JOIN WITH small AS s ON one == s.k; SELECT n, array(text, null) AS texts;`,
    'pieces.parquet',
  );
  const table = tableFromIPC(readParquet(readFileSync(path)).intoIPCStream());
  expect(table.toArray().map(({ n, texts }) => [n, [...texts]])).toEqual([
    [1, ['a', null]],
    [ROWS - 2, ['a', null]],
  ]);
  await app.call('import.run', { files: [{ file: { path }, dataset: 'back' }] });
  expect(await app.call('property.list', { dataset: 'back' })).toMatchObject([{ attribute: 'n', value: 'kg' }]);
});

const CARRIED = 'gap, text, even, one, n + 1 AS next';

test.each([
  ['USE few; UNION ALL WITH more;', 'FROM few UNION ALL FROM more'],
  ['USE few; UNION ALL WITH more, nothing;', 'FROM few UNION ALL FROM more'],
  ['USE few; LIMIT 2; UNION ALL WITH more;', 'FROM range(2) UNION ALL FROM more'],
  ['USE few; LIMIT 2; UNION ALL WITH more; LIMIT 125000;', 'FROM range(2) UNION ALL FROM range(3, 125001)'],
  [
    "USE few; total: GROUP count() + 200000 AS n BY 'all' AS name; USE few; UNION ALL WITH more, total; SELECT n;",
    'FROM few UNION ALL FROM more UNION ALL SELECT 200003',
  ],
])('%s keeps a small input ahead of one that fills a row group', async (script, query) => {
  const { path } = await exported(script, 'union.parquet');
  expect(await digest(`FROM '${path}'`)).toEqual(await digest(`FROM (${query}) ORDER BY 1`));
});

test('a window over a large table gives each row its own value, whatever comes before and after', async () => {
  const window = 'WINDOW max(n) AS top BY k;';
  const after = `SEMI JOIN WITH small AS s ON n % 130000 == s.k; SELECT n, top, ${CARRIED};`;
  const expected = await ask(`SELECT n, top FROM (SELECT n, max(n) OVER (PARTITION BY k) AS top FROM big)
    WHERE n % 130000 IN (SELECT k FROM small) ORDER BY n`);
  for (const before of [
    'USE big;',
    'USE big; rest: FILTER n >= 500000; USE big; FILTER n < 500000; UNION ALL WITH rest;',
  ])
    expect(pick(await app.rows(`${before} ${window} ${after}`), 'n', 'top')).toEqual(expected);
});

test('a numbered table keeps its numbers when it is united with itself', async () => {
  await app.import('letters.csv', 'letter\na\nb\n', { dataset: 'letters' });
  const rows = await app.rows('USE letters; own: WINDOW row_number() AS n, lag(letter) AS before; UNION ALL WITH own;');
  expect(pick(rows, 'n')).toEqual([1, 2, 1, 2]);
  expect(pick(rows, 'before')).toEqual([null, 'a', null, 'a']);
});

test('a run computes only the slice of a large input that has changed, and its rows keep their origins', async () => {
  await app.call('import.run', { files: [{ file: { path: join(app.root, 'big.parquet') }, dataset: 'input' }] });
  await app.call('project.create', { name: 'p', inputs: ['input'] });
  const { writeIndex } = (await app.call('dataset.describe', { dataset: 'input' })).summary;
  const edit = (n, text) =>
    app.call('rows.edit', {
      dataset: 'input',
      updates: [{ row: { key: `${writeIndex}:${n}` }, values: [{ attribute: 'text', text }] }],
    });
  // A rewritten table, like one of many small files, is sliced before it has any change.
  await app.call('history.erase', { dataset: 'input' });
  await app.run('p', 'SELECT n, to_int(text) AS number, upper(text) AS text;');
  const rerunAfter = async (...change) => {
    await edit(...change);
    const before = readdirSync(join(app.folder, 'segments'));
    const result = await app.call('project.run', { project: 'p' });
    expect(readdirSync(join(app.folder, 'segments')).filter((file) => !before.includes(file))).toHaveLength(1);
    return result;
  };
  await rerunAfter(0, 'b');
  const { findings } = await rerunAfter(SLICE_ROWS + 1, '7');
  expect(findings[0].message).toContain(`${(ROWS - 1).toLocaleString('en-US')} values`);
  const { path } = await exported(
    'USE p_unified_dataset; SELECT n, number, origin_entity_id, _source_row;',
    'run.parquet',
  );
  expect(await digest(`FROM '${path}'`)).toEqual(
    await digest(`SELECT n, CASE WHEN n = ${SLICE_ROWS + 1} THEN 7 END, (n + 1)::VARCHAR, n + 1::BIGINT FROM big`),
  );
});

import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test } from 'vitest';
import { SMALL_ROWS } from '#main/commit/compaction.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const csv = (numbers) => `n,twice\n${numbers.map((n) => `${n},${2 * n}`).join('\n')}\n`;

test('many small appends are merged without rewriting the large segment before them', async () => {
  const app = testApp();
  await app.import('t', csv(range(0, SMALL_ROWS)));
  const end = SMALL_ROWS + 33;
  for (const n of range(SMALL_ROWS, end - 1)) await app.import('t', csv([n]), { mode: 'append' });
  const script = 'USE t; FILTER n % 10000 == 0 OR n >= 49999; SELECT n, _internal_id, _write_index, _raw_source_json;';
  const before = await app.rows(script);
  await app.import('t', csv([end - 1]), { mode: 'append' });
  await app.settle();

  const connection = await (await DuckDBInstance.create()).connect();
  const counts = 'SELECT num_rows::INT FROM parquet_file_metadata($1) WHERE num_rows > 1 ORDER BY 1';
  const stored = await connection.runAndReadAll(counts, [join(app.folder, 'segments', '*.parquet')]);
  expect(stored.getRows().flat()).toEqual([33, SMALL_ROWS]);
  expect((await app.rows(script)).slice(0, -1)).toEqual(before);

  await app.call('rows.edit', { dataset: 't', deletes: [{ key: '1:5' }] });
  await app.reopen();
  expect(pick(await app.rows('USE t;'), 'n')).toEqual(range(0, end).filter((n) => n !== 5));
});

test.each([[[]], [[{ file: 0, record: 502 }]]])(
  'a replace with no key keeps identities and takes the order of a file of several slices, skipping %j',
  async (skip) => {
    const app = testApp(onTestFinished, { sliceRows: 100 });
    await app.import('t', csv(range(0, 450)));
    const script = 'USE t; SELECT n, _internal_id AS id, _source_row AS source;';
    const ids = new Map(pick(await app.rows(script), 'n', 'id'));
    const given = range(120, 621).toReversed();
    await app.import('t', csv([...given, ...skip.map(() => 5)]), { mode: 'replace', skip });

    const rows = await app.rows(script);
    expect(pick(rows, 'n', 'source')).toEqual(given.map((n, index) => [n, index + 1]));
    const old = rows.filter(({ id }) => [...ids.values()].includes(id));
    expect(pick(old, 'n', 'id')).toEqual([...ids].slice(120).toReversed());
  },
);

test.each([10_240, 2_048])(
  'a Parquet file in row groups of %i keeps identities beside its own column "serial"',
  async (size) => {
    const app = testApp();
    const connection = await (await DuckDBInstance.create()).connect();
    const replaceWith = async (from, to) => {
      const path = join(app.root, `${from}.parquet`);
      const rows = `SELECT range AS Serial, {who: 'u' || range} AS created_by FROM range(${from}, ${to})`;
      await connection.run(`COPY (${rows}) TO '${path}' (ROW_GROUP_SIZE ${size})`);
      const [counts] = await app.call('import.run', { files: [{ file: { path }, dataset: 't' }], mode: 'replace' });
      const script =
        'USE t; FILTER Serial % 1000 == 0; SELECT Serial AS n, created_by, _internal_id, _source_row AS source;';
      return { counts, rows: await app.rows(script) };
    };
    const before = await replaceWith(0, 25_000);
    const after = await replaceWith(3_000, 30_000);

    expect(after.counts).toMatchObject({ inserted: 5_000, updated: 22_000, deleted: 3_000 });
    expect(pick(after.rows, 'n', 'source')).toEqual(range(3, 30).map((n) => [1000 * n, 1000 * n - 2_999]));
    const identities = ({ rows }) => pick(rows, 'created_by', '_internal_id');
    expect(identities(after).slice(0, 22)).toEqual(identities(before).slice(3));
    expect(new Set(pick([...before.rows, ...after.rows], '_internal_id')).size).toBe(30);
  },
);

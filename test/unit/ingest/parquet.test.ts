import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as arrow from 'apache-arrow';
import { Table, writeParquet } from 'parquet-wasm/node';
import { expect, test } from 'vitest';
import { isCancellation } from '#shared/errors.ts';
import { sql, sqlPath, type Sql } from '#shared/sql.ts';
import { decodeStruct, encodeStruct, structsIn, type Struct } from '#main/engine/files/thrift.ts';
import { stageFile } from '#main/ingest/read-file.ts';
import { testApp } from '#test/support/test-app.ts';
import { engine, importPath, newContext, newFolder, previewPath, save } from './staging.ts';

async function fromQuery(query: Sql, options = sql``) {
  const path = join(newFolder(), 'a[1].parquet');
  await engine.count(sql`COPY (${query}) TO ${path} (FORMAT parquet ${options})`);
  return path;
}

function fromArrow(table: arrow.Table) {
  return save('a.parquet', writeParquet(Table.fromIPCStream(arrow.tableToIPC(table, 'stream'))));
}

test.each([
  [sql`255::UTINYINT`, 'integer', '255'],
  [sql`4294967295::UINTEGER`, 'long', '4294967295'],
  [sql`18446744073709551615::UBIGINT`, 'decimal', '18446744073709551615'],
  [sql`0.1::FLOAT`, 'double', '0.1'],
  [sql`0.100000000000000007::DECIMAL(20, 18)`, 'decimal', '0.100000000000000007'],
  [sql`-0.05::DECIMAL(4, 2)`, 'decimal', '-0.05'],
  [sql`encode('é')`, 'string', 'é'],
  [sql`unhex('ff00')`, 'string', 'ff00'],
  [sql`'07eaec52-8233-4d59-b0b4-77734e205b69'::UUID`, 'string', '07eaec52-8233-4d59-b0b4-77734e205b69'],
  [sql`TIMESTAMP '2025-03-09 12:00:00.000001'`, 'timestamp', '2025-03-09T12:00:00.000001'],
  [sql`TIMESTAMPTZ '2025-03-09 12:00:00+00'`, 'timestamp', '2025-03-09T12:00:00Z'],
  [sql`TIMESTAMP_NS '1969-03-09 12:00:00.123456789'`, 'timestamp', '1969-03-09T12:00:00.123456789'],
  [sql`TIME '13:30:00'`, 'time', '13:30:00'],
  [sql`INTERVAL 3 MONTH`, 'string', '3 months'],
  [sql`MAP {'k': 0.1::FLOAT}`, 'array[record]', '[{"key":"k","value":0.1}]'],
  [sql`{a: [[unhex('ff')], NULL], b: NULL::TINYINT}`, 'record', '{"a":[["ff"],null],"b":null}'],
])('a value keeps its worth (%#)', async (value, type, text) => {
  const path = await fromQuery(sql`SELECT ${value} AS v UNION ALL SELECT NULL`);
  expect(await importPath(path)).toMatchObject({ types: [type], rows: [[text], [null]] });
  expect((await previewPath(path)).rows).toEqual([[text], [null]]);
});

test.each(['snappy', 'gzip', 'zstd', 'brotli', 'lz4_raw'])(
  'a file packed with %s becomes the segment as it is',
  async (codec) => {
    const path = await fromQuery(sql`FROM range(5000)`, sql`, COMPRESSION ${codec}`);
    const { segmentPath, source } = await importPath(path);
    expect(readFileSync(segmentPath).equals(readFileSync(path))).toBe(true);
    expect(source.rowCount).toBe(5000);
  },
);

test('INT96 neither wraps nor drops nanoseconds unannounced', async () => {
  const file = await importPath(join(import.meta.dirname, '../../fixtures/parquet/int96.parquet'));
  expect(file.rows).toEqual([
    ['1600-03-01T00:00:00', '2025-06-01T08:00:00.123456789', '2025-06-01T08:00:00'],
    ['9999-12-31T00:00:00', null, null],
  ]);
  expect(file.said).toContain('"far" is shown to the microsecond');
});

test('large strings are text, and so are decimals too long for the engine', async () => {
  const words = (value: bigint) =>
    Uint32Array.from({ length: 8 }, (_, index) => Number(BigInt.asUintN(32, value >> BigInt(32 * index))));
  const table = new arrow.Table({
    text: arrow.vectorFromArray(['a', null], new arrow.LargeUtf8()),
    long: arrow.vectorFromArray([words(10n ** 45n + 1n), words(-5n)], new arrow.Decimal(2, 50, 256)),
  });
  expect((await importPath(fromArrow(table))).rows).toEqual([
    ['a', `1${'0'.repeat(43)}.01`],
    [null, '-0.05'],
  ]);
});

test('names that the engine would confuse are all kept', async () => {
  const file = await importPath(fromArrow(arrow.tableFromArrays({ a: [1], A: [2], file_row_number: [3] })));
  expect(file).toMatchObject({ names: ['a', 'A_2', 'file_row_number'], rows: [['1.0', '2.0', '3.0']] });
  expect(file.columns.map(({ field }) => field)).toEqual(['c0', 'c1', 'c2']);
});

test('an index and periods that only pandas knows of become columns', async () => {
  const pandas = JSON.stringify({
    index_columns: [{ kind: 'range', name: 'year', start: 2000, stop: 2010, step: 5 }],
    columns: [{ field_name: 'quarter', numpy_type: 'period[Q-DEC]' }],
  });
  const path = await fromQuery(
    sql`SELECT range + 221 AS quarter FROM range(2)`,
    sql`, KV_METADATA {pandas: ${pandas}}`,
  );
  expect(await importPath(path)).toMatchObject({
    names: ['year', 'quarter'],
    rows: [
      ['2000', '2025-04-01'],
      ['2005', '2025-07-01'],
    ],
  });
});

test("the user's marker for a missing value is null in a column of any type", async () => {
  const path = await fromQuery(sql`SELECT -999 AS n, '-999' AS t UNION ALL SELECT 1, 'x'`);
  expect((await importPath(path, { missing: ['-999'] })).rows).toEqual([
    [null, null],
    ['1', 'x'],
  ]);
});

const PROPERTIES = [
  { attribute: null, key: 'country', value: 'CA' },
  { attribute: 'zip', key: 'privacy', value: 'P3' },
];

test('properties come from Arrow metadata', async () => {
  const { schema, batches } = arrow.tableFromArrays({ zip: [1] });
  const metadata = (json: string) => new Map([['colophon.properties', json]]);
  const fields = schema.fields.map((field) => field.clone({ metadata: metadata('{"privacy":"P3"}') }));
  const tagged = new arrow.Schema(fields, metadata('{"country":"CA"}'));
  const table = new arrow.Table(batches.map(({ data }) => new arrow.RecordBatch(tagged, data)));
  expect((await importPath(fromArrow(table))).properties).toEqual(PROPERTIES);
});

test("properties come from the file's own metadata, and malformed ones are reported", async () => {
  const tagged = async (attributes: string) =>
    importPath(
      await fromQuery(
        sql`SELECT 1 AS zip`,
        sql`, KV_METADATA {'colophon.properties': '{"country":"CA"}', 'colophon.attribute_properties': ${attributes}}`,
      ),
    );
  expect((await tagged('{"zip":{"privacy":"P3"}}')).properties).toEqual(PROPERTIES);
  expect(await tagged('{"zip":[1]}')).toMatchObject({
    properties: [PROPERTIES[0]],
    said: expect.stringContaining('left out'),
  });
});

// The larger files are shared between two workers, and their last row group falls to one and then the other.
test.each([
  [4, 2048],
  [5, 122_880],
  [6, 122_880],
])(
  'a damaged page is found although the footer and the first rows are sound: %i groups of %i',
  async (groups, rows) => {
    const query = sql`SELECT md5(range::VARCHAR) FROM range(${groups * rows})`;
    const path = await fromQuery(query, sql`, ROW_GROUP_SIZE ${rows}, COMPRESSION uncompressed`);
    const offset = await engine.count(sql`SELECT max(data_page_offset) FROM parquet_metadata(${sqlPath(path)})`);
    await expect(importPath(save('a.parquet', readFileSync(path).fill(255, offset, offset + 99)))).rejects.toThrow(
      'damaged',
    );
  },
);

test('one huge row group is split, in order', async () => {
  const columns = sql`range AS id, repeat(md5(range::VARCHAR), 30) AS a, repeat(md5((-range)::VARCHAR), 30) AS b`;
  const path = await fromQuery(sql`SELECT ${columns} FROM range(140000)`, sql`, ROW_GROUP_SIZE 200000`);
  const segment = sqlPath((await stageFile({ path }, {}, newContext())).segmentPath);
  expect(await engine.count(sql`SELECT max(row_group_id) FROM parquet_metadata(${segment})`)).toBeGreaterThan(1);
  expect(await engine.count(sql`SELECT count(*) FROM read_parquet(${segment}) WHERE c0 = file_row_number`)).toBe(
    140_000,
  );
});

test('validation can be cancelled', async () => {
  const controller = new AbortController();
  const context = newContext({ signal: controller.signal, report: () => void setImmediate(() => controller.abort()) });
  await expect(stageFile({ path: await fromQuery(sql`FROM range(9)`) }, {}, context)).rejects.toSatisfy(isCancellation);
});

/** Neither writer at hand gives pages a checksum, so one is added to a file of a single page. */
async function withChecksum() {
  const plain = readFileSync(
    await fromQuery(sql`SELECT 'Oslo' AS city`, sql`, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0`),
  );
  const { fields, length } = decodeStruct(plain.subarray(4));
  const page = plain.subarray(4 + length, 4 + length + Number(fields.get(3)?.value));
  fields.set(4, { type: 5, value: BigInt(crc32(page) | 0) });
  const header = encodeStruct(new Map([...fields].toSorted(([a], [b]) => a - b)));
  const footer = decodeStruct(plain.subarray(-8 - plain.readUInt32LE(plain.length - 8))).fields;
  for (const chunk of structsIn(footer, 4).flatMap((group) => structsIn(group, 1))) {
    const metadata = chunk.get(3)?.value as Struct;
    metadata.set(7, { type: 6, value: BigInt(header.length + page.length) });
  }
  const [encoded, end] = [encodeStruct(footer), Buffer.from('....PAR1')];
  end.writeUInt32LE(encoded.length);
  const sound = Buffer.concat([plain.subarray(0, 4), header, page, encoded, end]);
  const damaged = Buffer.from(sound);
  damaged.write('Olso', sound.indexOf('Oslo', 4 + header.length));
  return { sound, damaged };
}

test('a page that fails its checksum is refused, alone or among many small files', async () => {
  const { sound, damaged } = await withChecksum();
  expect((await importPath(save('a.parquet', sound))).rows).toEqual([['Oslo']]);
  await expect(importPath(save('a.parquet', damaged))).rejects.toThrow('does not match its checksum');
  const app = testApp();
  const files = Array.from({ length: 20 }, (_, place) => ({
    file: { path: app.file(`${place}.parquet`, place === 11 ? damaged : sound) },
    dataset: 't',
  }));
  await expect(app.call('import.run', { files })).rejects.toThrow(/11\.parquet.*checksum/);
});

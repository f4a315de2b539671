import { expect, test } from 'vitest';
import { types, type DataType } from '#shared/data-type.ts';
import { sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { isMisfit, readAs, type StoredColumn } from '#main/store/values/stored-column.ts';
import { engine, importText } from './staging.ts';

const decimal = (precision: number, scale: number): DataType => ({ kind: 'decimal', precision, scale, padded: false });
const record = (fields: Record<string, DataType>): DataType => ({
  kind: 'record',
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});

test.each<[string[], DataType, (string | null)[]]>([
  [['1.5', '2.0'], types.integer, [null, '2']],
  [['3000000000', '3'], types.integer, [null, '3']],
  [['0x10', '1_000', '12'], types.long, [null, null, '12']],
  [['1.25', '1.5', '100.5'], decimal(3, 1), [null, '1.5', null]],
  [['1.234,50'], decimal(30, 4), ['1234.5']],
  [['1.234,50'], types.string, ['1.234,50']],
  [['2,5', '3,5', 'few'], types.double, ['2.5', '3.5', null]],
  [['1,234'], types.long, [null]],
  [['epoch', '1/2/20', '2025-01-02'], types.date, [null, null, '2025-01-02']],
  [['13/01/2025', '14/01/2025', 'soon'], types.date, ['2025-01-13', '2025-01-14', null]],
  [['13/01/2025'], types.timestamp, ['2025-01-13T00:00:00']],
  [['2025-01-02 10:00:00+02:00'], types.timestamp, ['2025-01-02T08:00:00']],
  [['2025-01-02 10:00:00'], types.instant, [null]],
  [['2025-01-02 10:00:00.123456789'], types.timestamp, [null]],
  [['2025-01-02 10:00:00'], { ...types.timestamp, nanoseconds: true }, ['2025-01-02T10:00:00']],
  [['t', '2', 'no'], types.boolean, [null, null, 'false']],
  [['[1]'], { kind: 'array', element: types.integer }, [null]],
])('stored text %j as %j', async (source, type, expected) => {
  const file = await importText(`k;v\n${source.map((value) => `k;${value}\n`).join('')}`);
  // A column reaches a query by way of the catalog.
  const column = JSON.parse(JSON.stringify(file.columns[1])) as StoredColumn;
  const rows = await engine.rows(
    sql`SELECT ${textOf(readAs(column, type), type)}, ${isMisfit(column, type)} FROM ${parquetScan(file.segmentPath)}`,
  );
  expect(rows).toEqual(expected.map((value) => [value, value === null]));
});

test.each([
  [sql`1.5::DOUBLE`, types.double, types.integer, null],
  [sql`2::DOUBLE`, types.double, types.integer, '2'],
  [sql`9007199254740993`, types.long, types.double, null],
  [sql`9999999999::DECIMAL(10, 0)`, decimal(10, 0), types.integer, null],
  [sql`2147483647`, types.integer, decimal(9, 0), null],
  [sql`TIMESTAMP '2025-01-02 10:00:00'`, types.timestamp, types.date, null],
  [sql`TIMESTAMP '2025-01-02 10:00:00'`, types.instant, types.string, '2025-01-02T10:00:00Z'],
  [sql`[1, 2]`, { kind: 'array', element: types.integer }, { kind: 'array', element: types.string }, '["1","2"]'],
  [sql`{a: 1}`, record({ a: types.integer }), record({ b: types.date, a: types.long }), '{"b":null,"a":1}'],
] as const)('a typed value keeps its worth or becomes null (%#)', async (value, storedType, type, expected) => {
  const text = textOf(readAs({ field: 'v', storedType }, type), type);
  expect(await engine.rows(sql`SELECT ${text} FROM (SELECT ${value} AS v)`)).toEqual([[expected]]);
});

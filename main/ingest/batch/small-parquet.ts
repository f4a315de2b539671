import * as arrow from 'apache-arrow';
import { readParquet, readSchema } from 'parquet-wasm/node';
import { isLongDecimal } from '#main/ingest/formats/parquet/decode-parquet.ts';
import { PROPERTIES_KEY, ATTRIBUTE_PROPERTIES_KEY } from '#main/ingest/formats/parquet/embedded-properties.ts';
import { MAX_COLUMNS, MAX_NESTING } from '#main/ingest/problems/limits.ts';

type Field = arrow.Field<arrow.DataType>;
type Shape = Readonly<{ key: string; nanosecondColumns: readonly string[] }>;

/** The engine gives columns of these names to every scan. */
const RESERVED = ['file_row_number', 'file_index'];

/** How pandas' metadata names periods and an index that is in no column. */
const PANDAS_ONLY = ['"period[', '"range", "name": "'];

const shapes = new Map<string, Shape | undefined>();

/** Equal for files that the engine can read in one scan with the same result. Undefined if it must be read alone. */
export function parquetKey(bytes: Buffer): string | undefined {
  const schema = Buffer.from(readSchema(bytes).intoIPCStream());
  const hasProperties = (within: Buffer): boolean =>
    [PROPERTIES_KEY, ATTRIBUTE_PROPERTIES_KEY, ...PANDAS_ONLY].some((key) => within.includes(key));
  if (hasProperties(bytes.subarray(-8 - bytes.readUInt32LE(bytes.length - 8)))) return undefined;
  const id = schema.toString('latin1');
  if (!shapes.has(id))
    shapes.set(
      id,
      hasProperties(schema) ? undefined : shapeOf(arrow.tableFromIPC<arrow.TypeMap>(schema).schema.fields),
    );
  const shape = shapes.get(id);
  return shape && !hasNanoseconds(bytes, shape.nanosecondColumns) ? shape.key : undefined;
}

function shapeOf(fields: readonly Field[]): Shape | undefined {
  const names = [...RESERVED, '', ...fields.map(({ name }) => name.toLowerCase())];
  const isUsable = new Set(names).size === names.length && fields.length <= MAX_COLUMNS;
  if (!isUsable || !fields.every((field) => isPlain(field, 0))) return undefined;
  return {
    key: JSON.stringify(
      fields.map(({ name, type, metadata }) => [name, String(type as unknown), metadata.get('ARROW:extension:name')]),
    ),
    nanosecondColumns: fields.filter(({ type }) => isInNanoseconds(type)).map(({ name }) => name),
  };
}

function isInNanoseconds(type: arrow.DataType): boolean {
  return (arrow.DataType.isTimestamp(type) || arrow.DataType.isTime(type)) && type.unit === arrow.TimeUnit.NANOSECOND;
}

/** False where the way to read a column depends on its file's values, or takes more than the engine. */
function isPlain({ type }: Field, depth: number): boolean {
  const { DataType } = arrow;
  if (depth > MAX_NESTING || isLongDecimal(type) || DataType.isDuration(type)) return false;
  if (/Binary/.test(String(type as unknown)) || (depth > 0 && isInNanoseconds(type))) return false;
  return ((type.children as Field[] | null) ?? []).every((child) => isPlain(child, depth + 1));
}

/** The engine would round them, if they are stored as INT96. */
function hasNanoseconds(bytes: Buffer, columns: readonly string[]): boolean {
  if (columns.length === 0) return false;
  const table = arrow.tableFromIPC<arrow.TypeMap>(readParquet(bytes, { columns: [...columns] }).intoIPCStream());
  return columns.some((name) =>
    table
      .getChild(name)
      ?.data.some((data) =>
        (data.values as BigInt64Array).some((value, row) => value % 1000n !== 0n && data.getValid(row)),
      ),
  );
}

import { DuckDBTypeId, type DuckDBType } from '@duckdb/node-api';
import { types, type DataType } from '#shared/data-type.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { uniqueNames } from '#main/ingest/column-names.ts';
import type { ReadColumn, ReadResult } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import type { Conversion } from '#main/store/values/conversion.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';

const MAX_LONG = 2n ** 63n - 1n;

type MappedType = Readonly<{ type: DataType; conversion?: Conversion; note?: string }>;

/** Whether any of the values at one place in a column meets a condition. */
type AnyValue = (condition: (value: Sql) => Sql) => Promise<boolean>;

/** How to read a field of a segment, which came from a Parquet column of the engine's type. */
export async function typedColumn(
  field: string,
  engineType: DuckDBType,
  { segmentPath, rowCount }: Pick<ReadResult, 'segmentPath' | 'rowCount'>,
  { engine, signal }: IngestContext,
): Promise<Omit<ReadColumn, 'name' | 'sourceName'>> {
  const scan = parquetScan(segmentPath);
  const anyValue: AnyValue = async (condition) =>
    (await engine.rows(sql`SELECT 1 FROM ${scan} WHERE ${condition(sqlName(field))} LIMIT 1`, { signal })).length > 0;
  const { type, conversion, note } = await mapType(engineType, anyValue);
  const empty = rowCount > 0 && engineType.toString() === '"NULL"';
  return { field, type, storedType: type, spelling: conversion && { conversion }, empty, note };
}

/** Our type for one that the engine read from Parquet. Where that depends on the values, it asks about them. */
async function mapType(source: DuckDBType, anyValue: AnyValue): Promise<MappedType> {
  switch (source.typeId) {
    case DuckDBTypeId.BOOLEAN:
      return { type: types.boolean };
    case DuckDBTypeId.INTEGER:
      return { type: types.integer };
    case DuckDBTypeId.BIGINT:
      return { type: types.long };
    case DuckDBTypeId.DOUBLE:
      return { type: types.double };
    case DuckDBTypeId.DATE:
      return { type: types.date };
    case DuckDBTypeId.TIME:
      return { type: types.time };
    case DuckDBTypeId.TIMESTAMP:
      return { type: types.timestamp };
    case DuckDBTypeId.VARCHAR:
      return source.alias ? castTo(types.string) : { type: types.string };
    case DuckDBTypeId.DECIMAL:
      return { type: { kind: 'decimal', precision: source.width, scale: source.scale, padded: true } };
    case DuckDBTypeId.TINYINT:
    case DuckDBTypeId.SMALLINT:
    case DuckDBTypeId.UTINYINT:
    case DuckDBTypeId.USMALLINT:
      return castTo(types.integer);
    case DuckDBTypeId.UINTEGER:
      return castTo(types.long);
    case DuckDBTypeId.UBIGINT: {
      const large = await anyValue((value) => sql`${value} > ${MAX_LONG}`);
      return castTo(large ? { kind: 'decimal', precision: 20, scale: 0, padded: true } : types.long);
    }
    case DuckDBTypeId.FLOAT:
      return { type: types.double, conversion: { kind: 'float' } };
    case DuckDBTypeId.TIMESTAMP_S:
    case DuckDBTypeId.TIMESTAMP_MS:
      return castTo(types.timestamp);
    case DuckDBTypeId.TIMESTAMP_TZ:
      return { type: types.instant, conversion: { kind: 'microseconds' } };
    case DuckDBTypeId.TIMESTAMP_NS:
    case DuckDBTypeId.TIMESTAMP_TZ_NS: {
      const type = source.typeId === DuckDBTypeId.TIMESTAMP_NS ? types.timestamp : types.instant;
      const fine = await anyValue((value) => sql`epoch_ns(${value}) % 1000 <> 0`);
      return fine
        ? { type: { ...type, nanoseconds: true }, conversion: { kind: 'nanoseconds' } }
        : { type, conversion: { kind: 'microseconds' } };
    }
    case DuckDBTypeId.TIME_TZ:
      return castTo(types.time);
    case DuckDBTypeId.TIME_NS:
      if (!(await anyValue((value) => sql`regexp_matches(CAST(${value} AS VARCHAR), '\\.\\d{7}')`)))
        return castTo(types.time);
      return { ...castTo(types.string), note: 'is text, because a time holds no nanoseconds.' };
    case DuckDBTypeId.BLOB:
      if (!(await anyValue(isNotText))) return { type: types.string, conversion: { kind: 'utf8' } };
      return {
        type: types.string,
        conversion: { kind: 'hex' },
        note: 'holds binary data, which is shown in hexadecimal.',
      };
    case DuckDBTypeId.VARIANT:
      return { type: types.string, conversion: { kind: 'json' } };
    case DuckDBTypeId.LIST:
      return arrayOf(
        'list',
        await mapType(
          source.valueType,
          inItems(anyValue, (list) => list),
        ),
      );
    case DuckDBTypeId.MAP: {
      const entries = inItems(anyValue, (map) => sql`map_entries(${map})`);
      return arrayOf('map', await recordOf(['key', 'value'], [source.keyType, source.valueType], entries));
    }
    case DuckDBTypeId.STRUCT:
      return recordOf(source.entryNames, source.entryTypes, anyValue);
    default:
      return castTo(types.string);
  }
}

function castTo(type: DataType): MappedType {
  return { type, conversion: { kind: 'cast', type } };
}

function isNotText(bytes: Sql): Sql {
  const control = '[\\x00-\\x08\\x0E-\\x1F]';
  return sql`(${bytes} IS NOT NULL AND coalesce(regexp_matches(try(decode(${bytes})), ${control}), TRUE))`;
}

function inItems(anyValue: AnyValue, itemsOf: (value: Sql) => Sql): AnyValue {
  return (condition) =>
    anyValue((value) => sql`len(list_filter(${itemsOf(value)}, lambda item: ${condition(sql`item`)})) > 0`);
}

function arrayOf(kind: 'list' | 'map', { type, conversion, note }: MappedType): MappedType {
  const needed = kind === 'map' || conversion !== undefined;
  return {
    type: { kind: 'array', element: type },
    conversion: needed ? { kind, element: conversion } : undefined,
    note,
  };
}

async function recordOf(
  sourceNames: readonly string[],
  sources: readonly DuckDBType[],
  anyValue: AnyValue,
): Promise<MappedType> {
  const names = uniqueNames(sourceNames);
  const fields: (MappedType & { name: string })[] = [];
  for (const [index, source] of sources.entries()) {
    const inField: AnyValue = (condition) =>
      anyValue((value) => condition(sql`struct_extract_at(${value}, ${index + 1})`));
    fields.push({ name: names[index] ?? '', ...(await mapType(source, inField)) });
  }
  const needed = fields.some(({ name, conversion }, index) => conversion !== undefined || name !== sourceNames[index]);
  return {
    type: { kind: 'record', fields: fields.map(({ name, type }) => ({ name, type })) },
    conversion: needed
      ? { kind: 'record', fields: fields.map(({ name, conversion }) => ({ name, conversion })) }
      : undefined,
    note: fields.find(({ note }) => note)?.note,
  };
}

import * as arrow from 'apache-arrow';
import type { DataType } from '#shared/data-type.ts';
import type { Property } from '#shared/model.ts';
import { PROPERTIES_KEY } from '#main/ingest/formats/parquet/embedded-properties.ts';

type Column = Readonly<{ name: string; type: DataType }>;

/** The value of a Parquet file's `ARROW:schema` key, from which Arrow's readers take schema and field metadata. */
export function arrowSchema(columns: readonly Column[], properties: readonly Omit<Property, 'dataset'>[]): string {
  const metadataOf = (attribute: string | null): Map<string, string> => {
    const own = properties.filter((property) => property.attribute === attribute).map(({ key, value }) => [key, value]);
    return new Map(own.length === 0 ? [] : [[PROPERTIES_KEY, JSON.stringify(Object.fromEntries(own))]]);
  };
  const fields = columns.map(({ name, type }) => new arrow.Field(name, arrowType(type), true, metadataOf(name)));
  const writer = new arrow.RecordBatchStreamWriter().reset(undefined, new arrow.Schema(fields, metadataOf(null)));
  return Buffer.from(writer.toUint8Array(true)).toString('base64');
}

/** As the engine writes each type. */
function arrowType(type: DataType): arrow.DataType {
  switch (type.kind) {
    case 'null':
    case 'string':
      return new arrow.Utf8();
    case 'integer':
      return new arrow.Int32();
    case 'long':
      return new arrow.Int64();
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128);
    case 'double':
      return new arrow.Float64();
    case 'boolean':
      return new arrow.Bool();
    case 'date':
      return new arrow.DateDay();
    case 'time':
      return new arrow.TimeMicrosecond();
    case 'timestamp':
      return new arrow.Timestamp(
        type.nanoseconds ? arrow.TimeUnit.NANOSECOND : arrow.TimeUnit.MICROSECOND,
        type.instant ? 'UTC' : null,
      );
    case 'array':
      return new arrow.List(new arrow.Field('element', arrowType(type.element), true));
    case 'record':
      return new arrow.Struct(type.fields.map((field) => new arrow.Field(field.name, arrowType(field.type), true)));
  }
}

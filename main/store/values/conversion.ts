import type { DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';

export type PeriodUnit = 'minute' | 'hour' | 'day' | 'month' | 'quarter' | 'year';

/** The steps from a Parquet type, as the engine reads it, to one of ours. Absent where none is needed. */
export type Conversion =
  | Readonly<{ kind: 'float' | 'utf8' | 'hex' | 'json' | 'microseconds' | 'nanoseconds' }>
  /** From a count of periods since 1970 to the start of the period. */
  | Readonly<{ kind: 'period'; unit: PeriodUnit; type: DataType }>
  | Readonly<{ kind: 'cast'; type: DataType }>
  | Readonly<{ kind: 'list' | 'map'; element?: Conversion }>
  | Readonly<{ kind: 'record'; fields: readonly Readonly<{ name: string; conversion?: Conversion }>[] }>;

export function convert(value: Sql, conversion: Conversion | undefined): Sql {
  if (conversion === undefined) return value;
  switch (conversion.kind) {
    case 'cast':
      return sql`CAST(${value} AS ${sqlType(conversion.type)})`;
    case 'period':
      return sql`try(CAST(TIMESTAMP '1970-01-01' + ${value} * CAST(${`1 ${conversion.unit}`} AS INTERVAL) AS ${sqlType(conversion.type)}))`;
    case 'float':
      // A direct cast would show 0.1 as 0.10000000149011612.
      return sql`CAST(CAST(${value} AS VARCHAR) AS DOUBLE)`;
    case 'utf8':
      return sql`decode(${value})`;
    case 'hex':
      return sql`lower(hex(${value}))`;
    case 'json':
      return sql`CAST(CAST(${value} AS JSON) AS VARCHAR)`;
    case 'microseconds':
      // A cast from a zoned timestamp goes through the calendar library, which is slow.
      return sql`CASE WHEN isfinite(${value}) THEN make_timestamp(epoch_us(${value})) ELSE CAST(${value} AS TIMESTAMP) END`;
    case 'nanoseconds':
      return sql`make_timestamp_ns(epoch_ns(${value}))`;
    case 'list':
    case 'map': {
      const items = conversion.kind === 'map' ? sql`map_entries(${value})` : value;
      if (conversion.element === undefined) return items;
      return sql`list_transform(${items}, lambda item: ${convert(sql`item`, conversion.element)})`;
    }
    case 'record': {
      const fields = conversion.fields.map(
        (field, index) =>
          sql`${sqlName(field.name)} := ${convert(sql`struct_extract_at(${value}, ${index + 1})`, field.conversion)}`,
      );
      return sql`CASE WHEN ${value} IS NOT NULL THEN struct_pack(${sqlList(fields)}) END`;
    }
  }
}

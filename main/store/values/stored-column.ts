import { isNested, isNumeric, sameType, types, type DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { convert, type Conversion } from './conversion.ts';
import { parseDateTime, parseTime, type DateSpelling } from './date-text.ts';
import { hasValue } from '#shared/missing-text.ts';
import { parseNumber, type NumberSpelling } from '#shared/number-text.ts';

/** How one file spells the values of one column. It is saved in the catalog, so it must stay plain data. */
export type Spelling = NumberSpelling &
  DateSpelling &
  Readonly<{
    /** The type that every value of a text column is known to fit with no trimming or checking. */
    plainType?: DataType;
    /** What turns the values of a Parquet column into its stored type, where the engine reads them as another. */
    conversion?: Conversion;
  }>;

/** A column of a segment: values as they came, and what it takes to read them as a type. */
export type StoredColumn = Readonly<{
  /** The column's name as the engine sees it in the segment. */
  field: string;
  /** Text formats store strings, whatever type their values have. */
  storedType: DataType;
  spelling?: Spelling;
}>;

/**
 * The column as `type`, given as an expression over its segment; null where a value does not fit.
 * Stored text read as a string keeps its source spelling.
 */
export function readAs({ field, storedType, spelling = {} }: StoredColumn, type: DataType): Sql {
  return changeType(convert(sqlName(field), spelling.conversion), storedType, type, spelling);
}

/** True for the rows that hold a value which `readAs` would turn into null. Blank text and markers such as NA are no values. */
export function isMisfit(column: StoredColumn, type: DataType): Sql {
  return sql`(${readAs(column, type)} IS NULL AND ${hasValue(readAs(column, types.string))})`;
}

/** Whether the engine's own cast turns every value of one type into the other, with nothing lost. */
export function castsSafely(from: DataType, to: DataType): boolean {
  // Fractions may round to the nearest double. Whole numbers of more than 15 digits, which may be identifiers, may not.
  if (isNumeric(from) && to.kind === 'double')
    return from.kind === 'decimal' ? from.scale > 0 || from.precision <= 15 : from.kind !== 'long';
  if (from.kind === 'date') return to.kind === 'date' || (to.kind === 'timestamp' && !to.instant && !to.nanoseconds);
  const [source, target] = [placesOf(from), placesOf(to)];
  if (source && target) return source.whole <= target.whole && source.scale <= target.scale;
  return sameType(from, to);
}

/**
 * The digits before and after the point. An integer type holds only some numbers of its full length, so it counts a
 * half.
 */
function placesOf(type: DataType): Readonly<{ whole: number; scale: number }> | undefined {
  if (type.kind === 'integer') return { whole: 9.5, scale: 0 };
  if (type.kind === 'long') return { whole: 18.5, scale: 0 };
  return type.kind === 'decimal' ? { whole: type.precision - type.scale, scale: type.scale } : undefined;
}

function changeType(value: Sql, from: DataType, to: DataType, spelling: Spelling = {}): Sql {
  if (sameType(from, to)) return value;
  if (to.kind === 'string') return textOf(value, from);
  if (from.kind === 'string') return parseText(value, to, spelling);
  if (castsSafely(from, to)) return sql`CAST(${value} AS ${sqlType(to)})`;
  if (from.kind === 'array' && to.kind === 'array') {
    return sql`list_transform(${value}, lambda item: ${changeType(sql`item`, from.element, to.element)})`;
  }
  if (from.kind === 'record' && to.kind === 'record') {
    const fields = to.fields.map(({ name, type }) => {
      const index = from.fields.findIndex((field) => field.name === name);
      const source = from.fields[index];
      const field = source
        ? changeType(sql`struct_extract_at(${value}, ${index + 1})`, source.type, type)
        : nullOf(type);
      return sql`${sqlName(name)} := ${field}`;
    });
    return sql`CASE WHEN ${value} IS NOT NULL THEN struct_pack(${sqlList(fields)}) END`;
  }
  return isNested(from) ? nullOf(to) : parseText(textOf(value, from), to, {});
}

export function parseText(text: Sql, type: DataType, spelling: Spelling): Sql {
  const plain = spelling.plainType !== undefined && castsSafely(spelling.plainType, type);
  switch (type.kind) {
    case 'integer':
    case 'long':
    case 'decimal':
    case 'double':
      return parseNumber(text, type, spelling, plain);
    case 'date':
    case 'timestamp':
      return parseDateTime(text, type, spelling, plain);
    case 'time':
      return parseTime(text, plain);
    case 'boolean':
      if (plain) return sql`TRY_CAST(${text} AS BOOLEAN)`;
      return sql`CASE WHEN regexp_full_match(${text}, '(?i)\\s*(true|yes|1)\\s*') THEN TRUE
        WHEN regexp_full_match(${text}, '(?i)\\s*(false|no|0)\\s*') THEN FALSE END`;
    default:
      return nullOf(type);
  }
}

function nullOf(type: DataType): Sql {
  return sql`CAST(NULL AS ${sqlType(type)})`;
}

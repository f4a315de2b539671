import type { DataType } from './data-type.ts';
import { sql, sqlList, type Sql } from './sql.ts';

/** A value as text. This is the one spelling that grids, exports and `to_string` share. */
export function textOf(value: Sql, type: DataType): Sql {
  const text = sql`CAST(${value} AS VARCHAR)`;
  switch (type.kind) {
    case 'string':
      return value;
    case 'decimal':
      return type.padded || type.scale === 0 ? text : sql`rtrim(rtrim(${text}, '0'), '.')`;
    case 'timestamp':
      return type.instant ? sql`(replace(${text}, ' ', 'T') || 'Z')` : sql`replace(${text}, ' ', 'T')`;
    case 'array':
    case 'record':
      return jsonOf(value, type);
    default:
      return text;
  }
}

/** A value as JSON text, with every digit of a number; null stays null. */
export function jsonOf(value: Sql, type: DataType): Sql {
  switch (type.kind) {
    case 'null':
    case 'string':
      return sql`CAST(to_json(${value}) AS VARCHAR)`;
    case 'date':
    case 'time':
    case 'timestamp':
      return sql`('"' || ${textOf(value, type)} || '"')`;
    case 'double': {
      // JSON has no number for NaN or infinity.
      const text = textOf(value, type);
      return sql`CASE WHEN isfinite(${value}) THEN ${text} ELSE '"' || ${text} || '"' END`;
    }
    case 'array': {
      const items = sql`list_transform(${value}, lambda item: coalesce(${jsonOf(sql`item`, type.element)}, 'null'))`;
      return sql`('[' || array_to_string(${items}, ',') || ']')`;
    }
    case 'record': {
      const fields = type.fields.map((field, index) => ({
        name: field.name,
        json: jsonOf(sql`struct_extract_at(${value}, ${index + 1})`, field.type),
      }));
      return sql`CASE WHEN ${value} IS NOT NULL THEN ${jsonObject(fields)} END`;
    }
    default:
      return textOf(value, type);
  }
}

export function jsonObject(fields: readonly Readonly<{ name: string; json: Sql }>[]): Sql {
  const members = fields.map(
    ({ name, json }, index) => sql`${`${index === 0 ? '' : ','}${JSON.stringify(name)}:`}, coalesce(${json}, 'null')`,
  );
  return sql`concat(${sqlList(['{', ...members, '}'])})`;
}

export function jsonArray(values: readonly Readonly<{ sql: Sql; type: DataType }>[]): Sql {
  const items = values.map((value) => sql`coalesce(${jsonOf(value.sql, value.type)}, 'null')`);
  return values.length === 0 ? sql`'[]'` : sql`concat('[', ${sqlList(items, sql`, ',', `)}, ']')`;
}

/** Whether a value has the significant digits of the text that it was cast from. */
export function keepsDigits(number: Sql, value: Sql): Sql {
  const digitsOf = (text: Sql): Sql => sql`trim(regexp_replace(${text}, '[eE].*|\\D', '', 'g'), '0')`;
  return sql`(${digitsOf(number)} = ${digitsOf(sql`CAST(${value} AS VARCHAR)`)})`;
}

export function jsonPointer(steps: readonly string[]): string {
  return steps.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

import type { DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { memberOf, quoteNumbers } from './json-text.ts';
import { parseText } from './stored-column.ts';

type ParsedJson = Readonly<{ value: Sql; fits: Sql }>;

/** Typed JSON as an array or record; null unless all of it fits. The engine's own cast rounds and drops what does not. */
export function typedJson(text: Sql, type: DataType): Sql {
  const { value, fits } = read(sql`TRY_CAST(${quoteNumbers(text)} AS JSON)`, type);
  return sql`CASE WHEN ${fits} THEN ${value} END`;
}

function read(json: Sql, type: DataType): ParsedJson {
  const kind = sql`coalesce(json_type(${json}), 'NULL')`;
  const unlessNull = (isOfKind: Sql, { value, fits }: ParsedJson): ParsedJson => ({
    value: sql`CASE WHEN ${isOfKind} THEN ${value} END`,
    fits: sql`(${kind} = 'NULL' OR ${isOfKind} AND ${fits})`,
  });
  if (type.kind === 'array') {
    const element = read(sql`item`, type.element);
    const each = (result: Sql): Sql => sql`list_transform(json_extract(${json}, '$[*]'), lambda item: ${result})`;
    const fits = sql`NOT list_contains(${each(element.fits)}, FALSE)`;
    return unlessNull(sql`${kind} = 'ARRAY'`, { value: each(element.value), fits });
  }
  if (type.kind === 'record') {
    const fields = type.fields.map((field) => ({ name: field.name, ...read(memberOf(json, field.name), field.type) }));
    const hasNoOthers = sql`list_has_all([${sqlList(fields.map(({ name }) => name))}], json_keys(${json}))`;
    return unlessNull(sql`${kind} = 'OBJECT'`, {
      value: sql`struct_pack(${sqlList(fields.map(({ name, value }) => sql`${sqlName(name)} := ${value}`))})`,
      fits: sqlList([hasNoOthers, ...fields.map(({ fits }) => fits)], sql` AND `),
    });
  }
  const text = sql`json_extract_string(${json}, '$')`;
  const value = type.kind === 'string' ? text : parseText(text, type, {});
  return unlessNull(sql`${kind} IN ('VARCHAR', 'BOOLEAN')`, { value, fits: sql`${value} IS NOT NULL` });
}

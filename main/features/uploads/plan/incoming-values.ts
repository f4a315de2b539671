import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { valueField } from '#main/store/tables/whole-rows.ts';
import { readValue } from '#main/store/values/stored-value.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';

/** The file's value for an attribute; null where nothing fills it. */
export function incomingValue(rows: MappedRows, { id, type }: Attribute): Sql {
  const value = rows.values.get(id);
  return value ? readValue(value, type) : sql`CAST(NULL AS ${sqlType(type)})`;
}

/** All the files' records: `file`, `record` and a value field for each of the attributes. */
export function incomingValues(
  files: readonly MappedRows[],
  attributes: readonly Attribute[],
  more: (rows: MappedRows) => Sql[] = () => [],
): Sql {
  const queries = files.map((rows) => {
    const values = attributes.map(
      (attribute) => sql`${incomingValue(rows, attribute)} AS ${sqlName(valueField(attribute))}`,
    );
    return sql`SELECT ${sqlList([sql`${rows.incoming.index} AS file`, sql`record`, ...values, ...more(rows)])} FROM ${rows.query(attributes)}`;
  });
  return sql`(${unionAll(queries)})`;
}

import { isNested, types, type DataType } from '#shared/data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { parseText } from '#main/store/values/stored-column.ts';
import { typedJson } from '#main/store/values/typed-json.ts';

// A cell that is edited by hand keeps a baseline: what its file last gave for it. A later file that gives the same
// has not changed the cell, so the edit stands.

/** `value` is as the typed value prints, and `text` as the file spelt it. Either may outlast a change of type. */
export const baselinesType: DataType = {
  kind: 'array',
  element: {
    kind: 'record',
    fields: [
      { name: 'attribute', type: types.integer },
      { name: 'value', type: types.string },
      { name: 'text', type: types.string },
    ],
  },
};

export function baseline({ id, type }: Attribute, value: Sql, text: Sql | null): Sql {
  const printed = textOf(value, type);
  return sql`{attribute: ${id}, value: ${printed}, text: coalesce(${text}, ${printed})}`;
}

/** The attribute's entry in a list of baselines, or null where that is unknown. */
export function baselineOf({ id }: Pick<Attribute, 'id'>, baselines: Sql): Sql {
  return sql`list_filter(${baselines}, lambda one: one.attribute = ${id})[1]`;
}

/** The file's value, in the type that the attribute has now. */
export function baselineValue({ type }: Attribute, entry: Sql): Sql {
  if (type.kind === 'string') return sql`(${entry}).text`;
  return isNested(type) ? typedJson(sql`(${entry}).value`, type) : parseText(sql`(${entry}).value`, type, {});
}

/** The earlier baselines and those of the entries that are not null. Null if there is none. */
export function withBaselines(earlier: Sql, entries: readonly Sql[]): Sql {
  const added = sql`list_filter(CAST([${sqlList(entries)}] AS ${sqlType(baselinesType)}), lambda one: one IS NOT NULL)`;
  return sql`nullif(list_concat(${earlier}, ${added}), [])`;
}

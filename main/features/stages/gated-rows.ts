import type { Column } from '#shared/language/plan.ts';
import type { AttributeSchema } from '#shared/language/schema.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { cellName, merge, selectFrom } from '#main/engine/part.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';

/** `column` is its name in the rows' query, where users' names, which the engine reads without case, could clash. */
export type RowAttribute = AttributeSchema & Readonly<{ column: string }>;

/** A project's output for the engine to compute over, without the attributes that the reader may not see. */
export type GatedRows = Readonly<{
  dataset: Pick<Dataset, 'id' | 'name' | 'rowCount'>;
  attributes: readonly RowAttribute[];
  /** In no particular order: `row` (its place, from 0), `source_file`, `source_row` and each attribute's `column`. */
  query: Sql;
  /** The column of an attribute that must be there, such as `tamr_id`. */
  columnOf: (name: string) => Sql;
}>;

/** Takes the view of a whole dataset that a project wrote. */
export async function gatedRows(checked: CheckedView, dataset: Dataset): Promise<GatedRows> {
  const { columns, origin } = checked.table;
  if (origin === null) throw new Error('The rows of a dataset have an origin.');
  const attributes = dataset.attributes
    .filter(({ name }) => columns.has(name))
    .map((attribute) => ({ ...attribute, column: `a${attribute.id}` }));
  const fields = new Map<string, Column>([
    ['row', origin.ordinal],
    ['source_file', origin.sourceFile],
    ['source_row', origin.sourceRow],
    ...attributes.map(({ name, column }) => [column, columns.get(name)!] as const),
  ]);
  const outputs = Array.from(fields, ([name, { id }]) => sql`${cellName(id)} AS ${sqlName(name)}`);
  const rows = selectFrom(merge(await checked.emit(fields.values(), 'unordered')), [sqlList(outputs)]);
  return {
    dataset,
    attributes,
    query: rows,
    columnOf(name) {
      const attribute = attributes.find((one) => one.name === name);
      if (attribute === undefined) throw new Error(`"${dataset.name}" has no readable "${name}".`);
      return sqlName(attribute.column);
    },
  };
}

import { isNested, types, type DataType } from '#shared/data-type.ts';
import type { Column } from '#shared/language/plan.ts';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { cellName, merge, selectFrom } from '#main/engine/part.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { CheckedView } from '#main/query/checked-view.ts';
import { countRows } from '#main/query/read-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';

/** From this many rows, a second pass over them is noticed. */
const MIN_LARGE_ROWS = 200_000;

export type ColumnValues = Readonly<{
  /** A FROM item with the view's rows, in no particular order. */
  values: Sql;
  rowCount: number;
  isLarge: boolean;
  /** Runs a query with a small result, or remembers it. */
  ask: (query: Sql) => Promise<unknown[][]>;
  /** Runs a query once, and gives a FROM item with its rows. */
  store: (query: Sql) => Promise<Sql>;
}>;

/** Arrays and records are summarised as their text. */
export function summaryType({ type }: Column): DataType {
  return isNested(type) || type.kind === 'null' ? types.string : type;
}

/** Some columns of a view, under the names that `columns` gives them, to aggregate. */
export async function columnValues(
  checked: CheckedView,
  columns: Readonly<Record<string, Column>>,
  reader: Reader,
): Promise<ColumnValues> {
  const { results, signal } = reader;
  const part = merge(await checked.emit(Object.values(columns), 'unordered'));
  const outputs = Object.entries(columns).map(
    ([name, { id, type }]) => sql`${isNested(type) ? textOf(cellName(id), type) : cellName(id)} AS ${sqlName(name)}`,
  );
  const query = selectFrom(part, outputs);
  const store = async (rows: Sql): Promise<Sql> => parquetScan((await results.file(rows, signal)).path);
  const rowCount = await countRows(checked, reader);
  const isLarge = rowCount >= MIN_LARGE_ROWS;
  return {
    // The few rows that a filter or a group leaves of many are worked out only once.
    values: !isLarge && part.extent >= MIN_LARGE_ROWS ? await store(query) : sql`(${query})`,
    rowCount,
    isLarge,
    ask: (asked) => results.remember(asked.text, asked, signal),
    store,
  };
}

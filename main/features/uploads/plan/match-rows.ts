import { joinedIn, sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { requireKey, sameKey } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readValue } from '#main/store/values/stored-value.ts';
import { valueField, valueFields } from '#main/store/tables/whole-rows.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Target } from '../mapping/map-columns.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import type { Refresh, Upload } from '../upload.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';

/** The incoming records whose key a row of the dataset has: `file`, `record`, `ordinal`, `created_by` and `edited`. */
export type Matches = Readonly<{
  rows: Sql;
  count: number;
  /** The attributes that were edited by hand in any of those rows. */
  edited: ReadonlySet<number>;
  /** Those that may not take the row's place. */
  taken: Sql | null;
}>;

const noMatches: Matches = {
  rows: sql`(SELECT 0 AS file, 0::BIGINT AS record, 0::BIGINT AS ordinal, 0::BIGINT AS created_by, []::INTEGER[] AS edited WHERE FALSE)`,
  count: 0,
  edited: new Set(),
  taken: null,
};

/** A condition on the field `source_file`. */
export function isOutgoing({ outgoing }: Pick<Refresh, 'outgoing'>): Sql {
  return sql`coalesce(${joinedIn(sql`source_file`, outgoing)}, FALSE)`;
}

/** The file's value for an attribute; null where nothing fills it. */
export function incomingValue(rows: MappedRows, { id, type }: Attribute): Sql {
  const value = rows.values.get(id);
  return value ? readValue(value, type) : sql`CAST(NULL AS ${sqlType(type)})`;
}

/** All the files' records: `file`, `record` and a value field for each of the attributes. */
export function incomingValues(files: readonly MappedRows[], attributes: readonly Attribute[]): Sql {
  const queries = files.map((rows) => {
    const values = attributes.map(
      (attribute) => sql`${incomingValue(rows, attribute)} AS ${sqlName(valueField(attribute))}`,
    );
    return sql`SELECT ${sqlList([sql`${rows.incoming.index} AS file`, sql`record`, ...values])} FROM ${rows.query(attributes)}`;
  });
  return sql`(${unionAll(queries)})`;
}

/** One pass over the dataset's key, and no other column. */
export async function matchRows(
  { state, mode, refresh }: Upload,
  { key }: Target,
  files: readonly MappedRows[],
  transaction: Transaction,
): Promise<Matches> {
  if (state === null || key.length === 0 || files.length === 0) return noMatches;
  if (state.dataset.key.join() !== key.map(({ id }) => id).join()) {
    // Rows that were not told apart by this key have no identity to keep by it.
    if (mode === 'replace') return noMatches;
    await requireKey(state, key, transaction);
  }
  const { engine, signal } = transaction;
  const path = transaction.newPath();
  const existing = liveRows(state, {
    ordinal: 'ordinal',
    created_by: 'createdBy',
    edited: 'edited',
    ...(refresh && { source_file: 'sourceFile' }),
    ...valueFields(key),
  });
  const isTaken = refresh ? sql`NOT ${isOutgoing(refresh)}` : mode === 'append';
  const query = sql`SELECT file, record, ordinal, created_by, edited, ${isTaken} AS is_taken
    FROM ${existing} AS old JOIN ${incomingValues(files, key)} AS new ON ${sameKey(key, sql`old`, sql`new`)}`;
  await writeParquet(engine, query, path, { signal });
  const rows = parquetScan(path);
  const [[count, edited, takenCount] = []] = await engine.rows(
    sql`SELECT count(DISTINCT ordinal), flatten(list(DISTINCT edited)), count(*) FILTER (is_taken) FROM ${rows}`,
    { signal },
  );
  const taken = Number(takenCount) > 0 ? sql`(FROM ${rows} WHERE is_taken)` : null;
  return { rows, count: Number(count), edited: new Set(edited as number[] | null), taken };
}

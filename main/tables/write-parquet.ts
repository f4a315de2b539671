import { sql, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';

const MAX_GROUP_ROWS = 122_880;
const MIN_GROUP_ROWS = 2048;
/** The engine holds several row groups in memory while it writes. */
const GROUP_BYTES = 24_000_000;
const BYTES_PER_CELL = 16;
/** Giving up early on a dictionary for a column of distinct values saves a fifth of the time. */
const DICTIONARY_ENTRIES = 4096;
/** Room for each column's dictionary is set aside in advance, which exhausts memory in a wide file. */
const ALL_DICTIONARY_ENTRIES = 200_000;

export type RowSize = Readonly<{ columns: number; bytes: number }>;

/** Writes the query's rows in order, as a segment or a cached result, and gives their number. */
export async function writeParquet(
  engine: Engine,
  query: Sql,
  path: string,
  options: QueryOptions,
  size?: RowSize,
): Promise<number> {
  const { columns, bytes } = size ?? { columns: (await engine.columns(query)).length, bytes: 0 };
  const rows = Math.round(GROUP_BYTES / (bytes + columns * BYTES_PER_CELL));
  const groupRows = Math.max(MIN_GROUP_ROWS, Math.min(MAX_GROUP_ROWS, rows));
  const dictionaryEntries = Math.min(DICTIONARY_ENTRIES, Math.floor(ALL_DICTIONARY_ENTRIES / columns));
  // Version 2 packs rising ordinals into almost nothing, but is slower for a source's text.
  return engine.count(
    sql`COPY (${query}) TO ${path} (FORMAT parquet, COMPRESSION lz4_raw, ROW_GROUP_SIZE ${groupRows},
      PARQUET_VERSION ${size ? sql`v1` : sql`v2`}, DICTIONARY_SIZE_LIMIT ${dictionaryEntries}, WRITE_BLOOM_FILTER false)`,
    options,
  );
}

import { sql, sqlList, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '../engine.ts';
import { joinParquet, withOneSchema } from './join-parquet.ts';
import { writePieces, type Piece } from './pieces.ts';

/** A row group is what one thread scans, and what a slice can skip. */
const ROW_GROUPS_PER_SLICE = 4;
const UNLIMITED_ROWS = 2 ** 40;
/** A writer holds several row groups in memory. Half this would also split those of ordinary tables, which is slower. */
const ROW_GROUP_BYTES = 32_000_000;
/** Giving up early on a dictionary for a column of distinct values saves a fifth of the time. */
const DICTIONARY_ENTRIES = 4096;
/** For all columns together. DuckDB allocates each column's dictionary in advance, which exhausts memory in a wide file. */
const ALL_DICTIONARY_ENTRIES = 200_000;

export type WriteOptions = QueryOptions &
  Readonly<{
    /** How many columns the query has. Finding that out means planning it twice, which is slow for a wide table. */
    columns?: number;
    /** Uses Parquet's version 1 encodings, which are quicker to write for text or for few rows. */
    isPlain?: true;
    /** Makes each piece one row group, however large. Only for narrow rows. */
    hasGroupPerPiece?: true;
  }>;

/** Writes the rows of a query, or of its pieces, in order, as a segment or a cached result, and gives their number. */
export async function writeParquet(
  engine: Engine,
  query: Sql | readonly Sql[],
  path: string,
  options: WriteOptions,
): Promise<number> {
  const pieces = [query].flat();
  const columns = options.columns ?? (await engine.columns(sqlList(pieces.slice(0, 1)))).length;
  const groups = options.hasGroupPerPiece
    ? sql`ROW_GROUP_SIZE ${UNLIMITED_ROWS}, ${encodingOptions(columns)}`
    : sql`ROW_GROUP_SIZE ${Math.ceil(engine.settings.sliceRows / ROW_GROUPS_PER_SLICE)}, ${rowGroupOptions(columns)}`;
  // Version 2 delta-encodes a column of ordinals to almost nothing.
  const version = options.isPlain ? sql`v1` : sql`v2`;
  const format = sql`FORMAT parquet, COMPRESSION lz4_raw, PARQUET_VERSION ${version}, ${groups}`;
  const write = (piece: Piece): Promise<number> =>
    engine.count(sql`COPY (${piece.rows}) TO ${piece.path} (${format})`, piece);
  return writePieces(withOneSchema(pieces), path, { write, joinFiles: joinParquet }, options);
}

/** Options that keep the engine within its memory however wide the rows are. */
export function rowGroupOptions(columns: number): Sql {
  return sql`ROW_GROUP_SIZE_BYTES ${ROW_GROUP_BYTES}, ${encodingOptions(columns)}`;
}

function encodingOptions(columns: number): Sql {
  const dictionaryEntries = Math.min(DICTIONARY_ENTRIES, Math.floor(ALL_DICTIONARY_ENTRIES / columns));
  return sql`DICTIONARY_SIZE_LIMIT ${dictionaryEntries}, WRITE_BLOOM_FILTER false`;
}

import { sql, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '../engine.ts';
import { joinParquet, withOptionalColumns } from './join-files.ts';
import { unionAll } from '../part.ts';
import { writePieces, type Piece } from './pieces.ts';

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

/** Without the number of `columns` the query is planned twice, which is most of the work in a wide table. */
export type WriteOptions = QueryOptions & Readonly<{ columns?: number }>;

/** Writes the rows of a query, or of its pieces, in order, as a segment or a cached result, and gives their number. */
export async function writeParquet(
  engine: Engine,
  query: Sql | readonly Sql[],
  path: string,
  options: WriteOptions,
  size?: RowSize,
): Promise<number> {
  const pieces = [query].flat();
  const columns = size?.columns ?? options.columns ?? (await engine.columns(unionAll(pieces.slice(0, 1)))).length;
  const groups = rowGroupOptions(size ?? { columns, bytes: 0 });
  // Version 2 packs rising ordinals into almost nothing, but is slower for a source's text.
  const version = size ? sql`v1` : sql`v2`;
  const format = sql`FORMAT parquet, COMPRESSION lz4_raw, PARQUET_VERSION ${version}, ${groups}`;
  const write = (piece: Piece): Promise<number> =>
    engine.count(sql`COPY (${piece.rows}) TO ${piece.path} (${format})`, piece);
  const alike = pieces.length > 1 ? pieces.map((piece) => withOptionalColumns(piece, columns)) : pieces;
  return writePieces(alike, path, { write, joinFiles: joinParquet }, options);
}

/** Options that keep the engine within its memory however wide the rows are. */
export function rowGroupOptions({ columns, bytes }: RowSize): Sql {
  const rows = Math.round(GROUP_BYTES / (bytes + columns * BYTES_PER_CELL));
  const groupRows = Math.max(MIN_GROUP_ROWS, Math.min(MAX_GROUP_ROWS, rows));
  const dictionaryEntries = Math.min(DICTIONARY_ENTRIES, Math.floor(ALL_DICTIONARY_ENTRIES / columns));
  return sql`ROW_GROUP_SIZE ${groupRows}, DICTIONARY_SIZE_LIMIT ${dictionaryEntries}, WRITE_BLOOM_FILTER false`;
}

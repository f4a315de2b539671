import { sql, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '../engine.ts';
import { joinParquet, withOneSchema } from './join-files.ts';
import { ROW_GROUP_BYTES } from '../settings.ts';
import { unionAll } from '../part.ts';
import { writePieces, type Piece } from './pieces.ts';

/** A row group is what one thread scans, and what a slice can skip. */
const ROW_GROUPS_PER_SLICE = 4;
/** Giving up early on a dictionary for a column of distinct values saves a fifth of the time. */
const DICTIONARY_ENTRIES = 4096;
/** Room for each column's dictionary is set aside in advance, which exhausts memory in a wide file. */
const ALL_DICTIONARY_ENTRIES = 200_000;

export type WriteOptions = QueryOptions &
  Readonly<{
    /** Without it the query is planned twice, which is most of the work in a wide table. */
    columns?: number;
    /** Spares the time of packing numbers, where the rows are text or few. */
    isPlain?: true;
  }>;

/** Writes the rows of a query, or of its pieces, in order, as a segment or a cached result, and gives their number. */
export async function writeParquet(
  engine: Engine,
  query: Sql | readonly Sql[],
  path: string,
  options: WriteOptions,
): Promise<number> {
  const pieces = [query].flat();
  const columns = options.columns ?? (await engine.columns(unionAll(pieces.slice(0, 1)))).length;
  const groups = sql`ROW_GROUP_SIZE ${Math.ceil(engine.settings.sliceRows / ROW_GROUPS_PER_SLICE)}, ${rowGroupOptions(columns)}`;
  // Version 2 packs rising ordinals into almost nothing, but is slower for a source's text.
  const version = options.isPlain ? sql`v1` : sql`v2`;
  const format = sql`FORMAT parquet, COMPRESSION lz4_raw, PARQUET_VERSION ${version}, ${groups}`;
  const write = (piece: Piece): Promise<number> =>
    engine.count(sql`COPY (${piece.rows}) TO ${piece.path} (${format})`, piece);
  return writePieces(withOneSchema(pieces), path, { write, joinFiles: joinParquet }, options);
}

/** Options that keep the engine within its memory however wide the rows are. */
export function rowGroupOptions(columns: number): Sql {
  const dictionaryEntries = Math.min(DICTIONARY_ENTRIES, Math.floor(ALL_DICTIONARY_ENTRIES / columns));
  return sql`ROW_GROUP_SIZE_BYTES ${ROW_GROUP_BYTES}, DICTIONARY_SIZE_LIMIT ${dictionaryEntries}, WRITE_BLOOM_FILTER false`;
}

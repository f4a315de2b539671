import { sql, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';

/** Writes a query's rows in order, as a segment or a cached result, and returns how many there were. */
export function writeParquet(engine: Engine, query: Sql, path: string, options: QueryOptions): Promise<number> {
  // Version 2 packs rising ordinals into almost nothing. Nothing here looks rows up by a Bloom filter.
  return engine.count(
    sql`COPY (${query}) TO ${path} (FORMAT parquet, PARQUET_VERSION v2, WRITE_BLOOM_FILTER false)`,
    options,
  );
}

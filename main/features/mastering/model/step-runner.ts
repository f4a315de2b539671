import { join } from 'node:path';
import { sql, sqlName, type Sql } from '#shared/sql.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';

/** A working file, and the SQL that reads it. */
export type WorkFile = Readonly<{ path: string; scan: Sql; count: number }>;

/** Runs the queries of one step of matching, and keeps their results in files. */
export class StepRunner {
  readonly #engine: Engine;
  readonly #folder: string;
  readonly options: QueryOptions;

  constructor(engine: Engine, folder: string, options: QueryOptions) {
    this.#engine = engine;
    this.#folder = folder;
    this.options = options;
  }

  /** The same, for work that makes up the stretch of this one's progress between two fractions. */
  step(from: number, to: number): StepRunner {
    const { signal, onProgress } = this.options;
    onProgress?.(from);
    return new StepRunner(this.#engine, this.#folder, {
      signal,
      onProgress: onProgress && ((fraction) => onProgress(from + (to - from) * fraction)),
    });
  }

  path(name: string): string {
    return join(this.#folder, name);
  }

  async save(name: string, query: Sql, columns = 8): Promise<WorkFile> {
    const path = this.path(`${name}.parquet`);
    const count = await writeParquet(this.#engine, query, path, { ...this.options, columns });
    return { path, scan: parquetScan(path), count };
  }

  /** A small result, in which null counts as 0. */
  async numbers(query: Sql): Promise<number[][]> {
    const rows = await this.#engine.rows(query, { signal: this.options.signal });
    return rows.map((row) => row.map(Number));
  }

  /** A large result of at most `count` rows, column by column, in memory that a worker can share. */
  async columns(query: Sql, count: number, width: number): Promise<Float64Array[]> {
    const columns = Array.from({ length: width }, () => new Float64Array(new SharedArrayBuffer(count * 8)));
    let length = 0;
    for await (const chunk of this.#engine.stream(query, { signal: this.options.signal })) {
      chunk.forEach((values, index) => columns[index]!.set(values as number[], length));
      length += chunk[0]!.length;
    }
    return columns.map((column) => column.subarray(0, length));
  }
}

/** A working column that belongs to one comparison, such as `value3`. */
export function numbered(name: string, index: number): Sql {
  return sqlName(`${name}${index}`);
}

/** True for about `share` of all keys, and always for the same ones. */
export function sampled(key: Sql, share: number): Sql {
  const scale = 2 ** 24;
  return share >= 1 ? sql`true` : sql`hash(${key}, 'sample') % ${scale} < ${Math.ceil(share * scale)}`;
}

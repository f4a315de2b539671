import { statfsSync } from 'node:fs';
import type { DuckDBConnection, DuckDBInstance, DuckDBType, DuckDBValue, Json } from '@duckdb/node-api';
import type { Sql } from '#shared/sql.ts';
import { engineSettings, limitsOf, type EngineSettings } from './settings.ts';
import { Slots } from './slots.ts';
import { RowCounters } from './row-counters.ts';
import { untilAborted } from '#main/system/until-aborted.ts';

export type QueryOptions = Readonly<{
  signal?: AbortSignal;
  onProgress?: (fraction: number) => void;
}>;

/** The engine's own error. Its text may hold SQL and data, so it is translated before a user sees it. */
export class EngineError extends Error {
  /** The files that the failed query reads. */
  files: ReadonlySet<string> = new Set();
}

/** Throws if one of the files that a query is about to read is damaged. */
type VerifyFiles = (paths: ReadonlySet<string>, signal?: AbortSignal) => Promise<void>;

const DISABLED_OPTIMIZERS = [
  // It fails with an internal error on some short previews that filter on file_row_number.
  'late_materialization',
  // It turns IN with five or more values into a join, which loses row order.
  'in_clause',
  // Its time grows with the square of the columns: 5 s to plan a rewrite of 2,000 attributes.
  'projection_placement',
];
const POLL_MILLISECONDS = 100;
const INTERRUPT_MILLISECONDS = 5;
const GRACE_MILLISECONDS = 400;
const RESERVE_BYTES = 2 ** 30;
const RESERVE_SHARE = 0.1;

/** An in-memory DuckDB that stores no data of its own. The first query loads it. */
export class Engine {
  readonly settings: EngineSettings;
  readonly #spillFolder: () => Promise<string>;
  readonly #verify: VerifyFiles;
  readonly #slots = new Slots();
  readonly #counters = new RowCounters();
  /** Settles when the connection's current work has stopped. */
  readonly #working = new Map<DuckDBConnection, Promise<void>>();
  readonly #definitions = new Map<string, Promise<unknown>>();
  #folder = '';
  #connections = 0;
  #isUnderFullLimits = false;
  #instance: Promise<DuckDBInstance> | undefined;

  constructor(
    spillFolder: () => Promise<string>,
    verify: VerifyFiles = async () => undefined,
    settings: Partial<EngineSettings> = {},
  ) {
    this.settings = engineSettings(settings);
    this.#spillFolder = spillFolder;
    this.#verify = verify;
  }

  /** For small results. 64-bit integers, decimals and times arrive as strings. */
  async rows(query: Sql, options: QueryOptions = {}): Promise<Json[][]> {
    return (await this.#run(query, options, (connection) => connection.runAndReadAll(query.text))).getRowsJson();
  }

  /** Runs a query that gives one number: a count, or a COPY. */
  async count(query: Sql, options: QueryOptions = {}): Promise<number> {
    const [row] = await this.rows(query, options);
    return Number(row?.[0]);
  }

  /** Like `count`, and also says for how many rows the query evaluated `counter`, a condition that always holds. */
  async countWithCounter(
    queryWith: (counter: Sql) => Sql,
    options: QueryOptions,
  ): Promise<Readonly<{ count: number; counted: number }>> {
    const { counter, take } = this.#counters.create();
    const query = queryWith(counter);
    const reader = await this.#run(query, options, (connection) => {
      // The query may be restarted.
      take();
      return connection.runAndReadAll(query.text);
    });
    return { count: Number(reader.value(0, 0)), counted: take() };
  }

  /** The names and engine types of a query's columns. The query is not run. */
  async columns(query: Sql): Promise<Readonly<{ name: string; type: DuckDBType }>[]> {
    const result = await this.#run(query, {}, (connection) => connection.run(`FROM (${query.text}) LIMIT 0`));
    return result.columnTypes().map((type, index) => ({ name: result.columnName(index), type }));
  }

  /** Yields up to 2,048 rows at a time, column by column. DuckDB computes only a little ahead of the reader. */
  async *stream(query: Sql, options: QueryOptions = {}): AsyncGenerator<DuckDBValue[][]> {
    const connection = await this.#connect(query, options.signal);
    try {
      // Most of the work comes before the first rows. The query can be restarted only until then.
      const [result, first] = await this.#watch(connection, query, options, async () => {
        const started = await connection.stream(query.text);
        return [started, await started.fetchChunk()] as const;
      });
      for (let chunk = first; chunk !== null && chunk.rowCount > 0;) {
        yield chunk.getColumns();
        chunk = await this.#watch(connection, query, options, () => result.fetchChunk(), false);
      }
    } finally {
      connection.interrupt();
      this.#disconnect(connection);
    }
  }

  /** Runs a statement that creates a macro, once. It may hold a secret, so no error quotes it. */
  async define(statement: Sql): Promise<void> {
    const defined = this.#definitions.get(statement.text) ?? this.rows(statement);
    this.#definitions.set(statement.text, defined);
    await defined.catch((error: unknown) => {
      this.#definitions.delete(statement.text);
      throw error instanceof EngineError ? new EngineError('A macro could not be created.') : error;
    });
  }

  /** Opening takes 30 ms on another thread, so a caller with other work to do can start it early. */
  warmUp(): void {
    void this.#opened();
  }

  async close(): Promise<void> {
    await Promise.all(this.#working.values());
    (await this.#instance?.catch(() => undefined))?.closeSync();
    this.#instance = undefined;
    this.#definitions.clear();
  }

  async #run<T>(query: Sql, options: QueryOptions, work: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
    const connection = await this.#connect(query, options.signal);
    try {
      return await this.#watch(connection, query, options, () => work(connection));
    } finally {
      this.#disconnect(connection);
    }
  }

  async #connect(query: Sql, signal?: AbortSignal): Promise<DuckDBConnection> {
    const [instance] = await Promise.all([this.#opened(), this.#verify(query.files, signal)]);
    const connection = await instance.connect();
    if (this.#connections++ === 0 && this.#isUnderFullLimits) await this.#setLimits(connection, false);
    return connection;
  }

  #opened(): Promise<DuckDBInstance> {
    if (this.#instance === undefined) {
      this.#instance = this.#open();
      // The next query tries again, since a cause such as a full disk may be gone by then.
      this.#instance.catch(() => (this.#instance = undefined));
    }
    return this.#instance;
  }

  async #open(): Promise<DuckDBInstance> {
    const { megabytes, threads } = limitsOf(this.settings, false);
    const duckdb = await import('@duckdb/node-api');
    const instance = await duckdb.DuckDBInstance.create(':memory:', {
      memory_limit: `${megabytes}MB`,
      threads: String(threads),
      temp_directory: (this.#folder = await this.#spillFolder()),
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      disabled_optimizers: DISABLED_OPTIMIZERS.join(),
    });
    const connection = await instance.connect();
    await connection.run("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
    connection.registerScalarFunction(this.#counters.sqlFunction(duckdb));
    connection.closeSync();
    return instance;
  }

  /** A cancelled query may still be running, so its connection is closed only once it has stopped. */
  #disconnect(connection: DuckDBConnection): void {
    const work = this.#working.get(connection);
    const close = (): void => {
      connection.closeSync();
      this.#connections -= 1;
    };
    if (work === undefined) close();
    else void work.then(close);
  }

  /** Work that runs out of memory is run again under the full limits, which hold until the engine is idle. */
  async #withEnoughMemory<T>(connection: DuckDBConnection, work: () => Promise<T>): Promise<T> {
    const wasUnderFullLimits = this.#isUnderFullLimits;
    try {
      return await work();
    } catch (error) {
      if (wasUnderFullLimits || !(error instanceof Error && error.message.startsWith('Out of Memory'))) throw error;
      await this.#setLimits(connection, true);
      return work();
    }
  }

  async #setLimits(connection: DuckDBConnection, isFull: boolean): Promise<void> {
    const { megabytes, threads } = limitsOf(this.settings, isFull);
    this.#isUnderFullLimits = isFull;
    await connection.run(`SET memory_limit = '${megabytes}MB'; SET threads = ${threads}`);
  }

  /** Runs the work in a slot, with cancelling, progress and a check of the free disk space. */
  async #watch<T>(
    connection: DuckDBConnection,
    query: Sql,
    options: QueryOptions,
    work: () => Promise<T>,
    canRestart = true,
  ): Promise<T> {
    const { signal, onProgress } = options;
    if (onProgress) await connection.run('SET enable_progress_bar = true; SET enable_progress_bar_print = false');
    const timers: NodeJS.Timeout[] = [];
    let isInterrupted = false;
    const interrupt = (): void => {
      isInterrupted = true;
      // DuckDB loses an interrupt that arrives before the query has started, so it is repeated.
      timers.push(setInterval(() => connection.interrupt(), INTERRUPT_MILLISECONDS));
    };
    const running = this.#slots.run({ signal, interrupt: canRestart ? interrupt : null }, async () => {
      let isDiskLow = false;
      isInterrupted = false;
      signal?.addEventListener('abort', interrupt);
      const stopForDisk = (): void => {
        isDiskLow = true;
        connection.interrupt();
      };
      timers.push(watchDisk(this.#folder, stopForDisk));
      if (onProgress) {
        const report = (): void => onProgress(Math.max(0, connection.progress.percentage) / 100);
        timers.push(setInterval(report, POLL_MILLISECONDS));
      }
      try {
        const result = await (canRestart ? this.#withEnoughMemory(connection, work) : work());
        // An interrupted stream may still give its first rows, and would fail at the next. Failing now allows a restart.
        if (isInterrupted) throw new Error('Interrupted');
        return result;
      } catch (error) {
        signal?.throwIfAborted();
        const message = isDiskLow ? 'No space left' : error instanceof Error ? error.message : String(error);
        throw Object.assign(new EngineError(message), { files: query.files });
      } finally {
        signal?.removeEventListener('abort', interrupt);
        timers.splice(0).forEach(clearInterval);
      }
    });
    const forget = (): void => void this.#working.delete(connection);
    this.#working.set(connection, running.then(forget, forget));
    // DuckDB notices an interrupt only between batches of rows, so a cancel does not wait long for it.
    return untilAborted(running, signal, GRACE_MILLISECONDS);
  }
}

/** Calls `onLow` once the folder's disk is down to 1 GB, or to a tenth of what was free at first if that is less. */
function watchDisk(folder: string, onLow: () => void): NodeJS.Timeout {
  let reserve: number | undefined;
  return setInterval(() => {
    const free = freeBytes(folder);
    reserve ??= Math.min(RESERVE_BYTES, free * RESERVE_SHARE);
    if (free < reserve) onLow();
  }, POLL_MILLISECONDS);
}

/** Synchronous, because queries may hold the threads that file I/O runs on. */
function freeBytes(folder: string): number {
  try {
    const { bavail, bsize } = statfsSync(folder);
    return bavail * bsize;
  } catch {
    return Infinity;
  }
}

import { crc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Database, SqlJsStatic, Statement } from 'sql.js';
import { UserError } from '#shared/errors.ts';
import { APPLICATION_ID, migrations, WATCH_PROPERTIES } from './migrations.ts';
import { DamagedCatalog, sealed, unsealed } from './seal.ts';

export type Parameter = string | number | Uint8Array | null;

const CACHE_KILOBYTES = 32_000;
/** A shorter document takes longer to inflate than to read. */
const MIN_DEFLATED_LENGTH = 1500;

let sqlJs: Promise<SqlJsStatic> | undefined;

export function loadSqlJs(): Promise<SqlJsStatic> {
  return (sqlJs ??= import('sql.js').then(({ default: init }) => init()));
}

/** SQLite plans a query again for each value of a bare parameter that might suit a partial index, at ten times the cost. */
function planOnce(query: string): string {
  return query.replaceAll(/\?\d*/g, 'ifnull($&, NULL)');
}

function pack(json: string): string | Uint8Array {
  return json.length < MIN_DEFLATED_LENGTH ? json : deflateRawSync(json);
}

function unpack(content: string | Uint8Array): string {
  return typeof content === 'string' ? content : inflateRawSync(content).toString();
}

/** The sql.js database that records everything but rows. It is held in memory; `Workspace` loads and saves it. */
export class Catalog {
  readonly #sqlJs: SqlJsStatic;
  readonly #migrations: readonly string[];
  readonly #statements = new Map<string, Statement>();
  readonly #documents = new Map<number, unknown>();
  readonly #memos = new Map<readonly string[] | undefined, Map<string, unknown>>();
  #database: Database;
  /** The format that the loaded file had, before any migration. */
  loadedFormat = 0;

  private constructor(library: SqlJsStatic, steps: readonly string[]) {
    this.#sqlJs = library;
    this.#migrations = steps;
    this.#database = new library.Database();
  }

  static async create(steps: readonly string[] = migrations): Promise<Catalog> {
    return new Catalog(await loadSqlJs(), steps);
  }

  get wasMigrated(): boolean {
    return this.loadedFormat < this.#migrations.length;
  }

  /** Replaces the contents with a saved catalog, or with null an empty one, and brings it to the current format. */
  load(bytes: Buffer | null): void {
    // sql.js writes into the buffer that it is given.
    const database = new this.#sqlJs.Database(bytes && new Uint8Array(unsealed(bytes)));
    try {
      const format = bytes === null ? 0 : this.#formatOf(database);
      if (format < this.#migrations.length) {
        database.create_function('pack', pack);
        database.create_function('unpack', unpack);
        database.create_function('checksum', (json: string) => crc32(json));
        for (const step of this.#migrations.slice(format)) database.exec(step);
        database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${this.#migrations.length}`);
      }
      database.exec('PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON');
      // The database file exists only in sql.js's memory, so locks and journal files would only cost time.
      database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY');
      database.exec(`PRAGMA cache_size = -${CACHE_KILOBYTES}`);
      database.exec(WATCH_PROPERTIES);
      database.updateHook((_operation, _schema, table) => this.#forgetMemosOf(table));
      this.loadedFormat = format;
    } catch (error) {
      database.close();
      throw error;
    }
    this.close();
    this.#database = database;
  }

  export(): Buffer {
    return sealed(this.#database.export());
  }

  close(): void {
    this.#statements.clear();
    this.#documents.clear();
    this.#memos.clear();
    this.#database.close();
  }

  markSaved(): void {
    this.loadedFormat = this.#migrations.length;
  }

  transaction<Result>(change: () => Result): Result {
    this.#database.exec('BEGIN');
    try {
      const result = change();
      this.#database.exec('COMMIT');
      return result;
    } catch (error) {
      this.#rollBack();
      throw error;
    }
  }

  /** A dry run: makes a change in a transaction, returns its result, and rolls back. */
  dryRun<Result>(change: () => Result): Result {
    this.#database.exec('BEGIN');
    try {
      return change();
    } finally {
      this.#rollBack();
    }
  }

  all<Row>(query: string, ...parameters: Parameter[]): Row[] {
    let statement = this.#statements.get(query);
    if (statement === undefined) this.#statements.set(query, (statement = this.#database.prepare(planOnce(query))));
    const rows: Row[] = [];
    try {
      statement.bind(parameters);
      // sql.js's own `getAsObject` decodes the names again for each row.
      for (let names: string[] | undefined; statement.step();) {
        const [row, values] = [{} as Record<string, unknown>, statement.get()];
        (names ??= statement.getColumnNames()).forEach((name, index) => (row[name] = values[index]));
        rows.push(row as Row);
      }
    } finally {
      statement.reset();
    }
    return rows;
  }

  first<Row>(query: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(query, ...parameters)[0];
  }

  run(query: string, ...parameters: Parameter[]): void {
    this.all(query, ...parameters);
  }

  /** Returns the new row's ID. */
  insert(table: string, row: Readonly<Record<string, Parameter>>): number {
    const columns = Object.keys(row);
    this.run(
      `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map(() => '?').join()})`,
      ...Object.values(row),
    );
    // RETURNING would set up a temporary table for each row.
    return Number(this.first<{ id: number }>('SELECT last_insert_rowid() AS id')?.id);
  }

  /**
   * Caches a value until a row changes in one of the `tables`, by default in any. Pass the same array each time.
   * SQLite reports no change to a table WITHOUT ROWID, nor a DELETE without WHERE.
   */
  memo<Value>(key: string, work: () => Value, tables?: readonly string[]): Value {
    const memos = this.#memos.get(tables) ?? new Map<string, unknown>();
    this.#memos.set(tables, memos);
    if (!memos.has(key)) memos.set(key, work());
    return memos.get(key) as Value;
  }

  /** Stores a value as JSON, once however often it is given. */
  saveDocument(value: unknown): number {
    const json = JSON.stringify(value);
    const checksum = crc32(json);
    const alike = this.all<{ id: number }>('SELECT id FROM documents WHERE checksum = ?', checksum);
    return (
      alike.find(({ id }) => this.#json(id) === json)?.id ?? this.insert('documents', { checksum, content: pack(json) })
    );
  }

  document<Value>(id: number): Value {
    if (!this.#documents.has(id)) this.#documents.set(id, JSON.parse(this.#json(id)));
    return this.#documents.get(id) as Value;
  }

  deleteDocument(id: number): void {
    this.run('DELETE FROM documents WHERE id = ?', id);
    this.#documents.delete(id);
  }

  /** Changes documents where they lie, for erasing. `revise` is called as a replacer of `JSON.stringify`. */
  reviseDocuments(revise: (key: string, value: unknown) => unknown): void {
    for (const { id } of this.all<{ id: number }>('SELECT id FROM documents')) {
      const before = this.#json(id);
      const json = JSON.stringify(JSON.parse(before), revise);
      if (json !== before)
        this.run('UPDATE documents SET checksum = ?, content = ? WHERE id = ?', crc32(json), pack(json), id);
    }
    this.#documents.clear();
  }

  #forgetMemosOf(table: string): void {
    for (const [tables, memos] of this.#memos) if (tables?.includes(table) ?? true) memos.clear();
  }

  #json(id: number): string {
    const { content = 'null' } =
      this.first<{ content?: string | Uint8Array }>('SELECT content FROM documents WHERE id = ?', id) ?? {};
    return unpack(content);
  }

  #rollBack(): void {
    this.#database.exec('ROLLBACK');
    this.#documents.clear();
    this.#memos.clear();
  }

  #formatOf(database: Database): number {
    const pragma = (name: string): unknown => database.exec(`PRAGMA ${name}`)[0]?.values[0]?.[0];
    let format = 0;
    try {
      if (pragma('application_id') === APPLICATION_ID) format = Number(pragma('user_version'));
      database.exec('SELECT count(*) FROM sqlite_schema');
    } catch {
      format = 0;
    }
    if (format === 0) throw new DamagedCatalog();
    if (format <= this.#migrations.length) return format;
    const hint = 'Update Colophon to open it. Nothing in it was changed.';
    throw new UserError('bad-workspace', 'This workspace was saved by a newer version of Colophon.', { hint });
  }
}

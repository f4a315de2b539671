import { readFileSync, statSync } from 'node:fs';
import initSqlJs, { type Database, type SqlValue } from 'sql.js';
import { sqlName } from '#shared/sql.ts';
import type { NewCells } from '#main/ingest/grid/cell-file.ts';
import type { CellReader, CellTable, ValueFamily } from '#main/ingest/grid/cell-table.ts';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkSize, MAX_DATABASE_BYTES, MAX_RECORD_LENGTH, recordTooLong } from '#main/ingest/problems/limits.ts';
import { isEnough, type ReadRequest } from '#main/ingest/reader.ts';
import { errorCode } from '#main/system/files.ts';
import { readOneSheet } from './sheets/choose-sheet.ts';

/** The two bytes of the header that say whether the file uses a write-ahead log, which a copy in memory cannot. */
const JOURNAL_MODE = { from: 18, to: 20, rollback: 1 };

/** Reads a copy in memory, so the file is never changed. Views and virtual tables, which run code, are left out. */
export const readSqlite: CellReader = async (request, newCells) => {
  checkSize(request.size, MAX_DATABASE_BYTES, 'a SQLite file', 'Export its tables as CSV.');
  if (['-wal', '-journal'].some((ending) => statSync(request.path + ending, { throwIfNoEntry: false })?.size))
    throw new FileProblem('its latest changes are in a log beside it', 'Close the program that has the database open.');
  const bytes = readFileSync(request.path).fill(JOURNAL_MODE.rollback, JOURNAL_MODE.from, JOURNAL_MODE.to);
  const database = new (await initSqlJs()).Database(bytes);
  try {
    const tables = all(
      database,
      `SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*' ORDER BY name`,
    );
    const named = tables.map(([name]) => ({ name: String(name) }));
    const chosen = request.options.table ?? request.options.sheet;
    return await readOneSheet(named, chosen, 'table', ({ name }) => readTable(database, name, request, newCells));
  } catch (error) {
    if (error instanceof FileProblem || errorCode(error) === 'ENOSPC') throw error;
    throw new FileProblem('the database is cut short or damaged', COPY_AGAIN);
  } finally {
    database.close();
  }
};

function all(database: Database, query: string, ...parameters: string[]): SqlValue[][] {
  return database.exec(query, parameters)[0]?.values ?? [];
}

function readTable(database: Database, table: string, request: ReadRequest, newCells: NewCells): CellTable {
  const fields = all(database, 'SELECT name, pk FROM pragma_table_xinfo(?)', table);
  const headers = fields.map(([name]) => String(name));
  const references = all(database, 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', table);
  const hasNumbers = headers.map(() => false);
  using file = newCells();
  file.widen(headers.length);
  const statement = database.prepare(`SELECT * FROM ${sqlName(table).text}`);
  // The typings lack the option that keeps every digit of a 64-bit integer.
  const get = statement.get.bind(statement) as (
    parameters: null,
    options: { useBigInt: true },
  ) => (SqlValue | bigint)[];
  while (!isEnough(request, file) && statement.step()) {
    const line = file.rowCount + 1;
    const cells = get(null, { useBigInt: true }).map((value, column) => {
      if (typeof value === 'number' || typeof value === 'bigint') hasNumbers[column] = true;
      else if (value && value.length > MAX_RECORD_LENGTH) throw recordTooLong(`row ${line}`);
      return value instanceof Uint8Array ? Buffer.from(value).toString('hex') : (value?.toString() ?? null);
    });
    file.write(cells, line);
  }
  const columns = headers.map((name, column) => {
    const [, other, field] = references.find(([from]) => from === name) ?? [];
    const families: ValueFamily[] = hasNumbers[column] ? ['number'] : ['moment'];
    return { families, properties: other ? { references: [other, field].filter(Boolean).join('.') } : undefined };
  });
  const key = [...fields.keys()]
    .filter((column) => fields[column]?.[1])
    .sort((a, b) => Number(fields[a]?.[1]) - Number(fields[b]?.[1]));
  return {
    source: { ...file.finish(), lines: undefined },
    headers,
    columns,
    key,
    settings: { format: 'sqlite' },
    notes: [],
  };
}

import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance, type DuckDBConnection } from '@duckdb/node-api';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { readOneSheet } from '#main/ingest/formats/sheets/choose-sheet.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { PREVIEW_RECORDS } from '#main/ingest/problems/limits.ts';
import type { Reader, ReadResult } from '#main/ingest/reader.ts';
import { readParquet } from './read-parquet.ts';

type Table = Readonly<{ name: string; schema: string; table: string }>;

/** Copies one table to Parquet, through an engine of its own that can reach no other file. Views are left out. */
export const readDuckDb: Reader = async (request, context) => {
  const { path, preview, options } = request;
  const target = join(context.folder, 'table.parquet');
  const instance = await explained(
    DuckDBInstance.create(path, {
      access_mode: 'READ_ONLY',
      memory_limit: '1GB',
      threads: '2',
      temp_directory: '',
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
    }),
  );
  let connection: DuckDBConnection | undefined;
  const interrupt = (): void => connection?.interrupt();
  context.signal.addEventListener('abort', interrupt);
  try {
    const opened = (connection = await instance.connect());
    const rows = async (query: Sql): Promise<string[][]> => {
      context.signal.throwIfAborted();
      const reader = await explained(opened.runAndReadAll(query.text)).finally(() => context.signal.throwIfAborted());
      return reader.getRowsJson() as string[][];
    };
    await rows(sql`SET allowed_paths = [${target}]`);
    await rows(sql`SET enable_external_access = false`);
    const found = await rows(sql`SELECT schema_name, table_name FROM system.main.duckdb_tables() ORDER BY ALL`);
    const tables = found.map(([schema = '', table = '']) => ({
      schema,
      table,
      name: schema === 'main' ? table : `${schema}.${table}`,
    }));
    return await readOneSheet(
      tables,
      options.table ?? options.sheet,
      'table',
      async ({ schema, table }: Table): Promise<ReadResult> => {
        const isOwn = sql`schema_name = ${schema} AND table_name = ${table}`;
        const fields = await rows(
          sql`SELECT column_name, data_type FROM system.main.duckdb_columns() WHERE ${isOwn} ORDER BY column_index`,
        );
        const key = await rows(
          sql`SELECT unnest(constraint_column_names) FROM system.main.duckdb_constraints() WHERE ${isOwn} AND constraint_type = 'PRIMARY KEY'`,
        );
        // Parquet would hold a 128-bit integer as a double.
        const values = fields.map(([name = '', type = '']) =>
          /HUGEINT|BIGNUM/.test(type) ? sql`CAST(${sqlName(name)} AS VARCHAR) AS ${sqlName(name)}` : sqlName(name),
        );
        await rows(sql`COPY (SELECT ${sqlList(values)} FROM ${sqlName(schema)}.${sqlName(table)} ${preview ? sql`LIMIT ${PREVIEW_RECORDS}` : sql``})
        TO ${target} (FORMAT parquet, COMPRESSION lz4_raw, USE_TMP_FILE false, ROW_GROUP_SIZE ${Math.max(2048, Math.min(122_880, Math.floor(4_000_000 / fields.length)))})`);
        const read = await readParquet({ ...request, path: target, size: (await stat(target)).size }, context);
        const keyNames = key.flatMap(
          ([name]) => read.columns.find(({ sourceName }) => sourceName === name)?.name ?? [],
        );
        return { ...read, key: keyNames, settings: { format: 'duckdb' } };
      },
    );
  } finally {
    context.signal.removeEventListener('abort', interrupt);
    connection?.closeSync();
    instance.closeSync();
  }
};

async function explained<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (/lock/i.test(String(error).replace(/block/gi, '')))
      throw new FileProblem('another program has it open', 'Close that program first.');
    if (/No space left/.test(String(error))) throw new FileProblem("the workspace's disk is full");
    throw new FileProblem('the database is damaged, encrypted or from a later version of DuckDB');
  }
}

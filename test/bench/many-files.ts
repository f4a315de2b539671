import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { openApp } from '#main/app.ts';

export type FolderTiming = Readonly<{
  name: string;
  seconds: number;
  /** DuckDB reading the same files by a glob into a table, with each row's file name. */
  baselineSeconds?: number;
}>;

const ROWS_PER_FILE = 100;
const ROW_SQL = `range AS id, 'Customer ' || hash(range) % 100000 AS name, ['Oslo', 'Lima', 'Pune'][range % 3 + 1] AS city,
  CAST(hash(range) % 100000 / 100 AS DECIMAL(9, 2)) AS amount, DATE '2020-01-01' + CAST(range % 1500 AS INTEGER) AS day,
  range % 2 = 0 AS paid`;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Times the reading of many small files, made in `folder`, which must be empty. The worker must have been built. */
export async function folderCases(folder: string, fileCount = 5000): Promise<FolderTiming[]> {
  const instance = await DuckDBInstance.create();
  const duck = await instance.connect();
  const timings: FolderTiming[] = [];
  for (const format of ['csv', 'parquet']) {
    const root = join(folder, format);
    await mkdir(root, { recursive: true });
    const paths = Array.from({ length: fileCount }, (_, index) => join(root, `${index}.${format}`));
    for (const [index, path] of paths.entries()) {
      await duck.run(
        `COPY (SELECT ${ROW_SQL} FROM range(${index * ROWS_PER_FILE}, ${(index + 1) * ROWS_PER_FILE})) TO '${path}'`,
      );
    }
    const baselineSeconds = await timed(() =>
      duck.run(`CREATE OR REPLACE TABLE baseline AS FROM read_${format}('${root}/*.${format}', filename = true)`),
    );

    const app = openApp(join(folder, `workspace-${format}`));
    const label = `${fileCount} ${format} files`;
    const expectRows = (rowCount: number | undefined): void => {
      if (rowCount !== fileCount * ROWS_PER_FILE) throw new Error(`${label} gave ${rowCount} rows.`);
    };
    const read = async (component: string, more = ''): Promise<void> => {
      const yaml = `component: { read: { connection: files, local_file: {}, ${more} } }`;
      expectRows((await app.call('component.run', { component, yaml })).rowCount);
    };
    const importAll = async (): Promise<void> => {
      const [result] = await app.call('import.run', {
        files: paths.map((path) => ({ file: { path }, dataset: 'imported' })),
      });
      expectRows(result?.rowCount);
    };
    const withSource = String.raw`columns: ["*", _ascend_source: { as: part, cast: int, load_expr: "REGEXP_EXTRACT(column, r'(\\d+)\\.\\w+$')" }]`;
    try {
      await app.call('connection.add', { connection: { name: 'files', root } });
      timings.push(
        { name: `Read ${label}`, seconds: await timed(() => read('plain')), baselineSeconds },
        { name: `Refresh ${label}, none changed`, seconds: await timed(() => read('plain')) },
        { name: `Import ${label}`, seconds: await timed(importAll), baselineSeconds },
        {
          name: `Read ${label} with a load_expr`,
          seconds: await timed(() => read('derived', withSource)),
          baselineSeconds,
        },
      );
    } finally {
      await app.close();
    }
  }
  duck.closeSync();
  instance.closeSync();
  return timings;
}

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { openApp } from '#main/app.ts';
import { generatedRows, quoted, type Setting } from './data.ts';
import { compare, median, timed } from './measure.ts';
import { heading, row } from './report.ts';

const ROWS_PER_FILE = 100;
const WITH_SOURCE = String.raw`columns: ["*", _ascend_source: { as: part, cast: int, load_expr: "REGEXP_EXTRACT(column, r'(\\d+)\\.\\w+$')" }]`;

/** Writes the rows as numbered files of equal size, and returns their paths. */
export async function writeParts(root: string, format: string, fileCount: number, rowsPerFile: number) {
  const connection = await (await DuckDBInstance.create()).connect();
  mkdirSync(root, { recursive: true });
  await connection.run(`CREATE TABLE parts AS ${generatedRows(`FROM range(${fileCount * rowsPerFile})`)}`);
  const paths = Array.from({ length: fileCount }, (_, index) => join(root, `${index}.${format}`));
  for (const [index, path] of paths.entries()) {
    const [first, last] = [index * rowsPerFile, (index + 1) * rowsPerFile - 1];
    await connection.run(`COPY (FROM parts WHERE rowid BETWEEN ${first} AND ${last}) TO ${quoted(path)}`);
  }
  connection.closeSync();
  return paths;
}

export async function manyFiles({ rows, runs, folder }: Setting) {
  const fileCount = rows / ROWS_PER_FILE;
  heading(`${fileCount.toLocaleString('en-US')} files of ${ROWS_PER_FILE} rows`, 'Colophon', "DuckDB's glob read");
  const connection = await (await DuckDBInstance.create()).connect();
  for (const [format, label] of Object.entries({ csv: 'CSV', json: 'JSON Lines', parquet: 'Parquet' })) {
    const root = join(folder, format);
    const paths = await writeParts(root, format, fileCount, ROWS_PER_FILE);
    const source = `read_${format}(${quoted(join(root, `*.${format}`))}, filename = true)`;
    const glob = () => timed(() => connection.run(`CREATE OR REPLACE TABLE baseline AS FROM ${source}`));

    const app = openApp(join(folder, `workspace-${format}`));
    const loading = (load: () => Promise<{ rowCount: number }>) =>
      timed(async () => {
        const { rowCount } = await load();
        if (rowCount !== rows) throw new Error(`The ${label} files gave ${rowCount} rows.`);
      });
    const read = (component: string, more = '') => {
      const yaml = `component: { read: { connection: files, local_file: {}, ${more} } }`;
      return loading(() => app.call('component.run', { component, yaml }));
    };
    const importAll = (run: number) => {
      const files = paths.map((path) => ({ file: { path }, dataset: `imported${run}` }));
      return loading(async () => (await app.call('import.run', { files }))[0]);
    };
    await app.call('connection.add', { connection: { name: 'files', root } });
    row(`Import ${label}`, ...(await compare(runs, importAll, glob)));
    row(`Read component, ${label}`, ...(await compare(runs, (run) => read(`plain${run}`), glob)));
    row('The same with a `load_expr`', ...(await compare(runs, (run) => read(`derived${run}`, WITH_SOURCE), glob)));
    row('Refresh with nothing changed', await median(3, () => read('plain0')));
    await app.close();
  }
}

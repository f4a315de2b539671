import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { openApp } from '#main/app.ts';
import { bigFile, generated, quoted, type Setting } from './data.ts';
import { segmentsBySize, typedRows } from './main-job.ts';
import { compare, timed } from './measure.ts';
import { heading, row } from './report.ts';
import { statementCases } from './statement-cases.ts';

const CITIES = "SELECT 'City ' || range AS city, chr((65 + range % 26)::INT) || ' region' AS region FROM range(520)";

export async function statements({ rows, runs, folder }: Setting) {
  heading(`Each kind of statement on ${rows.toLocaleString('en-US')} rows, written to Parquet`);
  const workspace = join(folder, 'workspace');
  const app = openApp(workspace);
  const paths = { big: await bigFile(rows, 'csv'), cities: await generated('cities.csv', CITIES) };
  const files = Object.entries(paths).map(([dataset, path]) => ({ file: { path }, dataset }));
  await app.call('import.run', { files });

  const connection = await (await DuckDBInstance.create()).connect();
  const [big, cities] = segmentsBySize(workspace);
  await connection.run(`SET temp_directory = ${quoted(join(folder, 'spill'))};
    CREATE VIEW big AS SELECT * RENAME (position AS pos) FROM ${typedRows(big)};
    CREATE VIEW cities AS SELECT c0 AS city, c1 AS region, file_row_number AS pos FROM read_parquet(${quoted(cities)})`);

  const path = join(folder, 'result.parquet');
  for (const { name, script, baseline, ownRows } of statementCases) {
    const counts = { ours: 0, theirs: 0 };
    const view = { source: { kind: 'script', script: `USE big; ${script}` } } as const;
    const ours = () => timed(async () => (counts.ours = (await app.call('export.run', { view, path })).rowCount));
    const theirs = async () => {
      const timing = await timed(() => connection.run(`COPY (${baseline}) TO ${quoted(path)}`));
      // DuckDB runs a PIVOT as several statements, and then reports no count.
      counts.theirs = Number((await connection.runAndReadAll(`SELECT count(*) FROM ${quoted(path)}`)).value(0, 0));
      return timing;
    };
    row(name, ...(await compare(runs, ours, theirs)));
    if (!ownRows && counts.ours !== counts.theirs)
      throw new Error(`"${name}" gave ${counts.ours} rows, and its baseline ${counts.theirs}.`);
  }
  await app.close();
}

import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { openApp } from '#main/app.ts';
import { bigFile, nineFields, POSTAL_SCRIPT, quoted, smallFile, type Setting } from './data.ts';
import { colophon, compare, duckdb, median, timed } from './measure.ts';
import { heading, row } from './report.ts';

export const segmentsBySize = (workspace: string) =>
  readdirSync(join(workspace, 'segments'))
    .map((file) => join(workspace, 'segments', file))
    .sort((a, b) => statSync(b).size - statSync(a).size);

/** A segment of the generated CSV, read as its types. */
export const typedRows = (segment: string) =>
  `(SELECT c0::BIGINT AS id, c1 AS name, c2 AS city, c3 AS postal_code, c4::DECIMAL(18, 2) AS amount, c5::DATE AS day, c6::INT AS quantity,
     c7::BOOLEAN AS active, c8::DECIMAL(18, 5) AS score, c9 AS note, file_row_number AS position FROM read_parquet(${quoted(segment)}))`;

/** After the big file is imported as "big": a second input, a country for each, and the project. */
export async function addProject(workspace: string, folder: string) {
  writeFileSync(join(folder, 'script.txt'), POSTAL_SCRIPT);
  await colophon(workspace, 'import', await smallFile(), '--name', 'small');
  await colophon(workspace, 'property', 'set', 'big', 'country_of_origin', 'US');
  await colophon(workspace, 'property', 'set', 'small', 'country_of_origin', 'CA');
  await colophon(workspace, 'project', 'create', 'p', '--input', 'big', '--input', 'small');
  await colophon(workspace, 'project', 'script', 'p', join(folder, 'script.txt'));
}

export async function mainJob({ rows, runs, folder }: Setting) {
  heading(`The main job on ${rows.toLocaleString('en-US')} rows, each step a whole process`);
  const workspace = join(folder, 'workspace');
  const scratch = quoted(join(folder, 'baseline.parquet'));
  for (const format of ['parquet', 'csv'] as const) {
    const file = await bigFile(rows, format);
    const source = format === 'csv' ? `read_csv(${quoted(file)}, sample_size = -1)` : `read_parquet(${quoted(file)})`;
    const importAnew = () => {
      rmSync(workspace, { recursive: true, force: true });
      return colophon(workspace, 'import', file, '--name', 'big');
    };
    const baseline = () => duckdb(`COPY (SELECT *, ${nineFields('source', 1)} FROM ${source} AS source) TO ${scratch}`);
    row(`Import ${format === 'csv' ? 'CSV' : 'Parquet'}`, ...(await compare(runs, importAnew, baseline)));
  }

  await addProject(workspace, folder);
  // The best SQL has no join: its author has written each input's country in.
  const [big, small] = segmentsBySize(workspace);
  const input = (segment: string, name: string, country: string, pattern: string) =>
    `SELECT * EXCLUDE (position), '${name}' AS origin_source_name, (position + 1)::VARCHAR AS origin_entity_id, md5('${name}' || position) AS tamr_id,
       '${country}' AS country, regexp_full_match(postal_code, '${pattern}') AS is_valid FROM ${typedRows(segment)}`;
  const result = `${input(big, 'big', 'US', '\\d{5}')} UNION ALL ${input(small, 'small', 'CA', '\\w\\d\\w \\d\\w\\d')}`;

  const [app, connection] = [openApp(workspace), await (await DuckDBInstance.create()).connect()];
  const preview = (run: number) => {
    const source = { kind: 'script', project: 'p', script: `${POSTAL_SCRIPT} SELECT *, ${run} AS typed;` } as const;
    return timed(() => app.call('rows.read', { view: { source }, limit: 200 }));
  };
  const firstRows = () =>
    timed(async () => (await connection.runAndReadAll(`FROM (${result}) LIMIT 200`)).getColumnsJson());
  row('Preview, within a running process', ...(await compare(15, preview, firstRows)));
  await app.close();

  row(
    'Run',
    ...(await compare(
      runs,
      () => colophon(workspace, 'project', 'run', 'p'),
      () => duckdb(`COPY (${result}) TO ${scratch}`),
    )),
  );
  for (const format of ['csv', 'parquet']) {
    const target = join(folder, `export.${format}`);
    const ours = () => colophon(workspace, 'export', 'p_unified_dataset', target);
    row(
      `Export ${format === 'csv' ? 'CSV' : 'Parquet'}`,
      ...(await compare(runs, ours, () => duckdb(`COPY (FROM ${scratch}) TO ${quoted(target)}`))),
    );
  }
  row('List the datasets', await median(5, () => colophon(workspace, 'datasets')));
  row('Query 1,000 rows', await median(5, () => colophon(workspace, 'query', 'USE small;', '--format', 'csv')));
}

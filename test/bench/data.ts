import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { duckdb } from './measure.ts';

/** Generated files are kept here between runs. */
export const cache = join(tmpdir(), 'colophon-bench-data');

export const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** Ten mixed columns, the same on every run. `version` changes the values but not the IDs. */
export function generatedRows(ids: string, version = 0) {
  const random = (salt: number) => `hash(id, ${salt + 100 * version})`;
  return `SELECT id + 3000000000 AS id, 'Company ' || md5(id::VARCHAR || ${version})[:12] AS name, 'City ' || ${random(1)} % 500 AS city,
      CASE WHEN ${random(2)} % 3 = 0 THEN chr((65 + ${random(3)} % 26)::INT) || ${random(4)} % 10 || 'A ' || ${random(5)} % 10 || 'B7'
        ELSE lpad((${random(3)} % 100000)::VARCHAR, 5, '0') END AS postal_code,
      (${random(6)} % 1000000 / 100)::DECIMAL(18, 2) AS amount, DATE '2020-01-01' + (${random(7)} % 2000)::INT AS day,
      (${random(8)} % 1000)::INT AS quantity, ${random(9)} % 2 = 0 AS active, (${random(10)} % 100000 / 100000)::DECIMAL(18, 5) AS score,
      CASE WHEN ${random(11)} % 10 > 0 THEN 'order ' || ${random(12)} % 100000 || ' shipped by ' || ['air', 'sea', 'road'][(${random(13)} % 3)::INT + 1] END AS note
    FROM (${ids}) AS ids(id)`;
}

export async function generated(name: string, query: string) {
  const path = join(cache, name);
  if (existsSync(path)) return path;
  mkdirSync(cache, { recursive: true });
  await duckdb(`COPY (${query}) TO ${quoted(join(cache, `new-${name}`))}`);
  renameSync(join(cache, `new-${name}`), path);
  return path;
}

export const bigFile = (rows: number, format: 'csv' | 'parquet') =>
  generated(`big-${rows}.${format}`, generatedRows(`FROM range(${rows})`));
export const smallFile = () => generated('small.csv', generatedRows('FROM range(1000)', 1));

/** What a table must store by hand to say as much about a row as Colophon does. */
export const nineFields = (row: string, write: number) =>
  `uuid() AS internal_id, now() AS date_created, now() AS date_modified, 1 AS user_id, 1 AS dataflow_id, 'job ${write}' AS job_id,
   1 AS uploader_id, to_json(${row}) AS raw_source_json, ${write} AS write_index`;

export const POSTAL_SCRIPT = String.raw`LEFT JOIN WITH metadata() AS m
  ON m.datasetName == origin_source_name AND m.attribute IS NULL AND m.key == 'country_of_origin';
SELECT *, m.value AS country,
  CASE m.value WHEN 'CA' THEN matches('\\w\\d\\w \\d\\w\\d', postal_code) WHEN 'US' THEN matches('\\d{5}', postal_code) END AS is_valid;
`;

export type Setting = { rows: number; runs: number; folder: string };

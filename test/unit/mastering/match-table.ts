import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { Engine } from '#main/engine/engine.ts';
import { matchRecords } from '#main/features/mastering/model/match-records.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { types } from '#shared/data-type.ts';
import { defaultSettings } from '#shared/features/project-kinds.ts';
import { sql } from '#shared/sql.ts';
import { pairScores } from './labelled-sets.ts';
import { toCsv } from './noisy-records.ts';

const scratch = mkdtempSync(join(tmpdir(), 'colophon-matching-'));
export const engine = new Engine(async () => scratch);

afterAll(async () => {
  await engine.close();
  rmSync(scratch, { recursive: true, force: true });
});

export function tableOf(records) {
  const path = join(mkdtempSync(join(scratch, 'table-')), 'records.csv');
  writeFileSync(path, toCsv(records));
  return sql`FROM read_csv(${path}, all_varchar = true, header = true)`;
}

/** Matches a query of `entity`, `source` and attributes, which are text unless `typed` says otherwise. */
export async function match(table, { settings = {}, constraints = {}, typed = {}, ...rest } = {}) {
  const folder = mkdtempSync(join(scratch, 'run-'));
  const path = join(folder, 'input.parquet');
  await engine.rows(sql`COPY (SELECT row_number() OVER () - 1 AS row, * FROM (${table})) TO ${path}`);
  const records = sql`FROM ${parquetScan(path)}`;
  const names = (await engine.columns(records)).slice(3).map(({ name }) => name);
  const result = await matchRecords({
    engine,
    folder,
    records,
    attributes: names.map((name) => ({ name, column: name, type: typed[name] ?? types.string })),
    settings: { ...defaultSettings, ...settings },
    constraints: { together: [], apart: [], locked: [], ...constraints },
    labels: [],
    ...rest,
  });
  const clustered = sql`(FROM (${records}) JOIN ${parquetScan(result.clustersFile)} USING (row))`;
  const [[, , f1, pairsFound]] = (await engine.rows(pairScores(clustered))) as number[][];
  const rows = (await engine.rows(sql`SELECT cluster, match_confidence FROM ${clustered} ORDER BY row`)) as number[][];
  const [clusters, confidences] = [0, 1].map((place) => rows.map((row) => row[place]));
  return { ...result, f1, pairsFound, clusters, confidences };
}

import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from '#main/engine/engine.ts';
import { matchRecords } from '#main/features/mastering/model/match-records.ts';
import type { Constraints, MatchTask } from '#main/features/mastering/model/task.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { types, type DataType } from '#shared/data-type.ts';
import type { MatchSettings } from '#shared/features/matching.ts';
import { defaultSettings } from '#shared/features/project-kinds.ts';
import { sql, type Sql } from '#shared/sql.ts';
import { pairScores } from './labelled-sets.ts';
import { toCsv, type Noisy } from './noisy-records.ts';

type Options = Partial<Pick<MatchTask, 'labels' | 'signal' | 'onProgress'>> & {
  settings?: Partial<MatchSettings>;
  constraints?: Partial<Constraints>;
  typed?: Record<string, DataType>;
};

/** Calls the model directly, with its files in `scratch`. */
export function tableMatcher(scratch: string) {
  const engine = new Engine(async () => scratch);

  function tableOf(records: readonly Noisy[]): Sql {
    const path = join(mkdtempSync(join(scratch, 'table-')), 'records.csv');
    writeFileSync(path, toCsv(records));
    return sql`FROM read_csv(${path}, all_varchar = true, header = true, quote = '"')`;
  }

  /** Matches a query of `entity`, `source` and attributes, which are text unless `typed` says otherwise. */
  async function match(table: Sql, { settings = {}, constraints = {}, typed = {}, ...rest }: Options = {}) {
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
    const [[precision, recall, f1, pairsFound]] = (await engine.rows(pairScores(clustered))) as number[][];
    const rows = (await engine.rows(
      sql`SELECT cluster, match_confidence, entity FROM ${clustered} ORDER BY row`,
    )) as number[][];
    const [clusters, confidences, entities] = [0, 1, 2].map((place) => rows.map((row) => row[place]));
    return { ...result, precision, recall, f1, pairsFound, clusters, confidences, entities };
  }

  return { engine, tableOf, match };
}

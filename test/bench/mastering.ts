import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from '#main/engine/engine.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { sql } from '#shared/sql.ts';
import { pairScores } from '#test/unit/mastering/labelled-sets.ts';
import { organisations, people, products, toCsv } from '#test/unit/mastering/noisy-records.ts';
import type { Setting } from './data.ts';
import { colophon, median } from './measure.ts';
import { fact, heading, row } from './report.ts';

/** Above this size, only people are mastered, and only once. */
const SMALL = 100_000;

export async function mastering({ rows, runs, folder }: Setting) {
  heading(`Mastering ${rows.toLocaleString('en-US')} invented records with no labels`);
  const engine = new Engine(async () => folder);
  for (const [name, generate] of Object.entries(rows > SMALL ? { people } : { people, organisations, products })) {
    const [workspace, input, output] = ['', '.csv', '.parquet'].map((ending) => join(folder, name + ending));
    writeFileSync(input, toCsv(generate({ count: rows })));
    await colophon(workspace, 'import', input);
    const timing = await median(rows > SMALL ? 1 : runs, async (run) => {
      const options = ['--kind', 'mastering', '--input', `${name}.csv`, '--ignore', 'entity', '--ignore', 'source'];
      await colophon(workspace, 'project', 'create', `p${run}`, ...options);
      return colophon(workspace, 'project', 'run', `p${run}`);
    });
    row(`Run a project of ${name}`, timing);
    await colophon(workspace, 'export', 'p0_clusters', output);
    const [scores] = await engine.rows(
      pairScores(sql`(SELECT entity, cluster_id AS cluster FROM ${parquetScan(output)})`),
    );
    fact(
      'Pairwise precision, recall and F1',
      scores
        .slice(0, 3)
        .map((score) => Number(score).toFixed(3))
        .join(', '),
    );
  }
  await engine.close();
}

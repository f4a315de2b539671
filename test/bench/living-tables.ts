import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { openApp, type App } from '#main/app.ts';
import { bigFile, generated, generatedRows, nineFields, quoted, type Setting } from './data.ts';
import { compare, duckdb, median, middle, timed } from './measure.ts';
import { fact, heading, row, type Timing } from './report.ts';

const EDITS = 2_000;
const UPSERTS = 50;
const COLUMNS = ['name', 'city', 'postal_code', 'amount', 'day', 'quantity', 'active', 'score', 'note'];
const source = { kind: 'dataset', dataset: 'big' } as const;

/** Nine tenths are rows from all over the table, and one tenth is new. */
function changesFile(rows: number, count: number, version: number) {
  const step = Math.floor(rows / (count * 0.9));
  const ids = `SELECT range * ${step} + ${version % step} FROM range(${count * 0.9})
    UNION ALL SELECT ${rows + version * rows} + range FROM range(${count * 0.1})`;
  return generated(`changes-${rows}-${count}-${version}.csv`, generatedRows(ids, version));
}

const upsert = (app: App, path: string) =>
  app.call('import.run', { files: [{ file: { path }, dataset: 'big' }], mode: 'upsert' });

async function imported(workspace: string, rows: number) {
  const app = openApp(workspace);
  await app.call('import.run', {
    files: [{ file: { path: await bigFile(rows, 'csv') }, dataset: 'big' }],
    key: ['id'],
  });
  return app;
}

async function againstMerge({ rows, runs, folder }: Setting) {
  const workspace = join(folder, 'merged');
  const app = await imported(workspace, rows);
  const file = quoted(await bigFile(rows, 'csv'));
  const plain = join(folder, 'plain.parquet');
  await duckdb(`COPY (FROM read_csv(${file})) TO ${quoted(plain)}`);
  const size = readdirSync(workspace, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);
  fact(
    'Disk: the workspace, and the rows alone as typed Parquet',
    `${Math.round(size / 1e6)} MB and ${Math.round(statSync(plain).size / 1e6)} MB`,
  );

  const database = await DuckDBInstance.create(join(folder, 'baseline.duckdb'));
  const connection = await database.connect();
  await connection.run(
    `CREATE TABLE big AS SELECT *, ${nineFields('source', 1)} FROM ${quoted(plain)} AS source; CHECKPOINT`,
  );
  const changed = [
    ...COLUMNS,
    'date_modified',
    'user_id',
    'dataflow_id',
    'job_id',
    'uploader_id',
    'raw_source_json',
    'write_index',
  ];
  const merge = (path: string) =>
    connection.run(`MERGE INTO big USING (SELECT *, ${nineFields('source', 2)} FROM read_csv(${quoted(path)}) AS source) AS new ON big.id = new.id
      WHEN MATCHED THEN UPDATE SET ${changed.map((name) => `${name} = new.${name}`).join()} WHEN NOT MATCHED THEN INSERT`);
  const count = rows / 100;
  const inTurn = (write: (path: string) => Promise<unknown>) => async (run: number) => {
    const path = await changesFile(rows, count, run + 1);
    await app.settle();
    return timed(() => write(path));
  };
  row(
    `Upsert ${count.toLocaleString('en-US')} rows, against MERGE`,
    ...(await compare(
      runs,
      inTurn((path) => upsert(app, path)),
      inTurn(merge),
    )),
  );
  connection.closeSync();
  database.closeSync();
  await app.close();
}

async function reads(app: App, { rows, runs, folder }: Setting) {
  const script = { kind: 'script', script: 'USE big; GROUP count() AS n, sum(amount) AS total BY city;' } as const;
  return {
    'A page from deep inside': await median(15, (run) =>
      timed(() => app.call('rows.read', { view: { source }, offset: Math.floor((rows * (run + 1)) / 17), limit: 200 })),
    ),
    Group: await median(7, () => timed(() => app.call('rows.read', { view: { source: script } }))),
    'Export CSV': await median(runs, () =>
      timed(() => app.call('export.run', { view: { source }, path: join(folder, 'export.csv') })),
    ),
  };
}

export async function livingTables(setting: Setting) {
  const { rows, folder } = setting;
  heading(`Writes to ${rows.toLocaleString('en-US')} rows, within a running process`);
  await againstMerge(setting);

  const app = await imported(join(folder, 'edited'), rows);
  const before = await reads(app, setting);
  const edits: Timing[] = [];
  for (let edit = 0; edit < EDITS; edit += 1) {
    const update = {
      row: { key: `1:${(edit * 7_919_311) % rows}` },
      values: [{ attribute: 'quantity', text: String(edit) }],
    };
    edits.push(await timed(() => app.call('rows.edit', { dataset: 'big', updates: [update] })));
    if (edit % (EDITS / UPSERTS) > 0) continue;
    await upsert(app, await changesFile(rows, rows / 1000, edit + 1));
    await app.settle();
  }
  await app.settle();
  row(`Edit a cell durably, median of ${EDITS}`, middle(edits));
  row('Edit a cell durably, 99th in 100', edits.toSorted((a, b) => a.seconds - b.seconds)[EDITS * 0.99]);

  heading(
    `Reads after those edits and ${UPSERTS} upserts of ${(rows / 1000).toLocaleString('en-US')} rows`,
    'After',
    'Before',
  );
  for (const [work, timing] of Object.entries(await reads(app, setting))) row(work, timing, before[work]);
  await app.close();
}

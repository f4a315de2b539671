import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { generated, type Setting } from './data.ts';
import { timed, median } from './measure.ts';
import { heading, row } from './report.ts';

const times = (count: number, make: (index: number) => string) => Array.from({ length: count }, (_, n) => make(n));

/** Payments over a year, of 20,000 different amounts. The bank books each up to three days late. */
const payments = (rows: number, delay: string) =>
  `SELECT id, 'name ' || id AS name, 'City ' || hash(id, 3) % 300 AS city, hash(id, 4) % 10000 AS shop,
    (hash(id, 1) % 20000 / 100)::DECIMAL(18, 2) AS amount, DATE '2025-01-01' + (hash(id, 2) % 365 + ${delay})::INT AS day
  FROM range(${rows}) AS ids(id)`;

const GAP = 'abs(days_between(day, b.day))';
const CLEANING = [
  (n: number) => `RECODE city ('City ${n}' TO 'Town ${n}');`,
  () => 'APPLY trim TO city;',
  (n: number) => `SELECT *, CASE WHEN city == 'x${n}' THEN 'y' ELSE city END AS city;`,
  () => "SELECT *, coalesce(nullif(city, ''), 'none') AS city;",
];

/** With whether only the first page is read. */
const longScriptCases: readonly (readonly [name: string, script: string, isPreview?: true])[] = [
  [
    'Preview of 200 cleaning steps and a FILTER',
    `${times(200, (n) => CLEANING[n % 4](n)).join('')} FILTER city != 'y';`,
    true,
  ],
  ['Preview of IN with 100,000 values', `FILTER id IN (${times(100_000, (n) => String(n * 3)).join()});`, true],
  ['PIVOT … FOR on 300 values, 10,000 keys', 'PIVOT sum(amount) FOR city BY shop;'],
  ['PIVOT … FOR on 300 values, a key for each row', 'PIVOT sum(amount) FOR city BY id;'],
  [
    'PIVOT … WHEN on 300 values, 10,000 keys',
    `SELECT shop, city, amount; PIVOT city ${times(300, (n) => `WHEN 'City ${n}' SELECT amount AS c${n}`).join(' ')} MERGE BY shop;`,
  ],
  ['MATCH on amount and five days', `MATCH WITH bank AS b ON amount == b.amount AND ${GAP} <= 5 ORDER BY ${GAP};`],
  ['MATCH within 0.05 and five days', `MATCH WITH bank AS b ON abs(amount - b.amount) <= 0.05 AND ${GAP} <= 5;`],
  ['JOIN on either of two keys', 'JOIN WITH bank AS b ON id == b.id OR name == b.name;'],
  ['mode over five partitions', 'WINDOW mode(name) AS usual BY id % 5;'],
];

export async function longScripts({ rows, runs, folder }: Setting) {
  heading(`Demanding scripts on ${rows.toLocaleString('en-US')} rows`);
  const workspace = join(folder, 'workspace');
  const delays = { ledger: '0', bank: 'hash(id, 5) % 4' };
  const importer = openApp(workspace);
  for (const [dataset, delay] of Object.entries(delays)) {
    const path = await generated(`${dataset}-${rows}.csv`, payments(rows, delay));
    await importer.call('import.run', { files: [{ file: { path }, dataset }] });
  }
  await importer.close();

  for (const [name, script, isPreview] of longScriptCases) {
    const view = { source: { kind: 'script', script: `USE ledger; ${script}` } } as const;
    const timing = await median(runs, async () => {
      // An app remembers a pivot's values and a match's pairs, so each run has a new one.
      const app = openApp(workspace);
      const work = () =>
        isPreview
          ? app.call('rows.read', { view, limit: 128 })
          : app.call('export.run', { view, path: join(folder, 'result.parquet') });
      return timed(work).finally(() => app.close());
    });
    row(name, timing);
  }
}

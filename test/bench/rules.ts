import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { bigFile, quoted, type Setting } from './data.ts';
import { colophon, compare, duckdb } from './measure.ts';
import { heading, row } from './report.ts';

/** In the script language, and in DuckDB's where that differs. */
const RULES = [
  ...['id', 'name', 'city', 'postal_code', 'amount', 'day', 'note'].map((column) => [`${column} IS NOT NULL`]),
  ['id > 0'],
  ['amount >= 0'],
  ['amount < 9990'],
  ['quantity BETWEEN 1 AND 999'],
  ['score BETWEEN 0 AND 1'],
  ['amount * quantity < 9000000'],
  ["day >= '2020-01-02'"],
  ['active OR quantity > 0'],
  ["starts_with(name, 'Company')"],
  ['length(postal_code) IN (5, 7)'],
  ["city NOT IN ('City 1', 'City 2')"],
  ["contains(note, 'shipped')"],
  [
    "matches('[0-9]{5}|[A-Z][0-9]A [0-9]B7', postal_code)",
    "regexp_full_match(postal_code, '[0-9]{5}|[A-Z][0-9]A [0-9]B7')",
  ],
];

export async function rules({ rows, runs, folder }: Setting) {
  heading(`${RULES.length} rules on ${rows.toLocaleString('en-US')} rows`);
  const workspace = join(folder, 'workspace');
  const app = openApp(workspace);
  await app.call('import.run', { files: [{ file: { path: await bigFile(rows, 'parquet') }, dataset: 'big' }] });
  for (const [index, [expression]] of RULES.entries())
    await app.call('rule.save', {
      rule: { name: `${index}`, dataset: 'big', test: { kind: 'require', expression }, warn: true },
    });
  await app.close();
  const counts = RULES.map(([own, theirs = own]) => `count(CASE WHEN NOT (${theirs}) THEN 1 END)`);
  const byHand = `SELECT ${counts.join(', ')} FROM ${quoted(await bigFile(rows, 'parquet'))}`;
  row(
    '`rule check`',
    ...(await compare(
      runs,
      () => colophon(workspace, 'rule', 'check'),
      () => duckdb(byHand),
    )),
  );
}

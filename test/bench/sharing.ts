import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { bigFile, quoted, type Setting } from './data.ts';
import { colophon, compare, duckdb } from './measure.ts';
import { heading, row } from './report.ts';

const CHOICES = '--level P1 --keep active --keep city --indirect day --indirect postal_code --indirect active';
const HMAC = `sha256(repeat('\\x5c'::BLOB, 64) || unhex(sha256(repeat('6'::BLOB, 64) || encode('0:' || id))))`;

export async function sharing({ rows, runs, folder }: Setting) {
  heading(`A shareable copy of ${rows.toLocaleString('en-US')} rows: a pseudonym, five generalised columns and k = 5`);
  const [workspace, file] = [join(folder, 'workspace'), await bigFile(rows, 'parquet')];
  const app = openApp(workspace);
  await app.call('import.run', { files: [{ file: { path: file }, dataset: 'big' }] });
  await app.close();
  const byHand = `COPY (
    WITH kept AS (
      SELECT left(${HMAC}, 32) AS id, city, left(postal_code, 3) AS district, amount // 2000 AS amount,
        year(day) AS year, quantity // 200 AS quantity, active, floor(score / 0.2) AS score
      FROM ${quoted(file)} QUALIFY count(*) OVER (PARTITION BY year, district, active) >= 5)
    SELECT *, md5('salt' || n) AS tamr_id FROM (SELECT *, row_number() OVER (ORDER BY hash(kept)) AS n FROM kept) ORDER BY n
  ) TO ${quoted(join(folder, 'copy.parquet'))}`;
  let made = 0;
  row(
    '`share`',
    ...(await compare(
      runs,
      () => colophon(workspace, 'share', 'big', '--name', `copy${(made += 1)}`, ...CHOICES.split(' ')),
      () => duckdb(byHand),
    )),
  );
}

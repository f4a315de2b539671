import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { percent } from '#shared/features/categorization.ts';
import { purchases, take, type Purchase } from '#test/support/spend.ts';
import type { Setting } from './data.ts';
import { colophon, median, timed } from './measure.ts';
import { fact, heading, row } from './report.ts';

const LABELS = 10_000;
const CHUNK = 50_000;

/** The first `LABELS` rows have a label. */
function writePurchases(path: string, categories: number, rows: number) {
  const all = purchases(categories);
  const line = ({ id, description, supplier, amount, day, path: tiers }: Purchase, at: number) =>
    `${id},${description},${supplier},${amount},${day},${at < LABELS ? tiers.join(' > ') : ''}\n`;
  writeFileSync(path, 'id,description,supplier,amount,day,category\n');
  for (let from = 0; from < rows; from += CHUNK)
    appendFileSync(
      path,
      take(all, Math.min(CHUNK, rows - from))
        .map((one, at) => line(one, from + at))
        .join(''),
    );
}

export async function categorization({ rows, runs, folder }: Setting) {
  heading('Categorizing generated purchases of five attributes, from 10,000 labels');
  const workspace = join(folder, 'workspace');
  const app = openApp(workspace);
  async function measure(project: string, title: string, categories: number, count: number) {
    const path = join(folder, project);
    writePurchases(`${path}.csv`, categories, count);
    await app.call('import.run', { files: [{ file: { path: `${path}.csv` }, dataset: project }] });
    await app.call('project.create', {
      name: project,
      kind: 'categorization',
      inputs: [project],
      settings: { labelAttribute: 'category' },
    });
    row(title, await median(runs, () => colophon(workspace, 'project', 'run', project)));
    fact('Its cross-validated accuracy', percent((await app.call('categories.totals', { project })).accuracy ?? 0, 1));
  }
  await measure('few', 'Learn and cross-validate 100 categories', 100, LABELS);
  await measure('many', 'The same from a taxonomy of 2,000', 2000, LABELS);
  await measure('big', `Whole run on ${rows.toLocaleString('en-US')} rows, 100 categories`, 100, rows);

  const project = 'big';
  const review = () => app.call('categories.review', { project, limit: 50 });
  const labels = (await review()).records.slice(0, 1).map(({ id }) => ({ id, category: 'Class 1' }));
  row('The 50 least sure rows', await median(runs, () => timed(review)));
  row('Save a label', await median(runs, () => timed(() => app.call('categories.label', { project, labels }))));
  row('Totals', await median(runs, () => timed(() => app.call('categories.totals', { project, total: 'amount' }))));
  await app.close();
}

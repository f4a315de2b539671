import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { bigFile, type Setting } from './data.ts';
import { timed } from './measure.ts';
import { fact, heading } from './report.ts';

const CELLS = [
  ['A cell of a GROUP', 'GROUP sum(amount) AS total BY city;', 'total'],
  ['A cell of a PIVOT', 'PIVOT sum(amount) FOR active BY city;', 'true'],
  ['A cell that was computed from one row', 'SELECT amount * 2 AS twice;', 'twice'],
];

export async function sourceRecords({ rows, folder }: Setting) {
  heading(`The source records of one cell, behind which are ${rows.toLocaleString('en-US')} rows`);
  const app = openApp(join(folder, 'workspace'));
  await app.call('import.run', { files: [{ file: { path: await bigFile(rows, 'csv') }, dataset: 'big' }] });
  await app.call('project.create', { name: 'p', inputs: ['big'] });
  for (const [name, script, column] of CELLS) {
    await app.call('project.saveScript', { project: 'p', script });
    const { dataset, rowCount } = await app.call('project.run', { project: 'p' });
    const cell = { view: { source: { kind: 'dataset', dataset } }, row: { offset: rowCount >> 1 }, column } as const;
    let count = 0;
    const { seconds } = await timed(async () => (count = (await app.call('rows.sources', cell)).sets[0].count));
    fact(name, `${Math.round(seconds * 1000)} ms, for ${count.toLocaleString('en-US')} of them`);
  }
  await app.close();
}

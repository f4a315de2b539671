import { appendFileSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openApp } from '#main/app.ts';
import { POSTAL_SCRIPT, type Setting } from './data.ts';
import { writeParts } from './many-files.ts';
import { colophon, compare, middle, timed } from './measure.ts';
import { heading, row, type Timing } from './report.ts';

const FILES = 100;
const ONE_MORE = '3999999999,Late,City 1,12345,1.00,2020-01-01,1,true,0.50000,late\n';

export async function reruns({ rows, runs, folder }: Setting) {
  heading(`A run after 1 of ${FILES} files changed, ${rows.toLocaleString('en-US')} rows in all`, 'Again', 'Full run');
  const [root, workspace] = [join(folder, 'files'), join(folder, 'workspace')];
  const paths = await writeParts(root, 'csv', FILES, rows / FILES);
  const app = openApp(workspace);
  const files = paths.map((path, index) => ({ file: { path }, dataset: `input ${index}` }));
  await app.call('import.run', { files });
  await app.call('connection.add', { connection: { name: 'files', root } });
  const refresh = () =>
    app.call('component.run', { component: 'all', yaml: 'component: { read: { connection: files, local_file: {} } }' });
  await refresh();

  const cases = [
    ['A dataset a file', 'apart', files.map(({ dataset }) => dataset)],
    ['One read component', 'together', ['all']],
  ] as const;
  let changed = 0;
  for (const [label, project, inputs] of cases) {
    for (const dataset of inputs)
      await app.call('property.set', { dataset, attribute: null, key: 'country_of_origin', value: 'US' });
    await app.call('project.create', { name: project, inputs: [...inputs] });
    await app.call('project.saveScript', { project, script: POSTAL_SCRIPT });
    const afterChange = (run: () => Promise<Timing>) => async () => {
      const file = files[(changed += 7) % FILES];
      appendFileSync(file.file.path, ONE_MORE);
      await (project === 'apart' ? app.call('import.run', { files: [file], mode: 'replace' }) : refresh());
      await app.settle();
      return run();
    };
    await refresh();
    const inApp = () => timed(() => app.call('project.run', { project }));
    const asCommand = () => colophon(workspace, 'project', 'run', project);
    // A project that is up to date is run in full.
    row(`${label}, in the app`, ...(await compare(runs, afterChange(inApp), inApp)));
    row(`${label}, as a command`, ...(await compare(runs, afterChange(asCommand), asCommand)));
  }
  await app.close();
}

const TESTED = `component:
  read: { connection: files, local_file: {} }
  tests: { columns: { id: [not_null], amount: [greater_than_or_equal: { value: 0 }] } }`;

/** A folder with two rules, a project with one, and a workbook of its totals. In the full refresh 99 files are new. */
export async function refreshes({ rows, runs, folder }: Setting) {
  heading(`A refresh after 1 of ${FILES} files changed, ${rows.toLocaleString('en-US')} rows in all`, 'Again', 'Full');
  const [root, workspace] = [join(folder, 'files'), join(folder, 'workspace')];
  const paths = await writeParts(join(folder, 'all'), 'csv', FILES, rows / FILES);
  const arrive = (some: string[]) => some.forEach((path) => linkSync(path, join(root, basename(path))));

  async function setUp() {
    for (const old of [root, workspace]) rmSync(old, { recursive: true, force: true });
    mkdirSync(root);
    arrive(paths.slice(0, 1));
    const app = openApp(workspace);
    await app.call('connection.add', { connection: { name: 'files', root } });
    await app.call('component.run', { component: 'all', yaml: TESTED });
    await app.call('property.set', { dataset: 'all', attribute: null, key: 'country_of_origin', value: 'US' });
    await app.call('project.create', { name: 'checked', inputs: ['all'] });
    await app.call('project.saveScript', { project: 'checked', script: POSTAL_SCRIPT });
    const { dataset } = await app.call('project.run', { project: 'checked' });
    const test = { kind: 'require', expression: 'is_valid IS NOT NULL' } as const;
    await app.call('rule.save', { rule: { name: 'judged', dataset, test } });
    await app.call('project.create', { name: 'totals', inputs: [dataset] });
    await app.call('project.saveScript', { project: 'totals', script: 'GROUP sum(amount) AS amount BY city;' });
    const totals = await app.call('project.run', { project: 'totals' });
    const tables = [{ source: { kind: 'dataset', dataset: totals.dataset } } as const];
    await app.call('export.save', { definition: { name: 'workbook', path: join(folder, 'totals.xlsx'), tables } });
    await app.call('refresh.run', {});
    arrive(paths.slice(1));
    return app;
  }

  for (const label of ['In the app', 'As a command']) {
    const [again, full]: Timing[][] = [[], []];
    for (let run = 0; run < runs; run += 1) {
      const app = await setUp();
      const inApp = async () => {
        const { entries } = await app.call('refresh.run', {});
        if (entries.some(({ outcome }) => outcome !== 'refreshed')) throw new Error('The refresh failed.');
      };
      const refresh = () => (label === 'In the app' ? timed(inApp) : colophon(workspace, 'refresh'));
      full.push(await refresh());
      appendFileSync(paths[7 * (run + 1)], ONE_MORE);
      await app.settle();
      again.push(await refresh());
      await app.close();
    }
    row(label, middle(again), middle(full));
  }
}

/** `rows` is the number in a day's file. */
export async function dailyAppends({ rows, folder }: Setting) {
  heading(
    `A year of daily files of ${rows.toLocaleString('en-US')} rows, appended within a running process`,
    'In all',
    '',
  );
  const paths = await writeParts(join(folder, 'files'), 'csv', 365, rows);
  for (const [place, days] of [36, 36, 365].entries()) {
    const app = openApp(join(folder, `workspace${place}`));
    const timing = await timed(async () => {
      for (const path of paths.slice(0, days))
        await app.call('import.run', { files: [{ file: { path }, dataset: 'days' }], mode: 'append' });
      await app.settle();
    });
    await app.close();
    // The first round warms the process up.
    if (place > 0) row(`${days} days`, timing);
  }
}

import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { compact } from '#main/commit/compaction.ts';
import { Engine } from '#main/engine/engine.ts';
import { writtenSegments } from '#main/store/tables/segments.ts';
import { Commit } from '#main/commit/commit.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { inBrowser, listShown, openRows, shown } from './browser.ts';
import { bigFile, smallFile, type Setting } from './data.ts';
import { colophon, longestPause, median, middle, timed } from './measure.ts';
import { heading, row, type Timing } from './report.ts';

const ATTRIBUTES = 20;
const REAL_EDITS = 100;

async function startUp(workspace: string, runs: number, dataset: string) {
  row('`datasets`', await median(7, () => colophon(workspace, 'datasets')));
  row('`query` of 10 rows', await median(7, () => colophon(workspace, 'query', `USE ${dataset}; LIMIT 10;`)));
  row(
    'Start `serve` and show the Datasets grid',
    await median(runs, () => inBrowser(workspace, async () => {}, listShown)),
  );
}

/** `rows` is the number of datasets. */
export async function manyDatasets({ rows, runs, folder }: Setting) {
  const workspace = join(folder, 'workspace');
  heading('A workspace with one dataset');
  await colophon(workspace, 'import', await smallFile(), '--name', 'small');
  await startUp(workspace, runs, 'small');

  heading(`${rows.toLocaleString('en-US')} datasets of ${ATTRIBUTES} attributes`);
  const names = Array.from({ length: ATTRIBUTES }, (_, index) => `attribute${index}`);
  const files = Array.from({ length: rows }, (_, index) => join(folder, `${index}.csv`));
  files.forEach((path, index) => writeFileSync(path, `${names.join()}\n${names.map(() => `text ${index}`).join()}\n`));
  row('Import them, in one run', await colophon(workspace, 'import', ...files));
  await startUp(workspace, runs, 'small');

  const app = openApp(workspace);
  const tag = (datasets: string[], attributes: string[], value: string) => {
    const properties = datasets.flatMap((dataset) =>
      attributes.map((attribute) => ({ dataset, attribute, key: 'privacy', value })),
    );
    return timed(() => app.call('property.setMany', { properties }));
  };
  const all = files.map((_, index) => `${index}.csv`);
  row('Tag every attribute, within a running process', await tag(all, names, 'P1'));
  row('Then tag one', await median(7, (run) => tag([all[run]], names.slice(0, 1), 'P2')));
  row('List the level of every attribute', await median(runs, () => timed(() => app.call('privacy.attributes', {}))));
  row('Longest pause while the datasets are listed', await longestPause(() => app.call('dataset.list', {})));
  await app.close();
  row('`datasets` with every attribute tagged', await median(runs, () => colophon(workspace, 'datasets')));
}

/** Making every edit in earnest would take ten minutes, so the first are recorded again, each with a file of its own. */
async function repeatEdits(folder: string, count: number) {
  const workspace = new Workspace(folder);
  const scratch = await workspace.scratch.path();
  const id = await workspace.write((catalog, adopt) => {
    const dataset = requireDataset(catalog, 'big');
    const [, ...edits] = writtenSegments(catalog, dataset.id, dataset.writeIndex);
    for (let index = 0; index < count; index += 1) {
      const [edit, copy] = [edits[index % edits.length], join(scratch, `${index}.parquet`)];
      copyFileSync(workspace.segmentPath(edit.file), copy);
      const { file: _file, impliedWrite: _write, ...segment } = edit;
      const reads = new Map([[dataset.id, requireDataset(catalog, 'big').writeIndex]]);
      new Commit(catalog, adopt, { author: { user: 'bench', jobId: crypto.randomUUID() }, reads }).write(dataset.id, {
        kind: 'edit',
        summary: 'Edited 1 cell of "quantity"',
        counts: { inserted: 0, updated: 1, deleted: 0 },
        after: dataset,
        segments: [{ ...segment, path: copy }],
      });
    }
    return dataset.id;
  });
  const engine = new Engine(async () => scratch);
  await compact(workspace, engine, id, new AbortController().signal);
  await engine.close();
  await workspace.close();
}

async function edits(workspace: string) {
  const app = openApp(workspace);
  const timings: Timing[] = [];
  for (let edit = 0; edit < REAL_EDITS; edit += 1) {
    const updates = [{ row: { key: `1:${edit * 997}` }, values: [{ attribute: 'quantity', text: String(edit) }] }];
    timings.push(await timed(() => app.call('rows.edit', { dataset: 'big', updates })));
  }
  await app.settle();
  await app.close();
  return [middle(timings), timings.toSorted((a, b) => b.seconds - a.seconds)[REAL_EDITS / 20]];
}

/** `rows` is the number of writes. */
export async function manyWrites({ rows, runs, folder }: Setting) {
  heading(`${rows.toLocaleString('en-US')} writes to 100,000 rows`, 'Colophon', 'At first');
  const workspace = join(folder, 'workspace');
  await colophon(workspace, 'import', await bigFile(1e5, 'csv'), '--name', 'big');
  const before = await edits(workspace);
  await repeatEdits(workspace, rows - 2 * REAL_EDITS - 1);
  const after = await edits(workspace);
  row('Edit a cell, median, within a running process', after[0], before[0]);
  row('Edit a cell, 95th in 100', after[1], before[1]);

  await startUp(workspace, runs, 'big');
  const calls = {
    '`insert`': ['insert', 'big', '--set', 'quantity=1'],
    '`history`': ['history', 'big'],
    '`query` of 10 rows with their metadata': [
      'query',
      'USE big; SELECT _internal_id, _date_modified, _user_id; LIMIT 10;',
    ],
  };
  for (const [work, args] of Object.entries(calls)) row(work, await median(runs, () => colophon(workspace, ...args)));
  await inBrowser(workspace, async (page) => {
    row('Open the rows in the window', await openRows(page, 'big', runs));
    const openHistory = async () => {
      await page.evaluate((write) => (location.hash += `&write=${write}`), rows);
      await shown(page, 'aside li', 'Edited 1 cell');
    };
    row('Open the history, once', await timed(openHistory));
  });
}

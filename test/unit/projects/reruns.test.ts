import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SMALL_ROWS } from '#main/commit/compaction.ts';
import { pick, testApp } from '#test/support/test-app.ts';
import { component, folderApp } from '#test/unit/read-components/folder.ts';

const SCRIPT = "FILTER n != 'skip'; SELECT to_int(n) AS n, n || ' in ' || property('place') AS label;";

async function ranProject() {
  const app = testApp();
  for (const [name, text] of Object.entries({ a: 'n\n01\n02\n', b: 'n\n03\nx\n', c: 'n\n05\nskip\n' })) {
    await app.import(name, text);
    await app.tag(name, 'place', name.toUpperCase());
  }
  await app.call('project.create', { name: 'p', inputs: ['a', 'b', 'c'] });
  await app.run('p', SCRIPT);
  const segments = () => readdirSync(join(app.folder, 'segments'));
  /** Runs it in a new process's stead, and expects the rows that the script gives now. */
  const rerun = async () => {
    await app.reopen();
    const before = segments();
    const { findings } = await app.call('project.run', { project: 'p' });
    expect(await app.rows('USE p_unified_dataset;')).toEqual(await app.rows(SCRIPT, 'p'));
    expect(await app.call('workspace.check')).toMatchObject({ problems: [] });
    return { written: segments().filter((file) => !before.includes(file)).length, findings: pick(findings, 'message') };
  };
  return { app, rerun };
}

test('a run computes only the inputs whose data or properties changed, or that are new', async () => {
  const { app, rerun } = await ranProject();
  await app.import('a', 'n\n07\n', { mode: 'replace' });
  expect((await rerun()).written).toBe(1);
  await app.tag('c', 'place', 'elsewhere');
  expect((await rerun()).written).toBe(1);
  await app.import('d', 'n\n09\n');
  await app.tag('d', 'place', 'D');
  await app.call('project.setInputs', { project: 'p', inputs: ['a', 'b', 'c', 'd'] });
  expect((await rerun()).written).toBe(1);
  expect((await rerun()).written).toBe(4);
});

test('a run still reports the values that fail in the inputs that it does not compute again', async () => {
  const { app, rerun } = await ranProject();
  await app.import('a', 'n\nzero\n', { mode: 'replace' });
  await app.import('c', 'n\nskip\n', { mode: 'replace' });
  expect((await rerun()).findings).toEqual([
    'No row of "c" is left after this FILTER.',
    'to_int gave null for 2 values that it could not convert, such as "x" and "zero".',
  ]);
});

test('a run computes only the large files that a read component has read again', async () => {
  const app = await folderApp();
  const fill = (file, start) => {
    const lines = Array.from({ length: SMALL_ROWS }, (_, n) => `${start + n},${'text '.repeat(9)}\n`);
    app.put(`${file}.csv`, `n,text\n${lines.join('')}`);
  };
  const totals = (dataset) => app.rows(`USE ${dataset}; GROUP count() AS rows, sum(n) AS total;`);
  const totalsOf = (...starts) => {
    const total = starts.reduce((sum, start) => sum + SMALL_ROWS * (start + (SMALL_ROWS - 1) / 2), 0);
    return [{ rows: starts.length * SMALL_ROWS, total }];
  };
  for (const file of ['a', 'b', 'c']) fill(file, 0);
  await app.read(component());
  await app.call('project.create', { name: 'p', inputs: ['visits'] });
  await app.run('p', 'SELECT n;');

  fill('a', 1000);
  fill('c', 200_000);
  await app.read();
  await app.settle();
  const before = readdirSync(join(app.folder, 'segments'));
  await app.call('project.run', { project: 'p' });
  expect(readdirSync(join(app.folder, 'segments')).filter((file) => !before.includes(file))).toHaveLength(2);
  expect(await totals('p_unified_dataset')).toEqual(totalsOf(0, 1000, 200_000));
  expect((await app.page('USE visits; SELECT n;', { offset: SMALL_ROWS - 1, limit: 2 })).rows).toEqual([
    [String(SMALL_ROWS - 1)],
    ['1000'],
  ]);

  // Enough edits to have the changes merged, which must not bring the old rows back.
  for (let n = 0; n < 9; n += 1) await app.call('rows.edit', { dataset: 'visits', inserts: [[]] });
  await app.settle();
  expect(await totals('visits')).toEqual([{ ...totalsOf(0, 1000, 200_000)[0], rows: 3 * SMALL_ROWS + 9 }]);
  await app.call('history.restore', { dataset: 'visits', writeIndex: 1 });
  expect(await totals('visits')).toEqual(totalsOf(0, 0, 0));
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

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

import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { resultOf } from '#test/support/command-line.ts';
import { manyRows, people, scratch } from '#test/support/scratch.ts';

/** The digest of the catalog and of every segment. */
function contentsOf(workspace: string) {
  const paths = readdirSync(workspace, { recursive: true, encoding: 'utf8' })
    .filter((path) => /^(workspace\.sqlite$|segments)/.test(path) && statSync(join(workspace, path)).isFile())
    .sort();
  return paths.map((path) => [
    path,
    createHash('sha256')
      .update(readFileSync(join(workspace, path)))
      .digest('hex'),
  ]);
}

async function withPeople() {
  const cli = scratch();
  await cli.ok('import', cli.write('people.csv', people));
  return cli;
}

test('a bad file is refused with its cause, and leaves the workspace as it was', async () => {
  const cli = await withPeople();
  await cli.ok('export', 'people.csv', 'whole.parquet');
  const parquet = readFileSync(join(cli.folder, 'whole.parquet'));
  cli.write('empty.csv', '');
  cli.write('cut.parquet', parquet.subarray(0, parquet.length / 2));
  cli.write('cut.csv', 'id,name\n1,"Ann"\n2,"Zo');
  cli.write('picture.csv', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'));
  const causes = {
    'absent.csv': /no such file/,
    'empty.csv': /is empty/i,
    'cut.parquet': /cut|truncated|incomplete/i,
    'cut.csv': /quot/i,
    'picture.csv': /image|PNG|not text/i,
  };

  const before = contentsOf(cli.workspace);
  for (const [name, cause] of Object.entries(causes)) {
    const { code, stdout, stderr } = await cli.run(['import', 'whole.parquet', name]);
    expect([code, stdout], name).toEqual([1, '']);
    expect(stderr).toContain(name);
    expect(stderr.replaceAll(name, '')).toMatch(cause);
    expect(stderr).not.toMatch(/^\s+at |SELECT/m);
    expect(contentsOf(cli.workspace)).toEqual(before);
  }
});

test('a misspelt column is named, and leaves the workspace as it was', async () => {
  const cli = await withPeople();
  await cli.ok('project', 'create', 'p', '--input', 'people.csv');
  const before = contentsOf(cli.workspace);
  for (const args of [
    ['project', 'script', 'p', cli.write('script.txt', 'SELECT nmae;')],
    ['project', 'map', 'p', 'people.csv', 'nmae', 'x'],
    ['property', 'set', 'people.csv', '--attribute', 'nmae', 'k', 'v'],
    ['import', 'people.csv', '--name', 'copy', '--key', 'nmae'],
    ['import', 'people.csv', '--name', 'copy', '--type', 'nmae=string'],
  ]) {
    expect(await cli.run(args)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('"nmae"') });
    expect(contentsOf(cli.workspace)).toEqual(before);
  }
});

test('processes that write at once lose nothing, even while creating the workspace', async () => {
  const cli = scratch();
  const writers = [0, 1, 2, 3];
  await Promise.all(writers.map((n) => cli.ok('import', cli.write(`${n}.csv`, `id,name\n${n},x\n`))));
  await Promise.all(
    writers.flatMap((n) => [
      cli.ok('property', 'set', '0.csv', `key${n}`, 'value'),
      cli.ok('import', `${n}.csv`, '--name', '0.csv', '--mode', 'append'),
    ]),
  );
  expect(await cli.json('datasets')).toHaveLength(4);
  expect(await cli.json('property', 'list', '0.csv')).toHaveLength(4);
  expect((await cli.rows('USE "0.csv"; ORDER BY id;')).map(({ id }) => id)).toEqual([0, 0, 1, 2, 3]);
  await cli.ok('check');
});

test.skipIf(process.platform === 'win32')('Ctrl-C cancels an import and leaves the workspace as it was', async () => {
  const cli = await withPeople();
  const before = contentsOf(cli.workspace);
  const entries = () => readdirSync(cli.workspace, { recursive: true }).length;
  const idle = entries();
  const child = cli.start('import', '--name', 'big', ...Array(40).fill(cli.write('big.csv', manyRows(300_000))));
  await vi.waitUntil(() => entries() > idle, { timeout: 30_000, interval: 5 });
  child.kill('SIGINT');
  expect(await resultOf(child)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^error: .*cancelled/i) });
  expect(contentsOf(cli.workspace)).toEqual(before);
  expect((await cli.json('jobs'))[0]).toMatchObject({ kind: 'import', status: 'cancelled' });
});

test('check fails in a folder that holds no workspace', async () => {
  const cli = await withPeople();
  rmSync(cli.workspace, { recursive: true });
  mkdirSync(cli.workspace);
  expect(await cli.run(['check'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no workspace') });
});

test('check fails when a segment has gone', async () => {
  const cli = await withPeople();
  const [segment] = contentsOf(cli.workspace)[0]!;
  rmSync(join(cli.workspace, segment!));
  expect(await cli.run(['check'])).toMatchObject({ code: 1, stderr: expect.stringContaining('people.csv') });
});

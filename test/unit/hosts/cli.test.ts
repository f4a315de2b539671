import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { program, resultOf, startNode } from '#test/support/command-line.ts';
import { people, scratch } from '#test/support/scratch.ts';

async function withPeople() {
  const cli = scratch();
  cli.write('people.csv', people);
  await cli.ok('import', 'people.csv');
  return cli;
}

test.each([
  [[]],
  [['frobnicate']],
  [['import']],
  [['import', 'a.csv', '--mode', 'merge']],
  [['import', 'a.csv', '--type', 'zip=text']],
  [['import', 'a.csv', '--header-row', 'two']],
  [['query']],
  [['query', 'USE a;', '-f', 'a.txt']],
  [['project', 'create', 'p']],
  [['serve', '--port', '70000']],
  [['-w', '', 'datasets']],
])('%j is wrong usage', async (args) => {
  expect(await scratch().run(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/error|Usage/) });
});

test('help and reading create no workspace', async () => {
  const cli = scratch();
  expect(await cli.ok('--help')).toContain('Usage: colophon');
  expect(await cli.json('datasets')).toEqual([]);
  expect(existsSync(cli.workspace)).toBe(false);
});

test('the workspace is -w, else COLOPHON_WORKSPACE, else the default', async () => {
  const { folder } = scratch();
  async function chosen(variable: string, ...args: string[]) {
    const env = { COLOPHON_WORKSPACE: variable, HOME: folder, XDG_DATA_HOME: folder, LOCALAPPDATA: folder };
    const { stdout } = await resultOf(startNode([program, ...args, 'workspace', '--json'], { cwd: folder, env }));
    return JSON.parse(stdout).folder;
  }
  expect(await chosen('b', '-w', 'a')).toMatch(/colophon-hosts-\w+[\\/]a$/);
  expect(await chosen('b')).toMatch(/colophon-hosts-\w+[\\/]b$/);
  expect(await chosen('')).toMatch(/colophon-hosts-.+[\\/]Colophon[\\/]workspace$/);
});

test('the overrides of import decide how a file is read', async () => {
  const cli = scratch();
  cli.write('odd.txt', Buffer.from('Report\na=b\tday\tcity\tkm\n7\t03/04/2025\tOrléans\t1,234\n', 'latin1'));
  const overrides =
    '--encoding windows-1252 --delimiter tab --header-row 2 --date-order dmy --decimal-mark , --type a=b=string';
  expect(await cli.ok('preview', 'odd.txt', ...overrides.split(' '))).toMatch(/a=b \(string\) +day \(date\)/);
  expect(await cli.ok('import', 'odd.txt', '--name', 'odd', ...overrides.split(' '))).toBe(
    'odd: 1 row, 4 attributes\n',
  );
  expect(await cli.rows('USE "odd";')).toEqual([{ 'a=b': '7', day: '2025-04-03', city: 'Orléans', km: 1.234 }]);
});

test('writing to a dataset that exists needs a mode', async () => {
  const cli = await withPeople();
  expect(await cli.run(['import', 'people.csv'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--mode') });
  await cli.ok('import', 'people.csv', '--mode', 'append');
  expect(await cli.json('datasets')).toMatchObject([{ name: 'people.csv', rowCount: 4 }]);
});

test('properties are set, described, listed and unset', async () => {
  const cli = scratch();
  await cli.ok('import', cli.write('people.csv', people), '--key', 'id');
  await cli.ok('property', 'set', 'people.csv', 'offset', '-5');
  await cli.ok('property', 'set', 'people.csv', '--attribute', 'zip', 'privacy', 'P2');
  const described = await cli.ok('describe', 'people.csv');
  expect(described).toContain('Key: id\nProperties: offset=-5\n');
  expect(described).toMatch(/^zip +string +P2 +privacy=P2$/m);
  await cli.ok('property', 'unset', 'people.csv', 'offset');
  expect(await cli.json('property', 'list', 'people.csv')).toEqual([
    { dataset: 'people.csv', attribute: 'zip', key: 'privacy', value: 'P2' },
  ]);
});

test('a dataset is renamed, deleted and brought back as the note says', async () => {
  const cli = await withPeople();
  await cli.ok('rename', 'people.csv', 'staff');
  const { stderr } = await cli.run(['delete', 'staff']);
  expect(await cli.json('datasets')).toEqual([]);
  await cli.ok(...stderr.trim().split('colophon ')[1]!.split(' '));
  expect(await cli.ok('datasets')).toMatch(/^staff +2 +3 +Unclassified +people\.csv/m);
});

test('a project is mapped, scripted, run and exported', async () => {
  const cli = await withPeople();
  await cli.ok('import', cli.write('more.csv', 'Name,postcode,age\nBo,K1A 0B1,40\n'));
  await cli.ok('project', 'create', 'all', '--input', 'people.csv');
  await cli.ok('project', 'inputs', 'all', 'people.csv', 'more.csv');
  await cli.ok('project', 'map', 'all', 'more.csv', 'postcode', 'zip');
  await cli.ok('project', 'unmap', 'all', 'more.csv', 'age');
  await cli.ok('project', 'rename-attribute', 'all', 'zip', 'code');
  await cli.ok('project', 'script', 'all', cli.write('script.txt', "FILTER name != 'Ann';"));
  expect(await cli.ok('project', 'show', 'all')).toMatch(/^more\.csv +postcode +string +code$[^]*FILTER/m);
  expect(await cli.ok('project', 'run', 'all')).toBe('all_unified_dataset: 2 rows\n');

  await cli.ok('export', 'all_unified_dataset', 'out.jsonl');
  const lines = readFileSync(join(cli.folder, 'out.jsonl'), 'utf8').trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { name: 'Zoë', code: '00501', origin_source_name: 'people.csv' },
    { name: 'Bo', code: 'K1A 0B1', origin_source_name: 'more.csv' },
  ]);
  expect((await cli.json('jobs')).map(({ kind }: { kind: string }) => kind).join()).toBe('export,run,import,import');
  expect(await cli.ok('check')).toMatch(/^Checked 3 datasets .*no problems/);

  const { stderr } = await cli.run(['project', 'delete', 'all']);
  expect(await cli.json('projects')).toEqual([]);
  await cli.ok(...stderr.trim().split('colophon ')[1]!.split(' '));
  expect(await cli.ok('projects')).toMatch(/^all +schema-mapping +people\.csv, more\.csv/m);
});

test('formulas are guarded and counted unless --verbatim is given', async () => {
  const cli = scratch();
  await cli.ok('import', cli.write('f.csv', 'id,text\n1,=1+1\n'));
  const exported = () => readFileSync(join(cli.folder, 'out.csv'), 'utf8');
  expect((await cli.run(['export', 'f.csv', 'out.csv'])).stderr).toMatch(/^warning: 1 cell /);
  expect(exported()).toContain(",'=1+1");
  expect((await cli.run(['query', 'USE "f.csv";', '-o', 'out.csv', '--verbatim'])).stderr).toBe('');
  expect(exported()).toContain(',=1+1');
  expect(await cli.run(['query', 'USE "f.csv";', '--format', 'csv'])).toMatchObject({
    stdout: expect.stringContaining(",'=1+1"),
    stderr: expect.stringMatching(/^warning: 1 cell /),
  });
});

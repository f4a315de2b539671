import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { manyRows, people, scratch } from '#test/support/scratch.ts';

async function withData(content: string) {
  const cli = scratch();
  await cli.ok('import', cli.write('data.csv', content), '--name', 'data');
  return cli;
}

test('the table aligns numbers and wide characters, and spells out control characters', async () => {
  const cli = await withData('name,n\n東京,1\n"a\nb",200\n\u001b[2J,\n');
  expect((await cli.ok('query', 'USE "data";')).split('\n')).toEqual([
    'name          n',
    '---------  ----',
    '東京          1',
    'a\\nb        200',
    '\\u001b[2J  null',
    '',
  ]);
});

test.each([
  { format: 'table', headerLines: 2 },
  { format: 'csv', headerLines: 1 },
  { format: 'jsonl', headerLines: 0 },
])('$format prints every row, and stops quietly when the reader does', async ({ format, headerLines }) => {
  const cli = await withData(manyRows(100_000));
  const lines = (await cli.ok('query', 'USE "data";', '--format', format)).trimEnd().split('\n');
  expect(lines).toHaveLength(100_000 + headerLines);
  expect(lines.at(-1)).toContain('row number 99999');

  const child = cli.start('query', 'USE "data";', '--format', format);
  const ended = Promise.all([text(child.stderr), once(child, 'close')]);
  await once(child.stdout, 'readable');
  child.stdout.destroy();
  expect(await ended).toEqual(['', [0, null]]);
});

test.skipIf(process.platform === 'win32')('Ctrl-C ends a query whose reader has stalled', async () => {
  const child = (await withData(manyRows(100_000))).start('query', 'USE "data";', '--format', 'csv');
  await once(child.stdout, 'readable');
  child.kill('SIGINT');
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual([
    expect.stringMatching(/^error: .*cancelled/i),
    [1, null],
  ]);
});

test('a misspelt column is shown in its line, with the nearest name', async () => {
  const cli = await withData(people);
  const { code, stdout, stderr } = await cli.run(['query', 'USE "data";\n\tSELECT id, nmae;\nLIMIT 1;']);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr.split('\n')).toEqual([
    expect.stringMatching(/^error: line 2, column 13: .*"nmae"/),
    '  2 |   SELECT id, nmae;',
    '    |              ^^^^',
    expect.stringMatching(/^hint: .*"name"/),
    '',
  ]);
});

test('values that failed to convert are reported apart from the rows', async () => {
  const cli = await withData(people);
  expect(await cli.run(['query', 'USE "data"; SELECT to_int(name) AS n;', '--format', 'jsonl'])).toEqual({
    code: 0,
    stdout: '{"n":null}\n{"n":null}\n',
    stderr: expect.stringMatching(/^warning: line 1: .*2/),
  });
});

const script = 'USE "data";\r\n// Only her\r\nFILTER name == \'Zoë\';\r\nSELECT id;\r\n';

test('a script reads the same however it was saved, and from standard input', async () => {
  const cli = await withData(people);
  const utf16 = () => Buffer.from(`\ufeff${script}`, 'utf16le');
  for (const bytes of [script, `\ufeff${script}`, utf16(), utf16().swap16()]) {
    expect(await cli.ok('query', '-f', cli.write('script.txt', bytes), '--format', 'jsonl')).toBe('{"id":1}\n');
  }
  expect((await cli.run(['query', '-f', '-', '--format', 'jsonl'], { input: script })).stdout).toBe('{"id":1}\n');
});

test('a script that cannot be read is refused with the cause', async () => {
  const cli = scratch();
  const causes = {
    'does not exist': 'absent.txt',
    'is a folder': cli.folder,
    'is not UTF-8': cli.write('ansi.txt', Buffer.from(script, 'latin1')),
    'is larger than': cli.write('big.txt', ' '.repeat(5 << 20)),
  };
  for (const [cause, path] of Object.entries(causes)) {
    expect(await cli.run(['query', '-f', path])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  }
});

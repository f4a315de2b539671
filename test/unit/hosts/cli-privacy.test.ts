import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '#test/support/scratch.ts';

test('levels are suggested, enforced for another user, and limit an export', async () => {
  const cli = scratch();
  cli.write('people.csv', 'email,city\nann@example.com,Oslo\n');
  await cli.ok('import', 'people.csv');
  await cli.ok('privacy', 'suggest', '--accept');
  expect(await cli.ok('export', 'people.csv', 'all.csv')).toContain('highest privacy level P3 and Unclassified');
  await cli.ok('property', 'set', 'people.csv', 'privacy', 'p 2');
  await cli.ok('user', 'add', 'reader', '--clearance', 'P2');

  const all = await cli.run(['--as', 'reader', 'query', 'USE "people.csv";', '--format', 'csv']);
  expect(all).toMatchObject({ code: 0, stdout: 'city\nOslo\n', stderr: expect.stringContaining('email') });
  const named = await cli.run(['--as', 'reader', 'query', 'USE "people.csv"; SELECT email;']);
  expect(named).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('P3') });

  const exported = await cli.run(['export', 'people.csv', 'out.csv', '--max-privacy', 'P2']);
  expect(exported.stderr).toContain('email');
  expect(exported.stdout).toContain('highest privacy level P2');
  expect(readFileSync(join(cli.folder, 'out.csv'), 'utf8')).toBe('city\nOslo\n');
  expect((await cli.json('audit')).map(({ kind }) => kind)).toEqual(
    'export refusal user export user user level export level'.split(' '),
  );
});

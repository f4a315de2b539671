import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { people, scratch } from '#test/support/scratch.ts';

test('a deleted read component comes back by the command that deleting prints', async () => {
  const cli = scratch();
  mkdirSync(join(cli.folder, 'share'));
  cli.write('share/a.csv', people);
  await cli.ok('connection', 'add', 'share', '--root', 'share');
  await cli.ok('read', cli.write('visits.yaml', 'component:\n  read:\n    connection: share\n    local_file: {}\n'));
  const { stderr } = await cli.run(['component', 'delete', 'visits']);
  expect(await cli.json('component', 'list')).toEqual([]);
  await cli.ok(...stderr.trim().split('run: colophon ')[1].split(' '));
  expect(await cli.json('component', 'list')).toMatchObject([{ name: 'visits', dataset: 'visits' }]);
});

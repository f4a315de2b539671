import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { people, scratch } from '#test/support/scratch.ts';

test('a dataset is upserted, edited, compared and restored from the command line', async () => {
  const cli = scratch();
  cli.write('people.csv', people);
  cli.write('june.csv', 'id,name\n2,Anna\n3,Bo\n');
  await cli.ok('import', 'people.csv', '--name', 'people', '--key', 'id');
  const upsert = ['import', 'june.csv', '--name', 'people', '--mode', 'upsert'];
  expect(await cli.ok(...upsert, '--dry-run')).toContain('Inserted: 1\nChanged: 1\nSame: 0\nAbsent: 1, to keep: 1\n');
  expect(await cli.ok(...upsert)).toBe('people: 2 rows, 3 attributes (1 inserted, 1 updated, 0 deleted)\n');

  const [{ id }] = await cli.rows('USE people; SELECT _internal_id AS id;');
  expect(await cli.ok('edit', 'people', '--id', id, '--set', 'name=a=b', '--null', 'zip')).toBe('write 3: 1 updated\n');
  expect((await cli.json('diff', 'people', '2', '3')).rows[0].cells).toEqual([
    { attribute: 'name', before: 'Zoë', after: 'a=b' },
    { attribute: 'zip', before: '00501', after: null },
  ]);
  expect(await cli.ok('inspect', 'people', '--id', id)).toMatch(/people\.csv, record 1/);

  await cli.ok('restore', 'people', '--write-index', '1');
  await cli.ok('export', 'people', 'out.csv');
  expect(readFileSync(join(cli.folder, 'out.csv'), 'utf8')).toBe(people);
  expect((await cli.json('history', 'people')).map(({ kind }) => kind)).toEqual([
    'import',
    'upsert',
    'edit',
    'restore',
  ]);
});

test('an uploader and a pipeline are saved and run from the command line', async () => {
  const cli = scratch();
  cli.write('people.csv', people);
  cli.write('crm.csv', 'No,First,Last\n2,Ann,Lee\n,No,Key\n');
  await cli.ok('import', 'people.csv', '--name', 'people', '--key', 'id');
  await cli.ok(
    'uploader',
    'save',
    'crm',
    '--dataset',
    'people',
    '--mode',
    'upsert',
    '--map',
    'id=No',
    '--formula',
    "name=First || ' ' || Last",
  );
  expect(await cli.run(['import', 'crm.csv', '--uploader', 'crm'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Line 3: the key "id" has no value.'),
  });
  await cli.ok('import', 'crm.csv', '--uploader', 'crm', '--skip-invalid');

  await cli.ok(
    'pipeline',
    'save',
    'copy',
    '--source',
    'USE people; SELECT name;',
    '--dataset',
    'names',
    '--mode',
    'replace',
  );
  await cli.ok('pipeline', 'run', 'copy');
  expect(await cli.rows('USE names;')).toEqual([{ name: 'Zoë' }, { name: 'Ann Lee' }]);
  expect((await cli.run(['rename', 'people', 'folk'])).stderr).toBe(
    'warning: The pipeline "copy" still names "people".\n',
  );
});

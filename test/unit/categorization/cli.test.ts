import { expect, test } from 'vitest';
import { scratch } from '#test/support/scratch.ts';

test('a project is set up, labelled, run and totalled from the command line', async () => {
  const { ok, json, write } = scratch();
  await ok('import', write('s.csv', 'text,cost,label\npaper,1.5,Paper\nflight,20,Air\nstapler,3,\n'));
  await ok('project', 'create', 'p', '--kind', 'categorization', '--input', 's.csv');
  await ok('categories', 'set', 'p', '--label-attribute', 'label', '--ignore', 'cost');
  expect(await ok('taxonomy', 'load', 'p', write('t.csv', 'Office,Paper\nTravel,Air\n'))).toBe('p: 4 categories\n');
  expect(await ok('project', 'run', 'p')).toContain('p_categories: 3 rows');
  const { records } = await json('categories', 'review', 'p');
  await ok('categories', 'label', 'p', 'office', records[0].id);
  expect(await ok('categories', 'totals', 'p', '--total', 'cost')).toMatch(/^Office +2 +2 +0 +4\.5$/m);
});

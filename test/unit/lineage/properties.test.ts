import { expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

test('a column that is made from properties names them and their datasets', async () => {
  const app = testApp();
  for (const name of ['a', 'b', 'rates']) await app.import(name, 'n\n1\n');
  await app.tag('a', 'country', 'CA');
  await app.tag('b', 'country', 'US');
  await app.tag('b', 'owner', 'Kim');
  await app.tag('rates', 'unit', 'EUR', 'n');
  await app.call('project.create', { name: 'p', inputs: ['a', 'b'] });
  await app.run(
    'p',
    `LEFT JOIN WITH metadata() AS m ON m.datasetName == origin_source_name AND m.attribute IS NULL AND m.key == 'country';
     LEFT JOIN WITH rates AS r ON r.n == n;
     SELECT *, m.value AS country, upper(property('owner')) AS owner, concat(property(r.n, 'unit'), '!') AS unit, 1 AS one;
     SELECT *, lower(country) AS later;`,
  );
  await app.call('dataset.rename', { dataset: 'b', name: 'c' });
  const traced = async (attribute) => {
    const { root, attributes } = await app.call('lineage.column', { dataset: 'p_unified_dataset', attribute });
    return attributes[root].steps[0].properties;
  };
  expect(await traced('later')).toEqual(['The property "country" of "a" and "c"']);
  expect(await traced('owner')).toEqual(['The property "owner" of "c"']);
  expect(await traced('unit')).toEqual(['The property "unit" of "rates"']);
  expect([await traced('one'), await traced('n')]).toEqual([[], []]);
});

import { expect, test } from 'vitest';
import { caseQuestion } from '#shared/features/property-keys.ts';
import { testApp } from '#test/support/test-app.ts';

async function twoDatasets() {
  const app = testApp();
  await app.import('a.csv', 'x\n1\n');
  await app.import('b.csv', 'x\n1\n');
  return app;
}

test('a typed key refuses what does not fit, also by a rename and after a restart', async () => {
  const app = await twoDatasets();
  const cases = {
    number: [
      ['12', '-0.5', '1e3'],
      ['1,5', '0x10', 'NaN', '1e999'],
    ],
    date: [['2024-02-29'], ['2025-02-29', '4/5/2025']],
    boolean: [
      ['true', 'false'],
      ['yes', 'True'],
    ],
  };
  for (const type of Object.keys(cases)) await app.call('property.setRule', { key: type, rule: { type } });
  await app.reopen();
  for (const [key, [good, bad]] of Object.entries(cases)) {
    for (const value of good) await app.tag('a.csv', key, value);
    for (const value of bad) await expect(app.tag('a.csv', key, value)).rejects.toThrow(`"${value}" is not`);
  }
  await app.tag('b.csv', 'note', 'soon');
  const renamed = { dataset: 'b.csv', attribute: null, key: 'date', value: 'soon', previousKey: 'note' };
  await expect(app.call('property.set', renamed)).rejects.toThrow('must be a date');
  expect((await app.call('property.list')).map(({ value }) => value)).toEqual(['1e3', '2024-02-29', 'false', 'soon']);
});

test('a rule that values in use break is refused, naming them', async () => {
  const app = await twoDatasets();
  await app.tag('a.csv', 'country', 'CA');
  await app.tag('b.csv', 'country', 'Canada', 'x');
  const rule = { type: 'list', values: ['CA', ' US ', 'US'] };
  await expect(app.call('property.setRule', { key: 'country', rule })).rejects.toMatchObject({
    failure: { message: expect.stringContaining('set to "Canada"'), hint: expect.stringContaining('"b.csv: x"') },
  });
  await app.tag('b.csv', 'country', 'CA', 'x');
  await app.call('property.setRule', { key: 'country', rule });
  expect(await app.call('property.keys')).toContainEqual({
    key: 'country',
    rule: { type: 'list', values: ['CA', 'US'] },
    values: ['CA'],
  });
  await expect(app.tag('b.csv', 'country', 'us')).rejects.toMatchObject({ failure: { hint: 'Did you mean "US"?' } });
  await app.call('property.setRule', { key: 'country', rule: { type: 'text' } });
  await app.tag('b.csv', 'country', 'us');
});

test('only a new spelling is questioned, and a value only against those of its key', async () => {
  const app = await twoDatasets();
  await app.tag('a.csv', 'région', 'West');
  await app.tag('a.csv', 'owner', 'ops');
  const keys = await app.call('property.keys');
  const ask = (key, value) => caseQuestion(keys, { key, value });
  expect(ask('RE\u0301GION', 'West')).toMatchObject({ part: 'key', existing: 'région' });
  expect(ask('région', 'west')).toMatchObject({ part: 'value', existing: 'West' });
  expect([ask('région', 'West'), ask('région', 'East'), ask('owner', 'west')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

test('JSON numbers and booleans stay so in the raw record, also once the rows are rewritten', async () => {
  const app = testApp();
  const records = [
    '{"id":1,"price":1.50,"big":123456789012345678901234,"ok":true,"code":"7"}',
    '{"id":2,"price":-2.5e-3,"big":1,"ok":false,"code":"8"}',
  ];
  const raw = async () => pick(await app.rows('USE "t.jsonl"; SELECT _raw_source_json AS raw;'), 'raw');
  await app.import('t.jsonl', [...records, '{"id":3,"price":NaN}'].join('\n'));
  const expected = [...records, '{"id":3,"price":"NaN","big":null,"ok":null,"code":null}'];
  expect(await raw()).toEqual(expected);
  await app.call('history.erase', { dataset: 't.jsonl' });
  expect(await raw()).toEqual(expected);
});

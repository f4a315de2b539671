import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { ResultCache } from '#main/query/result-cache.ts';
import { testApp } from '#test/support/test-app.ts';

const ROWS = 6_000;
const app = testApp(afterAll, { sliceRows: 1_024 });

beforeAll(async () => {
  // The two spellings of é collate alike, as do the two of ab.
  const words = ['é', 'e\u0301', 'E', 'e', 'ab', 'a\u200db', 'Zoë', "o'k", '', '10', '9', 'z'];
  const doubles = ['NaN', 'Infinity', '-Infinity', '0.0', '-0.0', '1e-300', '0.30000000000000004', ''];
  const lines = Array.from({ length: ROWS }, (_, n) => {
    const mixed = (n * 7919) % 1009;
    const moment = `2024-01-01 00:00:00.${String(mixed).padStart(6, '0')}`;
    return [n, words[mixed % 12], doubles[mixed % 8], mixed % 3 ? mixed / 4 : '', mixed % 2 === 0, moment];
  });
  const csv = (rows) => `n,word,x,amount,flag,moment\n${rows.join('\n')}\n`;
  await app.import('t', csv(lines.slice(0, 4_000)));
  await app.import('t', csv(lines.slice(4_000)), { mode: 'append' });
  await app.call('rows.edit', { dataset: 't', deletes: [{ key: '1:7' }] });
});

test.each([
  'ORDER BY word;',
  'ORDER BY word DESC, amount;',
  'ORDER BY x;',
  'ORDER BY x DESC;',
  'ORDER BY amount DESC NULLS FIRST, word;',
  'ORDER BY amount NULLS LAST;',
  'ORDER BY flag, moment DESC;',
  'FILTER n % 5 > 0; ORDER BY upper(word), n DESC;',
])('a deep page of %s is found without sorting every row, and is the same', async (steps) => {
  const script = `USE t; ${steps}`;
  const { rows: all } = await app.page(script);
  using _background = vi.spyOn(ResultCache.prototype, 'prepare').mockReturnValue();
  using wholeSort = vi.spyOn(ResultCache.prototype, 'use');
  for (const offset of [1, 480, 1_970, 2_950, 3_990, all.length - 30])
    expect((await app.page(script, { offset, limit: 100 })).rows).toEqual(all.slice(offset, offset + 100));
  expect(wholeSort).not.toHaveBeenCalled();
});

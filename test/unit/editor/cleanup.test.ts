import { join } from 'node:path';
import { distance } from 'fastest-levenshtein';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mergeClusters } from '#shared/features/cleanup.ts';
import { writeRecode } from '#shared/steps/cleaning-steps.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const app = testApp(afterAll);
const viewOf = (dataset) => ({ source: { kind: 'dataset', dataset } });
const lines = (values) => values.map((city, size) => JSON.stringify({ city, size })).join('\n');

async function clusters(dataset, method, column = 'city') {
  const list = await app.call('values.cluster', { view: viewOf(dataset), column, method });
  return list.clusters.map(({ values }) => pick(values, 'value'));
}

beforeAll(async () => {
  const cities = ['Montréal', 'Montréal', 'MONTREAL ', 'Mont Real', 'Motnreal', 'Москва', 'Москва', 'Масква'];
  await app.import('a.jsonl', lines([...cities, 'Ward 1', 'Ward 2', 'ON', 'MB', '?', '-', null]));
});

test('values are counted, searched and sorted by their type', async () => {
  const list = (input) => app.call('values.list', { view: viewOf('a.jsonl'), column: 'city', ...input });
  expect(await list({ limit: 2 })).toEqual({
    valueCount: 13,
    values: [
      { value: 'Montréal', count: 2 },
      { value: 'Москва', count: 2 },
    ],
  });
  expect(pick((await list({ search: 'REAL' })).values, 'value')).toEqual(['Mont Real', 'MONTREAL ', 'Motnreal']);
  expect((await list({ search: "%'" })).valueCount).toBe(0);
  const sizes = await list({ column: 'size', order: { by: 'value', descending: true }, limit: 2 });
  expect(pick(sizes.values, 'value')).toEqual(['14', '13']);
  await expect(list({ column: 'cty' })).rejects.toMatchObject({ failure: { hint: 'Did you mean "city"?' } });
});

test('each method finds its own kind of variant, and nothing in codes, numbered names or bare punctuation', async () => {
  expect(await clusters('a.jsonl', 'fingerprint')).toEqual([['Montréal', 'MONTREAL ']]);
  expect(await clusters('a.jsonl', 'ngram')).toEqual([['Montréal', 'Mont Real', 'MONTREAL ']]);
  expect(await clusters('a.jsonl', 'edit-distance')).toEqual([
    ['Montréal', 'Mont Real', 'Motnreal', 'MONTREAL '],
    ['Москва', 'Масква'],
  ]);
  expect(await clusters('a.jsonl', 'edit-distance', 'size')).toEqual([]);
});

test.each(['fingerprint', 'ngram', 'edit-distance'])(
  '%s never joins values whose numbers or signs differ',
  async (method) => {
    const different = [
      '-5.00|5.00|(5.00)|500|1.5|15|.15|1e-5|1e5|12121|21212|$1,200|-$1,200|€1,200',
      'A+|A-|A|Grade A+|Grade A-|under <5|under >5|rate 5%|rate 5|lane 1 2|lane 2 1|lane 12',
      ...(method === 'edit-distance' ? [] : ['A1A 1B1|A1B 1A1']),
    ].flatMap((line) => line.split('|'));
    const alike = [
      ['H2X 1Y4', 'h2x 1y4'],
      ['Ward 7 (east)', 'ward 7 east)'],
      ['Type O-', 'type o-'],
    ];
    await app.import(`${method}.jsonl`, lines([...different, ...alike.flat()]));
    const found = await clusters(`${method}.jsonl`, method);
    expect(new Set(found.map((values) => new Set(values)))).toEqual(new Set(alike.map((values) => new Set(values))));
  },
);

test('a hyphen between words, or a space in a code, is only spelling', async () => {
  await app.import(
    'joined.jsonl',
    lines(['Stoke-on-Trent', 'Stoke on Trent', 'K1A 0B1', 'K1A0B1', 'Ward-1', 'Ward 1']),
  );
  expect(await clusters('joined.jsonl', 'ngram')).toHaveLength(3);
});

test('blocking finds every planted typo of up to two edits, and pairs no others', async () => {
  const letter = fc.constantFrom(...'abcdefgh'.split(''));
  const edit = fc.tuple(fc.nat(), fc.nat(1), fc.option(letter, { nil: '', freq: 3 }));
  const word = fc.string({ unit: letter, minLength: 14, maxLength: 22 });
  const pairs = fc
    .sample(fc.tuple(fc.noBias(word), edit, edit), { seed: 1, numRuns: 400, unbiased: true })
    .map(([text, ...edits]) => [
      text,
      edits.reduce(
        (now, [at, gone, added]) =>
          now
            .split('')
            .toSpliced(at % now.length, gone, added)
            .join(''),
        text,
      ),
    ]);
  const planted = pairs.filter(([a, b]) => distance(a, b) > 0).map((pair) => pair.toSorted());
  await app.import('typos.jsonl', lines(planted.flat()));
  expect(planted.length).toBeGreaterThan(300);
  expect(new Set((await clusters('typos.jsonl', 'edit-distance')).map(String))).toEqual(new Set(planted.map(String)));
});

test('the step replays on new data and leaves unseen values alone', async () => {
  const found = await app.call('values.cluster', { view: viewOf('a.jsonl'), column: 'city', method: 'ngram' });
  await app.import('b.jsonl', lines(['Mont Real', 'Laval', null, 'MONTREAL ']));
  const rows = await app.rows(`USE "b.jsonl"; ${writeRecode('city', mergeClusters(found.clusters))}`);
  expect(pick(rows, 'city')).toEqual(['Montréal', 'Laval', null, 'Montréal']);
});

test('a column past the limit is refused, and a cancelled search stops', async () => {
  await app.import('many.csv', `city\n${Array.from({ length: 200_001 }, (_, n) => `c${n}`).join('\n')}`);
  await expect(clusters('many.csv', 'edit-distance')).rejects.toThrow('200,001 different values');
  const input = { view: viewOf('many.csv'), column: 'city', method: 'ngram' };
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 10);
  await expect(app.call('values.cluster', input, { signal: controller.signal })).rejects.toMatchObject({
    failure: { code: 'cancelled' },
  });
});

test.skipIf(!process.env.COLOPHON_CORPUS)('real facility types that differ in case fall together', async () => {
  const path = join(process.env.COLOPHON_CORPUS, 'real/statcan-odhf/odhf_v1.1.csv');
  await app.call('import.run', { files: [{ file: { path }, dataset: 'odhf' }] });
  expect(await clusters('odhf', 'fingerprint', 'odhf_facility_type')).toEqual([
    ['Nursing and residential care facilities', 'nursing and residential care facilities'],
  ]);
});

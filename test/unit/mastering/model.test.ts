import { describe, expect, test } from 'vitest';
import { cleanValue } from '#main/features/mastering/model/attributes/clean-values.ts';
import { Review } from '#main/features/mastering/model/review.ts';
import { arrayOf, types } from '#shared/data-type.ts';
import { blockingPart, comparisonKind } from '#shared/features/matching.ts';
import { sql, sqlList, sqlName } from '#shared/sql.ts';
import { engine, match, tableOf } from './match-table.ts';
import { people } from './noisy-records.ts';

function listed(rows: (string | null)[][]) {
  const values = rows.map((row) => sql`(${sqlList(row)})`);
  return sql`SELECT 0 AS entity, 0 AS source, * FROM (VALUES ${sqlList(values)})`;
}

const few = listed([
  ['Ana Souza', '12 Elm Street', '(415) 555-0101'],
  ['Ana Sousa', '12 Elm St.', '+1 415 555 0101'],
  ['ANA SOUZA', '12 elm street', '415-555-0101'],
  ['Boris Klein', '7 Quay Road', '(212) 555-0178'],
  ['Boris Klein', '7 Quay Road', '(212) 555-0178'],
  ['Chidi Okafor', '301 Mill Lane', '(312) 555-0933'],
  ['Dagny Holm', '88 North Parade', '(617) 555-0420'],
]);

test.each([
  ['words', false, 'Wolfgang K&#228;fer &amp; Ren&eacute;e O’Neil', 'wolfgang kafer renee oneil'],
  ['words', false, 'Łódź &#xDF; <b>STRASSE</b>', 'lodz ss strasse'],
  ['words', false, '1.50 L, 2.0-in. No.5', '1.5 l 2 in no 5'],
  ['words', false, 'N/A', null],
  ['spelling', false, 'Van der Berg', 'vanderberg'],
  ['spelling', false, '李 明', '李明'],
  ['code', true, '+44 20 7946 0000', '079460000'],
  ['code', true, '(020) 7946-0000 ext. 12', '079460000'],
  ['code', false, 'k1a 0b1', 'k1a0b1'],
  ['date', false, '4 May 2025', '20250504'],
  ['date', false, '05/24/2025', '20250524'],
  ['date', false, '2025-13-04', '20251304'],
  ['number', false, '$1,299.50', '1299.5'],
  ['number', false, '12,50 €', '12.5'],
  ['number', false, '1e999', null],
] as const)('as %s (phones: %s), %s is compared as %s', async (kind, phones, text, cleaned) => {
  expect(await engine.rows(sql`SELECT ${cleanValue(sql`text`, kind, phones)} FROM (SELECT ${text} AS text)`)).toEqual([
    [cleaned],
  ]);
});

describe('a handful of records', () => {
  test('are clustered, and a score is the sum of its reasons', async () => {
    const result = await match(few);
    expect(result.clusters).toEqual([0, 0, 0, 3, 3, 5, 6]);
    expect(Math.min(...result.confidences)).toBeGreaterThan(0.5);
    const review = await Review.open(engine, result, []);
    const [pair] = await review.explain([{ left: 4, right: 3 }]);
    const bits = pair.evidence.reduce((sum, { weight }) => sum + weight, result.model.priorWeight);
    expect(Math.log2(pair.probability / (1 - pair.probability))).toBeCloseTo(bits, 1);
    expect(pair.evidence[2]).toMatchObject({ attribute: 'col2', level: 'Same' });
    const offered = await (await Review.open(engine, result, [{ ...pair, match: true, isLearnt: false }])).doubtful();
    expect(offered.map(({ left, right }) => [left, right])).toContainEqual([0, 1]);
    expect(offered.map(({ left, right }) => [left, right])).not.toContainEqual([3, 4]);
    expect(JSON.stringify(result.model)).not.toMatch(/souza|elm|0101/i);
  });

  test('obey every decision', async () => {
    const { clusters, confidences } = await match(few, {
      constraints: { locked: [[0]], apart: [[3, 4]], together: [[0, 5, 6]] },
      labels: [{ left: 3, right: 4, match: true }],
    });
    expect(clusters).toEqual([0, 1, 1, 3, 4, 5, 5]);
    expect([confidences[0], confidences[6]]).toEqual([1, 1]);
  });

  test('follow the settings', async () => {
    const rule = [{ attribute: 'col1', part: 'value' }];
    const comparisons = [
      { attribute: 'col0', kind: 'exact' },
      { attribute: 'col2', kind: 'ignored' },
    ];
    const { model, clusters } = await match(few, { settings: { comparisons, blocking: [rule], threshold: 0.3 } });
    expect(model).toMatchObject({ threshold: 0.3, blocking: [{ rule }], leftOut: [{ attribute: 'col2' }] });
    expect(model.comparisons[0]).toMatchObject({ kind: 'exact', automatic: false });
    expect(clusters).toEqual([0, 1, 0, 3, 3, 5, 6]);
  });

  test('may be empty, and may be compared in any way', async () => {
    const rows = [
      ['Ana 1', 'x'],
      ['Ana 1', 'x'],
      [null, null],
      [null, null],
      ['--', '?'],
    ];
    const kinds = comparisonKind.options;
    const columns = kinds.map((kind, place) => sql`${sqlName(`col${place % 2}`)} AS ${sqlName(kind)}`);
    const comparisons = kinds.map((kind) => ({ attribute: kind, kind }));
    const blocking = blockingPart.options.map((part) => ['words', 'exact'].map((attribute) => ({ attribute, part })));
    const table = sql`SELECT entity, source, ${sqlList(columns)} FROM (${listed(rows)})`;
    expect((await match(table, { settings: { comparisons, blocking } })).clusters).toEqual([0, 0, 2, 3, 4]);
  });

  test.each([
    [sql`${few} LIMIT 1`, {}, 'needs at least 2 records, and there is 1'],
    [few, { acrossSources: true }, 'needs records from at least 2 inputs'],
    [listed([['r1'], ['r2'], ['r3']]), {}, 'No attribute can be compared'],
    [few, { blocking: [[{ attribute: 'gone', part: 'value' }]] }, 'uses "gone", which is not compared'],
  ])('are refused with what is needed (%#)', async (table, settings, message) => {
    await expect(match(table, { settings })).rejects.toThrow(message);
  });
});

describe('a table of people', () => {
  const table = tableOf(people({ count: 300, seed: 21 }));

  test('gets comparisons from its values, leaves IDs out, and gives the same result twice', async () => {
    const withIds = sql`SELECT *, row_number() OVER () AS a, md5(CAST(a AS VARCHAR)) AS b, NULL::VARCHAR AS c FROM (${table})`;
    const fractions: number[] = [];
    const first = await match(withIds, { onProgress: (fraction) => fractions.push(fraction) });
    const second = await match(table);
    expect(Object.fromEntries(first.model.comparisons.map(({ attribute, kind }) => [attribute, kind]))).toMatchObject({
      given: 'spelling',
      born: 'date',
      street: 'words',
      postcode: 'code',
      phone: 'code',
    });
    expect(first.model.leftOut.map(({ attribute }) => attribute)).toEqual(['a', 'b', 'c']);
    expect({ ...first.model, leftOut: [] }).toEqual(second.model);
    expect([first.clusters, first.confidences]).toEqual([second.clusters, second.confidences]);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.at(-1)).toBeGreaterThan(0.9);
  });

  test('gives the same result whatever the order and names of its columns, and lists them as they come', async () => {
    const names = ['email', 'city', 'phone', 'surname', 'postcode', 'region', 'street', 'born', 'given'];
    const usual = await match(table);
    const mixed = await match(
      sql`SELECT entity, source, ${sqlList(names.map((name, at) => sql`${sqlName(name)} AS ${sqlName(`c${at}`)}`))} FROM (${table})`,
    );
    expect([mixed.clusters, mixed.confidences]).toEqual([usual.clusters, usual.confidences]);
    const [[one], [other]] = await Promise.all(
      [usual, mixed].map(async (result) => (await Review.open(engine, result, [])).doubtful()),
    );
    expect(other.evidence).toEqual(
      names.map((name, at) => ({ ...one.evidence.find(({ attribute }) => attribute === name), attribute: `c${at}` })),
    );
  });

  test('can be cancelled part way', async () => {
    const controller = new AbortController();
    const onProgress = (fraction) => fraction > 0.2 && controller.abort();
    await expect(match(table, { signal: controller.signal, onProgress })).rejects.toMatchObject({ name: 'AbortError' });
  });

  test('may be nested and very wide', async () => {
    const flags = Array.from(
      { length: 200 },
      (_, index) => sql`hash(entity, ${index}) % 20 = 0 AS ${sqlName(`flag ${index}`)}`,
    );
    const wide = sql`SELECT entity, source, [given, surname] AS names, {street: street, city: city} AS home, born, ${sqlList(flags)}
      FROM (${table})`;
    const fields = ['street', 'city'].map((name) => ({ name, type: types.string }));
    const { model, f1 } = await match(wide, {
      typed: { names: arrayOf(types.string), home: { kind: 'record', fields } },
    });
    expect(model.comparisons).toHaveLength(16);
    expect(f1).toBeGreaterThan(0.85);
  });
});

test('across sources, a value that fills one source causes few pairs', async () => {
  const table = sql`SELECT i AS entity, CAST(i = 0 AS INTEGER) AS source, 'Smith' AS surname FROM range(20000) AS numbers(i)`;
  const { model } = await match(table, {
    settings: { acrossSources: true, blocking: [[{ attribute: 'surname', part: 'value' }]] },
  });
  expect(model.pairCount).toBeGreaterThan(0);
  expect(model.pairCount).toBeLessThan(20_000);
});

test('a very common value, or very many copies, cause few pairs', async () => {
  const table = sql`SELECT 0 AS entity, 0 AS source, 'Smith' AS surname,
      CASE WHEN i < 5000 THEN 'Copy' ELSE translate(left(md5(CAST(i AS VARCHAR)), 14), '0123456789', 'ghijklmnop') END AS given
    FROM range(8000) AS numbers(i)`;
  const { model, clusters } = await match(table, {
    settings: { blocking: [[{ attribute: 'surname', part: 'value' }]] },
  });
  expect(model.pairCount).toBeLessThan(5000 + 30 * 3001 + 1);
  expect(new Set(clusters.slice(0, 5000)).size).toBe(1);
  expect(new Set(clusters).size).toBe(3001);
});

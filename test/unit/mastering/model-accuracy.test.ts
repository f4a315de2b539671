import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Review } from '#main/features/mastering/model/review.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { sql, sqlName } from '#shared/sql.ts';
import { withFewerPartners } from './harder-sets.ts';
import { corpusSets } from './labelled-sets.ts';
import { engine, match, tableOf } from './match-table.ts';
import { Dice, organisations, people, products } from './noisy-records.ts';
import { listings, notables } from './sparse-records.ts';

const corpus = process.env.COLOPHON_CORPUS;

describe.skipIf(!corpus)('public data, with default settings', () => {
  test.each([
    ['fake_1000', false, 0.96],
    ['febrl3', false, 0.995],
    ['dblpAcm', true, 0.98],
    ['fodorsZagats', true, 0.97],
    ['amazonGoogle', true, 0.7],
    ['cora', false, 0.885],
  ])('%s', async (name, acrossSources, least) => {
    const { f1 } = await match(corpusSets(corpus!)[name], { settings: { acrossSources } });
    expect(f1).toBeGreaterThanOrEqual(least);
  });

  test.each([
    ['postal codes', sql`*`, 0],
    ['towns', sql`DISTINCT ON (city) * EXCLUDE (zip_code)`, 10],
  ])('a list of %s is not merged', async (_, columns, most) => {
    const file = join(corpus!, 'real/vega-datasets/zipcodes.csv');
    const table = sql`SELECT 0 AS entity, 0 AS source, * FROM (
      SELECT ${columns} FROM read_csv(${file}, all_varchar = true) WHERE state = 'NY' ORDER BY zip_code)`;
    expect((await match(table)).pairsFound).toBeLessThanOrEqual(most);
  });
});

describe('invented data', () => {
  test.each([
    ['people who share homes and move', people, 0.94],
    ['products with variants', products, 0.9],
    ['people with many sparse records', notables, 0.9],
  ])('%s', async (_, generate, least) => {
    expect((await match(tableOf(generate({ count: 700, seed: 11 })))).f1).toBeGreaterThanOrEqual(least);
  });

  test('attributes that duplicates do not share do no harm', async () => {
    const table = sql`SELECT entity, source, name, street, DATE '2020-01-01' + CAST(hash(n) % 900 AS INTEGER) AS entered,
        hash(n, 1) % 9000 AS clerk
      FROM (SELECT *, row_number() OVER () AS n FROM (${tableOf(organisations({ count: 400, seed: 15 }))}))`;
    expect((await match(table)).f1).toBeGreaterThanOrEqual(0.9);
  });

  test('neighbours stay apart when only their names differ', async () => {
    const table = sql`SELECT * EXCLUDE (phone) FROM (${tableOf(organisations({ count: 500, seed: 16 }))})`;
    expect((await match(table)).f1).toBeGreaterThanOrEqual(0.97);
  });

  test('a table without duplicates keeps every record alone', async () => {
    expect((await match(tableOf(organisations({ count: 500, repeats: 0, seed: 12 })))).pairsFound).toBe(0);
  });

  test('variants of a product are not taken for duplicates where there are none', async () => {
    expect((await match(tableOf(products({ count: 600, repeats: 0, seed: 3 })))).pairsFound).toBe(0);
  });

  test.each([
    ['products', products],
    ['people', people],
  ])('two lists of %s that share only look-alikes are hardly linked', async (_, generate) => {
    const table = withFewerPartners(tableOf(generate({ count: 1500, sources: 2, seed: 19 })), 0);
    const { pairsFound, clusters } = await match(table, { settings: { acrossSources: true } });
    expect(pairsFound).toBeLessThanOrEqual(clusters.length / 100);
  });

  test('namesakes stay apart although their name fills four attributes', async () => {
    const table = sql`SELECT DISTINCT ON (entity) * FROM (${tableOf(notables({ count: 25_000 }))}) ORDER BY ALL`;
    const { pairsFound, clusters } = await match(table);
    expect(pairsFound).toBeLessThanOrEqual(clusters.length / 100);
  });

  test('across sources, answers teach which words make another product', async () => {
    const dice = new Dice(5);
    const names = Array.from({ length: 200 }, () => dice.words(4).join(' '));
    const records = names.flatMap((title, at) => [
      { entity: at, source: 0, values: { title } },
      { entity: at % 4 === 1 ? -at : at, source: 1, values: { title: title + ['', ' refill', '', ' retail'][at % 4] } },
    ]);
    const labels = Array.from({ length: 20 }, (_, at) => ({
      left: 4 * at + 2,
      right: 4 * at + 3,
      match: at % 2 === 1,
    }));
    const [table, settings] = [tableOf(records), { acrossSources: true }];
    expect((await match(table, { settings })).f1).toBeLessThan(0.9);
    const taught = await match(table, { settings, labels });
    expect(taught.f1).toBe(1);
    const [pair] = await (await Review.open(engine, taught, [])).explain([{ left: 394, right: 395 }]);
    const bits = pair.evidence.reduce((sum, { weight }) => sum + weight, taught.model.priorWeight);
    expect(Math.log2(pair.probability / (1 - pair.probability))).toBeCloseTo(bits, 1);
  });

  test('a code that never repeats keeps records apart if it is a public one, and not if it is an ID', async () => {
    const found = async (heading: string) => {
      const table = sql`SELECT 0 AS entity, 0 AS source, 10000 + 7 * i AS ${sqlName(heading)},
          translate(left(md5(CAST(i // 2 AS VARCHAR)), 9), '0123456789', 'ghijklmnop') AS place FROM range(100) AS numbers(i)`;
      return (
        await match(sql`SELECT entity, source, CAST(COLUMNS(* EXCLUDE (entity, source)) AS VARCHAR) FROM (${table})`)
      ).pairsFound;
    };
    expect([await found('ZipCode'), await found('account')]).toEqual([0, 50]);
  });

  test('names that are always written in two ways match where a phone number bears them out', async () => {
    const table = sql`SELECT entity, source, phone,
        CASE copy WHEN 0 THEN given || ' ' || surname ELSE surname || ', ' || given || ' ' || city END AS name
      FROM (SELECT * REPLACE (CAST(2000000000 + hash(entity) % 7000000000 AS VARCHAR) AS phone)
        FROM (${tableOf(people({ count: 150, repeats: 0, noise: 0, seed: 17 }))})), range(2) AS copies(copy)
      ORDER BY entity, copy`;
    expect((await match(table)).f1).toBeGreaterThanOrEqual(0.95);
  });

  test('across three sources, a cluster has at most one record of each', async () => {
    const records = products({ count: 600, sources: 3, repeats: 0.6, seed: 13 });
    const { f1, clusters } = await match(tableOf(records), { settings: { acrossSources: true } });
    expect(new Set(records.map(({ source }, row) => `${source} ${clusters[row]}`)).size).toBe(records.length);
    expect(f1).toBeGreaterThanOrEqual(0.92);
  });

  test('a small list finds its few partners in a large one, although values stand in other attributes', async () => {
    const table = tableOf(listings({ count: 2000, small: 0.2, misplaced: 0.5, seed: 18 }));
    expect((await match(table, { settings: { acrossSources: true } })).f1).toBeGreaterThanOrEqual(0.75);
  });

  test('answers show their effect and an estimate before a run, and then change more pairs than themselves', async () => {
    const table = tableOf(products({ count: 800, noise: 2.5, seed: 14 }));
    const before = await match(table);
    const accuracyWith = async (answers) =>
      (await Review.open(engine, before, answers)).accuracy(sql`FROM ${parquetScan(before.clustersFile)}`);
    const labels = (await (await Review.open(engine, before, [])).doubtful())
      .slice(0, 40)
      .map(({ left, right }) => ({ left, right, match: before.entities[left] === before.entities[right] }));
    expect(await accuracyWith([])).toEqual({ answerCount: 0, estimate: null, joining: 0, parting: 0 });
    const { estimate, joining, parting } = await accuracyWith(labels);
    expect(joining + parting).toBeGreaterThan(10);
    for (const measure of ['precision', 'recall'])
      expect(Math.abs((estimate[measure][0] + estimate[measure][1]) / 2 - before[measure])).toBeLessThan(0.1);
    const refusals = labels.map((label) => ({ ...label, match: false }));
    const allWrong = await accuracyWith(refusals);
    expect(allWrong.estimate.precision[1]).toBeLessThan(estimate.precision[1]);

    expect((await match(table, { labels })).f1).toBeGreaterThan(before.f1);
    const obeyed = await match(table, { constraints: { apart: labels.map(({ left, right }) => [left, right]) } });
    expect((await match(table, { labels: refusals })).pairsFound).toBeLessThan(obeyed.pairsFound - 10);
  });
});

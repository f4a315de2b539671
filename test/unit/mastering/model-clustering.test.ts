import { expect, test } from 'vitest';
import { clusterLinks, judgeBySource } from '#main/features/mastering/model/cluster-links.ts';
import { oneToOne } from '#main/features/mastering/model/fit/one-to-one.ts';
import { sql } from '#shared/sql.ts';
import { match, tableOf } from './match-table.ts';
import { people } from './noisy-records.ts';

/** Each link is two records and their odds in bits. The result has each record's lowest fellow. */
function acrossSources(sourceOf: number[], triples: number[][], apart = []) {
  const [left, right] = [0, 1].map((place) => Int32Array.from(triples, (link) => link[place]));
  const [links, sources, bits] = [
    { left, right },
    Int32Array.from(sourceOf),
    Float32Array.from(triples, (link) => link[2]),
  ];
  const chances = oneToOne(links, sources, bits);
  const { clusters } = clusterLinks({
    recordCount: sources.length,
    links,
    chances,
    threshold: 0.5,
    constraints: { together: [], apart, locked: [] },
    judge: judgeBySource(sources, bits, chances, 0.5),
  });
  return sourceOf.map((_, record) => Math.min(...clusters.members(record, Infinity)));
}

test('a record that lacks what tells two people apart does not join them', async () => {
  const others = tableOf(people({ count: 400, seed: 22 }));
  const table = sql`SELECT entity, source, given, surname, born, street, email FROM (
    SELECT -1 AS entity, 0 AS source, *, '4 Quay Road' AS street, 'Okafor' AS surname FROM (VALUES
      ('Chidi', '1961-03-09', 'chidi@post.example'), ('Chidy', '1961-03-09', 'chidi@post.example'),
      ('Ngozi', '1988-11-24', 'n.o.88@mail.example'), ('Ngozi', '1988-11-24', NULL), (NULL, NULL, NULL)) AS home(given, born, email)
    UNION ALL BY NAME ${others})`;
  expect((await match(table)).clusters.slice(0, 4)).toEqual([0, 0, 2, 2]);
});

test('records that must stay apart do not meet through a third', () => {
  expect(
    acrossSources(
      [0, 1, 2],
      [
        [0, 1, 10],
        [1, 2, 20],
      ],
      [[0, 2]],
    ),
  ).toEqual([0, 1, 1]);
});

test('across sources, the best pairing overall beats the best single pair', () => {
  expect(
    acrossSources(
      [0, 0, 1, 1],
      [
        [0, 2, 12],
        [0, 3, 11],
        [1, 2, 11],
      ],
    ),
  ).toEqual([0, 1, 1, 0]);
});

test('across sources, a record with two equal rivals takes one of them', () => {
  expect(
    acrossSources(
      [0, 1, 1],
      [
        [0, 1, 20],
        [0, 2, 20],
      ],
    ),
  ).toEqual([0, 0, 2]);
});

test('across sources, two equal records on each side are paired off', () => {
  const links = [0, 1].flatMap((left) => [2, 3].map((right) => [left, right, 11]));
  expect(acrossSources([0, 0, 1, 1], links)).toEqual([0, 1, 0, 1]);
});

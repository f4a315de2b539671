import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { clusterLinks } from '#main/features/mastering/model/cluster-links.ts';

const noConstraints = { together: [], apart: [], locked: [] };

/** Each link is two rows and their odds in bits. */
async function clustersOf(recordCount: number, links: number[][], options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'colophon-links-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [left, right, bits, isCopy] = [0, 1, 2, 3].map((place) => Float64Array.from(links, (link) => link[place] ?? 0));
  const [clustersFile, probabilitiesFile] = ['clusters', 'probabilities'].map((name) => join(folder, name));
  const defaults = { sources: null, threshold: 0.5, labels: [], constraints: noConstraints };
  await clusterLinks({
    links: { left, right, bits, isCopy },
    recordCount,
    clustersFile,
    probabilitiesFile,
    ...defaults,
    ...options,
  });
  return readFileSync(clustersFile, 'utf8')
    .trim()
    .split('\n')
    .map((line) => Number(line.split(',')[1]));
}

const clique = (...rows: number[]) =>
  rows.flatMap((one) => rows.filter((other) => other > one).map((other) => [one, other, 20]));

test('one link does not join two clusters', async () => {
  expect(await clustersOf(6, [...clique(0, 1, 2), ...clique(3, 4, 5), [2, 3, 10]])).toEqual([0, 0, 0, 3, 3, 3]);
});

test('a long chain breaks into short pieces', async () => {
  const clusters = await clustersOf(
    60,
    Array.from({ length: 59 }, (_, row) => [row, row + 1, 20]),
  );
  expect(new Set(clusters).size).toBeGreaterThanOrEqual(15);
});

test('records that are labelled apart do not meet through a third', async () => {
  const labels = [{ left: 0, right: 2, match: false }];
  expect(
    await clustersOf(
      3,
      [
        [0, 1, 10],
        [1, 2, 20],
      ],
      { labels },
    ),
  ).toEqual([0, 1, 1]);
});

test('across sources, the best pairing overall beats the best single pair', async () => {
  const links = [
    [0, 2, 12],
    [0, 3, 11],
    [1, 2, 11],
  ];
  expect(await clustersOf(4, links, { sources: Float64Array.of(0, 0, 1, 1) })).toEqual([0, 1, 1, 0]);
});

test('across sources, a record with two equal rivals takes one of them', async () => {
  const links = [
    [0, 1, 20],
    [0, 2, 20],
  ];
  expect(await clustersOf(3, links, { sources: Float64Array.of(0, 1, 1) })).toEqual([0, 0, 2]);
});

import { expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

const digits = (columns) => (id, version) => Array.from({ length: columns }, (_, at) => (id + at * version) % 10);
const longText = (id, version) => [`${version} ${id} `.padEnd(8_000, 'x'), version];

// Each of these once ran out of memory at the smallest limit, which is the one that tests have.
test.each([
  ['1,500 columns', 300, digits(1_500)],
  ['8 KB of text a row', 50_000, longText],
])(
  'a table with %s can be edited, exported, upserted, compared, undone and erased',
  async (_, rowCount, cellsOf) => {
    const app = testApp();
    const lineOf = (id, version) => [id, ...cellsOf(id, version)].join();
    const header = ['id', ...cellsOf(0, 1).map((_, at) => `c${at}`)].join();
    const file = (version) => [header, ...Array.from({ length: rowCount }, (_, id) => lineOf(id, version))].join('\n');
    const lines = async () =>
      (await app.print({ source: { kind: 'dataset', dataset: 't' } }, 'csv')).trim().split(/\r?\n/);
    await app.import('t', file(1), { key: ['id'] });

    const [{ id }] = await app.rows('USE t; FILTER id == 7; SELECT _internal_id AS id;');
    const values = [{ attribute: 'c1', text: '77' }];
    const edit = await app.call('rows.edit', { dataset: 't', updates: [{ row: { id }, values }] });
    const [upsert] = await app.import('t', file(2), { mode: 'upsert' });
    const compared = { dataset: 't', from: edit.writeIndex, to: upsert.writeIndex, limit: 1 };
    expect(await app.call('history.diff', compared)).toMatchObject({ changed: rowCount });
    expect(await app.call('history.undo', { dataset: 't' })).toMatchObject({ updated: rowCount });
    await app.call('history.erase', { dataset: 't' });

    const found = await lines();
    const wrong = found
      .slice(1)
      .filter((line, id) => line !== (id === 7 ? [7, ...cellsOf(7, 1).with(1, 77)].join() : lineOf(id, 1)));
    expect([found.length, wrong.length]).toEqual([rowCount + 1, 0]);
  },
  180_000,
);

import { describe, expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

const dataset = (name, rest = {}) => ({ source: { kind: 'dataset', dataset: name }, ...rest });
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const numbers = (from, to) =>
  `n,m\n${range(from, to)
    .map((n) => `${n},${(n * 7919) % 1000}`)
    .join('\n')}\n`;

describe('paging', () => {
  const all = range(0, 300_000);
  const m = (n) => (n * 7919) % 1000;

  test.each([
    ['as stored', {}, all],
    ['filtered', { filters: [{ column: 'm', operator: 'less', value: '500' }] }, all.filter((n) => m(n) < 500)],
    ['sorted', { sort: [{ column: 'm', descending: true }] }, all.toSorted((a, b) => m(b) - m(a))],
  ])('any window of rows %s is the right one, across segments', async (_, arrangement, expected) => {
    const app = testApp();
    await app.import('t', numbers(0, 700));
    await app.import('t', numbers(700, 300_000), { mode: 'append' });
    const view = dataset('t', arrangement);
    for (const offset of [0, 300, 690, 5_000, 130_000, 5_000, expected.length - 5, expected.length + 5]) {
      const { rows } = await app.page(view, { offset, limit: 100 });
      expect(pick(rows, 0).map(Number)).toEqual(expected.slice(offset, offset + 100));
      const spanned = await app.page(view, { offset, limit: 100, columnSpan: { from: 0, to: 1 } });
      expect(spanned.rows).toEqual(rows.map(([n]) => [n]));
    }
    expect(await app.call('rows.count', { view })).toBe(expected.length);
  });

  test('a span of columns narrows the values, but not the search or the names', async () => {
    const app = testApp();
    await app.import('t', 'a,b,c\nx,1,one\ny,2,two\n');
    const read = (from, to) => app.page(dataset('t', { search: 'y' }), { columnSpan: { from, to }, rowKeys: true });
    expect(await read(1, 2)).toMatchObject({ columns: { length: 3 }, rows: [['2', '1:1']] });
    expect((await read(64, 128)).rows).toEqual([['two', '1:1']]);
  });

  test('a join keeps source order in the preview and all the way through an export', async () => {
    const app = testApp();
    await app.import('t', numbers(0, 150_000));
    await app.import('t', numbers(150_000, 300_000), { mode: 'append' });
    await app.import('few', 'k\n3\n5\n');
    const script = 'USE t; LEFT JOIN WITH few AS f ON m == f.k; SELECT n;';
    expect(await app.print({ source: { kind: 'script', script } }, 'csv')).toBe(`n\n${all.join('\n')}\n`);
    const matched = await app.page('USE t; JOIN WITH few AS f ON m == f.k;', { limit: 200 });
    expect(pick(matched.rows, 0).map(Number)).toEqual(all.filter((n) => [3, 5].includes(m(n))).slice(0, 200));
  });

  test('a cancelled read stops, and the app goes on working', async () => {
    const app = testApp();
    await app.import('t', numbers(0, 100_000));
    const view = {
      source: {
        kind: 'script',
        script: 'USE t; JOIN WITH t AS a ON m != a.m; JOIN WITH t AS b ON a.m != b.m; GROUP count();',
      },
    };
    const controller = new AbortController();
    const onEvent = () => void setTimeout(() => controller.abort(), 50);
    await expect(app.call('rows.read', { view }, { signal: controller.signal, onEvent })).rejects.toMatchObject({
      failure: { code: 'cancelled' },
    });
    expect(await app.rows('USE t; GROUP count() AS n;')).toEqual([{ n: 100_000 }]);
  });
});

test.each([
  [{ filters: [{ column: 'name', operator: 'not-equals', value: 'Ann' }] }, [2, 3]],
  [{ filters: [{ column: 'name', operator: 'contains', value: 'É%' }] }, [2]],
  [{ filters: [{ column: 'name', operator: 'is-null' }] }, [3]],
  [{ filters: [{ column: 'at', operator: 'equals', value: '2025-05-04' }] }, [1, 2]],
  [{ filters: [{ column: 'at', operator: 'greater', value: '2025-05-04T09:00:00' }] }, [2, 3]],
  [{ search: 'ANN' }, [1]],
  [{ search: '05-05' }, [3]],
  [{ search: 'ann', columns: ['id'] }, []],
])('the view %j shows rows %j', async (arrangement, ids) => {
  const app = testApp();
  await app.import('t', 'id,name,at\n1,Ann,2025-05-04 09:00:00\n2,René%,2025-05-04 17:30:00\n3,,2025-05-05 00:00:00\n');
  expect(pick(await app.rows(dataset('t', arrangement)), 'id')).toEqual(ids);
});

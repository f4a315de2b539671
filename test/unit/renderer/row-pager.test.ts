import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PAGE_ROWS, RowPager, STRIP_COLUMNS, type PagerOptions } from '#renderer/components/grid/row-pager.ts';
import type { RowSet } from '#renderer/components/grid/row-set.ts';
import { types } from '#shared/data-type.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

type Read = { offset: number; limit: number; strip: number; signal?: AbortSignal; answer: () => Promise<unknown> };

/** A pager whose reads are answered when the test says so. Each value is its column's name and its row's number. */
function openPager(total: number, width = 1, options: Partial<PagerOptions> = {}) {
  const names = Array.from({ length: width }, (_, index) => `c${index}`);
  const reads: Read[] = [];
  const published: RowSet[] = [];
  const count = vi.fn(() => Promise.resolve(total));
  const pager = new RowPager({
    ...options,
    count,
    countDelay: 400,
    onRows: (rows) => published.push(rows),
    onError: (error) => expect.fail(String(error)),
    read: (offset, limit, signal, span = { from: 0, to: width }) =>
      new Promise((resolve) => {
        const answer = () => {
          resolve({
            columns: names.map((name) => ({ name, type: types.string, change: null, sources: [] })),
            length: Math.max(0, Math.min(limit, total - offset)),
            cell: (row, name) =>
              names.slice(span.from, span.to).includes(name) ? `${name} ${offset + row}` : undefined,
          });
          return vi.advanceTimersByTimeAsync(0);
        };
        reads.push({ offset, limit, strip: span.from / STRIP_COLUMNS, signal, answer });
      }),
  });
  const show = (from: number, columns = ['c0']) => published[0]?.show({ from, to: from + 20 }, columns);
  return { pager, reads, published, count, show };
}

test('rows are shown before they are counted', async () => {
  const { reads, published, count } = openPager(5000);
  await reads[0]?.answer();
  expect(published).toMatchObject([{ rowCount: PAGE_ROWS, counted: false }]);
  expect(count).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(400);
  expect(published.at(-1)).toMatchObject({ rowCount: 5000, counted: true });
});

test('a short result needs no count', async () => {
  const { reads, published, count } = openPager(3);
  await reads[0]?.answer();
  await vi.runAllTimersAsync();
  expect(published).toMatchObject([{ rowCount: 3, counted: true }]);
  expect(count).not.toHaveBeenCalled();
});

test('an answer that comes after a stop is never shown', async () => {
  const { pager, reads, published } = openPager(5000);
  pager.stop();
  await reads[0]?.answer();
  expect([reads[0]?.signal?.aborted, published]).toEqual([true, []]);
});

test('a page that is scrolled past is cancelled', async () => {
  const { reads, show } = openPager(5000);
  await reads[0]?.answer();
  show(PAGE_ROWS * 10 + 50);
  show(PAGE_ROWS * 20 + 50);
  expect(reads.slice(1).map(({ offset, signal }) => [offset / PAGE_ROWS, signal?.aborted])).toEqual([
    [10, true],
    [20, false],
  ]);
});

test('neighbouring pages come in one read, which can also find the end', async () => {
  const from = PAGE_ROWS * 3 - 5;
  const { reads, published, show } = openPager(from + 20);
  await reads[0]?.answer();
  show(from);
  expect(reads.slice(1)).toMatchObject([{ offset: PAGE_ROWS * 2, limit: PAGE_ROWS * 2 }]);
  await reads[1]?.answer();
  expect(published[1]).toMatchObject({ rowCount: from + 20, counted: true });
  expect([from, from + 19].map((row) => published[1]?.cell(row, 'c0'))).toEqual([`c0 ${from}`, `c0 ${from + 19}`]);
});

test('a wide view is read only near the columns in sight, and those in sight keep their widths', async () => {
  const { reads, published, show } = openPager(5000, 1000);
  await reads[0]?.answer();
  show(0, ['c0', 'c60']);
  await reads[1]?.answer();
  show(0, ['c0', 'c999']);
  await reads[2]?.answer();
  const rows = published.at(-1);
  expect(reads.map(({ strip }) => strip)).toEqual([0, 1, 15]);
  expect(['c0', 'c64', 'c500', 'c999'].map((name) => rows?.cell(7, name))).toEqual([
    'c0 7',
    'c64 7',
    undefined,
    'c999 7',
  ]);
  expect(['c64', 'c999'].map((name) => rows?.textLengths.get(name))).toEqual(['c64 39'.length, 'c999 39'.length]);
});

test('a refresh keeps its place and shows nothing until every value in sight has arrived', async () => {
  const before = openPager(5000, 1000);
  await before.reads[0]?.answer();
  await vi.runAllTimersAsync();
  before.show(700, ['c0', 'c999']);
  const { reads, published } = openPager(5000, 1000, { earlier: before.pager, isRefresh: true });
  await reads[0]?.answer();
  expect(published).toEqual([]);
  await reads[1]?.answer();
  expect(published[0]?.rowCount).toBe(5000);
  expect(['c0', 'c999'].map((name) => published[0]?.cell(719, name))).toEqual(['c0 719', 'c999 719']);
});

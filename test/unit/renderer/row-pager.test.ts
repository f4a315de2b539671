import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PAGE_ROWS, RowPager, type PagerOptions } from '#renderer/grid/row-pager.ts';
import type { RowSet } from '#renderer/grid/row-set.ts';
import { types } from '#shared/data-type.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A pager whose reads are answered when the test says so. */
function openPager(total: number, resume?: PagerOptions['resume']) {
  const reads: { offset: number; signal?: AbortSignal; answer: () => Promise<unknown> }[] = [];
  const published: RowSet[] = [];
  const count = vi.fn(() => Promise.resolve(total));
  const pager = new RowPager({
    resume,
    count,
    countDelay: 400,
    onRows: (rows) => published.push(rows),
    onError: (error) => expect.fail(String(error)),
    read: (offset, limit, signal) =>
      new Promise((resolve) => {
        const answer = () => {
          resolve({
            columns: [{ name: 'n', type: types.long, change: null, sources: [] }],
            length: Math.max(0, Math.min(limit, total - offset)),
            cell: (row) => String(offset + row),
          });
          return vi.advanceTimersByTimeAsync(0);
        };
        reads.push({ offset, signal, answer });
      }),
  });
  return { pager, reads, published, count };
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
  const { reads, published } = openPager(5000);
  await reads[0]?.answer();
  published[0]?.show(PAGE_ROWS * 10 + 50, PAGE_ROWS * 10 + 70);
  published[0]?.show(PAGE_ROWS * 20 + 50, PAGE_ROWS * 20 + 70);
  expect(reads.slice(1).map(({ offset, signal }) => [offset / PAGE_ROWS, signal?.aborted])).toEqual([
    [10, true],
    [20, false],
  ]);
});

test('a refresh keeps its place and shows nothing until every row in sight has arrived', async () => {
  const from = PAGE_ROWS * 3 - 5;
  const { reads, published } = openPager(5000, { from, to: from + 20, rowCount: 5000 });
  await reads[0]?.answer();
  expect(published).toEqual([]);
  await reads[1]?.answer();
  expect(published[0]?.rowCount).toBe(5000);
  expect([from, from + 19].map((row) => published[0]?.cell(row, 'n'))).toEqual([String(from), String(from + 19)]);
});

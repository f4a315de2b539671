import { expect, test } from 'vitest';
import {
  offsetAt,
  placeRows,
  revealing,
  ROW_HEIGHT,
  scrollGeometry,
  scrollTopAt,
} from '#renderer/components/grid/scrolling/scroll-geometry.ts';

test('a short list scrolls pixel for pixel', () => {
  const geometry = scrollGeometry(1000, 500);
  expect([offsetAt(123, geometry), scrollTopAt(123, geometry)]).toEqual([123, 123]);
});

test('the end of the scroll bar is the last of 100M rows, in an element that a browser allows', () => {
  const geometry = scrollGeometry(100_000_000, 500);
  expect(geometry.maxScrollTop).toBeLessThan(33_000_000 / 5);
  expect((offsetAt(geometry.maxScrollTop - 0.5, geometry) + 500) / ROW_HEIGHT).toBe(100_000_000);
});

test('revealing moves no further than it must', () => {
  expect([50, 150, 400].map((start) => revealing(100, 200, start, 20))).toEqual([50, 100, 220]);
});

test.each([0, 1, 207, 208, 6655, 6656, 2_599_999_500])(
  'at offset %i the drawn rows lie in place and fill the sight',
  (offset) => {
    const { from, to, height, top, slid } = placeRows(offset, 500, 100_000_000);
    expect(top - slid).toBe(from * ROW_HEIGHT - offset);
    expect(from * ROW_HEIGHT).toBeLessThanOrEqual(offset);
    expect(to * ROW_HEIGHT).toBeGreaterThanOrEqual(offset + 500);
    expect(top + (to - from) * ROW_HEIGHT).toBeLessThanOrEqual(height);
  },
);

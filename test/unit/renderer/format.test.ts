import { expect, test } from 'vitest';
import { formatBytes, formatDuration, memberPerLine } from '#renderer/ui/format.ts';

test('a figure that rounds up to the next unit is given in that unit', () => {
  expect([999, 1000, 999_940, 999_960].map(formatBytes)).toEqual(['999 bytes', '1.0 kB', '999.9 kB', '1.0 MB']);
  expect([999.4, 999.6, 59_940, 59_960].map(formatDuration)).toEqual(['999 ms', '1.0 s', '59.9 s', '1 min 0 s']);
});

test('a raw record gets a line for each member, and keeps its order, digits and text', () => {
  const json = String.raw`{"2":12345678901234567890,"1":"a,\"b\": {c}\\","at":{"x":[1,2]}}`;
  expect(memberPerLine(json).split('\n')).toEqual([
    '{',
    '  "2": 12345678901234567890,',
    String.raw`  "1": "a,\"b\": {c}\\",`,
    '  "at": {"x": [1, 2]}',
    '}',
  ]);
});

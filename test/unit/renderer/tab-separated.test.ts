import { expect, test } from 'vitest';
import { parseTabSeparated, tabSeparated } from '#renderer/components/grid/cells/tab-separated.ts';
import { types } from '#shared/data-type.ts';

test.each([
  ['', [['']]],
  [
    'a\tb\r\nc\t\r\n',
    [
      ['a', 'b'],
      ['c', ''],
    ],
  ],
  ['a\t', [['a', '']]],
  ['a\n\nb', [['a'], [''], ['b']]],
  ['"two\nlines"\t"say ""hi"""\n', [['two\nlines', 'say "hi"']]],
  ['5" nail\t"Big" Al\t"open', [['5" nail', '"Big" Al', '"open']]],
  ["'=1+1\t'tis\t'-5", [['=1+1', "'tis", "'-5"]]],
])('the clipboard text %j is read as cells', (text, cells) => {
  expect(parseTabSeparated(text)).toEqual(cells);
});

test('copied cells are pasted as they were', () => {
  const values = ['=SUM(A1)', 'tab\there', '"quoted"', '\tleading', '@home', 'line\r\nbreak', "'=kept", ''];
  const columns = [{ name: 'text', type: types.string, change: null, sources: [] }];
  const copied = tabSeparated({ columns, length: values.length, cell: (row) => values[row] }, columns);
  expect(parseTabSeparated(copied).flat()).toEqual(values);
});

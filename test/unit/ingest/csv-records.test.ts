import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { IrregularBytes } from '#main/ingest/formats/csv/irregular-bytes.ts';
import { readRecords } from '#main/ingest/formats/csv/records.ts';
import { importText } from './staging.ts';

const cell = fc.option(fc.string({ unit: fc.constantFrom('a', ' ', ',', '"', '\n', '\r', 'é'), maxLength: 5 }));

test('what is written as CSV is read back, wherever the chunks end', () => {
  const table = fc.array(fc.array(cell, { minLength: 2, maxLength: 4 }));
  fc.assert(
    fc.property(table, fc.constantFrom('\n', '\r\n', '\r'), fc.integer({ min: 1, max: 9 }), (rows, lineEnd, size) => {
      const quote = (value: string | null) => (value === null ? '' : `"${value.replaceAll('"', '""')}"`);
      const text = rows.map((row) => row.map(quote).join() + lineEnd).join('');
      const chunks = text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
      expect(Array.from(readRecords(chunks, { delimiter: ',' }), ({ cells }) => cells)).toEqual(rows);
    }),
  );
});

test('quotes parted by spaces are found, wherever the chunks end', () => {
  const chunk = fc.string({ unit: fc.constantFrom('a', ' ', '"'), minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(chunk, { maxLength: 4 }), (chunks) => {
      const quotes = new IrregularBytes();
      for (const text of chunks) quotes.search(Buffer.from(text));
      expect(quotes.found).toBe(/" +"/.test(chunks.join('')));
    }),
    { numRuns: 2000 },
  );
});

const FILLER = `k,${'v'.repeat(2000)},w`;

/** The engine reads a large file by itself when it can, and a small one always goes through our own reader. */
async function readAmong(lines: string, fillers: number, lineEnd: string) {
  const filler = (FILLER + lineEnd).repeat(fillers);
  const file = await importText(`"a${lineEnd}a",b,c${lineEnd}${filler}${lines}${lineEnd}${filler}`);
  return {
    names: file.names,
    rows: file.rows.slice(fillers, -fillers),
    notes: file.notes.length,
    copied: existsSync(join(dirname(file.segmentPath), 'cells.csv')),
  };
}

test('a regular large file is not copied', async () => {
  expect(await readAmong('x,"",', 110, '\r\n')).toEqual({
    names: ['a a', 'b', 'c'],
    rows: [['x', '', null]],
    notes: 0,
    copied: false,
  });
});

test.each(['latin1', 'utf16le'] as const)('nor is one in %s taken apart', async (encoding) => {
  const text = (line: string) => `${encoding === 'latin1' ? '' : '\ufeff'}a,b,c\n${`${FILLER}\n`.repeat(150)}${line}\n`;
  const file = await importText(Buffer.from(text('Prélèvement,"à, côté",français'), encoding));
  expect(file.rows.at(-1)).toEqual(['Prélèvement', 'à, côté', 'français']);
  expect(existsSync(join(dirname(file.segmentPath), 'cells.csv'))).toBe(false);
  expect(file.said.includes('Read the text as windows-1252')).toBe(encoding === 'latin1');
  const parted = await importText(Buffer.from(text('Société générale,"p" "q",été'), encoding));
  expect(parted.rows.at(-1)?.[1]).toBe('p" "q');
});

test.each([
  'x,`p`,``',
  'x, "p,q",z',
  'x,  "p",z',
  'x,"p" ,z',
  'x,"p"q,z',
  'x,"p" "q",z',
  'x,3" p,z',
  'x,p"",z',
  'x, ,z',
  'x,y,z,',
  'x,y,z,""',
  'x,y,z,w',
  'x,y',
  ',,',
  ' ',
  '',
  'x,y,z\r',
  'x,y\ry,z',
  'x,y,z\rx,y,z',
  'x,y,z\nx,y,z',
  '#x,\\N,NULL',
  'x,"p\\",z',
  'x,"""",z',
  'x,\0,z',
])('%j reads the same in a large file as in a small one', async (line) => {
  for (const lineEnd of ['\n', '\r\n']) {
    const { copied: _, ...small } = await readAmong(line, 5, lineEnd);
    expect(await readAmong(line, 110, lineEnd)).toMatchObject(small);
  }
});

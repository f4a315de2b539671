import { expect, test } from 'vitest';
import { markDifferences } from '#renderer/screens/projects/mastering/differences.ts';

test.each([
  ['Hotel Bel-Air', 'bel air hotel', 'Hotel Bel-Air'],
  ['129 e. fremont st', '129 fremont st', '129 [e]. fremont st'],
  ['Alan Turnig', 'Alan Turing', 'Alan Tur[ni]g'],
  ['arts deli', 'arts café', 'arts [deli]'],
  ['Zoë 😀', 'Zoe', 'Zo[ë] 😀'],
])('%s against %s is marked as %s', (text, other, marked) => {
  const pieces = markDifferences(text, other);
  expect(pieces.map((piece) => (piece.differs ? `[${piece.text}]` : piece.text)).join('')).toBe(marked);
});

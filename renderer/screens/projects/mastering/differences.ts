export type Piece = Readonly<{ text: string; differs: boolean }>;

const WORD = /([\p{L}\p{M}\p{N}]+)/u;

/** `text` in pieces, marked where it has words that `other` lacks. Case, punctuation and order make no difference. */
export function markDifferences(text: string, other: string): Piece[] {
  // Splitting at a group puts the words at the odd places.
  const [parts, theirs] = [text.split(WORD), other.split(WORD)];
  const lacking = (from: readonly string[], among: readonly string[]): string[] => {
    const known = new Set(among.map((part) => part.toLowerCase()));
    return from.filter((part, index) => index % 2 === 1 && !known.has(part.toLowerCase()));
  };
  const [own, rivals] = [lacking(parts, theirs), lacking(theirs, parts)];
  const rival = own.length === 1 && rivals.length === 1 ? rivals[0] : undefined;
  return parts
    .flatMap((part) => (own.includes(part) ? withinWord(part, rival ?? '') : { text: part, differs: false }))
    .filter((piece) => piece.text !== '');
}

/** Where the word is a misspelling of its rival, only the letters that differ are marked. */
function withinWord(word: string, rival: string): Piece[] {
  const [ours, theirs] = [Array.from(word), Array.from(rival)];
  const sharedStart = (a: readonly string[], b: readonly string[]): number => {
    const first = a.findIndex((letter, index) => letter.toLowerCase() !== b[index]?.toLowerCase());
    return first < 0 ? a.length : first;
  };
  const from = sharedStart(ours, theirs);
  const to = ours.length - sharedStart(ours.slice(from).reverse(), theirs.slice(from).reverse());
  if (to - from > ours.length / 2) return [{ text: word, differs: true }];
  return [ours.slice(0, from), ours.slice(from, to), ours.slice(to)].map((letters, index) => ({
    text: letters.join(''),
    differs: index === 1,
  }));
}

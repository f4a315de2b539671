const LATIN_ACCENTS = /[\u0300-\u036f]/g;
/** A Han character or a symbol stands alone. In other scripts that have no spaces, the n-grams of a run find its words. */
const WORD = /(?:[^\P{L}\p{sc=Han}]|[\p{M}\p{N}])+|[\p{sc=Han}\p{S}%?]/gu;
const ASCII_WORD = /[a-z0-9]+|[$+<=>^`|~%?]/g;
const NOT_ASCII = /[^ -~]/;

const SHORTEST_GRAM = 2;
const LONGEST_GRAM = 4;
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

export function wordsOf(text: string): string[] {
  if (!NOT_ASCII.test(text)) return text.toLowerCase().match(ASCII_WORD) ?? [];
  return text.normalize('NFKD').replace(LATIN_ACCENTS, '').toLowerCase().match(WORD) ?? [];
}

export function hashText(text: string): number {
  let hash = FNV_OFFSET;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return hash;
}

/** Depends on the order of the two. */
export function combine(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x2c1b3c6d) + second;
  const spread = Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39);
  return spread ^ (spread >>> 16);
}

/** The hashes of a word's character n-grams, with a space marking each end. */
export function gramsOf(word: string): number[] {
  const padded = ` ${word} `;
  const grams: number[] = [];
  for (let from = 0; from < padded.length; from++) {
    let hash = FNV_OFFSET;
    for (let to = from; to < Math.min(padded.length, from + LONGEST_GRAM); to++) {
      hash = Math.imul(hash ^ padded.charCodeAt(to), FNV_PRIME);
      if (to - from + 1 >= SHORTEST_GRAM) grams.push(hash);
    }
  }
  // The length of a record is worked out on the assumption that a word has each n-gram once.
  return [...new Set(grams)];
}

import { distance } from 'fastest-levenshtein';
import { fillers, formWords, qualifiers, synonyms } from './vocabulary.ts';

export type Name = Readonly<{
  text: string;
  words: readonly string[];
  /** The words run together, before synonyms were replaced. */
  spelt: string;
  initials: string;
}>;

export type NameMatch = Readonly<{
  kind:
    | 'same'
    | 'abbreviated'
    /** A word is spelt nearly alike, as those of different things also can be. */
    | 'near'
    /** One name has words that the other lacks. */
    | 'part'
    | 'unrelated';
  /** For a part: the other words only say what form the value has. */
  onlyForm?: boolean;
  evidence: string | null;
}>;

const standard = new Map(synonyms.flatMap((line) => line.map((phrase) => [phrase, line[0] ?? phrase] as const)));
const synonymPattern = new RegExp(
  `(?<!\\S)(${[...standard.keys()].sort((a, b) => b.length - a.length).join('|')})(?!\\S)`,
  'g',
);

export function parseName(text: string): Name {
  const spaced = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1 $2')
    .replaceAll('%', ' percent ')
    .replaceAll('#', ' number ');
  const written = spaced.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? [];
  const words = written
    .join(' ')
    .replace(synonymPattern, (phrase) => standard.get(phrase) ?? phrase)
    .split(' ')
    .filter((word) => word !== '' && !fillers.has(word));
  return { text, words, spelt: written.join(''), initials: written.map((word) => word.charAt(0)).join('') };
}

const isNumber = (word: string): boolean => /^\p{N}/u.test(word);
const singular = (word: string): string => (word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : word);

/** A word cut short (`lat`), or with letters left out and no vowel after its first (`qty`). */
function abbreviates(short: string, long: string): boolean {
  if (long.length < short.length + 2 || short.length < 2) return false;
  // A longer start is as likely a word of its own: `state` in `statement`.
  if (short.length >= 3 && long.startsWith(short)) return short.length <= 4;
  if (/[aeiou]/.test(short.slice(1))) return false;
  let at = 0;
  for (const letter of long) if (letter === short[at]) at += 1;
  return at === short.length && (short.length > 2 || long.length <= 4);
}

function isNear(a: string, b: string): boolean {
  const shortest = Math.min(a.length, b.length);
  if (shortest < 5) return false;
  // The two ends of a relation: employer and employee, payer and payee.
  if (a.endsWith('ee') !== b.endsWith('ee')) return false;
  if (a.startsWith(b) || b.startsWith(a)) return true;
  const gap = distance(a, b);
  // One letter for another makes a new word of a short one: `price` and `prize`.
  if (gap !== 2) return gap === 1 && (a.length !== b.length || shortest > 6);
  const letters = (word: string): string => Array.from(word).sort().join('');
  return letters(a) === letters(b) || (shortest > 6 && a.slice(0, 6) === b.slice(0, 6));
}

const wordTests: readonly (readonly [NameMatch['kind'], (a: string, b: string) => boolean])[] = [
  ['same', (a, b) => a === b || (a[0] === b[0] && singular(a) === singular(b))],
  ['abbreviated', (a, b) => a[0] === b[0] && !isNumber(a) && (abbreviates(a, b) || abbreviates(b, a))],
  ['near', (a, b) => a[0] === b[0] && !isNumber(a) && isNear(a, b)],
];

/** Null when the names tell the attributes apart, whatever their values: `billing_city` and `shipping_city`. */
export function compareNames(a: Name, b: Name): NameMatch | null {
  if (a.words.length === 0 || b.words.length === 0) return null;
  let [left, right] = [a.words, b.words];
  let weakest: NameMatch['kind'] = 'unrelated';
  const reasons: string[] = [];
  for (const [kind, test] of wordTests) {
    left = left.filter((word) => {
      const place = right.findIndex((other) => test(word, other));
      const other = right[place];
      if (other === undefined) return true;
      right = right.toSpliced(place, 1);
      weakest = kind;
      const [short, long] = word.length < other.length ? [word, other] : [other, word];
      if (kind === 'abbreviated') reasons.push(`"${short}" is short for "${long}"`);
      if (kind === 'near') reasons.push(`"${word}" and "${other}" are spelt nearly alike`);
      return false;
    });
  }
  const rest = [...left, ...right];
  if (rest.length === 0) {
    // Word order is meaning in `usd_to_eur` and `price_per_unit`.
    const isReordered = a.words.some((word, place) => b.words.includes(word) && b.words[place] !== word);
    if (isReordered && a.words.some((word) => ['to', 'per', 'by', 'from'].includes(word) || isNumber(word)))
      return null;
    return { kind: weakest, evidence: reasons.join(', and ') || 'The names mean the same' };
  }
  for (const [short, long] of [
    [a, b],
    [b, a],
  ] as const) {
    if (short.spelt.length >= 3 && short.spelt === long.initials)
      return { kind: 'abbreviated', evidence: `"${short.text}" is the initials of "${long.text}"` };
  }
  if (weakest === 'unrelated') {
    return rest.some((word) => qualifiers.has(word)) && !isPlaceholder(a) && !isPlaceholder(b)
      ? null
      : { kind: weakest, evidence: null };
  }
  if ((left.length > 0 && right.length > 0) || weakest === 'near') return null;
  if (rest.some((word) => qualifiers.has(word) || isNumber(word))) return null;
  const [short, long] = left.length === 0 ? [a, b] : [b, a];
  return {
    kind: 'part',
    onlyForm: rest.every((word) => formWords.has(word)),
    evidence: `"${short.text}" is part of "${long.text}"`,
  };
}

/** A name that a program made up for a column that had none. */
function isPlaceholder({ spelt }: Name): boolean {
  return /^(col|column|field|var|unnamed|[a-z])\d+$/.test(spelt);
}

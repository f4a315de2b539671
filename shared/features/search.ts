import { z } from 'zod';
import type { Level } from './privacy.ts';

export const MAX_SEARCH_LENGTH = 1_000;

export const searchRequest = z.object({
  text: z.string().max(MAX_SEARCH_LENGTH),
  /** The datasets to look in; by default all. */
  within: z.array(z.string()).optional(),
  /** The most attributes to list for each dataset. */
  attributeLimit: z.int().min(0).optional(),
  /** Also lists the attributes that match only through their dataset's name or `key=value`. */
  everyAttribute: z.boolean().optional(),
});
export type SearchRequest = z.infer<typeof searchRequest>;

export type FoundAttribute = Readonly<{ name: string; level: Level; description: string | null }>;

export type FoundDataset = Readonly<{
  name: string;
  level: Level;
  description: string | null;
  /** Whether it matches without the help of its attributes. */
  matchesItself: boolean;
  attributes: readonly FoundAttribute[];
  /** With those beyond the limit. */
  attributeCount: number;
}>;

/** For each of a key's commonest values, how many of the datasets that were found have it. */
export type Facet = Readonly<{ key: string; values: readonly Readonly<{ value: string; count: number }>[] }>;

/** The best matches come first. */
export type SearchResult = Readonly<{ datasets: readonly FoundDataset[]; facets: readonly Facet[] }>;

/** The keys that a search knows besides those of properties and `privacy`. */
export const TAG_KEY = 'tag';
export const TYPE_KEY = 'data_type';

/** A word or a quoted phrase, or with `value` a key and its whole value. An empty value stands for any. */
export type Term = Readonly<{ text: string; isQuoted: boolean; value?: string; typed: string }>;

const QUOTED = '"(?:[^"]|"")*"?';
const TERM = new RegExp(`(${QUOTED}|[^\\s="]+)(?:\\s*=\\s*(${QUOTED}|\\S*))?`, 'g');

const unquoted = (text: string): string =>
  text.startsWith('"') ? text.slice(1).replace(/"$/, '').replaceAll('""', '"') : text;

export function parseSearch(search: string): Term[] {
  return Array.from(search.matchAll(TERM), ([typed, first = '', second]) => ({
    typed,
    text: unquoted(first),
    isQuoted: first.startsWith('"'),
    value: second === undefined ? undefined : unquoted(second),
  }));
}

/** How keys and whole values are compared. */
export function caseless(text: string): string {
  return text.normalize().toLowerCase();
}

function isPair({ text, value }: Term, key: string, wanted: string): boolean {
  return value !== undefined && caseless(text) === caseless(key) && caseless(value) === caseless(wanted);
}

export function hasPair(search: string, key: string, value: string): boolean {
  return parseSearch(search).some((term) => isPair(term, key, value));
}

/** The search with `key=value` added, or removed if it is there. */
export function togglePair(search: string, key: string, value: string): string {
  const quote = (text: string): string => (/[\s="]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const others = parseSearch(search).flatMap((term) => (isPair(term, key, value) ? [] : term.typed));
  // In front, since an unfinished term at the end would swallow it.
  return (hasPair(search, key, value) ? others : [`${quote(key)}=${quote(value)}`, ...others]).join(' ');
}

const IS_ASCII = /^[ -~]*$/;
/** Symbols, and the characters of scripts that have no spaces, are each a word. */
const SINGLE = /[\p{Sc}%\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** The text's words, without case or accents, with one space before, between and after them. */
function spaced(text: string): string {
  if (IS_ASCII.test(text)) return ` ${text.toLowerCase().replace(/[$%]/g, ' $& ')} `.replace(/[^a-z\d$%]+/g, ' ');
  const plain = text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '');
  return ` ${plain.replace(SINGLE, ' $& ')} `.replace(/[^\p{L}\p{M}\p{N}\p{Sc}%]+/gu, ' ');
}

/** What words are looked for in. `OrderDate2` is there both as one word and as three. */
export function wordsOf(text: string): string {
  const split = text.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-zA-Z])(?=\d)/g, ' ');
  return split === text ? `${spaced(text)}|` : `${spaced(text)}|${spaced(split)}|`;
}

/**
 * The texts to look for in `wordsOf`, of which the first that occurs anywhere is used. So `US` does not find `users`
 * where there is a `US`, and `code` finds `postcode` only where no word starts with it. None if the term has no word.
 */
export function needlesOf({ text, isQuoted }: Pick<Term, 'text' | 'isQuoted'>): string[] {
  const whole = spaced(text);
  const inner = whole.trim();
  if (inner === '') return [];
  if (isQuoted) return [whole];
  return inner.length <= 2 ? [whole, ` ${inner}`] : [` ${inner}`, inner];
}

/** Those of the items whose labels have every word of the search. */
export function filterByWords<Item>(items: readonly Item[], search: string, labelOf: (item: Item) => string): Item[] {
  const words = items.map((item) => wordsOf(labelOf(item)));
  const needles = parseSearch(search).flatMap((term) => {
    const ways = needlesOf({ ...term, text: term.typed });
    return ways.find((needle) => words.some((own) => own.includes(needle))) ?? ways[0] ?? [];
  });
  return items.filter((_, index) => needles.every((needle) => words[index]?.includes(needle)));
}

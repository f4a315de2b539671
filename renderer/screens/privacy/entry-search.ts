import { isPrivacyKey } from '#shared/features/privacy.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import type { Entry } from './entries.ts';

type Searched = Pick<Entry, 'dataset' | 'attribute' | 'level' | 'properties' | 'inherited'>;

const TERM = /("[^"]*"?|[^\s="]+)(?:\s*(=)\s*("[^"]*"?|\S*))?/g;

function unquoted(text: string): string {
  return text.replace(/^"|"$/g, '');
}

/**
 * Every term must hold. A word is looked for in names and property values. `key=value` takes the whole value, `key=`
 * any, and `privacy=` goes by the level that applies, tagged or not. Quotes keep spaces; letter case does not matter.
 */
export function matcherOf(search: string): (entry: Searched) => boolean {
  const tests = Array.from(search.toLowerCase().matchAll(TERM), ([, first = '', equals, second = '']) =>
    equals ? hasProperty(unquoted(first), unquoted(second)) : hasWord(unquoted(first)),
  );
  return (entry) => tests.every((test) => test(entry));
}

function hasWord(word: string): (entry: Searched) => boolean {
  const holds = (text: string | null): boolean => text?.toLowerCase().includes(word) ?? false;
  return ({ dataset, attribute, properties }) =>
    holds(attribute) || holds(dataset) || properties.some(({ value }) => holds(value));
}

function hasProperty(key: string, value: string): (entry: Searched) => boolean {
  const fits = (text: string): boolean => value === '' || text.toLowerCase() === value;
  if (isPrivacyKey(key)) return ({ level }) => fits(level);
  const hasKey = (property: KeyAndValue): boolean => property.key.toLowerCase() === key;
  return ({ properties, inherited }) =>
    (properties.some(hasKey) ? properties : inherited).some((property) => hasKey(property) && fits(property.value));
}

import { PRIVACY_KEY } from '#shared/features/privacy.ts';
import { needlesOf, parseSearch, TAG_KEY, TYPE_KEY, wordsOf } from '#shared/features/search.ts';
import type { Facet, FoundDataset, SearchRequest, SearchResult, Term } from '#shared/features/search.ts';
import { groupBy } from '#shared/group-by.ts';
import { pairText, type DatasetEntry, type Entry } from './search-index.ts';

const MAX_FACET_VALUES = 20;
const FIRST_FACETS = [PRIVACY_KEY, TAG_KEY, 'owner'];

/** A term as a substring of an entry. `key` is what any pair of that key starts with. */
type Test = Readonly<{ part: 'words' | 'pairs'; needle: string; key?: string }>;

/** Finds the datasets in which every term holds, of the dataset itself or of one of its attributes. */
export function search(index: readonly DatasetEntry[], request: SearchRequest): SearchResult {
  const { text, attributeLimit, everyAttribute = false } = request;
  const within = request.within && new Set(request.within);
  const candidates = index.filter(({ shown }) => within?.has(shown.name) ?? true);
  const tests = testsOf(parseSearch(text), candidates);
  const matching = candidates.filter(({ all }) => tests.every(({ part, needle }) => all[part].includes(needle)));
  const exact = wordsOf(text).split('|', 1)[0] ?? '';
  const found = matching.map((entry) => {
    const attributes = matchingAttributes(entry, tests, everyAttribute);
    const dataset: FoundDataset = {
      ...entry.shown,
      matchesItself: tests.every((test) => holds(entry, test)),
      attributes: attributes.slice(0, attributeLimit).map(({ shown }) => shown),
      attributeCount: attributes.length,
    };
    const isNamedSo = ({ nameWords }: Entry): boolean => nameWords.startsWith(`${exact}|`);
    const merits = [
      isNamedSo(entry),
      tests.every(({ needle }) => entry.nameWords.includes(needle)),
      attributes.some(isNamedSo),
      dataset.matchesItself,
      true,
    ];
    return { dataset, rank: merits.indexOf(true) };
  });
  return { datasets: found.sort((a, b) => a.rank - b.rank).map(({ dataset }) => dataset), facets: facetsOf(matching) };
}

function testsOf(terms: readonly Term[], index: readonly DatasetEntry[]): Test[] {
  const occurs = ({ part, needle }: Test): boolean => index.some(({ all }) => all[part].includes(needle));
  const pair = (key: string, value: string): Test => ({
    part: 'pairs',
    needle: pairText(key, value),
    key: pairText(key, ''),
  });
  const [term, ...rest] = terms;
  if (term === undefined) return [];
  if (term.value !== undefined) return [pair(term.text, term.value), ...testsOf(rest, index)];
  // A key followed by one of its values, as in `country US`, means that pair.
  const [next, ...later] = rest;
  const implied = next && next.value === undefined && next.text !== '' ? pair(term.text, next.text) : undefined;
  if (implied && occurs(implied)) return [implied, ...testsOf(later, index)];
  const ways = needlesOf(term).map((needle): Test => ({ part: 'words', needle }));
  const test = ways.slice(0, -1).find(occurs) ?? ways.at(-1);
  return [...(test ? [test] : []), ...testsOf(rest, index)];
}

function holds(entry: Entry, { part, needle }: Test): boolean {
  return entry[part].includes(needle);
}

/** Those for which every term holds, with the dataset's help. Failing that, those that supply a term which it lacks. */
function matchingAttributes(dataset: DatasetEntry, tests: readonly Test[], everyAttribute: boolean): Entry[] {
  // One word in a dataset's description must not offer all its attributes for tagging.
  const helper = everyAttribute ? { ...dataset, words: dataset.nameWords } : dataset;
  const ofDataset = tests.map((test) => holds(helper, test));
  // An attribute's own value for a key hides its dataset's.
  const holdsThrough = (attribute: Entry, { key }: Test, index: number): boolean =>
    ofDataset[index] === true && (key === undefined || !attribute.pairs.includes(key));
  const whole = dataset.attributes.filter(
    (attribute) =>
      (everyAttribute || tests.some((test) => holds(attribute, test))) &&
      tests.every((test, index) => holds(attribute, test) || holdsThrough(attribute, test, index)),
  );
  if (whole.length > 0 || everyAttribute) return whole;
  const lacking = tests.filter((_, index) => !ofDataset[index]);
  return dataset.attributes.filter((attribute) => lacking.some((test) => holds(attribute, test)));
}

/** The best-known keys come first, then those that most datasets have. */
function facetsOf(datasets: readonly DatasetEntry[]): Facet[] {
  const counts = new Map<string, { key: string; value: string; count: number }>();
  for (const { facets } of datasets) {
    for (const [pair, { key, value }] of facets) {
      const known = counts.get(pair);
      if (known) known.count += 1;
      else counts.set(pair, { key, value, count: 1 });
    }
  }
  const placeOf = (key: string): number =>
    FIRST_FACETS.includes(key) ? FIRST_FACETS.indexOf(key) : FIRST_FACETS.length + Number(key === TYPE_KEY);
  const commonest = [...counts.values()].sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1));
  return [...groupBy(commonest, ({ key }) => key.toLowerCase())]
    .sort(([a], [b]) => placeOf(a) - placeOf(b))
    .map(([key, values]) => ({
      key: values[0]?.key ?? key,
      values: values.slice(0, MAX_FACET_VALUES).map(({ value, count }) => ({ value, count })),
    }));
}

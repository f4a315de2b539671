import { typeName } from '#shared/data-type.ts';
import { sourceOf } from '#shared/dataset-source.ts';
import { PRIVACY_KEY } from '#shared/features/privacy.ts';
import { knownProperty, type KeyAndValue } from '#shared/features/property-keys.ts';
import { caseless, TAG_KEY, TYPE_KEY, wordsOf, type FoundAttribute } from '#shared/features/search.ts';
import type { User } from '#shared/features/users.ts';
import { groupBy } from '#shared/group-by.ts';
import { summarizeDataset } from '#main/features/datasets/describe.ts';
import { eachDataset } from '#main/features/datasets/each-dataset.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { privateNames, standInsOf } from '#main/privacy/private-names.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import { inheritedProperties } from '#main/store/tables/inherited-properties.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** A longer value is prose, and no use as a facet. */
const MAX_FACET_LENGTH = 60;

/** A dataset or an attribute, as text in which each term of a search is one substring. */
export type Entry = Readonly<{
  shown: FoundAttribute;
  nameWords: string;
  /** Of its name, description, tags and properties. */
  words: string;
  /** Each key and whole value, as `pairText` writes it. */
  pairs: string;
}>;

export type DatasetEntry = Entry &
  Readonly<{
    attributes: readonly Entry[];
    /** Its own and its attributes', so that most datasets are ruled out by one look. */
    all: Pick<Entry, 'words' | 'pairs'>;
    /** By `pairText`. */
    facets: ReadonlyMap<string, KeyAndValue>;
  }>;

/** With an empty value, the start that all pairs of that key share. */
export function pairText(key: string, value: string): string {
  return `\0${caseless(key)}\x01${value === '' ? '' : `${caseless(value)}\0`}`;
}

/** Kept until the catalog changes. It is built a few datasets at a time, so that other work goes on meanwhile. */
export async function searchIndex(workspace: Workspace, user: User): Promise<readonly DatasetEntry[]> {
  const { entries } = await workspace.read((catalog) =>
    catalog.memo(`search index ${user.clearance}`, () => {
      const texts = new Texts();
      return { entries: eachDataset(workspace, (current, dataset) => datasetEntry(current, dataset, user, texts)) };
    }),
  );
  return entries;
}

type PropertyText = KeyAndValue & Readonly<{ words: string; pair: string; isFacet: boolean }>;

/** Most names and properties recur from dataset to dataset, so each is prepared once. */
class Texts {
  readonly #words = new Map<string, string>();
  readonly #properties = new Map<string, Map<string, PropertyText>>();

  words(text: string): string {
    let words = this.#words.get(text);
    if (words === undefined) this.#words.set(text, (words = wordsOf(text)));
    return words;
  }

  property(key: string, value: string): PropertyText {
    const values = this.#properties.get(key) ?? new Map<string, PropertyText>();
    let text = values.get(value);
    if (text === undefined) {
      const isProse = key.toLowerCase() === 'description';
      const named = isProse || key === TAG_KEY ? '' : this.words(key);
      const words = key === PRIVACY_KEY || key === TYPE_KEY ? '' : named + wordsOf(value);
      text = { key, value, words, pair: pairText(key, value), isFacet: !isProse && value.length <= MAX_FACET_LENGTH };
      this.#properties.set(key, values.set(value, text));
    }
    return text;
  }
}

function datasetEntry(catalog: Catalog, dataset: Dataset, user: User, texts: Texts): DatasetEntry {
  const summary = summarizeDataset(catalog, dataset);
  const levels = levelsOf(catalog).ofEach(dataset.id, dataset.attributes, dataset.writeIndex);
  const own = attributeProperties(catalog, dataset.id);
  const inherited = groupBy(inheritedProperties(catalog, dataset), ({ attribute }) => attribute);
  // A private name is not in the index at all, so not even a right guess at it finds anything.
  const standIns = standInsOf(privateNames(catalog, user), dataset.name);
  const facets = new Map<string, KeyAndValue>();

  const entryOf = (name: string, level: FoundAttribute['level'], properties: KeyAndValue[], more = ''): Entry => {
    const nameWords = texts.words(name);
    let [words, pairs] = [nameWords + more, ''];
    for (const { key, value } of [{ key: PRIVACY_KEY, value: level }, ...properties]) {
      const text = texts.property(key, value);
      words += text.words;
      pairs += text.pair;
      if (text.isFacet) facets.set(text.pair, text);
    }
    const description = knownProperty(properties, 'description')?.value ?? null;
    return { shown: { name, level, description }, nameWords, words, pairs };
  };

  const attributes = dataset.attributes.map(({ id, name, type }, index) =>
    entryOf(standIns.get(name) ?? name, levels[index] ?? 'Unclassified', [
      ...(own.get(id) ?? []),
      ...(inherited.get(name) ?? []),
      { key: TYPE_KEY, value: typeName(type) },
    ]),
  );
  const entry = entryOf(
    dataset.name,
    summary.privacy,
    [
      ...summary.properties.filter(({ key }) => key !== PRIVACY_KEY),
      ...summary.tags.map((value) => ({ key: TAG_KEY, value })),
    ],
    texts.words(sourceOf(summary)?.name ?? ''),
  );
  const joined = (part: 'words' | 'pairs'): string => [entry, ...attributes].map((one) => one[part]).join('');
  return { ...entry, attributes, all: { words: joined('words'), pairs: joined('pairs') }, facets };
}

/** As one JSON text, since sql.js takes several times as long to hand over the rows. */
function attributeProperties(catalog: Catalog, dataset: number): Map<number, KeyAndValue[]> {
  const row = catalog.first<{ json: string }>(
    `SELECT json_group_array(json_object('id', attribute_id, 'key', key, 'value', value)) AS json
     FROM properties WHERE dataset_id = ? AND attribute_id IS NOT NULL AND key <> ?`,
    dataset,
    PRIVACY_KEY,
  );
  return groupBy(JSON.parse(row?.json ?? '[]') as (KeyAndValue & { id: number })[], ({ id }) => id);
}

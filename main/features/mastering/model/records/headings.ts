import { parseName } from '#main/features/attribute-names/compare-names.ts';

/** What a column's heading suggests that it holds, from the likeliest to name the entity to the least likely. */
export const HEADINGS = ['name', 'title', 'unknown', 'detail'] as const;
export type Heading = (typeof HEADINGS)[number];

const wordsIn = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Official codes, which identify an entity and not just a row. */
const PUBLIC_CODES = wordsIn('postal fips iso iata icao isbn issn doi ean upc gtin isin iban vin');
/** Details that different entities share. A `street_name` is one of these, and not a name. */
const DETAILS = wordsIn(`address addr street postal suburb city district county state province region country
  category type brand description note notes comment comments file`);
const NAMES = wordsIn('given nom prenom nombre apellido nome cognome sobrenome naam navn namn');
const TITLES = wordsIn('title titel titre titulo company business customer supplier product');

export function readHeading(attribute: string): Heading {
  const { words } = parseName(attribute);
  if (words.some((word) => DETAILS.has(word))) return 'detail';
  if (words.some((word) => word.endsWith('name') || NAMES.has(word))) return 'name';
  return words.some((word) => TITLES.has(word)) ? 'title' : 'unknown';
}

/** By its values alone, a table of postal codes and their towns is just like one of accounts and their customers. */
export function isPublicCode(attribute: string): boolean {
  return parseName(attribute).words.some((word) => PUBLIC_CODES.has(word));
}

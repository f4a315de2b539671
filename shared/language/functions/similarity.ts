import { arrayOf, types } from '../../data-type.ts';
import { joinArray, refusal, sql, sqlList, type Sql } from '../../sql.ts';
import { defineFunction, examples, wholeBetween, type Argument } from './define.ts';
import { ITEM, letting } from './row-set.ts';
import { withoutAccents } from './text.ts';

/** Time and memory grow with the product of the lengths, and the engine cannot be interrupted within a batch of rows. */
const MAX_COMPARED = 2_000;

/**
 * The engine compares bytes, so that é differs from e twice. Other texts are first rewritten with one byte for each
 * character that both have, and one for all those that only one has, which leaves every distance as it is.
 */
function byCharacter(measure: Sql, a: Argument, b: Argument): Sql {
  const isPlain = sql`strlen(${a.sql} || ${b.sql}) = length(${a.sql} || ${b.sql})`;
  const letters = (text: Argument): Sql => sql`string_split(${text.sql}, '')`;
  const recoded = letting('shared', sql`list_sort(list_intersect(${letters(a)}, ${letters(b)}))`, (shared) => {
    const rewrite = (text: Argument, own: number): Sql =>
      sql`CASE WHEN ${text.sql} = '' THEN '' ELSE array_to_string(list_transform(${letters(text)}, lambda ${ITEM}: chr(CAST(coalesce(list_position(${shared}, ${ITEM}) + 2, ${own}) AS INTEGER))), '') END`;
    return sql`${measure}(${sqlList([rewrite(a, 1), rewrite(b, 2)])})`;
  });
  const tooLong = refusal(
    `Texts of more than ${MAX_COMPARED.toLocaleString('en-US')} characters cannot be compared. Shorten them with substring.`,
  );
  const isTooLong = sql`length(${a.sql}) > ${MAX_COMPARED} OR length(${b.sql}) > ${MAX_COMPARED}`;
  return sql`CASE WHEN ${isTooLong} THEN ${tooLong} WHEN ${isPlain} THEN ${measure}(${a.sql}, ${b.sql}) WHEN NOT ${isPlain} THEN ${recoded} END`;
}

function folded(text: Sql, removed: string): Sql {
  return sql`regexp_replace(${withoutAccents(sql`lower(${text})`)}, ${removed}, '', 'g')`;
}

function words(text: Sql): Sql {
  return sql`regexp_extract_all(${folded(text, '[^\\pL\\pM\\pN\\pZ\\s]')}, '[\\pL\\pM\\pN]+')`;
}

function grams(text: Sql, size: number): Sql {
  return letting(
    'text',
    text,
    (whole) =>
      sql`list_transform(range(1, greatest(length(${whole}) - ${size - 2}, least(length(${whole}), 1) + 1)), lambda ${ITEM}: substring(${whole}, ${ITEM}, ${size}))`,
  );
}

const sizeFault = ({ size }: { size: Parameters<typeof wholeBetween>[0] }): string | undefined =>
  wholeBetween(size, 'The size', 1, 20);

export const similarityFunctions = [
  defineFunction({
    name: 'levenshtein',
    summary:
      'How many characters must be added, removed or changed to turn one text into the other. Each may have up to 2,000.',
    params: { a: 'string', b: 'string' },
    returns: types.integer,
    toSql: ({ a, b }) => sql`CAST(${byCharacter(sql`levenshtein`, a, b)} AS INTEGER)`,
    examples: examples({
      "levenshtein('kitten', 'sitting')": 3,
      "levenshtein('Łódź', 'Lodz')": 3,
      "levenshtein('é', '')": 1,
      "levenshtein(null, 'a')": null,
    }),
  }),
  defineFunction({
    name: 'damerau_levenshtein',
    summary: 'As levenshtein, but swapping two neighbours is one change.',
    params: { a: 'string', b: 'string' },
    returns: types.integer,
    toSql: ({ a, b }) => sql`CAST(${byCharacter(sql`damerau_levenshtein`, a, b)} AS INTEGER)`,
    examples: examples({ "damerau_levenshtein('café', 'caéf')": 1, "damerau_levenshtein(null, 'a')": null }),
  }),
  defineFunction({
    name: 'jaro_winkler',
    summary: 'How alike two texts of up to 2,000 characters are, from 0 to 1. A shared start counts most.',
    params: { a: 'string', b: 'string' },
    returns: types.double,
    // The engine gives 0 for two empty texts.
    toSql: ({ a, b }) =>
      sql`CASE WHEN ${a.sql} = ${b.sql} THEN 1 ELSE ${byCharacter(sql`jaro_winkler_similarity`, a, b)} END`,
    examples: examples({
      "round(jaro_winkler('MARTHA', 'MARHTA'), 3)": 0.961,
      "jaro_winkler('', '')": 1,
      "jaro_winkler(null, 'a')": null,
    }),
  }),
  defineFunction({
    name: 'jaccard',
    summary: 'The share of their different elements that two arrays have in common. Null if both are empty.',
    params: { a: 'array', b: 'array' },
    returns: types.double,
    toSql: ({ a, b }) =>
      sql`(len(list_intersect(list_distinct(${a.sql}), ${b.sql})) / nullif(len(list_distinct(list_concat(${a.sql}, ${b.sql}))), 0))`,
    examples: examples({
      "jaccard(tokens('Acme Tools Ltd'), tokens('ACME tools inc'))": 0.5,
      "jaccard(null, array('a'))": null,
    }),
  }),
  defineFunction({
    name: 'tokens',
    summary: 'The words of text, in lower case, without accents or punctuation.',
    params: { text: 'string' },
    returns: arrayOf(types.string),
    toSql: ({ text }) => words(text.sql),
    examples: examples({ "tokens('Café  N.Y.!')": ['cafe', 'ny'], 'tokens(null)': null }),
  }),
  defineFunction({
    name: 'ngrams',
    summary: 'Every run of some characters, two by default. Shorter text is its own only run.',
    params: { text: 'string', size: 'constant?' },
    fault: sizeFault,
    returns: arrayOf(types.string),
    toSql: ({ text, size }) =>
      sql`CASE WHEN ${text.sql} IS NOT NULL THEN ${grams(text.sql, Number(size?.literal ?? 2))} END`,
    examples: examples({
      "ngrams('oslo', 3)": ['osl', 'slo'],
      "ngrams('a')": ['a'],
      "ngrams('')": [],
      'ngrams(null)': null,
    }),
  }),
  defineFunction({
    name: 'fingerprint',
    summary: 'A key that spellings of one name share: its different tokens, sorted.',
    params: { text: 'string' },
    returns: types.string,
    toSql: ({ text }) => joinArray(sql`list_sort(list_distinct(${words(text.sql)}))`, ' '),
    examples: examples({ "fingerprint(' Müller,  Jörg ')": 'jorg muller', 'fingerprint(null)': null }),
  }),
  defineFunction({
    name: 'ngram_fingerprint',
    summary: 'A key that also ignores spaces: the different n-grams of the letters and digits, sorted.',
    params: { text: 'string', size: 'constant?' },
    fault: sizeFault,
    returns: types.string,
    toSql: ({ text, size }) =>
      sql`CASE WHEN ${text.sql} IS NOT NULL THEN array_to_string(list_sort(list_distinct(${grams(folded(text.sql, '[^\\pL\\pM\\pN]'), Number(size?.literal ?? 2))})), '') END`,
    examples: examples({
      "ngram_fingerprint('Pa ris')": 'arispari',
      "ngram_fingerprint('Paris', 1)": 'aiprs',
      'ngram_fingerprint(null)': null,
    }),
  }),
];

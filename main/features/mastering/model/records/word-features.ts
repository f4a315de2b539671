import { sql, type Sql } from '#shared/sql.ts';
import type { Field } from './choose-comparisons.ts';
import { numbered, type WorkFile, type StepRunner } from '../step-runner.ts';

/** Longer texts have enough words to do without pieces of words. */
const MAX_WORDS_FOR_TRIGRAMS = 16;
const BLOCKING_WORDS = 4;
/** A code in more records than this is a size or a standard, like 1080p, and not a model number. */
const MAX_RARE_CODE_RECORDS = 12;
const WEIGHT_SCALE = 10;
const NUMBER = '\\d+(?:\\.\\d+)?';
const GRADES = '\\b(?:ii|iii|iv|xs|xl|xxl|small|medium|large)\\b|\\b[a-z]$';

/** Each record's words and, in short texts, their three-letter pieces, which survive typos. A word starts with #. */
function terms(records: Sql, field: Field, index: number): Sql {
  const trigrams = sql`list_transform(range(length(word)), lambda i: substring(' ' || word || ' ', i + 1, 3))`;
  const pieces =
    field.words <= MAX_WORDS_FOR_TRIGRAMS ? sql`list_append(${trigrams}, '#' || word)` : sql`['#' || word]`;
  return sql`SELECT row, unnest(${pieces}) AS term
    FROM (SELECT row, unnest(string_split(${numbered('value', index)}, ' ')) AS word FROM ${records})`;
}

/** How often each term occurs. Those that occur once are left out. */
export function countTerms(shop: StepRunner, originals: Sql, field: Field, index: number): Promise<WorkFile> {
  return shop.save(
    `terms${index}`,
    sql`SELECT hash(term) AS id, count(*) AS uses FROM (${terms(originals, field, index)}) GROUP BY id HAVING uses > 1`,
  );
}

/** For each row: its TF-IDF vector, the rarest words that it shares with others, and its rarest code. */
export function wordFeatures(records: Sql, field: Field, index: number, counts: WorkFile, recordCount: number): Sql {
  // A term that no other record has is probably a typo, so it counts no more than one that two share.
  const weight = sql`CAST(least(255, ${WEIGHT_SCALE} * ln(1 + ${recordCount} / greatest(uses, 2))) AS INTEGER)`;
  // 16gb is an amount, and not a code.
  const isCode = sql`starts_with(term, '#') AND strlen(term) > 4 AND regexp_matches(term, '\\pL.*\\d|\\d{6}|\\d{4}\\pL')`;
  return sql`SELECT row, list(CAST(id >> 41 AS INTEGER) * 256 + weight) AS ${numbered('features', index)},
      sqrt(sum(weight * weight)) AS ${numbered('norm', index)},
      list_transform(min((uses << 32) + CAST(id >> 32 AS BIGINT), ${BLOCKING_WORDS}) FILTER (uses > 1 AND starts_with(term, '#')),
        lambda word: word & 4294967295) AS ${numbered('rare_words', index)},
      substring(max(lpad(CAST(strlen(term) AS VARCHAR), 3, '0') || term) FILTER (is_code), 5) AS ${numbered('rare_code', index)}
    FROM (
      SELECT row, term, id, coalesce(uses, 1) AS uses, ${weight} AS weight,
        CASE WHEN uses > ${MAX_RARE_CODE_RECORDS} THEN false ELSE ${isCode} END AS is_code
      FROM (SELECT DISTINCT row, term, hash(term) AS id FROM (${terms(records, field, index)})) LEFT JOIN ${counts.scan} USING (id))
    GROUP BY row`;
}

/** The parts of a text that tell variants apart. */
export function variantColumns(index: number): Sql[] {
  const value = numbered('value', index);
  return [
    sql`replace(${value}, ' ', '') AS ${numbered('joined', index)}`,
    sql`regexp_extract_all(${value}, ${`${NUMBER}|${GRADES}`}) AS ${numbered('numbers', index)}`,
    sql`regexp_extract_all(${value}, '\\b[a-z]+\\d\\w*') AS ${numbered('codes', index)}`,
    sql`list_transform(regexp_extract_all(${value}, ${`\\b${NUMBER} ?[a-z]{0,2}`}), lambda size: replace(size, ' ', ''))
      AS ${numbered('sizes', index)}`,
  ];
}

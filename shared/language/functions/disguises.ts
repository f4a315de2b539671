import { types } from '../../data-type.ts';
import { nullIf, sql, type Sql } from '../../sql.ts';
import { textOf } from '../../text-of.ts';
import { defineFunction, examples, type Argument } from './define.ts';
import { letting } from './row-set.ts';

/** The engine's macro for HMAC-SHA-256 under the workspace's key, in hexadecimal. So no query's text holds the key. */
export const KEYED_DIGEST = sql`keyed_digest`;
const PSEUDONYM_DIGITS = 32;

/** A number is spelt in one way whatever its type, since one file's 42 may be another's 42.0 or '42'. */
function plainText({ sql: value, type }: Argument): Sql {
  if (type.kind === 'decimal') return textOf(value, { ...type, padded: false });
  if (type.kind !== 'double') return textOf(value, type);
  const whole = sql`CAST(CAST(${value} AS HUGEINT) AS VARCHAR)`;
  return sql`CASE WHEN ${value} = trunc(${value}) AND abs(${value}) < 1e38 THEN ${whole} ELSE ${textOf(value, type)} END`;
}

// Pseudonyms are promised to stay the same in every release, since extracts of different years are joined on them.
const pseudonym = defineFunction({
  name: 'pseudonym',
  summary:
    'A code that is the same for equal values throughout the workspace, and unrelated for another purpose. It is made with a secret key, and is P4 until it is lowered. Null for empty text.',
  params: { value: 'scalar', purpose: 'string?' },
  returns: types.string,
  usesKey: true,
  toSql({ value, purpose }) {
    const name = purpose?.sql ?? sql`''`;
    // The length keeps the purpose 'a' with the value 'bc' apart from 'ab' with 'c'.
    const message = sql`CAST(strlen(${name}) AS VARCHAR) || ':' || ${name} || ${nullIf(plainText(value), '')}`;
    return sql`left(${KEYED_DIGEST}(${message}), ${PSEUDONYM_DIGITS})`;
  },
  examples: examples({
    "length(pseudonym('ann'))": PSEUDONYM_DIGITS,
    "pseudonym(42) == pseudonym('42')": true,
    "pseudonym(42, 'audit') == pseudonym(42)": false,
    'pseudonym(null)': null,
  }),
});

const mask = defineFunction({
  name: 'mask',
  summary: 'Puts * in the place of all but the last characters. Spaces and punctuation stay.',
  params: { text: 'string', keep_last: 'whole' },
  returns: types.string,
  toSql({ text, keep_last: kept }) {
    const hidden = sql`(length(${text.sql}) - CASE WHEN ${kept.sql} < 0 THEN 0 WHEN ${kept.sql} > length(${text.sql}) THEN length(${text.sql}) ELSE ${kept.sql} END)`;
    return sql`(regexp_replace(left(${text.sql}, ${hidden}), '[^\\s\\p{Z}\\p{P}]', '*', 'g') || substring(${text.sql}, ${hidden} + 1))`;
  },
  examples: examples({
    "mask('4111 1111', 4)": '**** 1111',
    "mask('Zoë-77', 0)": '***-**',
    "mask('77', 4)": '77',
    'mask(null, 4)': null,
    "mask('77', null)": null,
  }),
});

const postcodeDistrict = defineFunction({
  name: 'postcode_district',
  summary:
    'The first part of a British or Canadian postcode. Of any other, the first three characters, or two if it has fewer than five.',
  params: { postcode: 'string' },
  returns: types.string,
  toSql: ({ postcode }) =>
    letting(
      'code',
      sql`upper(regexp_replace(${postcode.sql}, '[^\\pL\\pN]', '', 'g'))`,
      (code) => sql`left(${code}, CASE WHEN regexp_full_match(${code}, '[A-Z]{1,2}\\d[A-Z\\d]?\\d[A-Z]{2}') THEN -3
        WHEN length(${code}) < 5 THEN 2 ELSE 3 END)`,
    ),
  examples: examples({
    "postcode_district('sw1a 1aa')": 'SW1A',
    "postcode_district('M11AE')": 'M1',
    "postcode_district('H2X 1Y4')": 'H2X',
    "postcode_district('02139-4307')": '021',
    'postcode_district(8001)': '80',
    'postcode_district(null)': null,
  }),
});

export const disguiseFunctions = [pseudonym, mask, postcodeDistrict];

import type { DataType } from '#shared/data-type.ts';
import type { ComparisonKind } from '#shared/features/matching.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';

/** Only the start of a longer value is compared. */
const MAX_CHARACTERS = 600;
const MAX_SHORT_CHARACTERS = 80;
/** Enough to tell phone numbers apart, and few enough to leave out country and trunk prefixes. */
const PHONE_DIGITS = 9;
const PLACEHOLDERS = ['', 'n a', 'null', 'none', 'unknown', 'nan'];
const DATE_FORMATS = [
  ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d', '%d/%m/%Y', '%m/%d/%Y', '%d-%m-%Y', '%m-%d-%Y', '%d.%m.%Y'],
  ['%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y'],
].flat();

/** Any value as text. A nested one is the text of its parts. */
export function rawText(value: Sql, type: DataType): Sql {
  return sql`nullif(trim(left(${flattened(value, type, 0)}, ${MAX_CHARACTERS})), '')`;
}

function flattened(value: Sql, type: DataType, depth: number): Sql {
  if (type.kind === 'record' && type.fields.length > 0) {
    const fields = type.fields.map((field) =>
      flattened(sql`struct_extract(${value}, ${field.name})`, field.type, depth),
    );
    return sql`concat_ws(' ', ${sqlList(fields)})`;
  }
  if (type.kind !== 'array') return sql`CAST(${value} AS VARCHAR)`;
  const item = sqlName(`item${depth}`);
  return sql`array_to_string(list_transform(${value}, lambda ${item}: ${flattened(item, type.element, depth + 1)}), ' ')`;
}

function withoutMarkup(text: Sql): Sql {
  const code = sql`TRY_CAST(regexp_replace(regexp_extract(piece, '^(x[0-9a-fA-F]+|\\d+);', 1), '^x', '0x') AS INTEGER)`;
  const decoded = sql`array_to_string(list_transform(string_split(${text}, '&#'), lambda piece:
    CASE WHEN ${code} BETWEEN 32 AND 55295 THEN chr(${code}) || substring(piece, strpos(piece, ';') + 1) ELSE piece END), '')`;
  const letters = sql`regexp_replace(${decoded}, '&([a-zA-Z]{1,2})(acute|grave|uml|circ|tilde|cedil|ring|slash|caron|lig);', '\\1', 'g')`;
  const plain = sql`regexp_replace(replace(${letters}, '&apos;', ''), '&[a-zA-Z]{2,6};|</?[a-z]{1,6} ?/?>', ' ', 'g')`;
  return sql`CASE WHEN contains(${text}, ';') OR contains(${text}, '<') THEN ${plain} ELSE ${text} END`;
}

/** Lower-case words without accents or punctuation, one space apart. A decimal point stays. */
function plainWords(text: Sql): Sql {
  const unmarked = withoutMarkup(text);
  const folded = sql`CASE WHEN strlen(${text}) = length(${text}) AND NOT contains(${text}, '&') THEN lower(${unmarked})
    ELSE replace(translate(strip_accents(lower(${unmarked})), 'øłđı’', 'oldi'), 'ß', 'ss') END`;
  const points = sql`regexp_replace(replace(${folded}, '''', ''), '(\\d(?:\\.\\d*[1-9])+)0*|(\\d)\\.0+\\b|\\.', '\\1\\2\t', 'g')`;
  return sql`trim(regexp_replace(${points}, '[^\\pL\\pN.]+', ' ', 'g'))`;
}

/** Eight digits, year first, or null. They need not be a real date, because a mistyped one still says much. */
export function dateDigits(text: Sql): Sql {
  const parsed = sql`try_strptime(${text}, [${sqlList(DATE_FORMATS)}])`;
  return sql`CASE WHEN regexp_matches(${text}, '^\\d{4}-\\d\\d-\\d\\d($|[ T])') THEN replace(left(${text}, 10), '-', '')
    WHEN regexp_matches(${text}, '^(1[6-9]|20)\\d{6}$') THEN ${text}
    WHEN regexp_matches(${text}, '\\d{4}') THEN strftime(${parsed}, '%Y%m%d') END`;
}

/** A number that may have a currency and thousands separators, or null. */
export function amount(text: Sql): Sql {
  const bare = sql`regexp_replace(${text}, '^[A-Z]{3} |[\\p{Sc} ]|(?i: (usd|eur|gbp))$|,(\\d{3})', '\\2', 'g')`;
  return sql`TRY_CAST(CASE WHEN regexp_matches(${text}, '\\d') THEN replace(${bare}, ',', '.') END AS DOUBLE)`;
}

export function isPhone(text: Sql): Sql {
  return sql`regexp_matches(${text}, '^[+(]*(\\d[ ()./-]{0,3}){7,15}((x|ext\\.?) ?\\d+)?$')`;
}

/** The text that a comparison of this kind works on, or null. */
export function cleanValue(text: Sql, kind: ComparisonKind, phones: boolean): Sql {
  const known = (words: Sql): Sql =>
    sql`list_filter([${words}], lambda said: said NOT IN (${sqlList(PLACEHOLDERS)}))[1]`;
  const words = known(plainWords(text));
  const joined = sql`left(replace(${words}, ' ', ''), ${MAX_SHORT_CHARACTERS})`;
  const digits = (from: Sql): Sql => sql`nullif(regexp_replace(${from}, '\\D+', '', 'g'), '')`;
  switch (kind) {
    case 'exact':
      return sql`regexp_replace(lower(${text}), '\\p{Cc}', ' ', 'g')`;
    case 'words':
      return words;
    case 'spelling':
      return joined;
    case 'code':
      return phones
        ? sql`right(${digits(sql`regexp_replace(${text}, '(x|ext).*', '')`)}, ${PHONE_DIGITS})`
        : sql`nullif(ltrim(replace(${joined}, '.', ''), '0'), '')`;
    case 'date':
      return sql`coalesce(${dateDigits(text)}, left(${digits(text)}, 8))`;
    case 'number':
      return sql`CAST(list_filter([${amount(text)}], lambda found: isfinite(found))[1] AS VARCHAR)`;
  }
}

/** Writes the records as compare/records.ts reads them. Sorting makes neighbours of records that are alike. */
export function cleanedLines(records: Sql, fields: readonly Readonly<{ text: Sql; value: (text: Sql) => Sql }>[]): Sql {
  const names = fields.map((_, place) => sqlName(`text${place}`));
  const values = fields.map(({ value }, place) => sql`coalesce(${value(names[place]!)}, '')`);
  return sql`SELECT row, source, concat_ws(${'\t'}, ${sqlList(values)}) AS line
    FROM (SELECT row, source, ${sqlList(fields.map(({ text }, place) => sql`${text} AS ${names[place]!}`))} FROM (${records}))
    ORDER BY line, row`;
}

import type { ClusterMethod } from '#shared/features/cleanup.ts';
import { types } from '#shared/data-type.ts';
import { findFunction } from '#shared/language/functions/index.ts';
import { noRows } from '#shared/language/functions/row-set.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';

const MAX_EDITS = 2;
/** Short values are near each other by chance: ON and MB are two edits apart, as are Oakville and Maxville. */
const LEAST_FOR_ONE_EDIT = 4;
const LEAST_FOR_MORE = 10;
const MAX_COMPARED_LENGTH = 200;
/** A block is compared if it has at most BLOCK_BUDGET / values members, or at most MIN_BLOCK. So the work is linear. */
const BLOCK_BUDGET = 1_000_000;
const MIN_BLOCK = 10;
const NEIGHBOURS = 2;

/** Adds to each `value` and `n` of a table the `key` that the values of one cluster share. */
export function keyedValues(values: Sql, method: ClusterMethod): Sql {
  if (method === 'edit-distance') return byEditDistance(values);
  // The codes A1A 1B1 and A1B 1A1 have the same pairs of characters, so those of a code must be in the same order.
  const code = sql`regexp_replace(${language('strip_accents', sql`lower(value)`)}, '[^\\pL\\pM\\pN]', '', 'g')`;
  const letters =
    method === 'fingerprint'
      ? language('fingerprint', sql`value`)
      : sql`CASE WHEN regexp_matches(value, '\\pN') THEN ${code} ELSE ${language('ngram_fingerprint', sql`value`)} END`;
  return sql`SELECT value, n, nullif(${letters}, '') || chr(10) || ${numbersAndSigns(sql`value`)} AS key FROM ${values}`;
}

const SIGN = String.raw`\p{Pd}\p{Sm}\p{Sc}%‰`;
/** A dash that joins two words or numbers is no minus, and a point after a letter is no decimal mark. */
const JOINER = String.raw`([\pL\pM\pN])(?:\p{Pd}|\s+\p{Pd}\s+)([\pL\pN])|(\pL)[.,]`;
/** Brackets around a whole amount make it negative. */
const NUMBER_OR_SIGN = String.raw`[.,]?\pN+(?:[.,]\pN+)*|[${SIGN}]|\)\s*$`;

/** What a text says in numbers and signs, in order. Values that differ in this are never spellings of one thing. */
function numbersAndSigns(text: Sql): Sql {
  // Matches cannot overlap, so a-b-c takes two passes.
  const apart = (joined: Sql): Sql => sql`regexp_replace(${joined}, ${JOINER}, '\\1\\3 \\2', 'g')`;
  const unbracketed = sql`regexp_replace(${text}, '(\\pL.*)\\)\\s*$', '\\1')`;
  return sql`CASE WHEN NOT regexp_matches(${text}, ${`[\\pN${SIGN}]`}) THEN ''
    WHEN TRY_CAST(${text} AS DOUBLE) IS NOT NULL THEN lower(trim(${text}))
    ELSE array_to_string(regexp_extract_all(${apart(apart(unbracketed))}, ${NUMBER_OR_SIGN}), ' ') END`;
}

/** The script function's own SQL, so that clusters and scripts agree. */
function language(name: string, ...texts: Sql[]): Sql {
  const implementation = findFunction(name)?.implementation;
  if (!implementation) throw new Error(`There is no function ${name}.`);
  const args = texts.map((text) => ({ sql: text, type: types.string }));
  return implementation.toSql(args, implementation.returns(args), noRows);
}

/**
 * Cut a text into MAX_EDITS + 1 pieces, and a text within MAX_EDITS of it holds one of them unchanged, in nearly the
 * same place. These are the places to look, in a text that is longer by `extra` characters.
 */
function probes(): Sql {
  const rows: Sql[] = [];
  for (let extra = 0; extra <= MAX_EDITS; extra += 1) {
    for (let piece = 0; piece <= MAX_EDITS; piece += 1) {
      for (let shift = -piece; shift <= piece; shift += 1) {
        if (Math.abs(extra - shift) <= MAX_EDITS - piece) rows.push(sql`(${extra}, ${piece}, ${shift})`);
      }
    }
  }
  return sql`(VALUES ${sqlList(rows)}) AS probes(extra, piece, shift)`;
}

function blockOf(size: Sql, shift: Sql): Sql {
  const start = (piece: Sql): Sql => sql`(${piece} * ${size} // ${MAX_EDITS + 1})`;
  const [from, to] = [start(sql`piece`), start(sql`(piece + 1)`)];
  return sql`hash(digits, CAST(${size} AS BIGINT), CAST(piece AS BIGINT), substring(text, ${from} + ${shift} + 1, ${to} - ${from}))`;
}

/** Neighbours in sorted order catch most of what lay in blocks that were too large. */
function neighbours(order: Sql): Sql {
  const next = Array.from({ length: NEIGHBOURS }, (_, index) => sql`lead(id, ${index + 1}) OVER sorted`);
  return sql`SELECT id, unnest(next) FROM (
    SELECT id, [${sqlList(next)}] AS next FROM texts WINDOW sorted AS (ORDER BY digits, ${order}, id))`;
}

/**
 * Each text joins the most frequent near one that has joined no other, so that no chain of small steps links values
 * that are far apart. Texts with different numbers or signs, such as Ward 1 and Ward 2, are never near.
 */
function byEditDistance(values: Sql): Sql {
  const folded = language('squish', language('strip_accents', sql`lower(value)`));
  const pair = [sql`a.text`, sql`b.text`];
  const allowed = sql`CASE WHEN least(a.size, b.size) >= ${LEAST_FOR_MORE} THEN ${MAX_EDITS} ELSE 1 END`;
  return sql`WITH folded AS MATERIALIZED (SELECT value, n, ${folded} AS text FROM ${values}),
    texts AS MATERIALIZED (
      SELECT text, length(text) AS size, ${numbersAndSigns(sql`text`)} AS digits,
        row_number() OVER (ORDER BY sum(n) DESC, text) AS id
      FROM folded WHERE length(text) BETWEEN ${LEAST_FOR_ONE_EDIT} AND ${MAX_COMPARED_LENGTH} GROUP BY text),
    pieces AS MATERIALIZED (
      SELECT id, ${blockOf(sql`size`, sql`0`)} AS block FROM texts, range(${MAX_EDITS + 1}) AS numbers(piece)),
    small AS (
      SELECT block FROM pieces GROUP BY block
      HAVING count(*) <= (SELECT greatest(${MIN_BLOCK}, ${BLOCK_BUDGET} // (count(*) + 1)) FROM texts)),
    candidates(one, other) AS (
      SELECT wanted.id, held.id
      FROM (SELECT id, ${blockOf(sql`(size - extra)`, sql`shift`)} AS block FROM texts, ${probes()}) AS wanted
        JOIN (FROM pieces SEMI JOIN small USING (block)) AS held USING (block)
      UNION ALL ${neighbours(sql`text`)} UNION ALL ${neighbours(sql`reverse(text)`)}),
    near AS MATERIALIZED (
      SELECT common, rare
      FROM (SELECT DISTINCT least(one, other) AS common, greatest(one, other) AS rare FROM candidates WHERE one <> other)
        JOIN texts AS a ON a.id = common JOIN texts AS b ON b.id = rare
      WHERE CASE WHEN a.digits <> b.digits OR abs(a.size - b.size) > ${MAX_EDITS} THEN false
        WHEN ${language('levenshtein', ...pair)} > ${MAX_EDITS} THEN false
        ELSE ${language('damerau_levenshtein', ...pair)} <= ${allowed} END),
    joined AS (
      SELECT a.text AS text, arg_min(b.text, common) AS centre
      FROM near JOIN texts AS a ON a.id = rare JOIN texts AS b ON b.id = common
      WHERE common NOT IN (SELECT rare FROM near) GROUP BY a.text)
    SELECT value, n, coalesce(centre, text) AS key FROM folded LEFT JOIN joined USING (text)`;
}

import { sql, type Sql } from '../../sql.ts';
import { ownName } from '../plan.ts';
import type { Argument } from './define.ts';
import { ITEM } from './row-set.ts';
import { BRACKETS, WORD } from './unicode-classes.ts';

// RE2's \b knows only ASCII, so it finds the word "St" in "Stéphane", and RE2 has no look-around to write another with.
// So other text gets marks between its characters that say where its words end, and the pattern is rewritten to read them.

/** Code points that Unicode keeps for a program's own use. */
const [BOUNDARY, INSIDE, NEXT] = ['\uFDD0', '\uFDD1', '\uFDD2'];
/** A place is marked twice, as one match may end where the next one starts. `NEXT` keeps `.` from matching a mark. */
const [AT_BOUNDARY, NOT_AT_BOUNDARY] = [BOUNDARY + BOUNDARY + NEXT, INSIDE + INSIDE + NEXT];
const REST_OF_PLACE = `[${BOUNDARY}${INSIDE}]*${NEXT}`;

/** What matches no character: the parts of a group, a count, and the start of the text. */
const SYNTAX = String.raw`\(\?[^:)>]*[:)>]|\{\d+(?:,\d*)?\}|[()|*+?^]|\\A`;
const PIECE = String.raw`(?s)\\Q.*?(?:\\E|$)|\\[pPx]\{.*?\}|\\[pP].|\\x..|\\[0-7]{1,3}|${SYNTAX}|\\.|${BRACKETS}|.`;

/** Marks the edges of words, and then the places left. Patterns with groups would take many times as long. */
function markedText(text: Sql): Sql {
  const edged = sql`regexp_replace(${text}, ${`[${WORD}]+`}, ${`${BOUNDARY}\\0${BOUNDARY}`}, 'g')`;
  const everyPlace = sql`${NOT_AT_BOUNDARY} || regexp_replace(${edged}, '(?s).', ${`\\0${NOT_AT_BOUNDARY}`}, 'g')`;
  return sql`replace(${everyPlace}, ${NOT_AT_BOUNDARY + BOUNDARY + NOT_AT_BOUNDARY}, ${AT_BOUNDARY})`;
}

function unmarked(text: Sql): Sql {
  return [BOUNDARY, INSIDE, NEXT].reduce((rest, mark) => sql`replace(${rest}, ${mark}, '')`, text);
}

function markedPattern(pattern: Sql): Sql {
  const [piece, place] = [ownName('piece'), ownName('place')];
  // Taking the last mark keeps a pattern that is only a boundary from matching twice there.
  const mark = (own: string): Sql => sql`CASE WHEN ${place} = 1 THEN ${`${own}?`} ELSE '' END || ${own}`;
  const quoted = sql`regexp_replace(regexp_replace(${piece}, '^\\\\Q|\\\\E$', '', 'g'), '(?s).', ${`(?:${REST_OF_PLACE}\\\\Q\\0\\\\E)`}, 'g')`;
  const rewritten = sql`CASE WHEN ${piece} = '\\b' THEN ${mark(BOUNDARY)} WHEN ${piece} = '\\B' THEN ${mark(INSIDE)}
    WHEN ${piece} IN ('$', '\\z') THEN ${`(?:(?:${REST_OF_PLACE})?`} || ${piece} || ')'
    WHEN regexp_full_match(${piece}, ${SYNTAX}) THEN ${piece}
    WHEN starts_with(${piece}, '\\Q') THEN ${quoted}
    ELSE ${`(?:${REST_OF_PLACE}`} || ${piece} || ')' END`;
  return sql`array_to_string(list_transform(regexp_extract_all(${pattern}, ${PIECE}), lambda ${piece}, ${place}: ${rewritten}), '')`;
}

type Search = Readonly<{
  pattern: Sql;
  text: Sql;
  /** For a pattern that must match all of the text. */
  wholePattern: Sql;
  /** For the pieces of the text that the search gives. */
  unmarked: (piece: Sql) => Sql;
  eachUnmarked: (pieces: Sql) => Sql;
}>;

/** Runs a search so that `\b` and `\B` agree with `\w`. */
export function searching(pattern: Argument, text: Argument, toSql: (search: Search) => Sql): Sql {
  const same = (value: Sql): Sql => value;
  const plain = toSql({
    pattern: pattern.sql,
    wholePattern: pattern.sql,
    text: text.sql,
    unmarked: same,
    eachUnmarked: same,
  });
  if (pattern.literal !== undefined && !/\\b/i.test(pattern.literal)) return plain;
  const marked = toSql({
    pattern: markedPattern(pattern.sql),
    wholePattern: markedPattern(sql`'(?:' || ${pattern.sql} || ')\\z'`),
    text: markedText(text.sql),
    unmarked,
    eachUnmarked: (pieces) => sql`list_transform(${pieces}, lambda ${ITEM}: ${unmarked(ITEM)})`,
  });
  return sql`CASE WHEN strlen(${text.sql}) > length(${text.sql}) AND contains(lower(${pattern.sql}), '\\b')
    THEN ${marked} ELSE ${plain} END`;
}

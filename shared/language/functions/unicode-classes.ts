import { sql, sqlList, type Sql } from '../../sql.ts';
import { ITEM } from './row-set.ts';
import { WHITESPACE } from './text.ts';

// In RE2, \w and \s know only ASCII. Patterns are rewritten so that they know every script.

const codePoint = (code: number): string => `\\x{${code.toString(16)}}`;
const spaces = Array.from(WHITESPACE, (space) => space.charCodeAt(0)).sort((a, b) => a - b);
const betweenSpaces = [-1, ...spaces].flatMap((space, index) => {
  const last = (spaces[index] ?? 0x110000) - 1;
  return last > space ? `${codePoint(space + 1)}-${codePoint(last)}` : [];
});

export const WORD = '\\p{L}\\p{M}\\p{Nd}\\p{Pc}';
const SPACE = spaces.map(codePoint).join('');

/** RE2 cannot negate a class within brackets, so there the other characters are listed. */
const withinBrackets: Readonly<Record<string, string>> = {
  '\\w': WORD,
  '\\W': '\\p{Nl}\\p{No}\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}\\p{Po}\\p{S}\\p{Z}\\p{C}',
  // It ends in a class, so that a "-" after it cannot start a range.
  '\\s': `${SPACE}[:blank:]`,
  '\\S': betweenSpaces.join(''),
};
const alone: Readonly<Record<string, string>> = {
  '\\w': `[${WORD}]`,
  '\\W': `[^${WORD}]`,
  '\\s': `[${SPACE}]`,
  '\\S': `[^${SPACE}]`,
};

export const BRACKETS = String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]`;
/** Quoted text, an escape, a class in brackets or one character. JavaScript and RE2 read this alike. */
const PIECE = String.raw`\\Q.*?(?:\\E|$)|\\.|${BRACKETS}|.`;
const PIECE_IN_BRACKETS = String.raw`\\.|.`;

function rewrite(text: string, pieces: string, change: (piece: string) => string): string {
  return text.replace(new RegExp(pieces, 'gs'), change);
}

export function withUnicodeClasses(pattern: string): string {
  return rewrite(pattern, PIECE, (piece) =>
    piece.startsWith('[')
      ? rewrite(piece, PIECE_IN_BRACKETS, (inner) => withinBrackets[inner] ?? inner)
      : (alone[piece] ?? piece),
  );
}

/** The same for a pattern that comes from the data. */
export function withUnicodeClassesSql(pattern: Sql): Sql {
  const each = (text: Sql, pieces: string, table: typeof alone, otherwise: Sql): Sql => {
    const whens = Object.entries(table).map(([from, to]) => sql`WHEN ${from} THEN ${to}`);
    const changed = sql`CASE ${ITEM} ${sqlList(whens, sql` `)} ELSE ${otherwise} END`;
    return sql`array_to_string(list_transform(regexp_extract_all(${text}, ${`(?s)${pieces}`}), lambda ${ITEM}: ${changed}), '')`;
  };
  const brackets = sql`CASE WHEN starts_with(${ITEM}, '[') THEN ${each(ITEM, PIECE_IN_BRACKETS, withinBrackets, ITEM)} ELSE ${ITEM} END`;
  return sql`CASE WHEN regexp_matches(${pattern}, '\\\\[wWsS]') THEN ${each(pattern, PIECE, alone, brackets)} ELSE ${pattern} END`;
}

import type { Span } from '../errors.ts';

type TokenKind = 'word' | 'quoted-name' | 'string' | 'number' | 'symbol' | 'comment' | 'invalid';

/** A keyword is a `word` like any other: most are keywords only where the grammar expects one. */
export type Token = Span & Readonly<{ kind: TokenKind; text: string }>;

/** Words that end or shape an expression, so a column of that name needs double quotes. */
export const reservedWords: ReadonlySet<string> = new Set(
  'AND AS BY CASE ELSE END FALSE IS NOT NULL ON OR THEN TRUE WHEN'.split(' '),
);

export const statementKeywords: readonly string[] = [
  ...'SELECT FILTER USE JOIN LEFT RIGHT FULL CROSS SEMI ANTI LOOKUP UNION GROUP MERGE WINDOW PIVOT UNPIVOT'.split(' '),
  ...'EXPLODE ORDER LIMIT SAMPLE ROWS DROP RENAME APPLY SPLIT FILL REPLACE RECODE CHECKPOINT HINT'.split(' '),
  ...'DISTINCT FLATTEN MATCH UNLINK'.split(' '),
];

/** In upper case; scripts may use any. */
export const keywords: ReadonlySet<string> = new Set([
  ...reservedWords,
  ...statementKeywords,
  ...'WITH INNER OUTER ASC DESC NULLS FIRST LAST IN BETWEEN LIKE EMPTY'.split(' '),
  ...'ALL LAMBDA COLUMNS TO INTO DOWN UP PERCENT SEED FOR EXCEPT RANGE PRECEDING FOLLOWING UNBOUNDED'.split(' '),
]);

const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_]*/uy;

const rules: readonly (readonly [TokenKind | 'space', RegExp])[] = [
  ['space', /\s+/y],
  ['word', WORD],
  ['comment', /(?:\/\/|--(?=\s|$))[^\r\n]*|\/\*[^]*?\*\//y],
  ['string', /'(?:[^'\\\r\n]|\\.|'')*'/y],
  ['quoted-name', /"(?:[^"\\\r\n]|\\.|"")*"/y],
  ['number', /(?:\d+[lL]|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?)(?![\p{L}\p{N}_])/uy],
  // What was opened and never closed, or a word that starts with a digit.
  ['invalid', /['"][^\r\n]*|\/\*[^]*|\d[\p{L}\p{N}_]*/uy],
  ['symbol', /==|!=|<>|<=|>=|\|\||\.\.\.|[-+*/%=<>(),;.:{}]/y],
  ['invalid', /[^]/uy],
];

/** Splits any text into tokens and never fails, so the editor can colour a broken script. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let from = 0; from < source.length;) {
    for (const [kind, pattern] of rules) {
      pattern.lastIndex = from;
      if (!pattern.test(source)) continue;
      const to = pattern.lastIndex;
      if (kind !== 'space') tokens.push({ kind, from, to, text: source.slice(from, to) });
      from = to;
      break;
    }
  }
  return tokens;
}

export function isConstant({ kind }: Token): boolean {
  return kind === 'string' || kind === 'number';
}

const escapes: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"' };

/** The text inside a string or quoted name. An unknown escape keeps its backslash, so `'\d'` works as a pattern. */
export function unquote(text: string): string {
  const pattern = text.startsWith("'") ? /\\u[0-9a-fA-F]{4}|\\.|''/g : /\\u[0-9a-fA-F]{4}|\\.|""/g;
  return text.slice(1, -1).replace(pattern, (found) => {
    if (found.length > 2) return String.fromCharCode(parseInt(found.slice(2), 16));
    return escapes[found.charAt(1)] ?? found;
  });
}

function quote(text: string, mark: string): string {
  const escaped = text.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`);
  return mark + escaped.replaceAll('\n', '\\n').replaceAll('\r', '\\r') + mark;
}

/** A name as a script must write it: bare where that is possible. */
export function scriptName(name: string): string {
  WORD.lastIndex = 0;
  const word = name.toUpperCase();
  // After USE or WITH, a bare `metadata` means the properties.
  const isBare = WORD.test(name) && WORD.lastIndex === name.length && !keywords.has(word) && word !== 'METADATA';
  return isBare ? name : quote(name, '"');
}

export function scriptString(text: string): string {
  return quote(text, "'");
}

import { findFunction, type FunctionDefinition } from '#shared/language/functions/index.ts';
import { unquote, type Token } from '#shared/language/tokens.ts';

// Everything here takes the tokens before the cursor, nearest first.

/** A word in upper case, or a symbol. Quoted text is neither. */
export function wordOf(token: Token | undefined): string {
  return token?.kind === 'word' || token?.kind === 'symbol' ? token.text.toUpperCase() : '';
}

export function nameOf(token: Token | undefined): string | undefined {
  return token?.kind === 'word' ? token.text : token?.kind === 'quoted-name' ? unquote(token.text) : undefined;
}

const boundaries = [';', '{', '}'];

/** The statement so far, in reading order, without its label and hints. */
export function statementSoFar(before: readonly Token[]): Token[] {
  const boundary = before.findIndex((token) => boundaries.includes(wordOf(token)));
  let tokens = before.slice(0, boundary < 0 ? undefined : boundary).toReversed();
  for (;;) {
    const end = wordOf(tokens[1]) === ':' ? 1 : wordOf(tokens[0]) === 'HINT' ? tokens.map(wordOf).indexOf(')') : -1;
    if (end < 0) return tokens;
    tokens = tokens.slice(end + 1);
  }
}

export function isJoin(statement: readonly Token[]): boolean {
  const opening = statement.slice(0, 3).map(wordOf);
  return opening.includes('JOIN') || opening[0] === 'LOOKUP' || opening[0] === 'MATCH';
}

/** A script whose last statement can read what the cursor can, however unfinished the real one is. */
export function scriptUpTo(script: string, before: readonly Token[]): string {
  const words = before.map(wordOf);
  const start = before[words.findIndex((word) => boundaries.includes(word))]?.to ?? 0;
  const depth = words.filter((word) => word === '{').length - words.filter((word) => word === '}').length;
  const statement = statementSoFar(before);
  const [opening, condition] = ['WITH', 'ON'].map((word) => statement.find((token) => wordOf(token) === word));
  // Every kind of join reads both tables in its condition, though not all keep both afterwards.
  const join =
    isJoin(statement) && opening && condition ? `JOIN ${script.slice(opening.from, condition.to)} TRUE;` : '';
  return `${script.slice(0, start)} ${join} ${'}'.repeat(Math.max(0, depth))} CHECKPOINT`;
}

export type OpenBracket = Readonly<{
  /** The name before it, in lower case, with its dots. */
  name: string;
  bracket: Token;
  /** How many commas lie between it and the cursor. */
  argument: number;
}>;

/** Innermost first. */
export function openBrackets(before: readonly Token[]): OpenBracket[] {
  const statement = statementSoFar(before);
  const open: { -readonly [Key in keyof OpenBracket]: OpenBracket[Key] }[] = [];
  let inParameters = false;
  statement.forEach((token, index) => {
    const word = wordOf(token);
    if (word === '(') open.unshift({ name: dottedName(statement, index - 1), bracket: token, argument: 0 });
    if (word === ')') open.shift();
    if (word === 'LAMBDA' || word === ':') inParameters = word === 'LAMBDA';
    if (word === ',' && open[0] && !inParameters) open[0].argument += 1;
  });
  return open;
}

/** The name that ends at this token: `trim`, or `array.sum`. */
export function dottedName(tokens: readonly Token[], index: number): string {
  const text = (at: number): string => wordOf(tokens[at]).toLowerCase();
  return text(index - 1) === '.' ? `${text(index - 2)}.${text(index)}` : text(index);
}

/** The names that end these tokens, with their dots and their case: `address.location`. */
export function dottedPath(tokens: readonly Token[]): string | undefined {
  const name = nameOf(tokens.at(-1));
  const owner = wordOf(tokens.at(-2)) === '.' ? dottedPath(tokens.slice(0, -2)) : undefined;
  return name === undefined || owner === undefined ? name : `${owner}.${name}`;
}

export function enclosingCall(
  before: readonly Token[],
): (OpenBracket & { definition: FunctionDefinition }) | undefined {
  // FILTER (…) is the statement, not the function.
  const opening = statementSoFar(before)[1];
  return openBrackets(before).flatMap((open) => {
    const definition = open.bracket === opening ? undefined : findFunction(open.name);
    return definition ? { ...open, definition } : [];
  })[0];
}

/** The parameters of the lambdas that the cursor is in. */
export function lambdaParameters(before: readonly Token[]): string[] {
  const levels: string[][] = [[]];
  let inParameters = false;
  for (const token of statementSoFar(before)) {
    const word = wordOf(token);
    const name = nameOf(token);
    if (word === 'LAMBDA' || word === ':') inParameters = word === 'LAMBDA';
    else if (inParameters) levels[0]?.push(...(name === undefined ? [] : [name]));
    else if (word === '(') levels.unshift([]);
    else if (word === ')') levels.shift();
    else if (word === ',' || word === 'TO') levels[0]?.splice(0);
  }
  return levels.flat();
}

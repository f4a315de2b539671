import type { Span } from '../../errors.ts';
import { ScriptError } from '../script-error.ts';
import type { Name } from '../syntax.ts';
import { reservedWords, tokenize, unquote, type Token } from '../tokens.ts';

/** A position in a script's tokens. Keywords and symbols are both matched by their upper-case text. */
export class Cursor {
  readonly #tokens: readonly Token[];
  #index = 0;
  /** How many statements have been started, those in blocks too. */
  statementCount = 0;
  openBlocks = 0;

  constructor(source: string) {
    this.#tokens = tokenize(source).filter((token) => token.kind !== 'comment');
  }

  peek(ahead = 0): Token | undefined {
    return this.#tokens[this.#index + ahead];
  }

  /** Where the next token starts, or the last one ends. */
  get offset(): number {
    return this.peek()?.from ?? this.previous.to;
  }

  get previous(): Span {
    const { from, to } = this.#tokens[this.#index - 1] ?? { from: 0, to: 0 };
    return { from, to };
  }

  spanFrom(from: number): Span {
    return { from, to: this.previous.to };
  }

  advance(): void {
    this.#index += 1;
  }

  /** The token as a keyword or symbol, or an empty string. */
  word(ahead = 0): string {
    const token = this.peek(ahead);
    return token?.kind === 'word' || token?.kind === 'symbol' ? token.text.toUpperCase() : '';
  }

  /** Takes the given words if they all come next. */
  accept(...words: string[]): boolean {
    const found = words.every((word, ahead) => this.word(ahead) === word);
    if (found) this.#index += words.length;
    return found;
  }

  expect(word: string, hint?: string): void {
    if (!this.accept(word)) throw this.unexpected(/^\w/.test(word) ? word : `"${word}"`, hint);
  }

  atName(ahead = 0): boolean {
    const kind = this.peek(ahead)?.kind;
    return kind === 'quoted-name' || (kind === 'word' && !reservedWords.has(this.word(ahead)));
  }

  name(what: string): Name {
    const token = this.peek();
    if (token === undefined || !this.atName()) {
      const needsQuotes = token?.kind === 'word' || token?.kind === 'string';
      throw this.unexpected(what, needsQuotes ? 'To use it as a name, put it in double quotes.' : undefined);
    }
    this.advance();
    return { text: token.kind === 'word' ? token.text : unquote(token.text), span: this.previous };
  }

  /** Written-out text, in single quotes. */
  text(what: string): Name {
    const token = this.peek();
    if (token?.kind !== 'string') throw this.unexpected(what, 'Write it in single quotes.');
    this.advance();
    return { text: unquote(token.text), span: this.previous };
  }

  /** A list between round brackets. */
  bracketed<Item>(parseItem: () => Item): Item[] {
    this.expect('(');
    const items = this.commaSeparated(parseItem);
    if (!this.accept(')')) throw this.unexpected('"," or ")"');
    return items;
  }

  commaSeparated<Item>(parseItem: () => Item): Item[] {
    const items = [parseItem()];
    while (this.accept(',')) items.push(parseItem());
    return items;
  }

  unexpected(expected: string, hint?: string): ScriptError {
    const token = this.peek();
    if (token === undefined)
      return new ScriptError(this.previous, `Expected ${expected}, but the script ends here.`, hint);
    if (token.kind === 'invalid') return invalidToken(token);
    const found = token.kind === 'string' || token.kind === 'quoted-name' ? token.text : `"${token.text}"`;
    return new ScriptError(token, `Expected ${expected}, but found ${found}.`, hint);
  }
}

function invalidToken(token: Token): ScriptError {
  const { text } = token;
  if (text.startsWith("'"))
    return new ScriptError(token, 'This text has no closing quote.', "End it with ' on the same line.");
  if (text.startsWith('"'))
    return new ScriptError(token, 'This name has no closing quote.', 'End it with " on the same line.');
  if (text.startsWith('/*')) return new ScriptError(token, 'This comment is never closed.', 'End it with */.');
  if (/^\d/.test(text)) {
    return new ScriptError(token, `"${text}" is not a number.`, 'A name that starts with a digit needs double quotes.');
  }
  if ('‘’“”`'.includes(text)) {
    return new ScriptError(token, `${text} is not a plain quote.`, `Write text in '…' and names in "…".`);
  }
  const code = `U+${(text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
  const hint = { '&': 'Write AND.', '!': 'Write NOT, or != to compare.', '|': 'Write OR, or || to join text.' }[text];
  return new ScriptError(token, `The character ${/\p{C}/u.test(text) ? code : text} cannot be used here.`, hint);
}

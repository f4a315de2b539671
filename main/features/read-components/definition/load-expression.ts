import type { Span } from '#shared/errors.ts';
import { MAX_NESTING } from '#shared/language/limits.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { spanning, type BinaryOperator, type Expression } from '#shared/language/syntax.ts';
import { callOf, castTo, typeNamed } from './bigquery.ts';

/** The word that stands for the input value. */
export const INPUT_NAME = 'column';
/** A translated call can take several of the language's, and an operator nests what came before it. */
const MAX_DEPTH = MAX_NESTING / 5;
const MAX_TOKENS = 400;

const TOKEN =
  /(?<space>\s+|(?:--|#).*|\/\*[^]*?\*\/)|(?<text>[rR]?(?:'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"))|(?<number>\d+(?:\.\d+)?)|(?<word>[A-Za-z_]\w*|`\w+`)|\|\||[<>!]=|<>|[^]/gu;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"' };

/** Weakest first. */
const LEVELS: readonly Readonly<Record<string, BinaryOperator>>[] = [
  { OR: 'OR' },
  { AND: 'AND' },
  { '=': '==', '!=': '!=', '<>': '!=', '<': '<', '<=': '<=', '>': '>', '>=': '>=', LIKE: 'LIKE' },
  { '+': '+', '-': '-' },
  { '*': '*', '/': '/', '||': '||' },
];

type Token = Span & Readonly<{ kind: 'text' | 'number' | 'word' | 'symbol' | 'end'; text: string }>;

/** `lenient` are the conversions that may fail without stopping the read. */
export type LoadExpression = Readonly<{ expression: Expression; lenient: readonly Span[] }>;

/** Parses an expression in BigQuery's style into the script language's own syntax tree. */
export function parseLoadExpression(source: string): LoadExpression {
  const parser = new Parser(source);
  const expression = parser.expression();
  parser.expect('');
  return { expression, lenient: parser.lenient };
}

class Parser {
  readonly lenient: Span[] = [];
  readonly #tokens: Token[] = [];
  readonly #end: Token;
  #index = 0;
  #depth = 0;

  constructor(source: string) {
    this.#end = { kind: 'end', text: '', from: source.length, to: source.length };
    for (const { 0: text, index: from, groups = {} } of source.matchAll(TOKEN)) {
      if (groups['space']) continue;
      const kind = (['text', 'number', 'word'] as const).find((name) => groups[name]) ?? 'symbol';
      const token = { kind, text, from, to: from + text.length } as const;
      if (text === "'" || text === '"') throw new ScriptError(token, 'This quote is never closed.');
      if (this.#tokens.push(token) > MAX_TOKENS) throw new ScriptError(token, 'The expression is too long.');
    }
  }

  expression(level = 0): Expression {
    const operators = LEVELS[level];
    if (operators === undefined) return this.#operand();
    let left = this.expression(level + 1);
    for (let operator; (operator = operators[this.#next.text.toUpperCase()]);) {
      this.#take();
      const right = this.expression(level + 1);
      left = { kind: 'binary', operator, left, right, span: spanning(left.span, right.span) };
    }
    return left;
  }

  expect(word: string): Token {
    if (this.#next.text.toUpperCase() === word) return this.#take();
    throw this.#unexpected(this.#next, word === '' ? 'the end of the expression' : `"${word}"`);
  }

  get #next(): Token {
    return this.#tokens[this.#index] ?? this.#end;
  }

  #take(): Token {
    return this.#tokens[this.#index++] ?? this.#end;
  }

  #accept(symbol: string): boolean {
    return this.#next.text === symbol && Boolean(this.#take());
  }

  #unexpected(token: Token, wanted: string): ScriptError {
    return new ScriptError(
      token,
      `Expected ${wanted}, but ${token.kind === 'end' ? 'the expression ends' : `found "${token.text}"`}.`,
    );
  }

  #operand(): Expression {
    if (++this.#depth > MAX_DEPTH) throw new ScriptError(this.#next, 'The expression is nested too deeply.');
    const operand = this.#startedBy(this.#take());
    this.#depth--;
    return operand;
  }

  #startedBy(token: Token): Expression {
    const span = { from: token.from, to: token.to };
    if (token.kind === 'text') return { kind: 'string', value: unquote(token), span };
    if (token.kind === 'number') return { kind: 'number', text: token.text, span };
    if (token.text === '-') return { kind: 'unary', operator: '-', operand: this.#operand(), span };
    if (token.text === '(') {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    if (token.kind !== 'word') throw this.#unexpected(token, 'a value');
    const word = token.text.replaceAll('`', '').toUpperCase();
    if (this.#accept('('))
      return word === 'CAST' || word === 'SAFE_CAST' ? this.#cast(word, span) : this.#call(word, span);
    if (word === 'NULL') return { kind: 'null', span };
    if (word === 'TRUE' || word === 'FALSE') return { kind: 'boolean', value: word === 'TRUE', span };
    if (word === INPUT_NAME.toUpperCase())
      return { kind: 'column', qualifier: null, name: { text: INPUT_NAME, span }, span };
    throw new ScriptError(span, `"${token.text}" means nothing here.`, `The input value is called ${INPUT_NAME}.`);
  }

  #cast(word: string, start: Span): Expression {
    const value = this.expression();
    this.expect('AS');
    const name = this.#take();
    let text = name.text;
    if (this.#next.text === '(') while (!text.endsWith(')') && this.#next.kind !== 'end') text += this.#take().text;
    const type = typeNamed(text, name);
    const span = spanning(start, this.expect(')'));
    if (word === 'SAFE_CAST') this.lenient.push(span);
    return castTo(value, type, span);
  }

  #call(name: string, nameSpan: Span): Expression {
    const args: Expression[] = [];
    if (this.#next.text !== ')') {
      do args.push(this.expression());
      while (this.#accept(','));
    }
    return callOf({ text: name, span: nameSpan }, args, spanning(nameSpan, this.expect(')')));
  }
}

function unquote(token: Token): string {
  if (/^r/i.test(token.text)) return token.text.slice(2, -1);
  return token.text.slice(1, -1).replace(/\\([^])/g, (escape, character: string) => {
    const meant = ESCAPES[character];
    if (meant !== undefined) return meant;
    throw new ScriptError(
      token,
      `${escape} is not an escape.`,
      "For a regular expression, write a raw string: r'\\d+'.",
    );
  });
}

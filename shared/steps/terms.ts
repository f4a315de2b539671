import type { Span } from '../errors.ts';
import { Cursor } from '../language/parse/cursor.ts';
import { parseExpression } from '../language/parse/parse-expression.ts';
import { ScriptError } from '../language/script-error.ts';
import type { ColumnChoice, Expression, NamedExpression, SortItem, TableSource } from '../language/syntax.ts';
import { scriptName, scriptString, tokenize } from '../language/tokens.ts';
import { ifComplete, Incomplete, required } from './kind.ts';

// A term is the text of an expression, most often a column's name. Forms hold terms, so a formula fits wherever a
// column does.

export function columnTerm(name: string, qualifier: string | null = null): string {
  return qualifier === null ? scriptName(name) : `${scriptName(qualifier)}.${scriptName(name)}`;
}

export function parseTerm(term: string): Expression {
  const cursor = new Cursor(term);
  try {
    const expression = parseExpression(cursor);
    if (cursor.peek() !== undefined) throw cursor.unexpected('the end of the formula');
    return expression;
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    const { message, hint = '' } = error.problem;
    throw new Incomplete(`${message.replace('the script ends', 'the formula ends')} ${hint}`.trim());
  }
}

/** Null for any other term than a column's name. */
export function columnNameOf(term: string): string | null {
  const expression = ifComplete(() => parseTerm(term));
  if (expression?.kind !== 'column') return null;
  return expression.qualifier ? `${expression.qualifier.text}.${expression.name.text}` : expression.name.text;
}

export function readTerm(node: Expression | ColumnChoice, source: string): string {
  return node.kind === 'column'
    ? columnTerm(node.name.text, node.qualifier?.text)
    : unbracketed(textAt(node.span, source));
}

export function readTerms(nodes: readonly (Expression | ColumnChoice)[], source: string): string[] {
  return nodes.map((node) => readTerm(node, source));
}

function textAt({ from, to }: Span, source: string): string {
  return source.slice(from, to);
}

function unbracketed(text: string): string {
  let depth = 0;
  const closing = tokenize(text).find((token) => {
    depth += Number(token.text === '(') - Number(token.text === ')');
    return depth === 0;
  });
  return text.startsWith('(') && closing?.to === text.length ? unbracketed(text.slice(1, -1).trim()) : text;
}

export function writeTerm(term: string, ifMissing = 'Choose a column.'): string {
  const text = required(term.trim(), ifMissing);
  parseTerm(text);
  // A comment at the end would swallow what follows it on the line.
  const last = tokenize(text).at(-1);
  return last?.kind === 'comment' && !last.text.startsWith('/*') ? `${text}\n` : text;
}

export function writeName(name: string, ifMissing = 'Name the new column.'): string {
  required(name.trim(), ifMissing);
  return scriptName(name);
}

/** An empty name is left to the language. */
export type NamedTerm = Readonly<{ term: string; name: string }>;

export function readNamed({ expression, alias }: NamedExpression, source: string): NamedTerm {
  return { term: readTerm(expression, source), name: alias?.text ?? '' };
}

export function writeNamed({ term, name }: NamedTerm): string {
  return name === '' ? writeTerm(term) : `${writeTerm(term)} AS ${writeName(name)}`;
}

export function readTable(table: TableSource, source: string): string {
  return table.kind === 'dataset' ? scriptName(table.name.text) : textAt(table.span, source);
}

export type SortKey = Readonly<{ term: string; descending: boolean; nullsFirst: boolean }>;

export function sortKey(term: string, descending = false): SortKey {
  return { term, descending, nullsFirst: false };
}

export function readOrder(items: readonly SortItem[], source: string): SortKey[] {
  return items.map(({ expression, ...direction }) => ({ term: readTerm(expression, source), ...direction }));
}

export function writeOrder(keys: readonly SortKey[]): string[] {
  return keys.map(
    ({ term, descending, nullsFirst }) =>
      `${writeTerm(term, 'Choose a column to sort by.')}${descending ? ' DESC' : ''}${nullsFirst ? ' NULLS FIRST' : ''}`,
  );
}

/** A number as people type it, such as `4,500` or `$12.50`, in a script's spelling. Null if it is none, or unclear. */
export function typedNumber(typed: string): string | null {
  const text = typed
    .trim()
    .replace('−', '-')
    .replace(/^\+?(-?)(?:\p{Sc}\s?)?/u, '$1');
  const plain = /^-?[1-9]\d{0,2}((,\d{3})+|(\s\d{3})+)(\.\d+)?$/.test(text) ? text.replace(/[,\s]/g, '') : text;
  return /^-?(\d+(\.\d+)?|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? plain : null;
}

export function writeNumber(typed: string, ifMissing = 'Type a number.'): string {
  const number = typedNumber(required(typed.trim(), ifMissing));
  if (number === null) throw new Incomplete(`"${typed}" is not a number. Write one such as 4,500 or 12.5.`);
  return number;
}

export function writeCount(typed: string, ifMissing = 'Type a whole number.'): string {
  const number = typedNumber(required(typed.trim(), ifMissing)) ?? '';
  if (!/^\d{1,15}$/.test(number)) throw new Incomplete(`"${typed}" is not a whole number of 0 or more.`);
  return number;
}

/** A constant as it was typed, or a term. A `day` is text beside a timestamp, where a date means the whole day. */
export type Operand = Readonly<{ kind: 'text' | 'number' | 'day' | 'term'; text: string }>;

export const NO_TEXT: Operand = { kind: 'text', text: '' };

export function readOperand(expression: Expression, source: string): Operand {
  if (expression.kind === 'string' && expression.value !== '') return { kind: 'text', text: expression.value };
  if (expression.kind === 'number' && typedNumber(expression.text)) return { kind: 'number', text: expression.text };
  return { kind: 'term', text: readTerm(expression, source) };
}

export function writeOperand({ kind, text }: Operand, ifMissing = 'Type a value.'): string {
  if (kind === 'term') return writeTerm(text);
  return kind === 'number' ? writeNumber(text, ifMissing) : scriptString(required(text, ifMissing));
}

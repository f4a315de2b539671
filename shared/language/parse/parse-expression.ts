import { MAX_NESTING } from '../limits.ts';
import { ScriptError } from '../script-error.ts';
import { spanning, type BinaryOperator, type CaseBranch, type Expression, type UnaryOperator } from '../syntax.ts';
import { unquote } from '../tokens.ts';
import type { Cursor } from './cursor.ts';

const NOT_LEVEL = 3;
const COMPARISON_LEVEL = 4;
const SIGN_LEVEL = 8;

/** By spelling: the operator, and how tightly it binds. */
const binaryOperators: Readonly<Record<string, readonly [BinaryOperator, number]>> = {
  OR: ['OR', 1],
  AND: ['AND', 2],
  '==': ['==', COMPARISON_LEVEL],
  '=': ['==', COMPARISON_LEVEL],
  '!=': ['!=', COMPARISON_LEVEL],
  '<>': ['!=', COMPARISON_LEVEL],
  '<': ['<', COMPARISON_LEVEL],
  '<=': ['<=', COMPARISON_LEVEL],
  '>': ['>', COMPARISON_LEVEL],
  '>=': ['>=', COMPARISON_LEVEL],
  '||': ['||', 5],
  '+': ['+', 6],
  '-': ['-', 6],
  '*': ['*', 7],
  '/': ['/', 7],
  '%': ['%', 7],
};

/** Chains of these can be grouped in any way, so they are balanced, and a long one is not deep. */
const associative: ReadonlySet<BinaryOperator> = new Set(['OR', 'AND', '||', '+']);

export function parseExpression(cursor: Cursor, stop?: 'before IN'): Expression {
  return parseAbove(cursor, stop ? COMPARISON_LEVEL : 0, 0);
}

/** Parses operators that bind more tightly than `level`. */
function parseAbove(cursor: Cursor, level: number, startDepth: number): Expression {
  let depth = deeper(cursor, startDepth);
  let left = parseFields(cursor, parseOperand(cursor, depth), depth);
  for (;;) {
    const word = cursor.word();
    const [operator, operatorLevel = 0] = binaryOperators[word] ?? [];
    if (operator !== undefined && operatorLevel > level) {
      const operands = [left];
      while (cursor.accept(word)) operands.push(parseAbove(cursor, operatorLevel, depth));
      // A sum of doubles depends on its grouping, so one of ordinary length is added from the left.
      const isBalanced = associative.has(operator) && (operator !== '+' || operands.length > MAX_NESTING / 2);
      depth = deeper(cursor, depth, isBalanced ? Math.ceil(Math.log2(operands.length)) : operands.length - 1);
      left = isBalanced ? balanced(operator, operands) : operands.reduce((a, b) => binary(operator, a, b));
    } else {
      const test = level < COMPARISON_LEVEL ? parseTest(cursor, left, depth) : null;
      if (test === null) return left;
      left = test;
      depth = deeper(cursor, depth);
    }
  }
}

function balanced(operator: BinaryOperator, operands: readonly Expression[]): Expression {
  const half = Math.ceil(operands.length / 2);
  const halves = [operands.slice(0, half), operands.slice(half)].map((some) =>
    some.length > 1 ? [balanced(operator, some)] : some,
  );
  return halves.flat().reduce((a, b) => binary(operator, a, b));
}

function parseFields(cursor: Cursor, record: Expression, depth: number): Expression {
  if (!cursor.accept('.')) return record;
  const name = cursor.name('the name of a field');
  return parseFields(
    cursor,
    { kind: 'field', record, name, span: spanning(record.span, name.span) },
    deeper(cursor, depth),
  );
}

function deeper(cursor: Cursor, depth: number, levels = 1): number {
  if (depth + levels <= MAX_NESTING) return depth + levels;
  const hint = 'Split it over several statements, or use IN for a list of values.';
  throw new ScriptError(cursor.previous, `An expression can be at most ${MAX_NESTING} levels deep.`, hint);
}

/** IS, IN, BETWEEN and LIKE, each of which can be negated. */
function parseTest(cursor: Cursor, value: Expression, depth: number): Expression | null {
  const operand = (): Expression => parseAbove(cursor, COMPARISON_LEVEL, depth);
  const unary = (operator: UnaryOperator, inner: Expression): Expression => {
    return { kind: 'unary', operator, operand: inner, span: cursor.spanFrom(value.span.from) };
  };
  const isTest = cursor.accept('IS');
  if (!isTest && !['IN', 'BETWEEN', 'LIKE'].includes(cursor.word(cursor.word() === 'NOT' ? 1 : 0))) return null;
  const negated = cursor.accept('NOT');
  let test: Expression;
  if (isTest) {
    if (cursor.accept('NULL')) test = unary('IS NULL', value);
    else if (cursor.accept('EMPTY')) test = unary('IS EMPTY', value);
    else throw cursor.unexpected('NULL or EMPTY', 'To compare two values, write == or !=.');
  } else if (cursor.accept('IN')) {
    const options = cursor.bracketed(operand);
    test = { kind: 'in', value, options, span: cursor.spanFrom(value.span.from) };
  } else if (cursor.accept('BETWEEN')) {
    const atLeast = binary('>=', value, operand());
    cursor.expect('AND');
    test = binary('AND', atLeast, binary('<=', value, operand()));
  } else {
    cursor.expect('LIKE');
    test = binary('LIKE', value, operand());
  }
  return negated ? unary('NOT', test) : test;
}

function binary(operator: BinaryOperator, left: Expression, right: Expression): Expression {
  return { kind: 'binary', operator, left, right, span: spanning(left.span, right.span) };
}

function parseOperand(cursor: Cursor, depth: number): Expression {
  const from = cursor.offset;
  const token = cursor.peek();
  if (token?.kind === 'string' || token?.kind === 'number') {
    cursor.advance();
    const span = cursor.previous;
    return token.kind === 'string'
      ? { kind: 'string', value: unquote(token.text), span }
      : { kind: 'number', text: token.text, span };
  }
  if (cursor.accept('NULL')) return { kind: 'null', span: cursor.previous };
  if (cursor.accept('TRUE')) return { kind: 'boolean', value: true, span: cursor.previous };
  if (cursor.accept('FALSE')) return { kind: 'boolean', value: false, span: cursor.previous };
  if (cursor.accept('CASE')) return parseCase(cursor, from, depth);
  if (cursor.accept('NOT')) {
    return {
      kind: 'unary',
      operator: 'NOT',
      operand: parseAbove(cursor, NOT_LEVEL, depth),
      span: cursor.spanFrom(from),
    };
  }
  if (cursor.accept('-')) {
    const operand = parseAbove(cursor, SIGN_LEVEL, depth);
    const span = cursor.spanFrom(from);
    const isLiteral = operand.kind === 'number' && !operand.text.startsWith('-');
    return isLiteral
      ? { kind: 'number', text: `-${operand.text}`, span }
      : { kind: 'unary', operator: '-', operand, span };
  }
  if (cursor.accept('(')) {
    const inner = parseAbove(cursor, 0, depth);
    cursor.expect(')');
    return { ...inner, span: cursor.spanFrom(from) };
  }
  return parseColumnOrCall(cursor, from, depth);
}

function parseColumnOrCall(cursor: Cursor, from: number, depth: number): Expression {
  if (!cursor.atName()) throw cursor.unexpected('a value or a column');
  const first = cursor.name('a column');
  const second = cursor.accept('.') ? cursor.name('a column') : null;
  const nameSpan = cursor.spanFrom(from);
  if (!cursor.accept('(')) return { kind: 'column', qualifier: second && first, name: second ?? first, span: nameSpan };

  const name = { text: second ? `${first.text}.${second.text}` : first.text, span: nameSpan };
  // count(*) is count().
  if (cursor.accept(')') || cursor.accept('*', ')'))
    return { kind: 'call', name, args: [], span: cursor.spanFrom(from) };
  const args = cursor.commaSeparated(() => parseArgument(cursor, depth));
  if (!cursor.accept(')')) throw cursor.unexpected('"," or ")"');
  return { kind: 'call', name, args, span: cursor.spanFrom(from) };
}

/** An expression, a lambda or a spread array. */
export function parseArgument(cursor: Cursor, depth = 0): Expression {
  const from = cursor.offset;
  if (cursor.accept('...')) return { kind: 'spread', array: parseAbove(cursor, 0, depth), span: cursor.spanFrom(from) };
  if (!cursor.atName(1) || ![':', ','].includes(cursor.word(2)) || !cursor.accept('LAMBDA'))
    return parseAbove(cursor, 0, depth);
  const parameters = cursor.commaSeparated(() => cursor.name('a name for the value'));
  cursor.expect(':');
  return { kind: 'lambda', parameters, body: parseAbove(cursor, 0, depth), span: cursor.spanFrom(from) };
}

function parseCase(cursor: Cursor, from: number, depth: number): Expression {
  const inner = (): Expression => parseAbove(cursor, 0, depth);
  const subject = cursor.word() === 'WHEN' ? null : inner();
  const branches: CaseBranch[] = [];
  cursor.expect('WHEN');
  do {
    const test = inner();
    cursor.expect('THEN');
    branches.push({ when: subject ? binary('==', subject, test) : test, result: inner() });
  } while (cursor.accept('WHEN'));
  const otherwise = cursor.accept('ELSE') ? inner() : null;
  if (!cursor.accept('END')) throw cursor.unexpected(otherwise ? 'END' : 'WHEN, ELSE or END');
  return { kind: 'case', branches, otherwise, span: cursor.spanFrom(from) };
}

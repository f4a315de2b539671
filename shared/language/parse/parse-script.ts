import type { Problem, Span } from '../../errors.ts';
import { countOf } from '../../names.ts';
import { MAX_SCRIPT_LENGTH, MAX_STATEMENTS } from '../limits.ts';
import { ScriptError } from '../script-error.ts';
import type { Statement } from '../syntax.ts';
import { statementKeywords } from '../tokens.ts';
import { Cursor } from './cursor.ts';
import { parseStatement, sqlHints } from './parse-statement.ts';

export type BrokenStatement = Readonly<{ kind: 'broken'; span: Span; problem: Problem }>;

/** Never fails: a statement that cannot be read is returned as broken, and parsing resumes after its semicolon. */
export function parseScript(source: string): (Statement | BrokenStatement)[] {
  if (source.length > MAX_SCRIPT_LENGTH) return [overLimit({ from: 0, to: 1 }, MAX_SCRIPT_LENGTH, 'character')];
  const cursor = new Cursor(source);
  const statements: (Statement | BrokenStatement)[] = [];
  for (let next = cursor.peek(); next !== undefined; next = cursor.peek()) {
    if (cursor.accept(';')) continue;
    if (statements.length === MAX_STATEMENTS) return [overLimit(next, MAX_STATEMENTS, 'statement')];
    statements.push(parseOrSkip(cursor));
  }
  return statements;
}

function parseOrSkip(cursor: Cursor): Statement | BrokenStatement {
  const from = cursor.offset;
  try {
    const body = parseStatement(cursor);
    if (cursor.peek() !== undefined && !cursor.accept(';')) throw unfinished(cursor);
    return { ...body, span: cursor.spanFrom(from) };
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    while (cursor.peek() !== undefined && !cursor.accept(';')) cursor.advance();
    return { kind: 'broken', span: cursor.spanFrom(from), problem: error.problem };
  }
}

function unfinished(cursor: Cursor): ScriptError {
  if (statementKeywords.includes(cursor.word())) {
    return new ScriptError(
      cursor.previous,
      `Expected ";" before ${cursor.word()}.`,
      'End each statement with a semicolon.',
    );
  }
  const nameHint =
    'Name a column with AS, separate columns with commas, and put a name that has spaces in double quotes.';
  return cursor.unexpected(
    'the end of the statement',
    sqlHints[cursor.word()] ?? (cursor.atName() ? nameHint : undefined),
  );
}

function overLimit({ from, to }: Span, limit: number, unit: string): BrokenStatement {
  const { problem } = new ScriptError({ from, to }, `A script can have at most ${countOf(limit, unit)}.`);
  return { kind: 'broken', span: { from, to }, problem };
}

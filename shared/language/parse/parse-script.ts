import type { Problem, Span } from '../../errors.ts';
import { countOf, listNames } from '../../names.ts';
import { MAX_BLOCK_NESTING, MAX_SCRIPT_LENGTH, MAX_STATEMENTS } from '../limits.ts';
import { ScriptError } from '../script-error.ts';
import type { Name, Statement, StatementBody } from '../syntax.ts';
import { findSqlHabit, sqlHints } from '../sql-habits.ts';
import { statementKeywords } from '../tokens.ts';
import { Cursor } from './cursor.ts';
import { parseDottedName } from './parse-pieces.ts';
import { parseStatementBody } from './parse-statement.ts';

const MANUAL_IDS = 'pkmanagement.manual';
/** All but the first tune Tamr's Spark cluster, and are ignored. */
const hints = [MANUAL_IDS, 'checkpoint.reliable', 'checkpoint.local', 'join.broadcast'];

export type BrokenStatement = Readonly<{ kind: 'broken'; span: Span; problem: Problem }>;

/** Never fails: a statement that cannot be read is returned as broken, and parsing resumes after its semicolon. */
export function parseScript(source: string): (Statement | BrokenStatement)[] {
  if (source.length > MAX_SCRIPT_LENGTH) return [overLimit({ from: 0, to: 1 }, MAX_SCRIPT_LENGTH, 'character')];
  const cursor = new Cursor(source);
  const statements: (Statement | BrokenStatement)[] = [];
  for (let next = cursor.peek(); next !== undefined; next = cursor.peek()) {
    if (cursor.accept(';')) continue;
    statements.push(parseOrSkip(cursor, source));
    if (cursor.statementCount > MAX_STATEMENTS) return [overLimit(next, MAX_STATEMENTS, 'statement')];
  }
  return statements;
}

function parseOrSkip(cursor: Cursor, source: string): Statement | BrokenStatement {
  const from = cursor.offset;
  try {
    return parseStatement(cursor);
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    skipStatement(cursor);
    const habit = findSqlHabit(source, error.problem.span.from, cursor.spanFrom(from));
    const problem = habit ? { ...error.problem, hint: habit.hint } : error.problem;
    return { kind: 'broken', span: cursor.spanFrom(from), problem };
  }
}

function skipStatement(cursor: Cursor): void {
  while (cursor.peek() !== undefined) {
    const word = cursor.word();
    cursor.advance();
    if (word === '{') cursor.openBlocks += 1;
    if (word === '}') cursor.openBlocks = Math.max(0, cursor.openBlocks - 1);
    if (cursor.openBlocks === 0 && (word === ';' || word === '}')) return;
  }
}

function parseStatement(cursor: Cursor): Statement {
  const from = cursor.offset;
  cursor.statementCount += 1;
  let label: Name | null = null;
  let manualIds: Span | null = null;
  for (;;) {
    if (label === null && cursor.word(1) === ':' && cursor.atName()) {
      label = cursor.name('a label');
      cursor.advance();
    } else if (cursor.accept('HINT')) {
      manualIds = cursor.bracketed(() => parseHint(cursor)).find(({ text }) => text === MANUAL_IDS)?.span ?? manualIds;
    } else break;
  }
  const body = cursor.accept('{') ? parseBlock(cursor) : parseStatementBody(cursor);
  const mayEnd =
    body.kind === 'block' || cursor.peek() === undefined || (cursor.openBlocks > 0 && cursor.word() === '}');
  if (!cursor.accept(';') && !mayEnd) throw unfinished(cursor);
  return { ...body, label, manualIds, span: cursor.spanFrom(from) };
}

function parseHint(cursor: Cursor): Name {
  const hint = parseDottedName(cursor, 'a hint');
  const text = hint.text.toLowerCase();
  if (hints.includes(text)) return { ...hint, text };
  throw new ScriptError(hint.span, `There is no hint named "${hint.text}".`, `The hints are ${listNames(hints)}.`);
}

function parseBlock(cursor: Cursor): StatementBody {
  if (++cursor.openBlocks > MAX_BLOCK_NESTING) {
    throw new ScriptError(cursor.previous, `Blocks can be at most ${MAX_BLOCK_NESTING} levels deep.`);
  }
  const statements: Statement[] = [];
  while (!cursor.accept('}')) {
    if (cursor.peek() === undefined) throw cursor.unexpected('"}"');
    if (!cursor.accept(';')) statements.push(parseStatement(cursor));
  }
  cursor.openBlocks -= 1;
  return { kind: 'block', statements };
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

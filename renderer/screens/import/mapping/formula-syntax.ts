import type { Problem } from '#shared/errors.ts';
import { Cursor } from '#shared/language/parse/cursor.ts';
import { parseExpression } from '#shared/language/parse/parse-expression.ts';
import { ScriptError } from '#shared/language/script-error.ts';

/** What can be said of a formula without a file, whose columns give its names and types. */
export function syntaxProblem(formula: string): Problem | undefined {
  try {
    const cursor = new Cursor(formula);
    parseExpression(cursor);
    return cursor.peek() === undefined ? undefined : cursor.unexpected('the end of the formula').problem;
  } catch (error) {
    if (error instanceof ScriptError) return error.problem;
    throw error;
  }
}

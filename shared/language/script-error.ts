import type { Problem, Span } from '../errors.ts';

/** Thrown by the parser and checker, and turned into a `Problem` at the end of the statement. */
export class ScriptError extends Error {
  readonly problem: Problem;

  constructor({ from, to }: Span, message: string, hint?: string) {
    super(message);
    this.problem = { severity: 'error', span: { from, to }, message, ...(hint === undefined ? {} : { hint }) };
  }
}

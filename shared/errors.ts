import { didYouMean } from './names.ts';

/** UTF-16 offsets into a script; `to` is exclusive. */
export type Span = Readonly<{ from: number; to: number }>;

/** An error or warning about a span of a script. Only an error stops it from running. */
export type Problem = Readonly<{
  severity: 'error' | 'warning';
  span: Span;
  message: string;
  hint?: string;
  /** The script names something above the user's clearance. */
  isForbidden?: true;
}>;

export type FailureCode =
  | 'bad-request'
  | 'not-found'
  | 'conflict'
  | 'bad-file'
  | 'bad-script'
  | 'bad-workspace'
  | 'refused'
  /** The user's role or clearance does not allow it. */
  | 'forbidden'
  /** It can be asked again with a reason. */
  | 'needs-reason'
  | 'cancelled'
  | 'internal';

/** What to ask the user when values are ambiguous, as 01/02/2025 is. */
export type OpenQuestion = 'dateOrder' | 'decimalMark';

/** An error as plain data, which is how it crosses a process boundary. */
export type Failure = Readonly<{
  code: FailureCode;
  message: string;
  hint?: string;
  /** The answer that would let the request go ahead. */
  question?: OpenQuestion;
  /** For `bad-script`: the script that was checked and what is wrong with it. */
  script?: Readonly<{ source: string; problems: readonly Problem[] }>;
  /** For a write that records' issues stopped, and that could go ahead without those records. */
  issueCount?: number;
}>;

/** An error whose message is written for the user: it names the cause and never holds SQL. */
export class UserError extends Error {
  readonly failure: Failure;

  constructor(code: FailureCode, message: string, details: Omit<Failure, 'code' | 'message'> = {}) {
    super(message);
    this.name = 'UserError';
    this.failure = { code, message, ...details };
  }
}

export const cancelled = (): UserError => new UserError('cancelled', 'Cancelled.');

/** Why an Undo is refused. `what` starts the message. */
export function changedSince(what: string): UserError {
  return new UserError('conflict', `${what} has been changed since.`);
}

export function isCancellation(error: unknown): boolean {
  if (error instanceof UserError) return error.failure.code === 'cancelled';
  return error instanceof Error && error.name === 'AbortError';
}

export const OUT_OF_MEMORY = 'This needs more memory than Colophon may use. Try it on fewer rows or columns.';

/** Suggests the nearest of the `known` names. */
export function notFound(kind: string, name: string, known: Iterable<string | Readonly<{ name: string }>>): UserError {
  const names = Array.from(known, (one) => (typeof one === 'string' ? one : one.name));
  return new UserError('not-found', `There is no ${kind} named "${name}".`, { hint: didYouMean(name, names) });
}

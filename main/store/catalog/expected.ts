import { isDeepStrictEqual } from 'node:util';
import { changedSince } from '#shared/errors.ts';

/** The check behind every command's `expected`. Call it inside the write, so that nothing can come between. */
export function requireUnchanged<Value>(what: string, expected: Value | undefined, current: () => Value): void {
  if (expected !== undefined && !isDeepStrictEqual(current(), expected)) throw changedSince(what);
}

import { FileProblem } from './file-problem.ts';
import { number } from './wording.ts';

export const MAX_COLUMNS = 4096;
/** In characters. It bounds a single cell too. */
export const MAX_RECORD_LENGTH = 16_000_000;
export const MAX_NESTING = 32;

/** A preview reads this many records, or fewer once it has read this much text. */
export const PREVIEW_RECORDS = 1000;
export const PREVIEW_LENGTH = 4_000_000;

export function checkColumnCount(count: number): void {
  if (count > MAX_COLUMNS) throw new FileProblem(`it has more than ${number(MAX_COLUMNS)} columns, which is the limit`);
}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING)
    throw new FileProblem(`its values are nested more than ${MAX_NESTING} deep, which is the limit`);
}

export function recordTooLong(place: string, hint?: string): FileProblem {
  return new FileProblem(
    `the record at ${place} is longer than ${number(MAX_RECORD_LENGTH)} characters, which is the limit`,
    hint,
  );
}

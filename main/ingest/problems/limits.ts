import { MAX_COLUMNS } from '#shared/language/limits.ts';
import { FileProblem } from './file-problem.ts';
import { number } from './wording.ts';

export { MAX_COLUMNS };
/** In characters. It bounds a single cell too. */
export const MAX_RECORD_LENGTH = 16_000_000;
export const MAX_NESTING = 32;
/** These formats are held in memory whole. The first is for .xls, .xlsb and Excel 2003 XML. */
export const MAX_WORKBOOK_BYTES = 50_000_000;
export const MAX_UNPACKED_WORKBOOK_BYTES = 200_000_000;
export const MAX_SHARED_STRINGS_BYTES = 500_000_000;
export const MAX_DATABASE_BYTES = 1_000_000_000;
export const MAX_ARROW_BYTES = 1_000_000_000;
/** An .ods file can repeat one cell a billion times in a few bytes. */
export const MAX_REPEATED_CELLS = 20_000_000;
const MAX_PACKING_RATIO = 200;
const MIN_UNPACKED_LIMIT = 1_000_000_000;

/** A preview reads all of a file of this size, so that it shows how the table ends. */
export const PREVIEW_WHOLE_BYTES = 500_000;
/** Otherwise it reads this many records, or fewer once it has read this much text. */
export const PREVIEW_RECORDS = 1000;
export const PREVIEW_LENGTH = 4_000_000;

export function checkColumnCount(count: number): void {
  if (count > MAX_COLUMNS) throw new FileProblem(`it has more than ${number(MAX_COLUMNS)} columns, which is the limit`);
}

export function checkSize(bytes: number, limit: number, what: string, hint: string): void {
  if (bytes > limit)
    throw new FileProblem(`it is past the limit of ${number(Math.floor(limit / 1e6))} MB for ${what}`, hint);
}

/** The most that a member of an archive, or the cells of a sheet, may come to. */
export function unpackedLimit(packedBytes: number): number {
  return Math.max(MIN_UNPACKED_LIMIT, packedBytes * MAX_PACKING_RATIO);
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

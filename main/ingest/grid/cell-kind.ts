import { isMissingMarker } from '#shared/missing-text.ts';
import { isFilled, type Cell, type Row } from './row.ts';
import { unitOf } from '#shared/units.ts';

export type CellKind = 'number' | 'moment' | 'boolean' | 'text';

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}';
const MOMENT = new RegExp(
  `^\\d{1,4}([-/.]) ?\\d\\d?\\1 ?\\d{1,4}\\.?(?:[T ]\\d.*)?$|^\\d\\d?:\\d\\d|^\\d\\d?[ -][a-z]{3,9}[ -]\\d+$|^${MONTH}(?: \\d\\d?,)?[ -]\\d{4}$`,
  'i',
);
const NUMBER = /^[-+\u2212(]?[.,]?\d(?:[\d.,'’\u00A0\u202F]| (?=\d{3}\b))*(?:e[-+]?\d+)?[-)]?$/i;
const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
/** The share of a column's cells that give it their kind. */
const MAJORITY = 0.6;

/** Several rules ask about the same first cells, which is most of the work in a folder of small files. */
const knownKinds = new Map<string, CellKind>();
const MAX_KNOWN = 2000;

/** A rough guess, good enough to tell names from data. Column types are settled elsewhere. */
export function kindOf(cell: string): CellKind {
  if (cell.length > 40) return 'text';
  if (PLAIN_NUMBER.test(cell)) return 'number';
  let kind = knownKinds.get(cell);
  if (kind === undefined) {
    if (knownKinds.size >= MAX_KNOWN) knownKinds.clear();
    knownKinds.set(cell, (kind = guessKind(cell.trim())));
  }
  return kind;
}

function guessKind(text: string): CellKind {
  if (!/\d/.test(text)) return /^(?:true|false)$/i.test(text) ? 'boolean' : 'text';
  if (MOMENT.test(text)) return 'moment';
  const unit = /^\S{0,6}\s*\W?\d/.test(text) ? unitOf(text) : undefined;
  const parts = unit ? text.split(unit).map((part) => part.trim()) : [text];
  return NUMBER.test(parts.join('')) ? 'number' : 'text';
}

/** Neither blank nor a marker such as NA. */
export function isValue(cell: Cell | undefined): cell is string {
  // No marker starts with such a digit, which spares most numbers and dates the pattern.
  return isFilled(cell) && ((cell >= '1' && cell < ':') || !isMissingMarker(cell));
}

export function isWords(cell: Cell | undefined): cell is string {
  return isValue(cell) && kindOf(cell) === 'text';
}

export function isYear(cell: Cell | undefined): boolean {
  return /^\s*(?:19|20)\d\d\s*$/.test(cell ?? '');
}

/** What the values of a column nearly all are; undefined when it has none. */
export function columnKind(rows: readonly Row[], column: number): CellKind | undefined {
  let typed: CellKind | undefined;
  let [values, alike] = [0, 0];
  for (const { cells } of rows) {
    const cell = cells[column];
    if (!isValue(cell)) continue;
    values++;
    const kind = kindOf(cell);
    if (kind !== 'text' && kind === (typed ??= kind)) alike++;
  }
  if (values === 0) return undefined;
  return alike > values * MAJORITY ? typed : 'text';
}

/** Whether a column holds numbers, dates or booleans in at least two rows, and words in none. */
export function isAlwaysTyped(rows: readonly Row[], column: number): boolean {
  const values = rows.map(({ cells }) => cells[column]).filter(isValue);
  return values.length > 1 && !values.some(isWords);
}

/** Whether the row holds no number, date or boolean. */
export function isAllWords({ cells }: Row): boolean {
  return cells.every((cell) => !isFilled(cell) || kindOf(cell) === 'text');
}

/** Whether a column holds numbers, dates or booleans. */
export function isTyped(kind: CellKind | undefined): boolean {
  return kind !== undefined && kind !== 'text';
}

/** The places of the columns that hold numbers, dates or booleans. */
export function typedColumns(rows: readonly Row[]): number[] {
  const width = Math.max(0, ...rows.map(({ cells }) => cells.length));
  return Array.from({ length: width }, (_, column) => column).filter((column) => isTyped(columnKind(rows, column)));
}

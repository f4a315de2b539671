import { columnKind, isValue, kindOf } from '#main/ingest/grid/cell-kind.ts';
import { isFilled, span, type Cell, type Row } from '#main/ingest/grid/row.ts';
import { DASHES, isOnlyTotal, meansAll, mentionsSubtotal, mentionsTotal, startsWithSubtotal } from './labels.ts';
import type { Layout } from './layout.ts';
import { ROWS_COMPARED } from './find-header.ts';

/** Spreadsheets add in floating point. */
const TOLERANCE = 1e-9;
/** Records wait to be added up, so that a small file with nothing like a total is spared it. */
const MAX_UNSUMMED = 128;
const NEAR_ZERO = 1e-6;
const MAX_ROUNDING = 0.002;
/** A sum below this can match by chance, which matters where the label only holds a word for total, as Total Energies does. */
const TELLING_SUM = 100;
const DURATION = /^\d+:\d\d(?::\d\d)?$/;
const [ZERO, NINE, POINT, COMMA, MINUS, BRACKET, TRUE_MINUS] = [48, 57, 46, 44, 45, 40, 0x2212];

/** The sums of some records. Each column has two: with a point as its decimal mark, and with a comma. `terms` counts its numbers. */
type Sums = { count: number; values: Float64Array; terms: Float64Array };

/** The first two columns of a table. Above its end, a total has its label in one of them. */
export function labelColumns({ header, sample }: Layout): readonly [number, number] {
  const starts = [...header, ...sample].map(({ cells }) => cells.findIndex(isFilled));
  const first = starts.length === 0 ? 0 : Math.min(...starts);
  return [first, first + 1];
}

/** Adds up a table's numbers as its records pass, to tell a row of totals from a record. */
export class Totals {
  readonly #labelColumns: readonly [number, number];
  readonly textColumns: readonly number[];
  /** A total with no label has nothing in these. It may repeat what every record has, such as a currency. */
  readonly namingColumns: readonly number[];
  readonly #numberColumns: readonly number[];
  readonly #all: Sums;
  /** Since the last subtotal. */
  readonly #group: Sums;
  readonly #pair = new Float64Array(2);
  readonly #unsummed: Row[] = [];
  #hasSubtotals = false;
  #isAlwaysLabelled = true;
  #lastLabel: Cell | undefined;
  #hasOneLabel = true;

  constructor(layout: Layout) {
    const { sample } = layout;
    const columns = Array.from({ length: Math.max(0, ...sample.map(span)) }, (_, column) => column);
    this.#labelColumns = labelColumns(layout);
    const firstValues = (column: number): Row[] => {
      const rows: Row[] = [];
      for (const row of sample) if (isFilled(row.cells[column]) && rows.push(row) === ROWS_COMPARED) break;
      return rows;
    };
    const firsts = columns.map(firstValues);
    this.textColumns = columns.filter((column) => columnKind(firsts[column] ?? [], column) === 'text');
    const varies = (column: number): boolean =>
      sample.some(({ cells }) => isFilled(cells[column]) && cells[column] !== sample[0]?.cells[column]);
    this.namingColumns = [...new Set([this.#labelColumns[0], ...this.textColumns.filter(varies)])];
    // A column that starts with no values may yet have numbers.
    const mayHoldNumbers = (rows: readonly Row[], column: number): boolean =>
      rows.some(({ cells }) => isNumber(cells[column])) || !rows.some(({ cells }) => isValue(cells[column]));
    this.#numberColumns = columns.filter((column) => mayHoldNumbers(firsts[column] ?? [], column));
    const none = (): Sums => ({
      count: 0,
      values: new Float64Array(2 * columns.length),
      terms: new Float64Array(columns.length),
    });
    [this.#all, this.#group] = [none(), none()];
  }

  add(row: Row): void {
    const { cells } = row;
    this.#all.count++;
    this.#group.count++;
    const label = cells[this.#labelColumns[0]] || this.#lastLabel;
    this.#hasOneLabel &&= label === (this.#lastLabel ?? label);
    this.#lastLabel = label;
    this.#isAlwaysLabelled &&= this.namingColumns.some((column) => isLabel(cells[column]));
    if (this.#unsummed.push(row) === MAX_UNSUMMED) this.#catchUp();
  }

  #catchUp(): void {
    for (const row of this.#unsummed.splice(0)) this.#sum(row);
  }

  #sum({ cells }: Row): void {
    const all = this.#all.values;
    const group = this.#group.values;
    const pair = this.#pair;
    for (const column of this.#numberColumns) {
      const cell = cells[column];
      if (!cell) continue;
      readBothWays(cell, pair);
      if (pair[0] === 0) continue;
      this.#all.terms[column] = (this.#all.terms[column] ?? 0) + 1;
      this.#group.terms[column] = (this.#group.terms[column] ?? 0) + 1;
      for (let way = 0, at = 2 * column; way < 2; way++, at++) {
        all[at] = (all[at] ?? 0) + (pair[way] ?? 0);
        group[at] = (group[at] ?? 0) + (pair[way] ?? 0);
      }
    }
  }

  /** Whether the row has the look of a total, whatever its numbers are. */
  looksLikeTotal(row: Row, atEnd: boolean): boolean {
    return row.isTotal === true || this.labelOf(row, atEnd) !== undefined || this.#isUnlabelled(row);
  }

  /** The cell that holds a word for total. */
  labelOf({ cells }: Row, atEnd: boolean): string | undefined {
    if (atEnd) return cells.find(mentionsTotal);
    const [first, second] = this.#labelColumns;
    const label = mentionsTotal(cells[first]) ? cells[first] : mentionsTotal(cells[second]) ? cells[second] : undefined;
    if (!label || startsWithSubtotal(label)) return label ?? undefined;
    // In statistics, Total is often one value of a dimension, beside Men and Women, in a row as full as any other.
    const isFull = this.textColumns.length > 1 && this.textColumns.every((column) => isFilled(cells[column]));
    return isFull ? undefined : label;
  }

  /** Whether the row totals the records above it. If so, the next subtotal counts from here. */
  takeTotal(row: Row, atEnd: boolean): boolean {
    if (!this.looksLikeTotal(row, atEnd)) return false;
    this.#catchUp();
    const label = this.labelOf(row, atEnd);
    const fewest = this.#hasSubtotals || this.#isPlain(row, label) ? 1 : 2;
    const isSum = [this.#group, this.#all].some(
      (sums) => sums.count >= fewest && this.#matches(row, label, sums, atEnd),
    );
    if (!isSum && !row.isTotal) return false;
    this.#hasSubtotals = true;
    this.#group.count = 0;
    this.#group.values.fill(0);
    this.#group.terms.fill(0);
    return true;
  }

  #isUnlabelled({ cells }: Row): boolean {
    if (isLabel(cells[this.#labelColumns[0]]) || this.namingColumns.some((column) => isValue(cells[column])))
      return false;
    const isAmount = (cell: string): boolean => isNumber(cell) || DURATION.test(cell);
    return cells.every((cell, column) => !isValue(cell) || isAmount(cell) || this.textColumns.includes(column));
  }

  /** Whether the label can hardly be a record's: it is the bare word, or as in "North Total" it has no other label beside it. */
  #isPlain({ cells }: Row, label: string | undefined): boolean {
    if (label === undefined) return false;
    if (isOnlyTotal(label) || mentionsSubtotal(label)) return true;
    const others = this.namingColumns.filter((column) => cells[column] !== label);
    const namesGroup = isFilled(this.#lastLabel) && isOnlyTotal(label.replace(this.#lastLabel, ''));
    return namesGroup && others.length > 0 && !others.some((column) => isFilled(cells[column]));
  }

  #matches(row: Row, label: string | undefined, { values, count, terms }: Sums, atEnd: boolean): boolean {
    const { cells } = row;
    const isPlainLabel = this.#isPlain(row, label);
    const numbers = this.#numberColumns.filter((column) => isNumber(cells[column]));
    const digitsOf = (column: number): number => Number(cells[column]?.replace(/\D/g, ''));
    const summed = numbers.filter((column) => {
      readBothWays(cells[column] ?? '', this.#pair);
      return this.#pair.some((total, way) => {
        if (total === 0)
          return isPlainLabel && (terms[column] ?? 0) > 1 && Math.abs(values[2 * column + way] ?? 0) < NEAR_ZERO;
        // Fractions may each have been rounded after they were added up: 33.3 three times makes 100.0.
        const lastPlace = Math.abs(total) / digitsOf(column);
        const rounding =
          isPlainLabel && lastPlace < 1 ? Math.min((count * lastPlace) / 2, Math.abs(total) * MAX_ROUNDING) : 0;
        return Math.abs((values[2 * column + way] ?? 0) - total) < Math.abs(total) * TOLERANCE + rounding;
      });
    });
    if (summed.length === 0) return false;
    // A number that only repeats the one above it is weak evidence, and so is a small sum.
    const added = summed.filter((column) => (terms[column] ?? 0) > 1);
    const isTelling =
      added.some((column) => digitsOf(column) >= TELLING_SUM) || (added.length > 1 && summed.length === numbers.length);
    if (label !== undefined)
      return isPlainLabel || this.#hasSubtotals || isTelling || (meansAll(label) && added.length > 0);
    // Among the records, blank cells and a small sum are too little to go by, unless they close the first group.
    const standsOut = atEnd || this.#hasSubtotals || (this.#hasOneLabel && this.namingColumns.length > 1);
    const sumsAll = (added.length > 0 || this.#hasSubtotals) && summed.length === numbers.length;
    return this.#isAlwaysLabelled && (standsOut ? isTelling || sumsAll : isTelling && sumsAll);
  }
}

function isLabel(cell: Cell | undefined): boolean {
  return isFilled(cell) && !DASHES.includes(cell);
}

function isNumber(cell: string | null | undefined): boolean {
  return isFilled(cell) && kindOf(cell) === 'number';
}

/** Takes the digits and ignores units and thousands marks. It runs on every number of a file, so it makes no objects. */
function readBothWays(cell: string, pair: Float64Array): void {
  let digits = 0;
  let sign = 1;
  let byPoint = 0;
  let byComma = 0;
  for (let at = 0; at < cell.length; at++) {
    const code = cell.charCodeAt(at);
    if (code >= ZERO && code <= NINE) {
      digits = digits * 10 + code - ZERO;
      byPoint *= 10;
      byComma *= 10;
    } else if (code === POINT) byPoint = 1;
    else if (code === COMMA) byComma = 1;
    else if (code === MINUS || code === BRACKET || code === TRUE_MINUS) sign = -1;
  }
  pair[0] = (sign * digits) / (byPoint || 1);
  pair[1] = (sign * digits) / (byComma || 1);
}

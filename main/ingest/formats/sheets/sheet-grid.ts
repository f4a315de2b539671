import type { FileFormat } from '#shared/features/import.ts';
import type { NewCells } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import type { Cell } from '#main/ingest/grid/row.ts';
import { TableBuilder } from '#main/ingest/layout/table-builder.ts';
import {
  checkColumnCount,
  checkSize,
  MAX_RECORD_LENGTH,
  recordTooLong,
  unpackedLimit,
} from '#main/ingest/problems/limits.ts';
import { listed, Tally } from '#main/ingest/problems/wording.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import { atExcelPrecision, isElapsedTime, numberText, type NumberStyle } from './cell-text.ts';
import { columnLetters, totalsOwnColumn, type Range } from './references.ts';

const DAY_DIGITS = 5;

/** What a workbook says of a sheet before its cells are read. */
type SheetFacts = Readonly<{
  format: FileFormat;
  from1904?: boolean;
  /** It asks to be calculated on opening, as one does that a program wrote. */
  isUncalculated?: boolean;
  /** The rows that its tables mark as totals. */
  totalRows?: ReadonlySet<number>;
  /** The only cells to read. */
  range?: Range;
}>;

/** What changes how cells are read, but shows only once they all have been. */
type Findings = Readonly<{
  /** Those that span rows, from the top. */
  merges: readonly Range[];
  /** The columns formatted as times of day that run past 24 hours. */
  elapsedColumns: readonly number[];
  /** Every formula has the result 0, which stands in for one that was never calculated. */
  hasPlaceholders: boolean;
}>;

/** Finds the table in a sheet, whose cells `scan` gives to the grid. Undefined if it has none. */
export async function readSheet(
  request: ReadRequest,
  newCells: NewCells,
  facts: SheetFacts,
  scan: (grid: SheetGrid) => Promise<void> | void,
): Promise<CellTable | undefined> {
  const pass = async (known: Findings): Promise<SheetGrid & { table?: CellTable }> => {
    using cells = newCells();
    const grid = new SheetGrid(new TableBuilder(cells, request, 'row'), facts, known, unpackedLimit(request.size));
    await scan(grid);
    return Object.assign(grid, { table: grid.finish() });
  };
  const first = await pass({ merges: [], elapsedColumns: [], hasPlaceholders: false });
  const found = first.findings();
  const changesCells = found.merges.length + found.elapsedColumns.length > 0 || found.hasPlaceholders;
  return (changesCells ? await pass(found) : first).table;
}

/** Turns the cells of a sheet, whatever its format, into rows of text. Rows count from 1 and columns from 0. */
export class SheetGrid {
  readonly #builder: TableBuilder;
  readonly #facts: SheetFacts;
  readonly #known: Findings;
  /** A few bytes can stand for one long text in a million cells. */
  readonly #maxLength: number;
  #length = 0;
  readonly #dates = new Map<string, string>();
  readonly #merges: Range[] = [];
  readonly #elapsedColumns = new Set<number>();
  readonly #hourColumns = new Set<number>();
  /** By column: whether a numeric cell has a decimal point. In the others, any mark was typed as text. */
  readonly #hasFractions: boolean[] = [];
  readonly #hiddenColumns: string[] = [];
  readonly #hiddenRows = new Tally();
  readonly #uncalculated = new Tally();
  readonly #filled = new Tally();
  #formulas: 'none' | 'all zero' | 'calculated' = 'none';
  #openMerges: (Range & Readonly<{ value: Cell }>)[] = [];
  #nextMerge = 0;
  // The row being read.
  #line = 0;
  #cells: Cell[] = [];
  #total: ReturnType<typeof totalsOwnColumn>;
  #hasOwnValue = false;
  #lacksResult = false;

  constructor(builder: TableBuilder, facts: SheetFacts, known: Findings, maxLength: number) {
    this.#maxLength = maxLength;
    this.#builder = builder;
    this.#facts = facts;
    this.#known = known;
  }

  get hasEnough(): boolean {
    return this.#builder.hasEnough;
  }

  startRow(line = this.#line + 1, isHidden = false): void {
    // A sheet leaves out its blank rows, but a gap is what sets a title or a remark apart.
    for (let blank = Math.max(this.#line + 1, line - 2); blank < line; blank++)
      this.#builder.add({ line: blank, cells: [] });
    this.#line = line;
    this.#cells = [];
    this.#total = undefined;
    this.#hasOwnValue = this.#lacksResult = false;
    if (isHidden) this.#hiddenRows.add(line);
  }

  text(column: number, text: string): void {
    if (text === '') return;
    const { range } = this.#facts;
    if (range && (column < range.left || column > range.right || this.#line < range.top || this.#line > range.bottom))
      return;
    if (text.length > MAX_RECORD_LENGTH) throw recordTooLong(`row ${this.#line}`);
    checkSize((this.#length += text.length), this.#maxLength, 'the text of a sheet', 'Save it as CSV.');
    const cells = this.#cells;
    if (column >= cells.length) checkColumnCount(column + 1);
    while (cells.length < column) cells.push(null);
    cells[column] = text;
  }

  /** `stored` is empty for a formula with no saved result. `formula` is empty where it is shared with another cell. */
  number(column: number, stored: string, style: NumberStyle, formula?: string): void {
    let digits = stored;
    this.#hasOwnValue ||= stored !== '' && (formula === undefined || style === 'date' || style === 'timestamp');
    if (formula !== undefined) {
      this.#total ??= totalsOwnColumn(formula, column, this.#line);
      if (this.#formulas !== 'calculated') this.#formulas = stored === '0' || stored === '' ? 'all zero' : 'calculated';
      digits = this.#known.hasPlaceholders ? '' : style === 'number' ? atExcelPrecision(stored) : stored;
      this.#lacksResult ||= digits === '';
    }
    if (digits === '') return;
    if (style === 'time' && isElapsedTime(digits)) this.#elapsedColumns.add(column);
    const isHours = style === 'duration' || (style === 'time' && this.#known.elapsedColumns.includes(column));
    if (isHours) this.#hourColumns.add(column);
    const text =
      style === 'date'
        ? this.#dateText(digits)
        : numberText(digits, isHours ? 'duration' : style, this.#facts.from1904 ?? false);
    this.#hasFractions[column] ||= text.includes('.');
    this.text(column, text);
  }

  /** A formula that gave text or an error was calculated. */
  sawResult(): void {
    this.#formulas = 'calculated';
  }

  endRow(): void {
    const line = this.#line;
    if (this.#known.merges.length > 0 && this.#cells.length > 0) this.#fillMerged();
    if (this.#lacksResult) this.#uncalculated.add(line);
    // A record may have one cell that adds up others, but a row of totals has no date and no number of its own.
    const isTotal =
      this.#total === 'subtotal' || (this.#total === 'sum' && !this.#hasOwnValue) || this.#facts.totalRows?.has(line);
    this.#builder.add({ line, cells: this.#cells, isTotal });
  }

  merge(range: Range): void {
    if (range.bottom > range.top) this.#merges.push(range);
  }

  hideColumns(first: number, last: number): void {
    this.#hiddenColumns.push(
      first === last ? columnLetters(first) : `${columnLetters(first)} to ${columnLetters(last)}`,
    );
  }

  findings(): Findings {
    return {
      merges: this.#merges.toSorted((a, b) => a.top - b.top),
      elapsedColumns: [...this.#elapsedColumns],
      hasPlaceholders: this.#formulas === 'all zero' && this.#facts.isUncalculated === true,
    };
  }

  finish(): CellTable | undefined {
    if (this.#builder.isEmpty) return undefined;
    const table = this.#builder.finish();
    const columns = Array.from({ length: table.source.width }, (_, column) => ({
      typedMarks: !this.#hasFractions[column],
      properties: { ...table.columns?.[column]?.properties, ...(this.#hourColumns.has(column) && { unit: 'hours' }) },
    }));
    const hours = [...this.#hourColumns].map(columnLetters);
    return {
      ...table,
      columns,
      settings: { format: this.#facts.format, ...table.settings },
      notes: [
        ...table.notes,
        ...this.#filled.notes('row', 'Gave merged cells their value in each row that they span'),
        ...this.#hiddenRows.notes('row', 'Read rows that are hidden or filtered out'),
        ...(this.#hiddenColumns.length > 0 ? [`Read columns that are hidden: ${listed(this.#hiddenColumns)}.`] : []),
        ...(hours.length > 0 ? [`Read durations as numbers of hours: column ${listed(hours)}.`] : []),
        ...this.#uncalculated.notes(
          'row',
          'Formulas with no saved result are null until you open the workbook and save it',
        ),
      ],
    };
  }

  /** A sheet has few distinct days, and working one out takes as long as reading several other cells. */
  #dateText(stored: string): string {
    let text = this.#dates.get(stored);
    if (text === undefined) {
      text = numberText(stored, 'date', this.#facts.from1904 ?? false);
      if (stored.length <= DAY_DIGITS) this.#dates.set(stored, text);
    }
    return text;
  }

  /** A value that is merged across columns stays in the first: repeated, a title would pass for a header. */
  #fillMerged(): void {
    const line = this.#line;
    this.#openMerges = this.#openMerges.filter(({ bottom }) => bottom >= line);
    for (const { left, value } of this.#openMerges) if (value !== null) this.text(left, value);
    if (this.#openMerges.some(({ value }) => value !== null)) this.#filled.add(line);
    for (let merge; (merge = this.#known.merges[this.#nextMerge]) && merge.top <= line; this.#nextMerge++)
      if (merge.top === line) this.#openMerges.push({ ...merge, value: this.#cells[merge.left] ?? null });
  }
}

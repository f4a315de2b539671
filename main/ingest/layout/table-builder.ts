import type { ReadSettings, RowRole } from '#shared/features/import.ts';
import type { CellWriter } from '#main/ingest/grid/cell-file.ts';
import type { CellTable } from '#main/ingest/grid/cell-table.ts';
import { filledCount, isFilled, span, type Row } from '#main/ingest/grid/row.ts';
import { COPY_AGAIN, EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { Tally } from '#main/ingest/problems/wording.ts';
import { isEnough, type ReadRequest } from '#main/ingest/reader.ts';
import { anotherTable, findFooter, MAX_FOOTER_ROWS, repeatsHeader, type SpacedRow } from './find-end.ts';
import { isPlainComment, ROWS_COMPARED } from './find-header.ts';
import { chosenRoles, countsTowardsLayout, LAYOUT_ROWS, proposeLayout, type Layout } from './layout.ts';
import { isOnlyTotal, meansAll } from './labels.ts';
import { RowReport } from './row-report.ts';
import { within } from './side-by-side.ts';
import { firstTextRow } from './text-tables.ts';
import { Totals } from './totals.ts';

/** What follows a gap is judged by this many rows. */
const LOOKAHEAD_ROWS = ROWS_COMPARED + 5;
const WAITING_ROWS = 2 * (MAX_FOOTER_ROWS + LOOKAHEAD_ROWS);

export type FoundTable = Omit<CellTable, 'settings'> &
  Readonly<{ settings: Pick<ReadSettings, 'headerRow' | 'headerRows'> }>;

type Table = Readonly<{ layout: Layout; totals: Totals; width: number }>;

/** Takes the rows of a text file or a sheet one by one, gives each its role, and writes out the records. */
export class TableBuilder {
  readonly #file: CellWriter;
  readonly #request: ReadRequest;
  readonly #unit: 'line' | 'row';
  readonly #chosenRole: (line: number) => RowRole | undefined;
  readonly #proposed: Layout | undefined;
  readonly #report: RowReport;
  readonly #short = new Tally();
  readonly #long = new Tally();
  readonly #notes: string[] = [];
  readonly #head: Row[] = [];
  #headRows = 0;
  #table: Table | undefined;
  /** Rows that may yet turn out to be a footer, or the start of another table. */
  #waiting: SpacedRow[] = [];
  /** How many of those are known to start no other table. */
  #checked = 0;
  #blanks = 0;
  #hasEnded = false;
  #last: Row | undefined;

  /** `proposed` spares proposing a layout again for the same rows. */
  constructor(file: CellWriter, request: ReadRequest, unit: 'line' | 'row', proposed?: Layout) {
    this.#proposed = proposed;
    this.#file = file;
    this.#request = request;
    this.#unit = unit;
    this.#chosenRole = chosenRoles(request.options);
    this.#report = new RowReport(unit, request.preview);
  }

  get hasEnough(): boolean {
    return isEnough(this.#request, this.#file);
  }

  get isEmpty(): boolean {
    return this.#table === undefined && !this.#head.some(({ cells }) => cells.some(isFilled));
  }

  add(row: Row): void {
    if (this.#table) return this.#take(row, this.#table);
    if (countsTowardsLayout(row)) this.#headRows++;
    // Two blank rows say as much as any number of them.
    else if (this.#head.length > 10 * LAYOUT_ROWS && ![...this.#head.slice(-2), row].some(filledCount)) return;
    this.#head.push(row);
    if (this.#headRows >= LAYOUT_ROWS && row.line > (this.#request.options.headerRow ?? 0) + LOOKAHEAD_ROWS)
      this.#start();
  }

  /** `openEnded` is the last row if it has no line end, so that the file may have been cut. */
  finish(openEnded?: Row): FoundTable {
    const isPartial = this.hasEnough;
    const table = this.#table ?? this.#start();
    this.#advance(table, 0);
    if (isPartial) this.#release(table, this.#waiting.length);
    else this.#end(table);
    if (openEnded && openEnded === this.#last && this.#isShort(openEnded, table) && this.#short.count === 1) {
      throw new FileProblem(
        `it seems cut short: line ${openEnded.line}, the last, has ${openEnded.cells.length} of ${table.width} cells and no line end`,
        `${COPY_AGAIN} If it is complete, add a line break at its end.`,
      );
    }
    const unit = this.#unit;
    const described = describeLayout(table.layout, unit, this.#request);
    return {
      ...described,
      source: this.#file.finish(),
      sourceRows: this.#report.sourceRows(),
      notes: [
        ...this.#report.notes(),
        ...described.notes,
        ...this.#short.notes(unit, 'Records with fewer cells than the header have nulls in the rest'),
        ...this.#long.notes(unit, 'Records with more cells than the header keep them in added columns'),
        ...this.#notes,
      ],
    };
  }

  #start(): Table {
    if (this.isEmpty) throw new EmptyFile('it holds nothing but blank lines');
    const layout = this.#proposed ?? proposeLayout(this.#head, this.#request.options);
    const [first] = layout.sample;
    const width = layout.header.length > 0 ? layout.names.findLastIndex(isFilled) + 1 : first ? span(first) : 0;
    const table = (this.#table = { layout, width, totals: new Totals(layout) });
    this.#file.widen(width);
    for (const row of this.#head.splice(0)) this.#take(row, table);
    return table;
  }

  #take(whole: Row, table: Table): void {
    const { layout, width } = table;
    const row = within(whole, layout.columns);
    const chosen = this.#chosenRole(row.line);
    const isAbove = row.line < (layout.sample[0]?.line ?? Infinity);
    if (chosen !== 'record' && !row.cells.some(isFilled)) {
      const isInside =
        !chosen && !this.#hasEnded && row.line > (layout.header.at(-1)?.line ?? (isAbove ? Infinity : 0));
      // In a file of one column, a pair of quotes is how programs write an empty record.
      if (!(isInside && width === 1 && row.cells.length === 1 && row.cells[0] === '')) {
        this.#blanks++;
        if (isInside && (row.cells.length > 1 || width === 1)) this.#report.add(row, 'blank');
        else if (this.#blanks === 1) this.#report.show(row, 'blank');
        return;
      }
    }
    const afterGap = this.#blanks > layout.spacing;
    this.#blanks = 0;
    const proposed = isAbove ? layout.roles.get(row.line) : this.#hasEnded ? 'another table' : undefined;
    const isComment =
      layout.hasComments &&
      isPlainComment(row) &&
      (row.cells.length < width || !isPlainComment(layout.sample[0] ?? row));
    const role = proposed === 'header' ? proposed : (chosen ?? proposed ?? (isComment ? 'remark' : 'record'));
    if (role !== 'record') return this.#report.add(row, role);
    if (this.#hasEnded) return this.#write(row, table);
    if (this.#waiting.push({ row, afterGap }) < WAITING_ROWS) return;
    this.#advance(table, LOOKAHEAD_ROWS);
    this.#release(table, this.#checked - MAX_FOOTER_ROWS);
  }

  /** Looks for another table among the waiting rows, but for the last `spare`. */
  #advance(table: Table, spare: number): void {
    const waiting = this.#waiting;
    const { lastRow, headerRow } = this.#request.options;
    for (; this.#checked < waiting.length - spare; this.#checked++) {
      if (!waiting[this.#checked]?.afterGap || lastRow !== undefined || headerRow === 0) continue;
      const ahead = waiting.slice(this.#checked, this.#checked + LOOKAHEAD_ROWS);
      // A gap may also part a table from its title.
      const titles = Math.max(
        0,
        ahead.findIndex(({ row }) => filledCount(row) > 1),
      );
      const gap = ahead.findIndex(({ afterGap }, index) => afterGap && index > titles);
      const header = anotherTable(
        ahead.slice(0, gap < 0 ? undefined : gap).map(({ row }) => row),
        table.layout,
      );
      if (header === undefined || this.#chosenRole(header.line) === 'record') continue;
      const rest = waiting.splice(this.#checked);
      this.#end(table);
      this.#notes.push(
        `Another table starts at ${this.#unit} ${header.line}, and was not read. To read it, make that the header row (--header-row ${header.line}).`,
      );
      for (const { row } of rest) this.#take(row, table);
      return;
    }
  }

  #release(table: Table, count: number): void {
    if (count <= 0) return;
    for (const { row } of this.#waiting.splice(0, count)) this.#judge(row, table, false);
    this.#checked -= count;
  }

  #end(table: Table): void {
    const tail = this.#waiting.splice(0);
    [this.#hasEnded, this.#checked] = [true, 0];
    const isGiven = this.#request.options.lastRow !== undefined;
    const footer = isGiven ? undefined : findFooter(tail, this.#file.rowCount, table.layout, table.totals);
    for (const [index, { row }] of tail.entries()) {
      if (footer?.remarks.has(row) && this.#chosenRole(row.line) !== 'record') this.#report.add(row, 'remark');
      else this.#judge(row, table, footer !== undefined && index >= footer.start);
    }
  }

  #judge(row: Row, table: Table, atEnd: boolean): void {
    const { layout, totals } = table;
    const isKept = this.#chosenRole(row.line) === 'record' || row.line === this.#request.options.lastRow;
    if (totals.takeTotal(row, atEnd)) return isKept ? this.#write(row, table) : this.#report.add(row, 'total');
    if (!isKept && repeatsHeader(row, layout)) return this.#report.add(row, 'repeated header');
    const label = !isKept && atEnd ? totals.labelOf(row, true) : undefined;
    if (label !== undefined && !meansAll(label) && row.line > (layout.sample[1]?.line ?? Infinity)) {
      this.#notes.push(
        `Kept the record at ${this.#unit} ${row.line}: it is labelled as a total, but is not the sum of those above.`,
      );
    }
    if (!isKept && row === layout.sample[0] && isOnlyTotal(totals.labelOf(row, false) ?? ''))
      this.#notes.push(`Kept the record at ${this.#unit} ${row.line}, which may total those below it (--skip-row).`);
    totals.add(row);
    this.#write(row, table);
  }

  #write(row: Row, table: Table): void {
    if (this.#isShort(row, table)) this.#short.add(row.line);
    if (row.cells.length > table.width && span(row) > table.width) {
      if (table.layout.header.length > 0 && span(row) > table.layout.names.length) this.#long.add(row.line);
      this.#file.widen(span(row));
    }
    this.#file.write(row.cells, row.line);
    this.#report.show(row, 'record');
    this.#last = row;
  }

  /** A sheet does not store the empty cells at the end of a row. */
  #isShort(row: Row, { width }: Table): boolean {
    return this.#unit === 'line' && row.cells.length < width;
  }
}

/** What follows from a layout, whoever reads the records. */
export function describeLayout(
  { header, names, descriptions, units, sample, columns: range }: Layout,
  unit: string,
  { options }: ReadRequest,
): Omit<FoundTable, 'source'> {
  const [first] = header;
  const notes = [];
  if (first === undefined && options.headerRow === undefined)
    notes.push(`The first ${unit} reads as data, so the columns are numbered. Set the header row if it holds names.`);
  if (first && header.length === 1 && options.headerRow === undefined && firstTextRow(first, sample) === 'unknown')
    notes.push(
      `Took ${unit} ${first.line} for the names, though it is text like the rest. If it is a record, choose no header (--header-row 0).`,
    );
  if (range && (options.firstColumn ?? options.lastColumn) === undefined)
    notes.push(
      `Another table stands beside this one, and was not read. To read it, start after the gap (--first-column ${range.to + 2}); to read both as one, start at column 1.`,
    );
  if (header.length > 1 && options.headerRows === undefined)
    notes.push(`Joined the names in ${unit}s ${first?.line} to ${header.at(-1)?.line} (--header-rows).`);
  if (header.length === 1 && names.length > (first?.cells.length ?? 0))
    notes.push('The header is one cell short, as R writes it, so the first column is the one with no name.');
  const columns = names.map((name, column) => {
    const [description, unitName] = [descriptions, units].map((row) => row?.cells[column]?.trim());
    const properties = {
      ...(description && description !== name && { description }),
      ...(unitName && unitName !== '-' && { unit: unitName.replace(/^[([](.*)[)\]]$/, '$1') }),
    };
    return { properties };
  });
  return {
    headers: names,
    columns: descriptions || units ? columns : undefined,
    settings: { headerRow: first?.line ?? 0, ...(header.length > 1 && { headerRows: header.length }) },
    notes,
  };
}

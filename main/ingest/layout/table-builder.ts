import { COPY_AGAIN, EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { listed, quoted, Tally } from '#main/ingest/problems/wording.ts';
import { isEnough, type ReadRequest } from '#main/ingest/reader.ts';
import type { CellSource, CellWriter } from '#main/ingest/grid/cell-file.ts';
import { findLayout, LAYOUT_ROWS, type Layout } from './find-header.ts';
import { columnKind, filledCount, isFilled, kindOf, span, type Row } from '#main/ingest/grid/row.ts';

const MAX_FOOTER_ROWS = 20;
const LIKE_A_SENTENCE = /^[*#©]|: |\S \S+ \S/;

export type TextTable = Readonly<{
  source: CellSource;
  /** One for each column of the source that the header reaches. */
  headers: readonly string[];
  /** 0 when there is no header. */
  headerRow: number;
  notes: readonly string[];
  /** Where the last record is, if it is labelled as a total. */
  totalsAt?: string;
}>;

/** Takes the rows of a delimited file or a sheet, finds the table among them and accounts for the rest. */
export class TableBuilder {
  readonly #file: CellWriter;
  readonly #request: ReadRequest;
  readonly #unit: 'line' | 'row';
  readonly #head: Row[] = [];
  /** Nearly empty rows, held back because they are remarks if the file ends with them. */
  readonly #sparse: Row[] = [];
  readonly #blank = new Tally();
  readonly #repeatedHeader = new Tally();
  readonly #short = new Tally();
  readonly #long = new Tally();
  #layout: Layout | undefined;
  #headerSpan = 0;
  #fullWidth = 0;
  #last: Row | undefined;
  #lastBlankLine = 0;
  #gapBeforeSparse = false;

  constructor(file: CellWriter, request: ReadRequest, unit: 'line' | 'row') {
    this.#file = file;
    this.#request = request;
    this.#unit = unit;
  }

  get hasEnough(): boolean {
    return isEnough(this.#request, this.#file);
  }

  get isEmpty(): boolean {
    return this.#head.length === 0;
  }

  add(row: Row): void {
    if (this.#layout) return this.#addRecord(row);
    if (row.cells.some(isFilled) || this.#head.length > 0) this.#head.push(row);
    if (this.#head.length >= LAYOUT_ROWS && row.line > (this.#request.options.headerRow ?? 0) + 1) this.#start();
  }

  /** `openEnded` says that the last line has no line end, so that the file may have been cut. */
  finish(openEnded = false): TextTable {
    const layout = this.#layout ?? this.#start();
    const footer = this.#isFooter(layout) ? this.#sparse.splice(0) : [];
    const cut = this.#sparse.at(-1) ?? this.#last;
    this.#writeSparse();
    if (openEnded && footer.length === 0 && cut && this.#isShort(cut) && this.#short.count === 1) {
      throw new FileProblem(
        `it seems cut short: line ${cut.line}, the last, has ${cut.cells.length} of ${this.#headerSpan} cells and no line end`,
        `${COPY_AGAIN} If it is complete, add a line break at its end.`,
      );
    }
    const unit = this.#unit;
    return {
      source: this.#file.finish(),
      ...describeLayout(layout, unit, this.#request, [
        ...this.#blank.notes(unit, 'Skipped rows that hold no value'),
        ...this.#repeatedHeader.notes(unit, 'Skipped repeats of the header'),
        ...this.#short.notes(unit, 'Records with fewer cells than the header have nulls in the rest'),
        ...this.#long.notes(unit, 'Records with more cells than the header keep them in added columns'),
        ...skippedNotes(footer, unit, 'below the table'),
      ]),
      totalsAt: this.#last && isTotal(this.#last) ? `${unit} ${this.#last.line}` : undefined,
    };
  }

  #start(): Layout {
    const filled = this.#head.filter(({ cells }) => cells.some(isFilled));
    if (filled.length === 0) throw new EmptyFile('it holds nothing but blank lines');
    const layout = findLayout(filled, this.#request.options.headerRow);
    const first = layout.header ?? layout.body[0];
    this.#layout = layout;
    this.#headerSpan = first ? span(first) : 0;
    this.#fullWidth = first ? filledCount(first) : 0;
    this.#file.widen(Math.max(this.#headerSpan, ...layout.body.map(span)));
    for (const row of this.#head) if (row.line > (layout.header?.line ?? 0)) this.#addRecord(row);
    return layout;
  }

  #addRecord(row: Row): void {
    const filled = filledCount(row);
    // In a file of one column, a pair of quotes is how programs write an empty record.
    if (filled === 0 && !(this.#headerSpan === 1 && row.cells.length === 1 && row.cells[0] === '')) {
      if (row.cells.length > 1 || this.#headerSpan === 1) this.#blank.add(row.line);
      this.#lastBlankLine = row.line;
    } else if (this.#repeatsHeader(row, filled)) {
      this.#repeatedHeader.add(row.line);
    } else if (isSparse(filled, this.#fullWidth) && this.#sparse.length < MAX_FOOTER_ROWS) {
      if (this.#sparse.length === 0) this.#gapBeforeSparse = this.#lastBlankLine > (this.#last?.line ?? Infinity);
      this.#sparse.push(row);
    } else {
      this.#writeSparse();
      this.#write(row);
    }
  }

  /** As where files were joined end to end, or a report was printed page by page. `trim` also drops a byte order mark. */
  #repeatsHeader({ cells }: Row, filled: number): boolean {
    const names = this.#layout?.header?.cells;
    if (names === undefined || filled < 2 || filled !== this.#fullWidth) return false;
    return cells.every((cell, column) => (cell?.trim() ?? '') === (names[column]?.trim() ?? ''));
  }

  #writeSparse(): void {
    if (this.#sparse.length > 0) for (const row of this.#sparse.splice(0)) this.#write(row);
  }

  #write(row: Row): void {
    if (this.#isShort(row)) this.#short.add(row.line);
    if (row.cells.length > this.#headerSpan && span(row) > this.#headerSpan) {
      if (span(row) > (this.#layout?.header?.cells.length ?? Infinity)) this.#long.add(row.line);
      this.#file.widen(span(row));
    }
    this.#file.write(row.cells, row.line);
    this.#last = row;
  }

  /** A sheet does not store the empty cells at the end of a row. */
  #isShort(row: Row): boolean {
    return this.#unit === 'line' && row.cells.length < this.#headerSpan;
  }

  /** Remarks hold only words and follow fuller rows. A record may have any one of their other signs, so it takes two. */
  #isFooter({ body }: Layout): boolean {
    const [first] = this.#sparse;
    if (first === undefined || this.#last === undefined) return false;
    const records = body.filter(({ line }) => line < first.line);
    if (records.some((row) => isSparse(filledCount(row), this.#fullWidth))) return false;
    const cells = this.#sparse.flatMap((row) =>
      row.cells.flatMap((cell, column) => (isFilled(cell) ? [{ cell, column }] : [])),
    );
    if (cells.some(({ cell }) => kindOf(cell) !== 'text')) return false;
    // A rule, or the fence that ends a block of code.
    if (cells.every(({ cell }) => /^[-=`_*]{3,}$/.test(cell))) return true;
    const breaksType = (column: number): boolean => (columnKind(records, column) ?? 'text') !== 'text';
    const signs = [
      this.#gapBeforeSparse,
      cells.some(({ column }) => breaksType(column)),
      cells.some(({ cell }) => LIKE_A_SENTENCE.test(cell)),
    ];
    return signs.filter(Boolean).length >= 2;
  }
}

export function isSparse(filled: number, fullWidth: number): boolean {
  return fullWidth > 1 && (filled === 1 || filled * 3 <= fullWidth);
}

export function isTotal({ cells }: Row): boolean {
  return /^\s*(?:grand )?totals?:?\s*$/i.test(cells.find(isFilled) ?? '');
}

export function describeLayout(
  { titles, header }: Layout,
  unit: string,
  { options }: ReadRequest,
  recordNotes: readonly string[] = [],
): Omit<TextTable, 'source'> {
  const notes = skippedNotes(titles, unit, 'above the header');
  if (header === undefined && options.headerRow === undefined) {
    notes.push(`The first ${unit} reads as data, so the columns are numbered. Set the header row if it holds names.`);
  }
  return {
    headers: header?.cells.map((cell) => cell ?? '') ?? [],
    headerRow: header?.line ?? 0,
    notes: [...notes, ...recordNotes],
  };
}

function skippedNotes(rows: readonly Row[], unit: string, where: string): string[] {
  const texts = rows.map(({ line, cells }) => `${unit} ${line} (${quoted(cells.filter(isFilled).join(' '))})`);
  return texts.length === 0 ? [] : [`Skipped the text ${where}: ${listed(texts)}.`];
}

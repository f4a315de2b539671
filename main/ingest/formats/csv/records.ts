import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkColumnCount, MAX_RECORD_LENGTH, recordTooLong } from '#main/ingest/problems/limits.ts';
import type { Cell } from '#main/ingest/grid/row.ts';
import { splitAligned, type Alignment } from './aligned-text.ts';

export type Dialect = Alignment &
  Readonly<{
    /** Absent in a file of one column, whose lines are taken whole. */
    delimiter?: string;
    /** Whether a space follows each delimiter, and so belongs to no value. */
    spaced?: boolean;
    /** Whether a quote inside a quoted cell is written \" and not "". */
    backslashes?: boolean;
  }>;

export type CsvRecord = Readonly<{
  line: number;
  cells: Cell[];
  /** Whether a quote that neither opens nor closes a cell was kept as text in a cell that starts with one. */
  strayQuote: boolean;
  startsQuoted: boolean;
  /** Whether a cell was written as ="00123", which keeps Excel from taking it for a number. */
  hasFormulaText: boolean;
  /** Whether the text ends in this record, with no line end. */
  openEnded: boolean;
}>;

const [LINE_FEED, RETURN, SPACE, QUOTE, EQUALS] = [10, 13, 32, 34, 61];
const FORMULA_TEXT = /^="([^"]*)"$/;
const FORMULA_START = /="[^"\r\n]*"/y;
const LINE_ENDS = /\r\n?|\n/g;

/**
 * Splits text into records. It agrees with the engine on well-formed text, and goes on where that gives up or guesses:
 * any mix of line ends, records of any width and stray quotes. An unquoted empty cell is null.
 */
export function* readRecords(chunks: Iterable<string>, dialect: Dialect): Generator<CsvRecord, void> {
  const scanner = new Scanner(dialect);
  for (const chunk of chunks) {
    scanner.append(chunk);
    for (let record; (record = scanner.next(false));) yield record;
  }
  for (let record; (record = scanner.next(true));) yield record;
}

class Scanner {
  readonly #delimiter: string;
  readonly #spaced: boolean;
  /** Database shells and Markdown pad cells so that the bars line up. */
  readonly #isDrawn: boolean;
  readonly #backslashes: boolean;
  readonly #alignment: Alignment | undefined;
  #text = '';
  #start = 0;
  #line = 1;
  // The state of the record being read.
  #at = 0;
  #innerLines = 0;
  #strayQuote = false;

  constructor({ delimiter = '\n', spaced = false, backslashes = false, widths, guessed, aligned }: Dialect) {
    this.#alignment = widths || aligned ? { widths, guessed, aligned } : undefined;
    this.#delimiter = this.#alignment ? '\n' : delimiter;
    this.#spaced = spaced;
    this.#isDrawn = spaced && delimiter === '|';
    this.#backslashes = backslashes;
  }

  append(chunk: string): void {
    this.#checkLength(this.#text.length);
    this.#text = this.#text.slice(this.#start) + chunk;
    this.#start = 0;
  }

  /** The next record, or nothing when the text so far does not hold all of it. */
  next(final: boolean): CsvRecord | undefined {
    const text = this.#text;
    if (this.#start >= text.length) return undefined;
    this.#at = this.#start;
    this.#innerLines = 0;
    this.#strayQuote = false;
    const cells: Cell[] = [];
    let hasFormulaText = false;
    for (;;) {
      const cell = this.#alignment ? this.#unquoted(this.#at, this.#at) : this.#cell(final);
      if (cell === undefined) return undefined;
      const inner = cell && cell.charCodeAt(0) === EQUALS ? FORMULA_TEXT.exec(cell)?.[1] : undefined;
      hasFormulaText ||= inner !== undefined;
      cells.push(inner ?? (this.#isDrawn ? cell?.trim() || null : cell));
      if (this.#isLineEnd(this.#at)) break;
      checkColumnCount(cells.length + 1);
      this.#at += this.#delimiter.length;
      if (this.#spaced && text.charCodeAt(this.#at) === SPACE) this.#at++;
    }
    const end = this.#at;
    // A line feed may follow in the next chunk.
    if (!final && end >= text.length - 1) return undefined;
    this.#checkLength(end);
    const record = {
      line: this.#line,
      cells: this.#alignment ? splitAligned(cells[0] ?? '', this.#alignment) : cells,
      startsQuoted: text.charCodeAt(this.#start) === QUOTE,
      strayQuote: this.#strayQuote,
      hasFormulaText,
      openEnded: end === text.length,
    };
    checkColumnCount(record.cells.length);
    this.#start = end + (text.startsWith('\r\n', end) ? 2 : 1);
    this.#line += 1 + this.#innerLines;
    return record;
  }

  #cell(final: boolean): Cell | undefined {
    const text = this.#text;
    const start = this.#at;
    const open = text.charCodeAt(start) === SPACE ? start + 1 : start;
    if (text.charCodeAt(open) !== QUOTE) {
      // A separator may stand inside ="…".
      FORMULA_START.lastIndex = start;
      const isFormula = text.charCodeAt(start) === EQUALS && FORMULA_START.test(text);
      const end = FORMULA_START.lastIndex;
      return this.#unquoted(start, isFormula && this.#cellEnd(end) === end ? end : start);
    }

    const close = this.#closingQuote(open + 1);
    if (close < 0) {
      if (!final) return undefined;
      throw new FileProblem(
        `it ends inside a quoted cell that opens on line ${this.#line + this.#innerLines}`,
        `If the file was cut short: ${COPY_AGAIN} Otherwise close or remove that quote.`,
      );
    }
    const end = this.#cellEnd(close + 1);
    const after = end === close + 1 ? '' : text.slice(close + 1, end).replace(/^ +$/, '');
    let inside = text.slice(open + 1, close);
    const lines = inside.includes('\n') || inside.includes('\r') ? (inside.match(LINE_ENDS)?.length ?? 0) : 0;
    if (after !== '') {
      if (!final && end === text.length) return undefined;
      this.#strayQuote = true;
      // A quote that is closed badly, lines later, was never meant to open a cell.
      if (lines > 0) return this.#unquoted(start, start);
      if (!after.endsWith('"')) return this.#unquoted(start, end);
      inside = text.slice(open + 1, end - 1);
    }
    this.#at = end;
    this.#innerLines += lines;
    if (this.#backslashes) return inside.replace(/\\(["\\])|"(")/g, '$1$2');
    return inside.includes('"') ? inside.replaceAll('""', '"') : inside;
  }

  #unquoted(start: number, from: number): Cell {
    this.#at = this.#cellEnd(from);
    return this.#at === start ? null : this.#text.slice(start, this.#at);
  }

  #closingQuote(from: number): number {
    const text = this.#text;
    for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 1)) {
      if (this.#backslashes && this.#isEscaped(at)) continue;
      if (text.charCodeAt(at + 1) !== QUOTE) return at;
      at++;
    }
    return -1;
  }

  #isEscaped(quote: number): boolean {
    let first = quote;
    while (this.#text[first - 1] === '\\') first--;
    return (quote - first) % 2 === 1;
  }

  #cellEnd(from: number): number {
    const text = this.#text;
    const delimiter = this.#delimiter;
    const first = delimiter.charCodeAt(0);
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === LINE_FEED || code === RETURN) return at;
      if (code === first && (delimiter.length === 1 || text.startsWith(delimiter, at))) return at;
    }
    return text.length;
  }

  #isLineEnd(at: number): boolean {
    const code = this.#text.charCodeAt(at);
    return at >= this.#text.length || code === LINE_FEED || code === RETURN;
  }

  #checkLength(end: number): void {
    if (end - this.#start <= MAX_RECORD_LENGTH) return;
    throw recordTooLong(`line ${this.#line}`, 'Check it for a quote that is never closed.');
  }
}

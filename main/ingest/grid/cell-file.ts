import { closeSync, openSync, writeFileSync } from 'node:fs';
import { checkColumnCount } from '#main/ingest/problems/limits.ts';
import type { RecordLines } from '#main/ingest/staged-file.ts';
import type { Cell } from './row.ts';

const BUFFER_BYTES = 64 * 1024;
/** Nested values are full of double quotes, each of which would have to be doubled. */
const QUOTE = '`';
const [LINE_FEED, COMMA, QUOTE_CODE, LAST_ASCII] = [10, 44, QUOTE.charCodeAt(0), 127];
/** The engine skips an empty line, which a row of one null would be. */
const MIN_WIDTH = 2;
const MAX_JUMPS = 100_000;
const MAX_BYTES_PER_CHARACTER = 3;
/** Up to this length, copying a cell character by character is quicker than a call into Node. */
const SHORT_CELL = 48;

/** Delimited UTF-8 text that the engine can read by itself. */
export type CellSource = Readonly<{
  path: string;
  delimiter: string;
  quote: string;
  /** Lines above the first record. */
  skip: number;
  width: number;
  /** Whether some lines have fewer than `width` cells. */
  ragged: boolean;
  maxLineBytes: number;
  /** Known when we wrote the file. */
  rowCount?: number;
  lines?: RecordLines;
  /** Whether each line starts with the number of its file in a batch, and its record number there. */
  numbered?: true;
}>;

/** Spells rows as strict CSV: the quickest way to hand them to the engine from another thread. */
export abstract class CellWriter {
  /** The lines so far, up to `filled`. A subclass may take them and start again at 0. */
  protected buffer = Buffer.allocUnsafe(BUFFER_BYTES / 4);
  protected filled = 0;
  #width = MIN_WIDTH;
  #ragged = false;
  #rowCount = 0;
  #longest = 0;
  #length = 0;
  readonly #jumps: [record: number, line: number][] = [];
  #nextSourceLine = 0;

  abstract readonly path: string;

  protected abstract afterLine(cells: readonly (Cell | undefined)[]): void;

  get rowCount(): number {
    return this.#rowCount;
  }

  get length(): number {
    return this.#length;
  }

  widen(width: number): void {
    if (width <= this.#width) return;
    checkColumnCount(width);
    this.#ragged ||= this.#rowCount > 0;
    this.#width = width;
  }

  /** Cells past the file's width are left out. */
  write(cells: readonly (Cell | undefined)[], sourceLine: number): void {
    let most = this.filled + 3 * this.#width;
    for (const cell of cells) if (cell) most += cell.length * MAX_BYTES_PER_CHARACTER;
    if (most > this.buffer.length) this.buffer = Buffer.concat([this.buffer], Math.max(most, 2 * this.buffer.length));
    const { buffer } = this;
    let at = this.filled;
    for (let column = 0; column < this.#width; column++) {
      const cell = cells[column];
      if (typeof cell === 'string') {
        buffer[at++] = QUOTE_CODE;
        at = copyText(cell, buffer, at);
        buffer[at++] = QUOTE_CODE;
      }
      buffer[at++] = COMMA;
    }
    buffer[at - 1] = LINE_FEED;
    this.#rowCount++;
    if (sourceLine !== this.#nextSourceLine) this.#jumps.push([this.#rowCount, sourceLine]);
    this.#nextSourceLine = sourceLine + 1;
    this.#length += at - this.filled;
    this.#longest = Math.max(this.#longest, at - this.filled);
    this.filled = at;
    this.afterLine(cells);
  }

  finish(): CellSource {
    return {
      path: this.path,
      delimiter: ',',
      quote: QUOTE,
      skip: 0,
      width: this.#width,
      ragged: this.#ragged,
      maxLineBytes: this.#longest,
      rowCount: this.#rowCount,
      // Past this many, handing them over would hold up the main thread; records are then known by number.
      lines: this.#jumps.length > MAX_JUMPS ? undefined : { jumps: this.#jumps },
    };
  }
}

/** Gives the place after the text. */
function copyText(text: string, buffer: Buffer, start: number): number {
  let index = 0;
  for (const length = text.length <= SHORT_CELL ? text.length : 0; index < length; index++) {
    const code = text.charCodeAt(index);
    if (code > LAST_ASCII || code === QUOTE_CODE) break;
    buffer[start + index] = code;
  }
  return start + (index === text.length ? index : buffer.write(text.replaceAll(QUOTE, QUOTE + QUOTE), start));
}

/** Each call starts again with no cells. */
export type NewCells = () => CellWriter & Disposable;

export class CellFile extends CellWriter implements Disposable {
  readonly path: string;
  readonly #file: number;

  constructor(path: string) {
    super();
    this.path = path;
    this.#file = openSync(path, 'w');
  }

  protected afterLine(): void {
    if (this.filled >= BUFFER_BYTES) this.#flush();
  }

  override finish(): CellSource {
    this.#flush();
    return super.finish();
  }

  [Symbol.dispose](): void {
    closeSync(this.#file);
  }

  #flush(): void {
    writeFileSync(this.#file, this.buffer.subarray(0, this.filled));
    this.filled = 0;
  }
}

import { closeSync, openSync, writeFileSync } from 'node:fs';
import { checkColumnCount } from '#main/ingest/problems/limits.ts';
import type { RecordLines } from '#main/ingest/staged-file.ts';
import type { Cell } from './row.ts';

const BUFFER_BYTES = 64 * 1024;
const LINE_FEED = 10;
/** Nested values are full of double quotes, each of which would have to be doubled. */
const QUOTE = '`';
/** The engine skips an empty line, which a row of one null would be. */
const MIN_WIDTH = 2;
const MAX_JUMPS = 100_000;
const MAX_BYTES_PER_CHARACTER = 3;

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
  #width = MIN_WIDTH;
  #ragged = false;
  #rowCount = 0;
  #longest = 0;
  #length = 0;
  readonly #jumps: [record: number, line: number][] = [];
  #nextSourceLine = 0;

  abstract readonly path: string;

  protected abstract put(line: string, cells: readonly (Cell | undefined)[]): void;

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
    let line = '';
    for (let column = 0; column < this.#width; column++) {
      const cell = cells[column];
      if (column > 0) line += ',';
      if (typeof cell === 'string')
        line += QUOTE + (cell.includes(QUOTE) ? cell.replaceAll(QUOTE, QUOTE + QUOTE) : cell) + QUOTE;
    }
    this.#rowCount++;
    if (sourceLine !== this.#nextSourceLine) this.#jumps.push([this.#rowCount, sourceLine]);
    this.#nextSourceLine = sourceLine + 1;
    this.#length += line.length;
    this.#longest = Math.max(this.#longest, line.length);
    this.put(line, cells);
  }

  finish(): CellSource {
    return {
      path: this.path,
      delimiter: ',',
      quote: QUOTE,
      skip: 0,
      width: this.#width,
      ragged: this.#ragged,
      maxLineBytes: this.#longest * MAX_BYTES_PER_CHARACTER,
      rowCount: this.#rowCount,
      // Past this many, handing them over would hold up the main thread; records are then known by number.
      lines: this.#jumps.length > MAX_JUMPS ? undefined : { jumps: this.#jumps },
    };
  }
}

/** Each call starts again with no cells. */
export type NewCells = () => CellWriter & Disposable;

export class CellFile extends CellWriter implements Disposable {
  readonly path: string;
  readonly #file: number;
  /** Lines held as strings would keep all their pieces alive, and the garbage collector busy. */
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  #filled = 0;

  constructor(path: string) {
    super();
    this.path = path;
    this.#file = openSync(path, 'w');
  }

  protected put(line: string): void {
    const most = line.length * MAX_BYTES_PER_CHARACTER + 1;
    if (this.#filled + most > BUFFER_BYTES) this.#flush();
    if (most > BUFFER_BYTES) return writeFileSync(this.#file, `${line}\n`);
    this.#filled += this.#buffer.write(line, this.#filled);
    this.#buffer[this.#filled++] = LINE_FEED;
  }

  override finish(): CellSource {
    this.#flush();
    return super.finish();
  }

  [Symbol.dispose](): void {
    closeSync(this.#file);
  }

  #flush(): void {
    writeFileSync(this.#file, this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
  }
}

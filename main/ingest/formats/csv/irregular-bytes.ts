import { statSync } from 'node:fs';
import type { CellSource } from '#main/ingest/grid/cell-file.ts';
import { byteChunks } from '#main/ingest/source/text-file.ts';

const [LINE_FEED, RETURN, SPACE, QUOTE] = [10, 13, 32, 34];
/** Enough of one chunk for a match that ends in the next. */
const CARRIED_BYTES = 2;

/** Whether the engine splits a UTF-8 file into the same records as we do. */
export function hasRegularBytes({ path, delimiter }: Pick<CellSource, 'path' | 'delimiter'>): boolean {
  const file = { path, size: statSync(path).size };
  const irregular = new IrregularBytes();
  for (const bytes of byteChunks(file)) {
    irregular.search(bytes);
    if (irregular.found) return false;
  }
  return !(irregular.hasEmptyLine && hasGapBetweenRecords(byteChunks(file), delimiter));
}

/** Looks through a file for what the engine's strict mode would read otherwise than we do, and say nothing. */
export class IrregularBytes {
  /** Two quotes with only spaces between them, which it drops, or a cell written as ="00123". */
  found = false;
  /** It passes over an empty line, which may set a remark or another table apart. This one may be inside a cell. */
  hasEmptyLine = false;
  /** How much of two parted quotes the bytes so far end with. */
  #pending: 'nothing' | 'quote' | 'spaces' = 'nothing';
  #carried = Buffer.alloc(0);
  #emptyLine: string | undefined;

  search(bytes: Buffer): void {
    if (this.found || bytes.length === 0) return;
    if (this.#pending !== 'nothing') this.#followQuote(bytes, 0, this.#pending === 'spaces');
    for (let at = bytes.indexOf('" '); at >= 0; at = bytes.indexOf('" ', at + 1))
      this.#followQuote(bytes, at + 2, true);
    if (bytes.at(-1) === QUOTE) this.#pending = 'quote';

    // The engine refuses mixed line ends, so the first shows what an empty line looks like.
    const lineEnd = this.#emptyLine ?? /\r\n|\r(?!$)|\n/.exec(bytes.toString('latin1'))?.[0];
    this.#emptyLine ??= lineEnd === '\r\n' ? '\n\r' : lineEnd?.repeat(2);
    for (const part of [Buffer.concat([this.#carried, bytes.subarray(0, CARRIED_BYTES)]), bytes]) {
      this.hasEmptyLine ||= this.#emptyLine !== undefined && part.includes(this.#emptyLine);
      for (let at = part.indexOf('="', 1); at >= 0 && !this.found; at = part.indexOf('="', at + 1))
        this.found = !/[\w=+/]/.test(String.fromCharCode(part[at - 1] ?? 0));
    }
    this.#carried = Buffer.from(bytes.subarray(-CARRIED_BYTES));
  }

  #followQuote(bytes: Buffer, from: number, afterSpace: boolean): void {
    let at = from;
    while (bytes[at] === SPACE) at++;
    this.found ||= bytes[at] === QUOTE && (afterSpace || at > from);
    this.#pending = at === bytes.length ? 'spaces' : 'nothing';
  }
}

/** Whether an empty line stands between two records, and not inside a quoted cell or at the end. */
function hasGapBetweenRecords(chunks: Iterable<Buffer>, delimiter: string): boolean {
  const separator = delimiter.charCodeAt(0);
  let [isQuoted, justClosed, lineEnds, previous] = [false, false, 0, LINE_FEED];
  for (const bytes of chunks) {
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0;
      if (isQuoted) {
        if (byte === QUOTE) [isQuoted, justClosed] = [false, true];
      } else if (byte === RETURN || byte === LINE_FEED) {
        if (byte === RETURN || previous !== RETURN) lineEnds++;
      } else {
        if (lineEnds > 1) return true;
        isQuoted = byte === QUOTE && (justClosed || lineEnds > 0 || previous === separator || previous === LINE_FEED);
        justClosed = false;
        lineEnds = 0;
      }
      previous = byte;
    }
  }
  return false;
}

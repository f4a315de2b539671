import type { ComparisonKind } from '#shared/features/matching.ts';

/** An attribute that is compared. `words` is the mean number of words in a value. */
export type Field = Readonly<{ kind: ComparisonKind; words: number; isKey: boolean }>;

/** What a token is. A join is neighbouring words run together, so that "AB-12" meets "AB12". */
export const [NUMBER, CODE, JOIN] = [0, 1, 2];
const WORD = 3;
const ROLE_BITS = 2;
const MIN_CODE_LENGTH = 5;
const MAX_JOINED_WORDS = 3;
/** Text with more words than this describes the thing, and does not name it. */
const MAX_NAME_WORDS = 25;
const TITLE_WORDS = 4;

export const SPACE = 32;
const [TAB, NEWLINE, POINT] = [9, 10, 46];
export const isDigit = (byte: number): boolean => (byte >= 48 && byte <= 57) || byte === POINT;

export function isShortText({ kind, words }: Field): boolean {
  return (kind === 'words' || kind === 'spelling') && words <= MAX_NAME_WORDS;
}

export const isWordy = ({ kind, words }: Field): boolean => kind === 'words' && words >= TITLE_WORDS;

export function mix(number: number): number {
  const once = Math.imul(number ^ (number >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** Spaces do not count. Never 0, which stands for a missing value. */
export function hashOf(bytes: Uint8Array, from: number, to: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = from; at < to; at += 1) if (bytes[at] !== SPACE) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return mix(hash) || 1;
}

/**
 * The cleaned records, kept as the bytes that they came in: a line each, of row, source and values between tabs. A
 * record is known by its place among the lines, which are sorted by their values. A cell is `record * width + field`.
 */
export class Records {
  readonly width: number;
  readonly rows: Int32Array;
  readonly sources: Int32Array;
  /** By cell, a hash of the value, or 0. */
  readonly keys: Int32Array;
  /** For each record, the first that is the same in every field. Empty records are no copies. */
  readonly originals: Int32Array;
  /** Hashes of the parts of each record's texts, from `tokenStarts[record]` on. */
  readonly tokens: Int32Array;
  readonly tokenStarts: Uint32Array;
  readonly #tags: Uint16Array;
  /** Where each value starts, and after each record's, where its line ends. */
  readonly #starts: Uint32Array;

  readonly bytes: Buffer;
  readonly count: number;
  readonly fields: readonly Field[];

  constructor(bytes: Buffer, count: number, fields: readonly Field[]) {
    [this.bytes, this.count, this.fields, this.width] = [bytes, count, fields, fields.length];
    [this.rows, this.sources] = [new Int32Array(count), new Int32Array(count)];
    this.originals = new Int32Array(count);
    this.keys = new Int32Array(count * this.width);
    this.#starts = new Uint32Array(count * (this.width + 1));
    this.#readLines();
    this.tokenStarts = new Uint32Array(count + 1);
    let total = 0;
    for (let record = 0; record < count; record += 1) {
      this.#eachToken(record, () => (total += 1));
      this.tokenStarts[record + 1] = total;
    }
    [this.tokens, this.#tags, total] = [new Int32Array(total), new Uint16Array(total), 0];
    const keep = (from: number, to: number, field: number, role: number): void => {
      this.tokens[total] = hashOf(bytes, from, to);
      this.#tags[total++] = (field << ROLE_BITS) | role;
    };
    for (let record = 0; record < count; record += 1) this.#eachToken(record, keep);
  }

  start(record: number, field: number): number {
    return this.#starts[record * (this.width + 1) + field]!;
  }

  end(record: number, field: number): number {
    return this.#starts[record * (this.width + 1) + field + 1]! - 1;
  }

  fieldOf(token: number): number {
    return this.#tags[token]! >> ROLE_BITS;
  }

  roleOf(token: number): number {
    return this.#tags[token]! & (2 ** ROLE_BITS - 1);
  }

  /** A decision may keep these records from their copies, so they count as neither copies nor originals. */
  setApart(decided: ReadonlySet<number>): void {
    let [group, first] = [-1, -1];
    this.originals.forEach((original, record) => {
      if (!decided.has(record) && original !== group) [group, first] = [original, record];
      this.originals[record] = decided.has(record) ? record : first;
    });
  }

  /** Whether the record has the value or token, in any field that counts. */
  has(record: number, hash: number, counts?: (field: number) => boolean): boolean {
    for (let field = 0; field < this.width; field += 1)
      if (this.keys[record * this.width + field] === hash && (counts?.(field) ?? true)) return true;
    for (let at = this.tokenStarts[record]!, end = this.tokenStarts[record + 1]!; at < end; at += 1)
      if (this.tokens[at] === hash && (counts?.(this.fieldOf(at)) ?? true)) return true;
    return false;
  }

  #readLines(): void {
    const { bytes, width, keys } = this;
    let at = 0;
    const readNumber = (): number => {
      let number = 0;
      while (bytes[at++] !== TAB) number = number * 10 + bytes[at - 1]! - 48;
      return number;
    };
    for (let record = 0; record < this.count; record += 1) {
      this.rows[record] = readNumber();
      this.sources[record] = readNumber();
      let [isCopy, isEmpty] = [record > 0, true];
      for (let field = 0, cell = record * width; field < width; field += 1, cell += 1) {
        const from = (this.#starts[cell + record] = at);
        while (bytes[at] !== TAB && bytes[at] !== NEWLINE) at += 1;
        if (at > from) keys[cell] = hashOf(bytes, from, at);
        isEmpty &&= at === from;
        isCopy &&= keys[cell] === keys[cell - width];
        at += 1;
      }
      this.#starts[record * (width + 1) + width] = at;
      this.originals[record] = isCopy && !isEmpty ? this.originals[record - 1]! : record;
    }
  }

  #eachToken(record: number, take: (from: number, to: number, field: number, role: number) => void): void {
    const { bytes } = this;
    for (let field = 0; field < this.width; field += 1) {
      if (this.fields[field]!.kind !== 'words') continue;
      const start = this.start(record, field);
      const end = this.end(record, field);
      const wordStarts: number[] = [];
      let lastWithDigits = -Infinity;
      for (let from = start, to = from; from < end; from = ++to) {
        let [digits, run] = [0, -1];
        for (; ; to += 1) {
          const isOver = to === end || bytes[to] === SPACE;
          if (!isOver && isDigit(bytes[to]!)) [digits, run] = [digits + 1, run < 0 ? to : run];
          else if (run >= 0) {
            take(run, to, field, NUMBER);
            run = -1;
          }
          if (isOver) break;
        }
        const isCode = digits > 1 && to - from >= MIN_CODE_LENGTH;
        if (digits < to - from || isCode) take(from, to, field, isCode ? CODE : WORD);
        if (digits > 0) lastWithDigits = wordStarts.length;
        for (let first = Math.max(0, wordStarts.length + 1 - MAX_JOINED_WORDS); first < wordStarts.length; first += 1)
          if (first <= lastWithDigits) take(wordStarts[first]!, to, field, JOIN);
        wordStarts.push(from);
      }
    }
  }
}

import { hashOf, isDigit, mix, SPACE, type Records } from './records.ts';

/** Whether two stretches of bytes are within so many edits, of which swapping two neighbours is one. */
export function withinEdits(
  bytes: Uint8Array,
  a: number,
  aEnd: number,
  b: number,
  bEnd: number,
  edits: number,
): boolean {
  if (Math.abs(aEnd - a - (bEnd - b)) > edits) return false;
  while (a < aEnd && b < bEnd && bytes[a] === bytes[b]) {
    a += 1;
    b += 1;
  }
  if (a === aEnd || b === bEnd) return true;
  if (edits === 0) return false;
  return (
    withinEdits(bytes, a + 1, aEnd, b + 1, bEnd, edits - 1) ||
    withinEdits(bytes, a + 1, aEnd, b, bEnd, edits - 1) ||
    withinEdits(bytes, a, aEnd, b + 1, bEnd, edits - 1) ||
    (bytes[a] === bytes[b + 1] && bytes[a + 1] === bytes[b] && withinEdits(bytes, a + 2, aEnd, b + 2, bEnd, edits - 1))
  );
}

/** Whether the shorter of two stretches lies within the longer. */
export function holds(bytes: Uint8Array, a: number, aEnd: number, b: number, bEnd: number): boolean {
  if (aEnd - a < bEnd - b) return holds(bytes, b, bEnd, a, aEnd);
  for (let from = a; from + bEnd - b <= aEnd; from += 1) {
    let length = 0;
    while (b + length < bEnd && bytes[from + length] === bytes[b + length]) length += 1;
    if (b + length === bEnd) return true;
  }
  return false;
}

const pairCounts = new Uint8Array(2 ** 16);

/** The share of their pairs of neighbouring bytes that two stretches have in common (Dice's coefficient). */
export function sharedPairs(bytes: Uint8Array, a: number, aEnd: number, b: number, bEnd: number): number {
  let shared = Number(bytes[a] === bytes[b]) + Number(bytes[aEnd - 1] === bytes[bEnd - 1]);
  for (let at = a + 1; at < aEnd; at += 1) pairCounts[(bytes[at - 1]! << 8) | bytes[at]!]! += 1;
  for (let at = b + 1; at < bEnd; at += 1) {
    const pair = (bytes[at - 1]! << 8) | bytes[at]!;
    if (pairCounts[pair] === 0) continue;
    pairCounts[pair]! -= 1;
    shared += 1;
  }
  for (let at = a + 1; at < aEnd; at += 1) pairCounts[(bytes[at - 1]! << 8) | bytes[at]!] = 0;
  return (2 * shared) / (aEnd - a + bEnd - b + 2);
}

/** Counts hashes approximately, in little memory: a count is too high only where both of its counters are shared. */
export class Counts {
  readonly #counters: Uint16Array;
  readonly #mask: number;

  constructor(expected: number) {
    this.#counters = new Uint16Array(2 ** Math.ceil(Math.log2(Math.min(Math.max(16 * expected, 2 ** 16), 2 ** 24))));
    this.#mask = this.#counters.length - 1;
  }

  of(hash: number): number {
    return Math.min(this.#counters[hash & this.#mask]!, this.#counters[mix(hash) & this.#mask]!);
  }

  add(hash: number): void {
    const count = Math.min(this.of(hash) + 1, 2 ** 16 - 1);
    if (this.#counters[hash & this.#mask]! < count) this.#counters[hash & this.#mask] = count;
    if (this.#counters[mix(hash) & this.#mask]! < count) this.#counters[mix(hash) & this.#mask] = count;
  }
}

const TERM_SLOTS = 2 ** 18;
const COUNTED_RECORDS = 50_000;

/** TF-IDF cosine between records, over the words of some fields and their three-letter pieces, which survive typos. */
export class Cosine {
  readonly #records: Records;
  readonly #fields: readonly number[];
  readonly #hasPieces: boolean;
  /** By term, its squared weight. */
  readonly #weights = new Float32Array(TERM_SLOTS);
  /** By term, the last visit that saw it, and the last left record that had it, plus one. */
  readonly #seen = new Int32Array(TERM_SLOTS);
  readonly #inLeft = new Int32Array(TERM_SLOTS);
  readonly #terms = new Int32Array(TERM_SLOTS);
  #visit = 0;
  #left = -1;
  #leftNorm = 0;

  constructor(records: Records, fields: readonly number[], hasPieces: boolean) {
    [this.#records, this.#fields, this.#hasPieces] = [records, fields, hasPieces];
    let counted = 0;
    for (let record = 0; record < records.count; record += Math.ceil(records.count / COUNTED_RECORDS)) {
      if (records.originals[record] !== record) continue;
      counted += 1;
      for (let at = this.#list(record) - 1; at >= 0; at -= 1) this.#weights[this.#terms[at]!]! += 1;
    }
    // A term that no other record has may be a typo, so it counts no more than one that two share.
    for (let term = 0; term < TERM_SLOTS; term += 1)
      this.#weights[term] = Math.log(1 + counted / Math.max(2, this.#weights[term]!)) ** 2;
  }

  /** Fastest when `left` stays the same from call to call. NaN if one has no text. */
  between(left: number, right: number): number {
    const [terms, weights, inLeft] = [this.#terms, this.#weights, this.#inLeft];
    if (left !== this.#left) {
      this.#left = left;
      let norm = 0;
      for (let at = this.#list(left) - 1; at >= 0; at -= 1) {
        inLeft[terms[at]!] = left + 1;
        norm += weights[terms[at]!]!;
      }
      this.#leftNorm = norm;
    }
    let [shared, norm] = [0, 0];
    for (let at = this.#list(right) - 1; at >= 0; at -= 1) {
      const term = terms[at]!;
      norm += weights[term]!;
      if (inLeft[term] === left + 1) shared += weights[term]!;
    }
    return shared / Math.sqrt(norm * this.#leftNorm);
  }

  /** Puts the record's distinct terms in `#terms`, and says how many there are. */
  #list(record: number): number {
    const { bytes } = this.#records;
    const [terms, seen, visit] = [this.#terms, this.#seen, ++this.#visit];
    let count = 0;
    for (const field of this.#fields) {
      const end = this.#records.end(record, field);
      // A word also ends where letters meet digits, so that "16gb" is "16 gb".
      let to = this.#records.start(record, field);
      for (let from = to; from < end; from = bytes[to] === SPACE ? ++to : to) {
        const isNumber = isDigit(bytes[from]!);
        let piece = SPACE;
        do {
          piece = ((piece << 8) | bytes[to]!) & 0xffffff;
          if (this.#hasPieces && to > from) terms[count++] = mix(piece);
          to += 1;
        } while (to < end && bytes[to] !== SPACE && isDigit(bytes[to]!) === isNumber);
        if (this.#hasPieces) terms[count++] = mix(((piece << 8) | SPACE) & 0xffffff);
        terms[count++] = hashOf(bytes, from, to);
      }
    }
    let distinct = 0;
    for (let at = 0; at < count; at += 1) {
      const term = terms[at]! & (TERM_SLOTS - 1);
      if (seen[term] !== visit) terms[distinct++] = term;
      seen[term] = visit;
    }
    return distinct;
  }
}

import type { ComparisonKind } from '#shared/features/matching.ts';
import { CODE, isShortText, isWordy, NUMBER, type Records } from './records.ts';
import { Cosine, Counts, holds, sharedPairs, withinEdits } from './similarity.ts';

/** One outcome of a comparison. `closeness` is how alike such values are, from 0 to 1, before anything is learnt. */
export type Level = Readonly<{ label: string; closeness: number }>;

/** The level of a pair in which a value is missing, and every comparison's first level. */
export const [MISSING, SAME] = [-1, 0];
/** Values from this closeness on are said to agree. */
export const CLOSE = 0.45;
/** A detail is a whole number. Under "Same" it counts bits of rarity, and otherwise closeness beyond the level's own. */
export const DETAILS_PER = { bit: 4, closeness: 100 };

const BANDS = [0.9, 0.7, 0.5, 0.3, 0.1];
/** Variants of a product, and houses in a street, differ only in a number. */
const WITH_OTHER_NUMBERS = 0.35;
/** A code in more records than this is a size or a standard, like 1080p, and not a model number. */
const MAX_RARE_CODE_RECORDS = 12;
const MIN_FOUND_LENGTH = 3;
const [LACKS, SHARES] = [1, 2];

const levels = (closeness: Readonly<Record<string, number>>): Level[] =>
  Object.entries(closeness).map(([label, own]) => ({ label, closeness: own }));
const bands = (ending: string, scale: number): Level[] =>
  BANDS.map((middle) => ({ label: `About ${middle * 100}% alike${ending}`, closeness: middle * scale }));
const bandOf = (similarity: number): number =>
  Math.max(0, Math.min(BANDS.length - 1, Math.floor((1 - similarity) * BANDS.length)));

const FOUND = 'Found in another attribute';
const LEVELS: Readonly<Record<ComparisonKind, readonly Level[]>> = {
  exact: levels({ Same: 1, Different: 0 }),
  spelling: levels({
    Same: 1,
    [FOUND]: 0.85,
    'One typo apart': 0.85,
    'Very similar': 0.7,
    'Same initial': 0.4,
    Similar: 0.4,
    'Slightly similar': 0.2,
    Different: 0,
  }),
  code: levels({
    Same: 1,
    [FOUND]: 0.8,
    'One holds the other': 0.7,
    'One typo apart': 0.5,
    'Two typos apart': 0.3,
    Different: 0,
  }),
  date: levels({
    Same: 1,
    'Day and month swapped': 0.85,
    'One typo apart': 0.65,
    'Two parts of three agree': 0.4,
    'Same year': 0.2,
    Different: 0,
  }),
  number: levels({
    Same: 1,
    'Within 0.1%': 0.8,
    'Within 5%': 0.7,
    'Within 20%': 0.5,
    'Within 50%': 0.25,
    Different: 0,
  }),
  words: [
    ...levels({ Same: 1, [FOUND]: 0.7, 'One typo apart': 0.9, 'Same rare code': 0.85 }),
    ...bands('', 1),
    ...bands(', numbers differ', WITH_OTHER_NUMBERS),
  ],
};
const FIRST_BAND = 4;

/** Compared pairs. Each has `width` levels and as many details. */
export type Outcomes = Readonly<{ count: number; width: number; levels: Int8Array; details: Int8Array }>;
export type Pairs = Readonly<{ left: Int32Array; right: Int32Array }>;

export class Comparer {
  /** For each field, and then for the whole record if that is compared. */
  readonly levels: readonly (readonly Level[])[];
  readonly #records: Records;
  readonly #cosines: readonly (Cosine | undefined)[];
  /** How many records have each value, by field, and each code. */
  readonly #counts: Counts;
  /** By field, the logarithm of how many records have a record's value, on average. */
  readonly #usualBits: Float64Array;
  readonly #amounts: readonly (Float64Array | undefined)[];
  #detail = 0;

  constructor(records: Records, across: boolean) {
    const { fields, count, width, keys, originals } = records;
    const texts = [...fields.keys()].filter((field) => isShortText(fields[field]!));
    // Sources put a title's words in different attributes, so their records are also compared as a whole.
    const comparesWhole = across && texts.length > 1 && texts.some((field) => isWordy(fields[field]!));
    const whole = comparesWhole ? [[...levels({ Same: 1 }), ...bands('', 1)]] : [];
    [this.#records, this.levels] = [records, [...fields.map(({ kind }) => LEVELS[kind]), ...whole]];
    this.#cosines = [
      ...fields.map((own, field) =>
        own.kind === 'words' ? new Cosine(records, [field], isShortText(own)) : undefined,
      ),
      ...whole.map(() => new Cosine(records, texts, true)),
    ];
    this.#amounts = fields.map(({ kind }, field) => {
      const read = (record: number): string =>
        records.bytes.toString('latin1', records.start(record, field), records.end(record, field));
      return kind === 'number' ? new Float64Array(count).map((_, record) => Number(read(record))) : undefined;
    });
    this.#counts = new Counts(count * width);
    for (let record = 0; record < count; record += 1) {
      if (originals[record] !== record) continue;
      for (let field = 0; field < width; field += 1)
        if (keys[record * width + field] !== 0) this.#counts.add(keys[record * width + field]! + field + 1);
      for (let token = records.tokenStarts[record]!; token < records.tokenStarts[record + 1]!; token += 1)
        if (records.roleOf(token) === CODE) this.#counts.add(records.tokens[token]!);
    }
    this.#usualBits = Float64Array.from(fields, (_, field) => {
      let [sum, filled] = [0, 0];
      for (let record = 0; record < count; record += Math.ceil(count / 20_000)) {
        if (keys[record * width + field] === 0) continue;
        sum += this.#commonness(keys[record * width + field]!, field);
        filled += 1;
      }
      return sum / (filled || 1);
    });
  }

  compareAll({ left, right }: Pairs, onProgress?: (fraction: number) => void): Outcomes {
    const [count, width] = [left.length, this.levels.length];
    const outcomes = { count, width, levels: new Int8Array(count * width), details: new Int8Array(count * width) };
    for (let pair = 0; pair < count; pair += 1) {
      this.compare(left[pair]!, right[pair]!, outcomes, pair);
      if (pair % 2 ** 16 === 0) onProgress?.(pair / count);
    }
    return outcomes;
  }

  /** Writes the outcome to the place of `pair`. */
  compare(a: number, b: number, { width, levels: found, details }: Outcomes, pair: number): void {
    for (let field = 0; field < width; field += 1) {
      this.#detail = 0;
      found[pair * width + field] = field < this.#records.width ? this.#level(a, b, field) : this.#wholeLevel(a, b);
      details[pair * width + field] = Math.round(this.#detail);
    }
  }

  #commonness(key: number, field: number): number {
    return Math.log2(Math.max(1, this.#counts.of(key + field + 1) - 1));
  }

  #wholeLevel(a: number, b: number): number {
    const similarity = this.#cosines.at(-1)!.between(a, b);
    return Number.isNaN(similarity) ? MISSING : 1 + this.#band(similarity, 1);
  }

  #band(similarity: number, scale: number): number {
    const band = bandOf(similarity);
    this.#detail = (similarity - BANDS[band]!) * scale * DETAILS_PER.closeness;
    return band;
  }

  /** A place in the kind's `LEVELS`. */
  #level(one: number, other: number, field: number): number {
    const records = this.#records;
    const { bytes, keys, width } = records;
    const { kind } = records.fields[field]!;
    const key = keys[one * width + field]!;
    const otherKey = keys[other * width + field]!;
    if (key === otherKey) {
      if (key === 0) return MISSING;
      this.#detail = (this.#usualBits[field]! - this.#commonness(key, field)) * DETAILS_PER.bit;
      return SAME;
    }
    const a = records.start(one, field);
    const aEnd = records.end(one, field);
    const b = records.start(other, field);
    const bEnd = records.end(other, field);
    if (key === 0 || otherKey === 0)
      return LEVELS[kind][1]!.label === FOUND && this.#isFound(one, other, field) ? 1 : MISSING;
    const shorter = Math.min(aEnd - a, bEnd - b);
    switch (kind) {
      case 'exact':
        return 1;
      case 'spelling': {
        if (shorter >= 3 && withinEdits(bytes, a, aEnd, b, bEnd, 1)) return 2;
        if (this.#isFound(one, other, field)) return 1;
        if (shorter <= 2 && bytes[a] === bytes[b]) return 4;
        const shared = sharedPairs(bytes, a, aEnd, b, bEnd);
        if (shared < 0.3) return 7;
        if (shared >= 0.8 || (shorter >= 6 && withinEdits(bytes, a, aEnd, b, bEnd, 2))) return 3;
        if (shorter >= 3 && holds(bytes, a, aEnd, b, bEnd)) return 3;
        return shared >= 0.55 ? 5 : shared >= 0.4 ? 6 : 7;
      }
      case 'code':
        if (this.#isFound(one, other, field)) return 1;
        if (shorter >= 5 && holds(bytes, a, aEnd, b, bEnd)) return 2;
        if (shorter >= 3 && withinEdits(bytes, a, aEnd, b, bEnd, 1)) return 3;
        return shorter >= 6 && withinEdits(bytes, a, aEnd, b, bEnd, 2) ? 4 : 5;
      case 'date': {
        const same = (at: number, inOther = at): boolean =>
          bytes[a + at] === bytes[b + inOther] && bytes[a + at + 1] === bytes[b + inOther + 1];
        const year = shorter >= 4 && same(0) && same(2);
        if (shorter === 8 && year && same(4, 6) && same(6, 4)) return 1;
        if (shorter >= 4 && withinEdits(bytes, a, aEnd, b, bEnd, 1)) return 2;
        if (shorter === 8 && Number(year) + Number(same(4)) + Number(same(6)) === 2) return 3;
        return year ? 4 : 5;
      }
      case 'number': {
        const [x, y] = [this.#amounts[field]![one]!, this.#amounts[field]![other]!];
        // An amount of 0 often stands for an unknown one.
        if (x * y === 0) return MISSING;
        const gap = Math.abs(x - y) / Math.max(Math.abs(x), Math.abs(y));
        return gap <= 0.001 ? 1 : gap <= 0.05 ? 2 : gap <= 0.2 ? 3 : gap <= 0.5 ? 4 : 5;
      }
      case 'words': {
        const mine = this.#numbers(one, other, field);
        const theirs = this.#numbers(other, one, field);
        const conflicts = (mine & theirs & LACKS) !== 0;
        if (!conflicts && shorter >= 6 && withinEdits(bytes, a, aEnd, b, bEnd, 1)) return 2;
        const similarity = this.#cosines[field]!.between(one, other);
        if ((mine | theirs) & SHARES && !conflicts && similarity >= 0.25) {
          this.#detail = (similarity - 0.6) * 0.4 * DETAILS_PER.closeness;
          return 3;
        }
        return (
          FIRST_BAND +
          (conflicts ? BANDS.length + this.#band(similarity, WITH_OTHER_NUMBERS) : this.#band(similarity, 1))
        );
      }
    }
  }

  /** Whether either record's value stands in the other, in a field that does not already count as the same. */
  #isFound(one: number, other: number, field: number): boolean {
    return this.#standsIn(one, other, field) || this.#standsIn(other, one, field);
  }

  #standsIn(record: number, other: number, field: number): boolean {
    const records = this.#records;
    const { keys, width } = records;
    const differs = (own: number): boolean => keys[record * width + own] !== keys[other * width + own];
    const isLong = records.end(record, field) - records.start(record, field) >= MIN_FOUND_LENGTH;
    return isLong && records.has(other, keys[record * width + field]!, differs);
  }

  /** Whether the other record, in any field, lacks a number or code of this text, and whether it shares a rare code. */
  #numbers(record: number, other: number, field: number): number {
    const records = this.#records;
    let found = 0;
    for (let token = records.tokenStarts[record]!; token < records.tokenStarts[record + 1]!; token += 1) {
      const role = records.roleOf(token);
      if ((role !== NUMBER && role !== CODE) || records.fieldOf(token) !== field) continue;
      const hash = records.tokens[token]!;
      if (!records.has(other, hash)) found |= LACKS;
      else if (role === CODE && this.#counts.of(hash) <= MAX_RARE_CODE_RECORDS) found |= SHARES;
    }
    return found;
  }
}

const MAX_FEATURES = 400_000;
/** Once this many terms have been counted, no new one is taken. */
const MAX_COUNTED = 2_000_000;

export const UNKNOWN = -1;
/** The feature that every record has, which learns how common each category is. */
export const BIAS = 0;

/** Numbers hashes in the order in which they come. Several times faster than a Map, which boxes them. */
class HashNumbers {
  readonly hashes: number[] = [];
  /** A hash, then its number plus one. */
  #slots = new Int32Array(1 << 10);

  get(hash: number): number {
    return this.#slots[this.#slotOf(hash) + 1]! - 1;
  }

  add(hash: number): number {
    this.hashes.push(hash);
    if (4 * this.hashes.length <= this.#slots.length) this.#place(hash, this.hashes.length - 1);
    else {
      this.#slots = new Int32Array(2 * this.#slots.length);
      this.hashes.forEach((one, number) => this.#place(one, number));
    }
    return this.hashes.length - 1;
  }

  #place(hash: number, number: number): void {
    const slot = this.#slotOf(hash);
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = number + 1;
  }

  #slotOf(hash: number): number {
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = (Math.imul(hash, 0x9e3779b1) >>> 8) & mask;
    while (slots[slot + 1] !== 0 && slots[slot] !== hash) slot = (slot + 2) & mask;
    return slot;
  }
}

/** The hashed terms of the examples as features, numbered from the most common. */
export class Vocabulary {
  /** By feature, how many examples have it. */
  readonly counts: Int32Array;
  readonly #features = new HashNumbers();
  readonly #rarities: Float32Array;
  readonly #rarest: number;

  constructor(examples: Iterable<readonly number[]>) {
    const seen = new HashNumbers();
    const counts: number[] = [];
    const lastExamples: number[] = [];
    let total = 0;
    for (const terms of examples) {
      total++;
      for (const term of terms) {
        let number = seen.get(term);
        if (number < 0 && counts.length < MAX_COUNTED) number = seen.add(term);
        if (number < 0 || lastExamples[number] === total) continue;
        lastExamples[number] = total;
        counts[number] = (counts[number] ?? 0) + 1;
      }
    }
    const kept = [...counts.keys()].sort((a, b) => counts[b]! - counts[a]!).slice(0, MAX_FEATURES);
    for (const number of kept) this.#features.add(seen.hashes[number]!);
    const rarity = (count: number): number => Math.log((1 + total) / (1 + count)) + 1;
    this.counts = Int32Array.from([total, ...kept.map((number) => counts[number]!)]);
    this.#rarities = Float32Array.from(this.counts, rarity);
    this.#rarest = rarity(1);
  }

  featureOf(term: number): number {
    const number = this.#features.get(term);
    return number < 0 ? UNKNOWN : number + 1;
  }

  /** Inverse document frequency. What is unknown still takes its share of a record, as it does in cross-validation. */
  rarityOf(feature: number): number {
    return feature === UNKNOWN ? this.#rarest : this.#rarities[feature]!;
  }
}

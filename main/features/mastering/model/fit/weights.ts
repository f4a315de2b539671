import { DETAILS_PER, MISSING, SAME, type Outcomes } from '../compare/comparisons.ts';
import { sum, type Agreement } from './agreement.ts';
import { regress, type Design, type Prior } from './regression.ts';

/** The terms of one field, which are followed by one for each of its levels. */
const [PRESENT, CLOSENESS, RARITY, LEVELS] = [0, 1, 2, 3];
/** How far the data may move each kind of term, as a standard deviation in bits. */
const SPREADS = { prior: 6, present: 2, closeness: 3, rarity: 0.2, level: 1 };
/** Fields that repeat one another are rare together, so a bit of rarity starts at less than a bit of evidence. */
const RARITY_WEIGHT = 0.5;
/** The closeness that at first says nothing either way. */
const NEUTRAL = 0.65;

/** New odds: the old ones times `scale`, plus `prior`, plus an entry of `tables` for each field's level. */
export type Correction = Readonly<{ scale: number; prior: number; tables: readonly (readonly number[])[] }>;

/** The evidence, in bits, of each outcome. A pair's odds are the prior plus one weight for each field. */
export class Weights {
  readonly #agreement: Agreement;
  /** Where each field's terms start. The first term of all is the prior. */
  readonly #starts: number[] = [];
  readonly #prior: Prior;
  #coefficients: Float64Array;
  /** By field: each level's weight, and what a unit of detail adds to it. */
  #tables: Float64Array[] = [];

  /** Before anything is learnt, a field weighs by its information. */
  constructor(agreement: Agreement) {
    const { levels, bits } = agreement;
    // Even in a small table, full agreement is strong evidence.
    const scale = Math.max(0.7, 20 / (sum(bits) || 1));
    const [means, spreads] = [[0], [SPREADS.prior]];
    levels.forEach((own, field) => {
      this.#starts.push(means.length);
      means.push(scale * bits[field]! * (0.5 - NEUTRAL), scale * bits[field]!, RARITY_WEIGHT, ...own.map(() => 0));
      spreads.push(SPREADS.present, SPREADS.closeness, SPREADS.rarity, ...own.map(() => SPREADS.level));
    });
    [this.#agreement, this.#prior, this.#coefficients] = [agreement, { means, spreads }, Float64Array.from(means)];
    this.#tabulate();
  }

  get prior(): number {
    return this.#coefficients[0]!;
  }

  of(field: number, level: number, detail: number): number {
    return level === MISSING ? 0 : this.#tables[field]![2 * level]! + this.#tables[field]![2 * level + 1]! * detail;
  }

  ofPair({ width, levels, details }: Outcomes, pair: number): number {
    let bits = this.prior;
    for (let field = 0; field < width; field += 1)
      bits += this.of(field, levels[pair * width + field]!, details[pair * width + field]!);
    return bits;
  }

  /** Logistic regression, so that fields which say the same thing share their weight and are not counted twice. */
  fit(outcomes: Outcomes, pairs: Int32Array, targets: ArrayLike<number>): void {
    this.#coefficients = regress(this.#design(outcomes, pairs), targets, this.#prior, this.#coefficients).coefficients;
    this.#tabulate();
  }

  correct({ scale, prior, tables }: Correction): void {
    this.#coefficients = this.#coefficients.map((own) => own * scale);
    this.#coefficients[0]! += prior;
    tables.forEach((table, field) =>
      table.forEach((bits, level) => (this.#coefficients[this.#starts[field]! + LEVELS + level]! += bits)),
    );
    this.#tabulate();
  }

  #tabulate(): void {
    this.#tables = this.#agreement.levels.map((own, field) => {
      const terms = this.#coefficients.subarray(this.#starts[field]);
      return Float64Array.from(
        own.flatMap(({ closeness }, level) => [
          terms[PRESENT]! + terms[CLOSENESS]! * (closeness - 0.5) + terms[LEVELS + level]!,
          level === SAME ? terms[RARITY]! / DETAILS_PER.bit : terms[CLOSENESS]! / DETAILS_PER.closeness,
        ]),
      );
    });
  }

  #design({ width, levels, details }: Outcomes, pairs: Int32Array): Design {
    const size = pairs.length * (1 + 4 * width);
    const [starts, terms, values] = [new Int32Array(pairs.length + 1), new Int32Array(size), new Float32Array(size)];
    let count = 0;
    const add = (term: number, value: number): void => {
      terms[count] = term;
      values[count++] = value;
    };
    pairs.forEach((pair, row) => {
      add(0, 1);
      for (let field = 0; field < width; field += 1) {
        const [level, start] = [levels[pair * width + field]!, this.#starts[field]!];
        if (level === MISSING) continue;
        add(start + PRESENT, 1);
        add(start + CLOSENESS, this.#agreement.closeness(pair, field) - 0.5);
        if (level === SAME) add(start + RARITY, details[pair * width + field]! / DETAILS_PER.bit);
        add(start + LEVELS + level, 1);
      }
      starts[row + 1] = count;
    });
    return { starts, terms, values };
  }
}

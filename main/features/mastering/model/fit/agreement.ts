import { CLOSE, DETAILS_PER, MISSING, SAME, type Comparer, type Level, type Outcomes } from '../compare/comparisons.ts';
import { isShortText, mix, type Records } from '../compare/records.ts';

const RANDOM_PAIRS = 10_000;
const SAMPLED_PAIRS = 30_000;
/** From this closeness on, two values are the same but for a slip. */
const INTACT = 0.8;
/** Beside a title, prices and long descriptions differ much even between duplicates. */
const MAX_BITS = { number: 4, description: 1.5 };
/** Pairs with a lower share than this are taken to be different things. */
const CLEARLY_APART = 0.62;
/** Fields are related if one agrees this often when the other does, and from the second rate on one repeats the other. */
const FOLLOWS = { related: 0.2, repeating: 0.5 };

/** Up to `wanted` of the numbers below `count`, evenly spread. */
export function sampleOf(count: number, wanted = count): Int32Array {
  const size = Math.min(count, wanted);
  return new Int32Array(size).map((_, at) => Math.floor((at * count) / size));
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, own) => total + own, 0);

/** Measures how much of what two records tell they agree on. It needs no matches to learn from, and gives the first guess. */
export class Agreement {
  readonly levels: readonly (readonly Level[])[];
  /** By field: the share of random pairs at each level, and what it tells that a value is intact, in bits. */
  readonly byChance: readonly (readonly number[])[];
  readonly bits: number[];
  /** By field, the closeness of random pairs. */
  readonly #usual: readonly number[];
  /** For a field, how often it agrees when a more informative one does, as a city with its postal code. */
  #follows: { parent: number; by: number }[][];
  readonly #outcomes: Outcomes;
  /** The information that two records need to be told from all others. */
  readonly #enough: number;

  constructor(records: Records, comparer: Comparer, outcomes: Outcomes) {
    const { count, fields } = records;
    const draws = Math.min(RANDOM_PAIRS, count * count);
    const left = sampleOf(draws).map((draw) => (mix((draw >> 3) + 1) >>> 0) % count);
    const right = left.map((one, draw) => (one + 1 + ((mix(~draw) >>> 0) % (count - 1))) % count);
    const random = comparer.compareAll({ left, right });
    [this.levels, this.#outcomes, this.#follows] = [comparer.levels, outcomes, comparer.levels.map(() => [])];
    this.byChance = this.levels.map((own, field) => {
      const seen = random.levels.filter((level, at) => at % random.width === field && level !== MISSING);
      return own.map((_, level) => seen.filter((other) => other === level).length / (seen.length || 1));
    });
    this.#usual = this.levels.map((own, field) =>
      Math.min(0.9, sum(own.map(({ closeness }, level) => closeness * this.byChance[field]![level]!))),
    );
    const hasTitle = fields.some((field) => field.kind === 'words' && isShortText(field));
    this.bits = this.levels.map((_, place) => {
      const field = fields[place];
      const isDescription = field?.kind === 'words' && !isShortText(field) && fields.some(isShortText);
      const most =
        field?.kind === 'number' && hasTitle ? MAX_BITS.number : isDescription ? MAX_BITS.description : Infinity;
      return Math.max(0, Math.min(most, -Math.log2(this.#chanceOf(place, INTACT) + 1 / Math.min(draws, 4 * count))));
    });
    for (const field of this.#findIdle(records)) this.bits[field] = 0;
    this.#enough = Math.min(Math.log2(count), 0.4 * sum(this.bits)) / 0.7;
    this.#follows = this.#findDependence(records);
  }

  closeness(pair: number, field: number): number {
    const { width, levels, details } = this.#outcomes;
    const level = levels[pair * width + field]!;
    if (level === MISSING) return MISSING;
    return (
      this.levels[field]![level]!.closeness +
      (level === SAME ? 0 : details[pair * width + field]! / DETAILS_PER.closeness)
    );
  }

  /** From 0 to 1, beyond chance. A field that only repeats another's outcome hardly counts. */
  share(pair: number): number {
    let [present, agreed] = [0, 0];
    for (let field = 0; field < this.levels.length; field += 1) {
      const closeness = this.closeness(pair, field);
      if (closeness === MISSING) continue;
      let bits = this.bits[field]!;
      for (const { parent, by } of this.#follows[field]!) {
        if (by <= FOLLOWS.repeating) break;
        const other = this.closeness(pair, parent);
        if (other === MISSING || other >= CLOSE !== closeness >= CLOSE) continue;
        bits *= 1 - by;
        break;
      }
      present += bits;
      agreed += (bits * Math.max(0, closeness - this.#usual[field]!)) / (1 - this.#usual[field]!);
    }
    return agreed / Math.max(present, this.#enough, 1e-9);
  }

  /** The field's part in all that the fields tell. */
  part(field: number): number {
    const own = this.bits.map((bits, place) => bits * (1 - (this.#follows[place]![0]?.by ?? 0)));
    return own[field]! / (sum(own) || 1);
  }

  /** How many of the fields follow none of the others at least so often. */
  countIndependent(fields: readonly number[], least: number): number {
    return fields.filter(
      (field) => !this.#follows[field]!.some(({ parent, by }) => by >= least && fields.includes(parent)),
    ).length;
  }

  #chanceOf(field: number, least: number): number {
    return sum(this.byChance[field]!.filter((_, level) => this.levels[field]![level]!.closeness >= least));
  }

  /** Of the pairs that have the field, how many there are and how many agree on it. */
  #tally(pairs: Int32Array, field: number): readonly [seen: number, agreed: number] {
    const seen = pairs.filter((pair) => this.closeness(pair, field) !== MISSING);
    return [seen.length, seen.filter((pair) => this.closeness(pair, field) >= CLOSE).length];
  }

  /**
   * Dates and codes that describe the row, such as a date of entry. Far more pairs share all their text than chance
   * would give, and those agree on such a field no more than strangers do.
   */
  #findIdle(records: Records): number[] {
    const { fields, count, keys, width } = records;
    // A surname beside a full name is no second witness.
    const isRepeated = (field: number): boolean =>
      sampleOf(count, 100).filter((record) => {
        const key = keys[record * width + field]!;
        return key !== 0 && records.has(record, key, (other) => other !== field);
      }).length >
      Math.min(count, 100) / 4;
    const texts = [...fields.keys()]
      .filter((field) => isShortText(fields[field]!) && !isRepeated(field))
      .sort((a, b) => this.bits[b]! - this.bits[a]!);
    if (texts.length < 2) return [];
    const sample = sampleOf(this.#outcomes.count, SAMPLED_PAIRS);
    const alike = sample.filter((pair) =>
      texts.every(
        (field, place) =>
          this.closeness(pair, field) >= INTACT || (place > 1 && this.closeness(pair, field) === MISSING),
      ),
    );
    const expected = (count ** 2 / 2) * 2 ** -(this.bits[texts[0]!]! + this.bits[texts[1]!]!);
    if ((alike.length * this.#outcomes.count) / sample.length <= 5 + 6 * expected) return [];
    return [...fields.keys()].filter((field) => {
      const [seen, agreed] = this.#tally(alike, field);
      return ['date', 'code'].includes(fields[field]!.kind) && agreed < seen * (this.#chanceOf(field, CLOSE) + 0.08);
    });
  }

  /** Among different things, since among duplicates every field follows every other. */
  #findDependence({ fields }: Records): { parent: number; by: number }[][] {
    const others = sampleOf(this.#outcomes.count, SAMPLED_PAIRS).filter((pair) => this.share(pair) < CLEARLY_APART);
    const agreeing = this.levels.map((_, field) => others.filter((pair) => this.closeness(pair, field) >= 1));
    // Only being the same thing ties a date to another field.
    const order = [...this.levels.keys()]
      .filter((field) => fields[field]?.kind !== 'date')
      .sort((a, b) => this.bits[b]! - this.bits[a]!);
    return this.levels.map((_, field) =>
      order
        .slice(0, Math.max(0, order.indexOf(field)))
        .map((parent) => {
          const [seen, agreed] = this.#tally(agreeing[parent]!, field);
          // A few pairs are no proof.
          return { parent, by: agreed / (seen + 5) };
        })
        .filter(({ by }) => by > FOLLOWS.related)
        .sort((a, b) => b.by - a.by),
    );
  }
}

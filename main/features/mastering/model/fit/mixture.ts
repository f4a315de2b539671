import { MISSING } from '../levels.ts';
import { sum, type FieldFacts, type PairSample } from './sample.ts';

/** A mixture component, within which fields are independent: its expected number of pairs, in all and in each cell. */
export type Kind = { size: number; readonly totals: Float64Array };

const SMOOTHING = 0.01;
const NEGLIGIBLE = 1e-9;

/** The sample as distinct patterns of levels, for fitting a mixture. A cell is a level, numbered through all fields. */
export class Mixture {
  /** Where each field's cells start, and where the last one's end. */
  readonly #starts = [0];
  readonly #cells: Int16Array[] = [];
  readonly #amounts: number[] = [];
  readonly #patternOf: Int32Array;

  constructor({ levels, standsFor }: PairSample, fields: readonly FieldFacts[]) {
    for (const field of fields) this.#starts.push(this.#starts.at(-1)! + field.levels.length);
    const numbers = new Map<string, number>();
    this.#patternOf = new Int32Array(standsFor.length).map((_, pair) => {
      const cells: number[] = [];
      for (let index = 0; index < levels.length; index += 1) {
        if (levels[index]![pair] !== MISSING) cells.push(this.#starts[index]! + levels[index]![pair]!);
      }
      const key = String.fromCharCode(...cells);
      const pattern = numbers.get(key) ?? this.#cells.push(Int16Array.from(cells)) - 1;
      numbers.set(key, pattern);
      this.#amounts[pattern] = (this.#amounts[pattern] ?? 0) + standsFor[pair]!;
      return pattern;
    });
  }

  newKind(): Kind {
    return { size: 0, totals: new Float64Array(this.#starts.at(-1)!) };
  }

  addPair(kind: Kind, pair: number, amount: number): void {
    this.#add(kind, this.#patternOf[pair]!, amount);
  }

  /** A view of one field's totals, by level. */
  totalsOf({ totals }: Kind, index: number): Float64Array {
    return totals.subarray(this.#starts[index], this.#starts[index + 1]);
  }

  /** One round of expectation-maximisation. */
  refit(kinds: readonly Kind[]): Kind[] {
    const next = kinds.map(() => this.newKind());
    this.#divide(kinds, (pattern, place, part) => this.#add(next[place]!, pattern, part * this.#amounts[pattern]!));
    return next;
  }

  /** For each of the first `count` pairs, the probability that it is of one of the chosen kinds. */
  chances(kinds: readonly Kind[], chosen: readonly boolean[], count: number): Float64Array {
    const chances = new Float64Array(this.#cells.length);
    this.#divide(kinds, (pattern, place, part) => (chances[pattern]! += chosen[place] ? part : 0));
    return new Float64Array(count).map((_, pair) => Math.min(1, chances[this.#patternOf[pair]!]!));
  }

  #add(kind: Kind, pattern: number, amount: number): void {
    const cells = this.#cells[pattern]!;
    kind.size += amount;
    for (let place = 0; place < cells.length; place += 1) kind.totals[cells[place]!]! += amount;
  }

  #divide(kinds: readonly Kind[], take: (pattern: number, kind: number, part: number) => void): void {
    const rates = kinds.map(({ size, totals }) => {
      const smoothed = { size, totals: totals.map((total) => total + SMOOTHING) };
      for (let index = 0; index < this.#starts.length - 1; index += 1) {
        const field = this.totalsOf(smoothed, index);
        const all = sum(field);
        field.forEach((total, level) => (field[level] = total / all));
      }
      return smoothed.totals;
    });
    const parts = new Float64Array(kinds.length);
    this.#cells.forEach((cells, pattern) => {
      let all = 0;
      for (let kind = 0; kind < parts.length; kind += 1) {
        const own = rates[kind]!;
        let part = kinds[kind]!.size;
        for (let place = 0; place < cells.length; place += 1) part *= own[cells[place]!]!;
        parts[kind] = part;
        all += part;
      }
      for (let kind = 0; kind < parts.length; kind += 1) {
        if (parts[kind]! > all * NEGLIGIBLE) take(pattern, kind, parts[kind]! / all);
      }
    });
  }
}

/** The rows of one side that have no partner yet. Those of a class are interchangeable, and are taken first to last. */
class FreeRows {
  readonly classOf: readonly number[];
  /** By class. */
  readonly #counts: Int32Array;
  readonly #firsts: Int32Array;
  /** By row: the next of its class. */
  readonly #next: Int32Array;

  constructor(classOf: readonly number[]) {
    this.classOf = classOf;
    this.#counts = new Int32Array(classOf.length);
    this.#firsts = new Int32Array(classOf.length);
    this.#next = new Int32Array(classOf.length);
    for (let row = classOf.length - 1; row >= 0; row -= 1) {
      const group = classOf[row] ?? 0;
      this.#next[row] = this.#firsts[group] ?? 0;
      this.#firsts[group] = row;
      this.#counts[group] = this.count(group) + 1;
    }
  }

  count(group: number): number {
    return this.#counts[group] ?? 0;
  }

  /** Infinity if none is left. */
  first(group: number): number {
    return this.count(group) === 0 ? Infinity : (this.#firsts[group] ?? 0);
  }

  *firstRows(group: number, limit: number): Generator<number> {
    let row = this.first(group);
    for (let left = Math.min(limit, this.count(group)); left > 0; left -= 1) {
      yield row;
      row = this.#next[row] ?? 0;
    }
  }

  /** The row must be the first of its class. */
  take(row: number): void {
    const group = this.classOf[row] ?? 0;
    this.#firsts[group] = this.#next[row] ?? 0;
    this.#counts[group] = this.count(group) - 1;
  }
}

/**
 * Pairs rows one to one. Candidates are offered in order of rank, and a pair is taken if both its rows are still free.
 * Within a rank, the earlier left row goes first, and takes the earliest right row.
 */
export class GreedyPairing {
  readonly #left: FreeRows;
  readonly #right: FreeRows;
  readonly #pairs = { left: [] as number[], right: [] as number[] };
  /** The candidates of the current rank: for each left class, its right classes. */
  readonly #tied = new Map<number, number[]>();
  #rank = 0;

  /** Each list gives the class of each row, as the number of that class's first row. */
  constructor(leftClasses: readonly number[], rightClasses: readonly number[]) {
    this.#left = new FreeRows(leftClasses);
    this.#right = new FreeRows(rightClasses);
  }

  offer(rank: number, leftClass: number, rightClass: number): void {
    if (rank !== this.#rank) this.#settleTies();
    this.#rank = rank;
    if (this.#left.count(leftClass) === 0 || this.#right.count(rightClass) === 0) return;
    const others = this.#tied.get(leftClass);
    if (others) others.push(rightClass);
    else this.#tied.set(leftClass, [rightClass]);
  }

  /** The paired rows of each side, pair by pair. */
  finish(): Readonly<{ left: readonly number[]; right: readonly number[] }> {
    this.#settleTies();
    return this.#pairs;
  }

  #settleTies(): void {
    const rows: number[] = [];
    for (const [group, others] of this.#tied) {
      const partners = others.reduce((sum, other) => sum + this.#right.count(other), 0);
      for (const row of this.#left.firstRows(group, partners)) rows.push(row);
    }
    for (const row of rows.sort((a, b) => a - b)) {
      const others = this.#tied.get(this.#left.classOf[row] ?? 0) ?? [];
      const partner = others.reduce((earliest, other) => Math.min(earliest, this.#right.first(other)), Infinity);
      if (partner === Infinity) continue;
      this.#left.take(row);
      this.#right.take(partner);
      this.#pairs.left.push(row);
      this.#pairs.right.push(partner);
    }
    this.#tied.clear();
  }
}

/** Rows in disjoint sets, which know the groups of rows that must stay apart, and how sure each join was. */
export class Clusters {
  readonly #parents: Int32Array;
  readonly #sizes: Int32Array;
  /** For a row that is no root, the probability of the join that gave it its parent. */
  readonly #joinChances: Float32Array;
  /** Each cluster's rows form a ring. */
  readonly #next: Int32Array;
  /** By root, the groups that the cluster holds a row of. */
  readonly #groups = new Map<number, Set<number>>();

  constructor(count: number, apart: readonly (readonly number[])[]) {
    this.#parents = new Int32Array(count).map((_, row) => row);
    this.#sizes = new Int32Array(count).fill(1);
    this.#joinChances = new Float32Array(count);
    this.#next = this.#parents.slice();
    apart.forEach((rows, group) => {
      for (const row of rows) this.#groups.set(row, (this.#groups.get(row) ?? new Set<number>()).add(group));
    });
  }

  rootOf(row: number): number {
    let root = row;
    while (this.#parents[root] !== root) root = this.#parents[root]!;
    return root;
  }

  sizeOf(root: number): number {
    return this.#sizes[root]!;
  }

  members(row: number, most: number): number[] {
    const rows = [row];
    for (let next = this.#next[row]!; next !== row && rows.length < most; next = this.#next[next]!) rows.push(next);
    return rows;
  }

  areApart(one: number, other: number): boolean {
    if (this.#groups.size === 0) return false;
    const [a, b] = [this.#groups.get(this.rootOf(one)), this.#groups.get(this.rootOf(other))];
    if (a === undefined || b === undefined || a === b) return false;
    const [few, many] = a.size <= b.size ? [a, b] : [b, a];
    return [...few].some((group) => many.has(group));
  }

  /** For two rows of one cluster, the probability of the least sure join between them. */
  chanceOf(one: number, other: number): number {
    let least = 1;
    while (one !== other) {
      if (this.#sizes[one]! > this.#sizes[other]!) [one, other] = [other, one];
      least = Math.min(least, this.#joinChances[one]!);
      one = this.#parents[one]!;
    }
    return least;
  }

  join(one: number, other: number, chance: number): void {
    const [a, b] = [this.rootOf(one), this.rootOf(other)];
    if (a === b) return;
    const [small, large] = this.sizeOf(a) < this.sizeOf(b) ? [a, b] : [b, a];
    this.#parents[small] = large;
    this.#joinChances[small] = chance;
    this.#sizes[large]! += this.sizeOf(small);
    [this.#next[small], this.#next[large]] = [this.#next[large]!, this.#next[small]!];
    for (const group of this.#groups.get(small) ?? []) {
      this.#groups.set(large, (this.#groups.get(large) ?? new Set<number>()).add(group));
    }
  }
}

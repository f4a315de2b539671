import type { Cluster, ValueCount } from '#shared/features/cleanup.ts';

type Value = string | null;

/** One thing that the user did: typed a new value for one, or merged some of a cluster's. A later one of its ID replaces it. */
type Choice = Readonly<{ id: string; kind: 'typed' | 'merged'; values: readonly ValueCount[]; to: Value }>;

const idOf = (subject: Cluster | ValueCount): string =>
  JSON.stringify('values' in subject ? subject.values.map(({ value }) => value) : subject.value);

/** The user's choices in order, and what they come to together. Each builds on those before it, under whatever method. */
export class Choices {
  readonly #all: ReadonlyMap<string, Choice>;
  readonly #outcomes = new Map<Value, ValueCount & { to: Value; isTyped: boolean }>();

  constructor(all: Iterable<Choice> = []) {
    this.#all = new Map(Array.from(all, (choice) => [choice.id, choice]));
    const groups = new Map<Value, Map<Value, ValueCount>>();
    for (const { kind, values, to } of this.#all.values()) {
      const groupOf = (value: Value): ValueCount[] => (value === null ? [] : [...(groups.get(value)?.values() ?? [])]);
      // A merge takes along all that its values had become one with. What was merged into a value follows its new name.
      const followers =
        kind === 'merged'
          ? [...new Set(values.map(({ value }) => this.outcome(value)))].flatMap(groupOf)
          : values.flatMap(({ value }) => groupOf(value)).filter(({ value }) => !this.#outcomes.get(value)?.isTyped);
      for (const { value, count } of [...followers, ...values]) {
        groups.get(this.outcome(value))?.delete(value);
        groups.set(to, (groups.get(to) ?? new Map<Value, ValueCount>()).set(value, { value, count }));
        this.#outcomes.set(value, { value, count, to, isTyped: kind === 'typed' && value === values[0]?.value });
      }
    }
  }

  /** The values that will change. */
  get changes(): (ValueCount & Readonly<{ to: Value }>)[] {
    return [...this.#outcomes.values()].filter(({ value, to }) => value !== to);
  }

  /** What a value will be. */
  outcome(value: Value): Value {
    return (this.#outcomes.get(value) ?? { to: value }).to;
  }

  /** What the cluster is merged into or, if it is not, the first new value that one of its own has been given. */
  targetOf(cluster: Cluster): Value | undefined {
    const [merged] = this.#all.get(idOf(cluster))?.values ?? [];
    const changed = cluster.values.filter(({ value }) => this.outcome(value) !== value);
    const leading = merged ?? changed.find((item) => this.#all.has(idOf(item))) ?? changed[0];
    return leading && this.outcome(leading.value);
  }

  /** The cluster's values, without those for which something other than `to` was typed. */
  mergeable({ values }: Cluster, to: Value): readonly ValueCount[] {
    return values.filter((item) => !this.#all.has(idOf(item)) || [item.value, to].includes(this.outcome(item.value)));
  }

  type(item: ValueCount, to: Value): Choices {
    return this.#with([typed(item, to)]);
  }

  merge(merges: readonly Readonly<{ cluster: Cluster; values: readonly ValueCount[]; to: Value }>[]): Choices {
    return this.#with(merges.map(({ cluster, values, to }) => ({ id: idOf(cluster), kind: 'merged', values, to })));
  }

  /** Takes back the clusters' merges. One that other choices would still hold together is split into its own values. */
  unmerge(clusters: readonly Cluster[]): Choices {
    const ids = new Set(clusters.map(idOf));
    const rest = new Choices([...this.#all.values()].filter(({ id }) => !ids.has(id)));
    const held = clusters.filter(({ values }) => new Set(values.map(({ value }) => rest.outcome(value))).size === 1);
    return rest.#with(held.flatMap(({ values }) => values.map((item) => typed(item, item.value))));
  }

  #with(added: readonly Choice[]): Choices {
    const ids = new Set(added.map(({ id }) => id));
    return new Choices([...[...this.#all.values()].filter(({ id }) => !ids.has(id)), ...added]);
  }
}

function typed(item: ValueCount, to: Value): Choice {
  return { id: idOf(item), kind: 'typed', values: [item], to };
}

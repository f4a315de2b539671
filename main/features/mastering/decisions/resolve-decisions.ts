import type { DecisionKind } from '#shared/features/mastering.ts';

/** Records are keys. `others` are those that `records` must not join: the second of a pair, or the rest of a split. */
export type DecisionFacts = Readonly<{
  id: number;
  kind: DecisionKind;
  records: readonly string[];
  others: readonly string[];
}>;

/** Records that decisions have put together. */
type Group = { readonly members: string[]; readonly apart: Set<Group>; isLocked: boolean };

/** What decisions come to when they are taken together: locks first, then each from the latest to the earliest. */
export class Resolution {
  /** Those of which some part contradicts a lock or a later decision. Their other parts hold. */
  readonly overruled = new Set<number>();
  readonly #groupOf = new Map<string, Group>();

  constructor(decisions: readonly DecisionFacts[]) {
    const isLock = ({ kind }: DecisionFacts): number => Number(kind === 'lock');
    for (const decision of decisions.toSorted((a, b) => isLock(b) - isLock(a) || b.id - a.id)) {
      const holds = [this.#join(decision.records), this.#part(decision.records, decision.others)];
      if (holds.includes(false)) this.overruled.add(decision.id);
      else if (decision.kind === 'lock') for (const group of this.#groupsOf(decision.records)) group.isLocked = true;
    }
  }

  get groups(): ReadonlySet<Readonly<Group>> {
    return new Set(this.#groupOf.values());
  }

  /** Whether the decisions already say if these two match. A record that none names is undefined. */
  settles(left: string | undefined, right: string | undefined): boolean {
    const [a, b] = [left, right].map((record) => this.#groupOf.get(record ?? ''));
    return a && b ? a === b || !mayJoin(a, b) : (a ?? b)?.isLocked === true;
  }

  #groupsOf(records: readonly string[]): Group[] {
    const groups = records.map((record) => {
      const group = this.#groupOf.get(record) ?? { members: [record], apart: new Set<Group>(), isLocked: false };
      this.#groupOf.set(record, group);
      return group;
    });
    return [...new Set(groups)];
  }

  #join(records: readonly string[]): boolean {
    const kept: Group[] = [];
    // The largest come first, so that few records move.
    for (const group of this.#groupsOf(records).sort((a, b) => b.members.length - a.members.length)) {
      const host = kept.find((other) => mayJoin(other, group));
      if (host === undefined) kept.push(group);
      else this.#absorb(host, group);
    }
    return kept.length <= 1;
  }

  #absorb(host: Group, group: Group): void {
    for (const member of group.members) {
      host.members.push(member);
      this.#groupOf.set(member, host);
    }
    for (const other of group.apart) {
      other.apart.delete(group);
      keepApart(host, other);
    }
  }

  #part(records: readonly string[], others: readonly string[]): boolean {
    const [ours, theirs] = [this.#groupsOf(records), this.#groupsOf(others)];
    for (const a of ours) for (const b of theirs) if (a !== b) keepApart(a, b);
    return !ours.some((group) => theirs.includes(group));
  }
}

function mayJoin(a: Group, b: Group): boolean {
  return !a.isLocked && !b.isLocked && !a.apart.has(b);
}

function keepApart(a: Group, b: Group): void {
  a.apart.add(b);
  b.apart.add(a);
}

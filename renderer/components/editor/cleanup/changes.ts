import { useState } from 'react';
import type { Recodings, ValueCount } from '#shared/features/cleanup.ts';
import type { View } from '#shared/view.ts';

export type Subject = Readonly<{ view: View; column: string }>;
export type Change = ValueCount & Readonly<{ to: string | null }>;

export type Changes = Readonly<{
  recodings: Recodings;
  rowCount: number;
  /** What a value will be. */
  outcome: (value: string | null) => string | null;
  /** A change of a value to itself takes back an earlier one. */
  apply: (changes: readonly Change[]) => void;
}>;

export function useChanges(): Changes {
  const [all, setAll] = useState<ReadonlyMap<string | null, Change>>(new Map());
  return {
    recodings: new Map(Array.from(all.values(), ({ value, to }) => [value, to])),
    rowCount: [...all.values()].reduce((sum, { count }) => sum + count, 0),
    outcome: (value) => (all.get(value) ?? { to: value }).to,
    apply: (changes) =>
      setAll((before) => {
        const next = new Map(before);
        for (const change of changes) {
          if (change.to === change.value) next.delete(change.value);
          else next.set(change.value, change);
        }
        return next;
      }),
  };
}

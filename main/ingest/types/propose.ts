import { types } from '#shared/data-type.ts';
import { padded, wholeMatch } from '#shared/text-pattern.ts';
import { momentReadings } from './moment-readings.ts';
import { numberReadings } from './number-readings.ts';
import type { Candidates, Proposer } from './reading.ts';
import type { ValueFamily } from '#main/ingest/grid/cell-table.ts';

const BOOLEAN = '[Tt]rue|TRUE|[Ff]alse|FALSE';

const proposers: Readonly<Record<ValueFamily, Proposer>> = {
  number: numberReadings,
  moment: momentReadings,
  boolean: () => [
    [
      { type: types.boolean, spelling: { plainType: types.boolean }, pattern: BOOLEAN },
      { type: types.boolean, spelling: {}, pattern: padded(BOOLEAN) },
    ],
  ],
};

export const ALL_FAMILIES: readonly ValueFamily[] = ['number', 'moment', 'boolean'];

/** The readings that the values allow. There are two lists when they read either way, and none when they are text. */
export function propose(values: readonly string[], families: readonly ValueFamily[]): Candidates[] {
  for (const family of families) {
    const lists = proposers[family](values)
      .map((candidates) =>
        candidates.filter(({ pattern }) => {
          const whole = wholeMatch(pattern);
          return values.every((value) => whole.test(value));
        }),
      )
      .filter((candidates) => candidates.length > 0);
    if (lists.length > 0) return lists;
  }
  return [];
}

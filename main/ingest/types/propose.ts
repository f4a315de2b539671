import { types } from '#shared/data-type.ts';
import { padded, wholeMatch } from '#main/store/values/text-pattern.ts';
import { momentReadings } from './moment-readings.ts';
import { numberReadings } from './number-readings.ts';
import type { Ladder, Proposer, ValueFamily } from './reading.ts';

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

/** The readings that the values allow. There are two ladders when they read either way, and none when they are text. */
export function propose(values: readonly string[], families: readonly ValueFamily[]): Ladder[] {
  for (const family of families) {
    const ladders = proposers[family](values)
      .map((ladder) =>
        ladder.filter(({ pattern }) => {
          const whole = wholeMatch(pattern);
          return values.every((value) => whole.test(value));
        }),
      )
      .filter((ladder) => ladder.length > 0);
    if (ladders.length > 0) return ladders;
  }
  return [];
}

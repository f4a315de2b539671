import { z } from 'zod';
import type { PeriodUnit } from '#main/store/values/conversion.ts';

export const PANDAS_KEY = 'pandas';

const metadata = z.object({
  index_columns: z.array(z.unknown()),
  columns: z.array(z.object({ field_name: z.string().nullish(), numpy_type: z.string().nullish() })),
});
const namedRange = z.object({
  kind: z.literal('range'),
  name: z.string(),
  start: z.int(),
  stop: z.int(),
  step: z.int(),
});

/** By the frequency in `period[M]`. Weeks, and years that end in another month than December, are left as numbers. */
const PERIODS: Readonly<Record<string, PeriodUnit>> = {
  D: 'day',
  M: 'month',
  'Q-DEC': 'quarter',
  'Y-DEC': 'year',
  'A-DEC': 'year',
  h: 'hour',
  H: 'hour',
  min: 'minute',
  T: 'minute',
};

/** What pandas keeps in a file's metadata and not in its columns. */
export type PandasFacts = Readonly<{
  /** An index of evenly spaced numbers that has a name. */
  index?: z.infer<typeof namedRange>;
  /** The columns that count periods from 1970. */
  periods: readonly Readonly<{ field: string; frequency: string; unit: PeriodUnit | undefined }>[];
}>;

export function pandasFacts(json: string | undefined, rowCount: number): PandasFacts {
  let parsed: z.infer<typeof metadata>;
  try {
    parsed = metadata.parse(JSON.parse(json ?? ''));
  } catch {
    return { periods: [] };
  }
  const index = namedRange.safeParse(parsed.index_columns[0]).data;
  return {
    // Another program may have filtered the rows and kept the metadata.
    index: index && Math.ceil((index.stop - index.start) / index.step) === rowCount ? index : undefined,
    periods: parsed.columns.flatMap(({ field_name: field, numpy_type: type }) => {
      const frequency = /^period\[(.*)\]$/.exec(type ?? '')?.[1];
      return field && frequency
        ? [{ field, frequency, unit: Object.hasOwn(PERIODS, frequency) ? PERIODS[frequency] : undefined }]
        : [];
    }),
  };
}
